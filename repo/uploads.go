package repo

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/lfs"
)

// An upload is a folder in the scratch folder, so it is swept a day after its
// last part. It holds the packs so far, and a numbered step that says where it
// stands. Of two parts sent at once, the one that links the next step wins.
const (
	uploadPrefix = "upload-"
	stepPrefix   = "step-"
	stepTries    = 5
)

var uploadID = regexp.MustCompile(`^[a-z2-7]{26,64}$`)

// Upload is a file that arrives in parts, through any nodes. Only its user can see it.
type Upload struct {
	ID     string `json:"id"`
	Size   int64  `json:"size"`
	Offset int64  `json:"offset"`

	repo   *Repo
	number int
	step   uploadStep
}

type uploadStep struct {
	Repo, User string
	Size       int64
	Progress   lfs.Progress
}

func noUpload(id string) error {
	return Errorf(ErrNotFound, "You have no upload %.80q in this repository. It may have been saved, cancelled or left for a day. Start it again.", id)
}

func (u *Upload) folder() string { return filepath.Join(u.repo.dir.ScratchDir(), uploadPrefix+u.ID) }

func (u *Upload) stepPath(number int) string {
	return filepath.Join(u.folder(), stepPrefix+strconv.Itoa(number))
}

func (u *Upload) draft() (*lfs.Draft, error) { return u.repo.draft(u.folder(), u.step.Progress) }

// StartUpload begins the upload of a file of a size.
func (s *Snapshot) StartUpload(user string, size int64) (*Upload, error) {
	if size < 0 {
		return nil, Errorf(ErrInvalid, "An upload needs the size of its file, in bytes.")
	} else if err := s.repo.MayTake(size); err != nil {
		return nil, err
	} else if err := s.repo.admitUnsaved(size); err != nil {
		return nil, err
	}
	u := &Upload{ID: uploadTag(s.repo.name.Tenant) + disk.UniqueName(), Size: size, repo: s.repo, step: uploadStep{Repo: s.ID(), User: user, Size: size}}
	if err := disk.Mkdir(u.folder()); err != nil {
		return nil, err
	}
	return u, u.publish(u.step)
}

func (u *Upload) publish(step uploadStep) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(step); err != nil {
		return err
	}
	if err := disk.Publish(u.folder(), u.stepPath(u.number+1), data.Bytes()); err != nil {
		return err
	}
	u.number, u.step, u.Offset = u.number+1, step, step.Progress.Size()
	return nil
}

// Upload returns one of a user's uploads as it stands now.
func (s *Snapshot) Upload(user, id string) (*Upload, error) {
	if !uploadID.MatchString(id) {
		return nil, noUpload(id)
	}
	u := &Upload{ID: id, repo: s.repo}
	err := u.load()
	for try := 1; disk.Gone(err) && u.number > 0 && try < stepTries; try++ { // a later step has replaced it
		err = u.load()
	}
	if disk.Gone(err) || err == nil && (u.step.User != user || u.step.Repo != s.ID()) {
		return nil, noUpload(id)
	}
	return u, err
}

func (u *Upload) latest() (latest int, err error) {
	entries, err := disk.List(u.folder())
	for _, entry := range entries {
		if digits, ok := strings.CutPrefix(entry.Name(), stepPrefix); ok {
			number, _ := strconv.Atoi(digits)
			latest = max(latest, number)
		}
	}
	return latest, err
}

func (u *Upload) load() (err error) {
	if u.number, err = u.latest(); err != nil {
		return err
	}
	data, err := disk.Read(u.stepPath(u.number))
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&u.step)
	}
	u.Size, u.Offset = u.step.Size, u.step.Progress.Size()
	return err
}

// Append durably adds the part that starts at an offset. A part that fails adds nothing.
func (u *Upload) Append(offset int64, from io.Reader) error {
	if offset != u.Offset {
		return Errorf(ErrConflict, "The upload is at offset %d, not %d. Send the bytes from there on.", u.Offset, offset)
	}
	draft, err := u.draft()
	if err != nil {
		return err
	}
	before, step := u.step.Progress, u.step
	err = draft.Append(&upload{from: io.LimitReader(from, u.Size-offset+1)}, u.Size)
	switch {
	case err != nil:
	case draft.Size() > u.Size:
		err = Errorf(ErrInvalid, "The part goes past the upload's size of %d bytes, and was not added. Start an upload of the right size.", u.Size)
	case draft.Size() == offset:
		return nil
	default:
		step.Progress = draft.Progress
		if err = u.advance(step); !errors.Is(err, ErrConflict) && !disk.Gone(err) {
			return err // after a failed flush, the step may be there
		}
	}
	if draft.DiscardSince(before); disk.Gone(err) {
		return noUpload(u.ID)
	}
	return err
}

func (u *Upload) advance(step uploadStep) error {
	// The next step's name is free again once a still later one has replaced it.
	latest, err := u.latest()
	if err == nil && latest == u.number {
		if err = u.publish(step); err == nil {
			disk.Discard(u.stepPath(u.number - 1))
			return nil
		}
	}
	if err == nil || errors.Is(err, fs.ErrExist) {
		return Errorf(ErrConflict, "Another part arrived for this offset meanwhile. Ask for the upload's offset, and send the bytes from there on.")
	}
	return err
}

// Content returns the whole file for a Put. Discard frees it: do not Close it.
func (u *Upload) Content() (*Content, error) {
	if u.Offset < u.Size {
		return nil, Errorf(ErrConflict, "The upload %s has %d of its %d bytes. Send the rest first.", u.ID, u.Offset, u.Size)
	}
	draft, err := u.draft()
	if err != nil {
		return nil, err
	}
	if err = draft.Secure(); errors.Is(err, lfs.ErrCollected) {
		err = cmp.Or(u.Discard(), errCollected) // or its sender would resume it for ever
	}
	return contentOf(draft), err
}

// Discard ends the upload. What has been saved from it stays.
func (u *Upload) Discard() error {
	// On NFS a folder cannot be removed while a part is being written, but it can be moved.
	doomed := u.repo.dir.scratchPath()
	if err := disk.Rename(u.folder(), doomed); err != nil && !disk.Gone(err) {
		return err
	}
	disk.Discard(doomed)
	return nil
}
