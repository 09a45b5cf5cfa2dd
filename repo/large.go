package repo

import (
	"errors"
	"io"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/lfs"
)

// shelf is the repository's large files. It takes new ones only through draft.
func (r *Repo) shelf() lfs.Shelf {
	return lfs.Shelf{Repo: r.path, Stores: r.dir.StatePath(blocksFolder)}
}

// HasLarge reports whether the repository has the object of a pointer.
func (r *Repo) HasLarge(p lfs.Pointer) (bool, error) {
	size, err := r.shelf().Size(p.OID)
	if errors.Is(err, lfs.ErrMissing) || errors.Is(err, ErrDamaged) { // sending it again repairs it
		return false, nil
	}
	return err == nil && size == p.Size, err
}

// OpenLarge returns an object of the repository, and its size. The caller closes it.
func (r *Repo) OpenLarge(oid lfs.OID) (io.ReadSeekCloser, int64, error) {
	content, size, err := r.shelf().Open(oid)
	if errors.Is(err, lfs.ErrMissing) {
		return nil, 0, NoLarge(oid)
	} else if err != nil {
		return nil, 0, err
	}
	return watchedObject{content, r, oid}, size, nil
}

// NoLarge is the error for an object that a repository lacks.
func NoLarge(oid lfs.OID) error {
	return Errorf(ErrNotFound, "The repository has no LFS object %s. Whoever has it can send it with git lfs push --all.", oid)
}

// watchedObject logs a failed read, of which a download that has begun can tell nobody.
type watchedObject struct {
	io.ReadSeekCloser
	repo *Repo
	oid  lfs.OID
}

func (w watchedObject) Read(p []byte) (int, error) {
	n, err := w.ReadSeekCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.repo.dir.log.Error("cannot read a large file: run cairn verify", "repo", w.repo.name, "oid", w.oid.String(), "error", err)
	}
	return n, err
}

// openPointed returns the object of the pointer that a file holds.
func (r *Repo) openPointed(path string, p lfs.Pointer) (io.ReadSeekCloser, error) {
	content, size, err := r.OpenLarge(p.OID)
	if err == nil && size != p.Size {
		err = errors.Join(ErrNotFound, content.Close())
	}
	if errors.Is(err, ErrNotFound) {
		return nil, Errorf(ErrConflict, "The content of %.200q was never uploaded, or has been purged: git has only its LFS pointer (%s). Run git lfs push --all in a clone that has it, or save the file again, as cairn put --resend does.", path, p.OID)
	}
	return content, err
}

func (r *Repo) readLarge(p lfs.Pointer, limit int64) ([]byte, error) {
	content, err := r.openPointed("", p)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	if p.Size > limit {
		return nil, errOver(limit)
	}
	data := make([]byte, p.Size)
	_, err = io.ReadFull(content, data)
	return data, err
}

// PutLarge durably stores the object of a pointer, if that is what from has.
func (r *Repo) PutLarge(p lfs.Pointer, from io.Reader) error {
	c, err := r.ReceiveLarge(p, from)
	if err != nil {
		return err
	}
	defer c.Close()
	return r.Keep(c)
}

// ReceiveLarge is the first half of PutLarge, and Keep the second. A size of -1 is unknown.
func (r *Repo) ReceiveLarge(p lfs.Pointer, from io.Reader) (*Content, error) {
	from, err := r.admitLarge(p, from)
	if err != nil {
		return nil, err
	}
	if p.Size >= 0 {
		from = io.LimitReader(from, p.Size+1)
	}
	c, err := r.receiveBlocks(&upload{from: from})
	if err != nil {
		return nil, err
	}
	if got := c.large.Pointer(); got.OID != p.OID || p.Size >= 0 && got.Size != p.Size {
		c.Close()
		return nil, Errorf(ErrInvalid, "The %d bytes that were sent are not the LFS object %s. Nothing was saved; check the file with git lfs fsck, and send it again.", got.Size, p.OID)
	}
	return c, nil
}

var errCollected = Errorf(ErrConflict, "Nothing was saved: an operator purged stored blocks during the upload. Send the file again.")

// Keep makes content that was received as blocks an object of the repository.
func (r *Repo) Keep(c *Content) error {
	terms := r.terms()
	if err := terms.checkFile(c.large.Size()); err != nil {
		return err
	} else if terms.MaxRetainedBytes == 0 || r.home == "" { // an import pays as a whole
		return r.explainKeeping(c.large.Keep())
	}
	return r.explainKeeping(r.keepPaying(c.large))
}

// keepWithSave is Keep for a file of a save. Under a ceiling it leaves the last step to
// the save's turn, so that a save which is refused keeps none of its large files.
func (r *Repo) keepWithSave(c *Content) (*lfs.Staged, error) {
	if r.terms().MaxRetainedBytes == 0 {
		return nil, r.Keep(c)
	}
	staged, err := c.large.Stage()
	return staged, r.explainKeeping(err)
}

func (r *Repo) explainKeeping(err error) error {
	if errors.Is(err, lfs.ErrCollected) {
		return errCollected
	}
	if disk.Gone(err) && errors.Is(r.dir.checkRepository(r.home), ErrNotFound) {
		return noRepo(r.name)
	}
	return err
}

func (r *Repo) receiveBlocks(from io.Reader) (*Content, error) {
	draft, err := r.draft(r.dir.ScratchDir(), lfs.Progress{})
	if err != nil {
		return nil, err
	}
	if err := draft.Append(from, 0); err != nil {
		return nil, err
	}
	return contentOf(draft), nil
}

// contentOf returns the pointer to a draft. As in git lfs, an empty file stands for itself.
func contentOf(draft *lfs.Draft) *Content {
	var text []byte
	if draft.Size() > 0 {
		text = draft.Pointer().Text()
	}
	c := Bytes(text)
	c.large = draft
	return c
}

// Receive is Directory.Receive for content that is meant for a path on a branch. If that
// name is tracked, the bytes go straight into blocks, which spares the save a conversion.
func (s *Snapshot) Receive(ref, path string, from io.Reader, size int64) (*Content, error) {
	from, err := s.repo.admit(from, size)
	if err != nil {
		return nil, err
	}
	if !s.tracks(ref, path) {
		return s.repo.dir.Receive(from, size)
	}
	return s.repo.receiveBlocks(&upload{from: from})
}

// tracks is a forecast. The save reports what is wrong with the ref or path.
func (s *Snapshot) tracks(ref, path string) bool {
	view, err := s.At(ref)
	segments, pathErr := splitPath(path)
	if err != nil || pathErr != nil || len(segments) == 0 {
		return false
	}
	tracked, _ := view.in(parentOf(segments)).tracks(segments[len(segments)-1])
	return tracked
}
