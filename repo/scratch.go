package repo

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
)

// Scratch files are what desktop programs leave beside the files that they work on. There are two kinds.
// Litter never enters history. A temporary file is scratch only while its owner holds a lock in its folder.
// The journal lists them, and their bytes are plain files in a folder that git knows nothing of.
type scratch = journal.Scratch

const (
	scratchFolder  = "cairn/scratch"
	maxLitter      = 50_000 // in a repository; beyond that the oldest tenth goes
	maxLitterSize  = 64 << 20
	maxTemporaries = 1000 // of one user on a branch; more are committed at once
)

var temporaryName = regexp.MustCompile(`^(?is:.*\.tmp|[0-9a-f]{8})$`)

func isTemporary(at string) bool { return temporaryName.MatchString(path.Base(at)) }

func isLitter(at string) bool {
	name := path.Base(at)
	return name == ".DS_Store" || strings.HasPrefix(name, "~$") || strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".~lock.")
}

// isLitterOf reports whether a name is one that Office, LibreOffice or macOS derives from a file's.
func isLitterOf(litter, name string) bool {
	if rest, ok := strings.CutPrefix(litter, "~$"); ok { // Word drops up to two characters of a long name
		dropped, ok := strings.CutSuffix(name, rest)
		return ok && len([]rune(dropped)) <= 2
	}
	return litter == "._"+name || litter == ".~lock."+name+"#"
}

// folderOf returns the folder that a path is in. The top one is "".
func folderOf(at string) string { return at[:max(strings.LastIndexByte(at, '/'), 0)] }

func samePath(a, b string) bool { return a == b || object.Fold(a) == object.Fold(b) }

// scratchFrom yields the scratch files whose keys have a prefix.
func scratchFrom(state *journal.State, prefix string) iter.Seq[scratch] {
	return func(yield func(scratch) bool) {
		state.Scratch.Ascend(prefix, func(key string, s scratch) bool { return strings.HasPrefix(key, prefix) && yield(s) })
	}
}

// scratchUnder lists the scratch files in a folder and, if deep, in those below it.
func scratchUnder(state *journal.State, branch, folder string, deep bool) (found []scratch) {
	for _, temporary := range []bool{false, true} {
		prefix := journal.ScratchUnder(temporary, branch, folder)
		if !deep {
			prefix += "\x00"
		}
		found = slices.AppendSeq(found, scratchFrom(state, prefix))
	}
	return found
}

func temporariesOf(state *journal.State, branch, user string) (own []scratch) {
	if state.Scratch.Len() == 0 {
		return nil
	}
	for s := range scratchFrom(state, journal.ScratchUnder(true, branch, "")) {
		if s.Owner == user {
			own = append(own, s)
		}
	}
	return own
}

func scratchAt(state *journal.State, branch, at string) (s scratch, ok bool) {
	if state.Scratch.Len() == 0 {
		return s, false
	}
	return state.Scratch.Get(scratch{Ref: branch, Path: at, Temporary: !isLitter(at)}.Key())
}

func (t *turn) setScratch(key string, s *scratch) {
	if t.record.Scratch == nil {
		t.record.Scratch = map[string]*scratch{}
	}
	t.record.Scratch[key] = s
	t.state.SetScratch(key, s)
}

// oldestLitter returns what has to go before another piece can be kept.
func oldestLitter(state *journal.State) []scratch {
	if state.Scratch.Len() < maxLitter {
		return nil
	}
	litter := slices.SortedFunc(scratchFrom(state, journal.ScratchKind(false)), func(a, b scratch) int { return a.Time.Compare(b.Time) })
	return litter[:len(litter)/10]
}

func (r *Repo) scratchFile(name string) string {
	return filepath.Join(r.path, scratchFolder, filepath.Base(name))
}

// spool writes an upload to a flushed file in the scratch folder. Its name is
// new, and means nothing until a turn records it, so this needs no lock.
func (r *Repo) spool(from io.Reader) (s scratch, err error) {
	s.File = disk.UniqueName()
	file := r.scratchFile(s.File)
	// Mkdir would also make the parents, and so bring back a repository that has just been renamed.
	if err = disk.MkdirScratch(filepath.Dir(file)); err == nil || errors.Is(err, os.ErrExist) {
		err = disk.Stream(file, func(out io.Writer) (err error) {
			s.Size, err = io.Copy(out, &upload{from: from})
			return err
		})
	}
	if err == nil {
		err = errors.Join(disk.SyncDir(filepath.Dir(file)), disk.SyncDir(filepath.Dir(filepath.Dir(file))))
	}
	if err == nil {
		s.ID, err = blobIDOf(file, s.Size)
	}
	if err != nil {
		disk.Discard(file)
	}
	return s, err
}

func blobIDOf(file string, size int64) (journal.ID, error) {
	in, err := disk.Open(file)
	if err != nil {
		return journal.ID{}, err
	}
	defer in.Close()
	hasher := plumbing.NewHasher(object.BlobKind, size)
	_, err = io.Copy(hasher, in)
	return journal.ID(hasher.Sum()), err
}

// openScratch opens a file of the scratch folder, which another node may have just made.
func (r *Repo) openScratch(name string) (*os.File, error) {
	file := r.scratchFile(name)
	if err := errors.Join(disk.Revalidate(filepath.Dir(filepath.Dir(file))), disk.Revalidate(filepath.Dir(file))); err != nil {
		return nil, err
	}
	return disk.Open(file)
}

// discardScratch deletes those of some files in the scratch folder that the journal no longer names.
func (r *Repo) discardScratch(names []string) {
	if len(names) == 0 {
		return
	}
	unused := map[string]bool{}
	for _, name := range names {
		unused[name] = true
	}
	for s := range scratchFrom(r.Latest().state, "") {
		delete(unused, s.File)
	}
	for name := range unused {
		disk.Discard(r.scratchFile(name))
	}
}

// listScratch looks for the folder in a listing, which leaves no "not there" behind on NFS.
func (r *Repo) listScratch() ([]os.DirEntry, error) {
	folder := filepath.Join(r.path, scratchFolder)
	if there, err := disk.IsFolder(folder); !there {
		return nil, err
	}
	return disk.List(folder)
}

// lacksScratch reports whether a file is sure not to be in the scratch folder.
func (r *Repo) lacksScratch(name string) bool {
	entries, err := r.listScratch()
	return err == nil && !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == name })
}

// sweepScratch deletes what a node wrote to the scratch folder and did not live to record or delete.
func (r *Repo) sweepScratch() error {
	entries, err := r.listScratch()
	named := map[string]bool{}
	for s := range scratchFrom(r.Latest().state, "") {
		named[s.File] = true
	}
	for _, entry := range entries {
		if named[entry.Name()] {
			continue
		}
		if info, err := entry.Info(); err == nil && info.ModTime().Before(r.dir.Now().Add(-scratchLife)) {
			disk.Discard(r.scratchFile(entry.Name()))
		}
	}
	return err
}

const fixScratch = "Take it from a backup, or delete that file through WebDAV. It is not in history."

// checkScratch passes over a file that is missing: it may have been replaced since the journal was read.
func (in *inspection) checkScratch(state *journal.State) {
	for s := range scratchFrom(state, "") {
		if s.File == "" {
			continue
		}
		id, err := blobIDOf(in.scratchFile(s.File), s.Size)
		if err == nil && id != s.ID {
			err = fmt.Errorf("it is not the content of the scratch file %q", s.Path)
		}
		if err != nil && !disk.Gone(err) {
			in.note(path.Join(scratchFolder, s.File), err, fixScratch)
		}
	}
}
