package repo

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

// Limits on a user's drafts in one repository.
const (
	MaxDraftSize = 64 << 20
	MaxDrafts    = 1000
)

const draftsFolder = "cairn/drafts"

// Draft describes text that a user has typed and not saved.
type Draft struct {
	ID       string    `json:"id"`
	Path     string    `json:"path"`
	Ref      string    `json:"ref"`
	Base     string    `json:"base,omitempty"` // the content that it started from; none for a new file
	Revision int       `json:"revision"`
	Size     int64     `json:"size"`
	Time     time.Time `json:"time"`
}

// IsOf reports whether the draft is of a path on a branch. Without a path, an empty branch means any.
func (d Draft) IsOf(s *Snapshot, branch, path string) bool {
	if path == "" {
		return branch == "" || d.Ref == branch
	}
	return d.Ref == cmp.Or(branch, s.DefaultBranch()) && object.Fold(d.Path) == object.Fold(path)
}

// draftHeader is the line of JSON that comes before a draft's bytes.
type draftHeader struct {
	Path     string    `json:"path"`
	Ref      string    `json:"ref"`
	Base     string    `json:"base,omitempty"`
	Time     time.Time `json:"time"`
	Sequence uint64    `json:"sequence"` // of the repository's last event then
}

// Drafts are one user's drafts in a repository. Each revision is a file,
// ID.REVISION, that never changes, so that nodes need no lock to write them.
type Drafts struct {
	snapshot *Snapshot
	folder   string
}

// Drafts returns a user's drafts.
func (s *Snapshot) Drafts(user string) Drafts {
	return Drafts{s, filepath.Join(s.repo.path, draftsFolder, user)}
}

func (ds Drafts) file(id string, revision int) string {
	return filepath.Join(ds.folder, id+"."+strconv.Itoa(revision))
}

// revisions returns those of each draft, in rising order.
func (ds Drafts) revisions() (map[string][]int, error) {
	all := map[string][]int{}
	for _, dir := range []string{filepath.Dir(ds.folder), ds.folder} {
		if found, err := disk.IsFolder(dir); !found {
			return all, err
		}
	}
	entries, err := disk.List(ds.folder)
	for _, entry := range entries {
		id, number, _ := strings.Cut(entry.Name(), ".")
		if revision, err := strconv.Atoi(number); err == nil {
			all[id] = append(all[id], revision)
			slices.Sort(all[id])
		}
	}
	return all, err
}

func (d Draft) check() error {
	_, isID := ParseObjectID(d.Base)
	switch segments, err := splitPath(d.Path); {
	case err != nil:
		return err
	case len(segments) == 0 || len(d.Path) > maxPath || len(d.Ref) > maxPath:
		return Errorf(ErrInvalid, "A draft needs the path of its file, of at most %d bytes.", maxPath)
	case d.ID == "" || !holdID.MatchString(d.ID):
		return Errorf(ErrInvalid, "A draft's id has 1 to 64 letters, digits, - and _.")
	case d.Base != "" && !isID:
		return Errorf(ErrInvalid, "A draft's base is the id of the content that it started from, or nothing for a new file.")
	}
	return nil
}

// Keep stores a revision of a draft durably. Its file and branch need not exist.
func (ds Drafts) Keep(d Draft, content io.Reader) error {
	if err := d.check(); err != nil {
		return err
	}
	dir := ds.snapshot.repo.dir
	scratch := dir.scratchPath()
	defer disk.Discard(scratch)
	err := disk.Stream(scratch, func(w io.Writer) error {
		err := json.NewEncoder(w).Encode(draftHeader{d.Path, cmp.Or(d.Ref, ds.snapshot.DefaultBranch()), d.Base, dir.Now(), ds.snapshot.Sequence()})
		if err == nil {
			d.Size, err = io.Copy(w, io.LimitReader(&upload{from: content}, MaxDraftSize+1))
		}
		return err
	})
	if err != nil {
		return err
	}
	known, err := ds.revisions()
	switch {
	case err != nil:
		return err
	case d.Size > MaxDraftSize:
		return Errorf(ErrTooLarge, "A draft can have at most %d MiB. Save the file instead.", MaxDraftSize>>20)
	case known[d.ID] == nil && len(known) >= MaxDrafts:
		return Errorf(ErrTooLarge, "You have %d drafts in this repository, which is the most. Save or discard some.", MaxDrafts)
	}
	if err := ds.snapshot.repo.admitUnsaved(d.Size); err != nil {
		return err
	}
	if err := ds.place(scratch, ds.file(d.ID, d.Revision), len(known) == 0); disk.Gone(err) {
		return noRepo(ds.snapshot.repo.name)
	} else if err != nil {
		return err
	}
	return ds.remove(d.ID, known[d.ID], d.Revision-1)
}

func (ds Drafts) place(scratch, path string, first bool) error {
	if first {
		// Only these two are made, so that a repository that has just moved is not made again.
		for _, dir := range []string{filepath.Dir(ds.folder), ds.folder} {
			if err := disk.MkdirScratch(dir); err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
			if err := disk.SyncDir(filepath.Dir(dir)); err != nil {
				return err
			}
		}
	}
	if err := disk.Link(scratch, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return disk.SyncDir(ds.folder)
}

func (ds Drafts) remove(id string, revisions []int, upTo int) error {
	for _, revision := range revisions {
		if revision <= upTo {
			if err := disk.Remove(ds.file(id, revision)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Discard deletes a draft's revisions up to one. A draft that is gone already is no error.
func (ds Drafts) Discard(id string, upTo int) error {
	known, err := ds.revisions()
	if err != nil || known[id] == nil {
		return err
	}
	return errors.Join(ds.remove(id, known[id], upTo), disk.SyncDir(ds.folder))
}

// read passes a draft's newest revision to use, and looks again if a newer one has just replaced it.
func (ds Drafts) read(id string, known map[string][]int, use func(Draft, uint64, io.Reader) error) (err error) {
	for err == nil && known[id] != nil {
		if err = ds.readRevision(id, slices.Max(known[id]), use); !disk.Gone(err) {
			return err
		}
		tried := slices.Max(known[id])
		if known, err = ds.revisions(); known[id] != nil && slices.Max(known[id]) == tried {
			return Errorf(ErrBusy, "The draft is being replaced. Try again.")
		}
	}
	return cmp.Or(err, Errorf(ErrNotFound, "There is no such draft. It may have been saved or discarded."))
}

func (ds Drafts) readRevision(id string, revision int, use func(Draft, uint64, io.Reader) error) error {
	f, err := disk.Open(ds.file(id, revision))
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	content := bufio.NewReader(f)
	line, err := content.ReadBytes('\n')
	var h draftHeader
	if err = cmp.Or(err, json.Unmarshal(line, &h)); err != nil {
		return err
	}
	return use(Draft{id, h.Path, h.Ref, h.Base, revision, info.Size() - int64(len(line)), h.Time}, h.Sequence, content)
}

// Read returns a draft's bytes.
func (ds Drafts) Read(id string) (data []byte, err error) {
	known, err := ds.revisions()
	if err != nil {
		return nil, err
	}
	err = ds.read(id, known, func(d Draft, _ uint64, content io.Reader) (err error) {
		data = make([]byte, d.Size)
		_, err = io.ReadFull(content, data)
		return err
	})
	return data, err
}

// List returns the drafts, newest first, each with the path that its file has now.
func (ds Drafts) List() ([]Draft, error) {
	known, err := ds.revisions()
	if err != nil {
		return nil, err
	}
	all := []Draft{}
	for id := range known {
		err := ds.read(id, known, func(d Draft, sequence uint64, _ io.Reader) (err error) {
			if d.Base != "" {
				d.Path, err = ds.snapshot.whereNow(d.Ref, d.Path, d.Base, sequence)
			}
			all = append(all, d)
			return err
		})
		if err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	slices.SortFunc(all, func(a, b Draft) int { return b.Time.Compare(a.Time) })
	return all, nil
}
