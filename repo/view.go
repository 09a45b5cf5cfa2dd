package repo

import (
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
)

// keeperName is the empty file that holds a folder open for git. Only git shows it.
const keeperName = ".cairnkeep"

// Type says what an entry is.
type Type string

// The types of entry.
const (
	File      Type = "file"
	Dir       Type = "dir"
	Symlink   Type = "symlink"
	Submodule Type = "submodule"
)

// Entry is a file or folder.
type Entry struct {
	Name string
	Type Type
	ID   ObjectID
	Size int64 // set by Stat and List, for files and symlinks

	Executable bool
}

func typeOf(mode object.Mode) Type {
	switch mode {
	case object.DirMode:
		return Dir
	case object.SymlinkMode:
		return Symlink
	case object.SubmoduleMode:
		return Submodule
	}
	return File
}

func entryOf(e object.Entry) Entry {
	if !e.Exists() {
		return Entry{}
	}
	return Entry{Name: object.Show(e.Name), Type: typeOf(e.Mode), ID: e.ID, Executable: e.Mode == object.ExecutableMode}
}

func isKeeper(e object.Entry) bool { return e.Name == keeperName && e.ID == object.EmptyBlob }

// View is a repository's files at one commit.
type View struct {
	repo    *Repo
	Ref     string
	RefType string   // branch, tag or commit
	Commit  ObjectID // zero in an empty repository
}

// rootOf returns a commit's top folder. That of the zero commit is empty.
func rootOf(objects object.Source, commit ObjectID) (object.Entry, error) {
	root := object.Entry{Mode: object.DirMode, ID: object.EmptyTree}
	if commit.IsZero() {
		return root, nil
	}
	c, err := objects.Commit(commit)
	if err == nil {
		root.ID = c.Tree
	}
	return root, err
}

// descend returns the entry at a path in a commit, or none, and the path as it
// is stored as far as it exists. It never follows a link.
func descend(objects object.Source, commit ObjectID, segments []string) (e object.Entry, stored []string, err error) {
	if e, err = rootOf(objects, commit); err != nil {
		return e, nil, err
	}
	return new(footsteps).descend(objects, e.ID, segments)
}

// footsteps are where a path's names lay in their folders. In the next commit they mostly lie there again.
type footsteps [16]int

func (f *footsteps) descend(objects object.Source, root ObjectID, segments []string) (object.Entry, []string, error) {
	e, stored := object.Entry{Mode: object.DirMode, ID: root}, make([]string, 0, len(segments))
	for depth, segment := range segments {
		if !e.IsDir() {
			return object.Entry{}, stored, nil
		}
		tree, err := objects.Tree(e.ID)
		if err != nil {
			return e, nil, err
		}
		if e = tree.FindAgain(segment, &f[depth%len(f)]); e.Exists() {
			stored = append(stored, e.Name)
		}
	}
	return e, stored, nil
}

func showPath(segments []string) string { return object.Show(strings.Join(segments, "/")) }

func noPath(path string) error {
	return Errorf(ErrNotFound, "There is no file or folder %.200q. It may have been moved or deleted.", object.Show(path))
}

// findPath is descend for a path that must exist.
func findPath(objects object.Source, commit ObjectID, path string) (object.Entry, []string, error) {
	segments, err := splitPath(path)
	if err != nil {
		return object.Entry{}, nil, err
	}
	e, stored, err := descend(objects, commit, segments)
	if err == nil && (!e.Exists() || isKeeper(e)) {
		err = noPath(path)
	}
	return e, stored, err
}

// located is what findPath gave. Requests share it.
type located struct {
	object.Entry
	stored []string
	plain  atomic.Bool // it is known not to be a large file's pointer or, for a folder, to hold none
}

// locate is findPath for the paths that are asked for again and again.
func (v View) locate(path string) (*located, error) {
	return object.AtPath(v.repo.objects, v.Commit, path, func(path string) (*located, error) {
		e, stored, err := findPath(v.repo.objects, v.Commit, path)
		return &located{Entry: e, stored: slices.Clip(stored)}, err
	})
}

// withSize returns an entry of a folder with its size, which for a large file is that of its real bytes.
func withSize(in *lazyTracker, stored object.Entry, blobSize func() (int64, error)) (e Entry, err error) {
	if e = entryOf(stored); e.Type != File && e.Type != Symlink {
		return e, nil
	}
	if e.Size, err = blobSize(); err != nil {
		return e, err
	}
	p, large, err := in.pointer(stored, e.Size)
	if large {
		e.Size = p.Size
	}
	return e, err
}

// Stat returns the entry at a path, and that path in its stored spelling.
func (v View) Stat(path string) (Entry, string, error) {
	found, err := v.locate(path)
	if err != nil {
		return Entry{}, "", err
	}
	e, err := withSize(v.in(parentOf(found.stored)), found.Entry, func() (int64, error) { return v.repo.objects.Size(found.ID) })
	return e, showPath(found.stored), err
}

// Open returns a file's content, or a symlink's target as text. The caller closes it.
func (v View) Open(path string) (Entry, io.ReadSeekCloser, error) {
	found, err := v.locate(path)
	if err != nil {
		return Entry{}, nil, err
	}
	e := entryOf(found.Entry)
	if e.Type == Dir || e.Type == Submodule {
		return e, nil, Errorf(ErrWrongType, "%.200q is a folder or submodule, not a file. List it instead.", path)
	}
	content, size, err := v.repo.objects.OpenBlob(e.ID)
	if e.Size = size; err != nil || found.plain.Load() {
		return e, content, err
	}
	p, large, err := v.in(parentOf(found.stored)).pointer(found.Entry, size)
	if !large && err == nil {
		found.plain.Store(true)
		return e, content, nil
	}
	if err = errors.Join(err, content.Close()); err != nil {
		return e, nil, err
	}
	e.Size = p.Size
	content, err = v.repo.openPointed(path, p)
	return e, content, err
}

// List returns up to limit entries of a folder in git's order, and where the
// next page starts, or "" after the last. The first page starts at "".
func (v View) List(path, start string, limit int) (entries []Entry, next string, err error) {
	folder, err := v.locate(path)
	if err != nil {
		return nil, "", err
	}
	if !folder.IsDir() {
		return nil, "", Errorf(ErrWrongType, "%.200q is not a folder. Read it instead.", path)
	}
	tree, err := v.repo.objects.Tree(folder.ID)
	if err != nil {
		return nil, "", err
	}
	in := &lazyTracker{view: v, folder: folder.stored, unruled: &folder.plain}
	i, _ := tree.Search(strings.CutSuffix(start, "/"))
	for entries = make([]Entry, 0, min(limit, tree.Len()-i)); i < tree.Len(); i++ {
		stored := tree.At(i)
		if isKeeper(stored) {
			continue
		}
		if len(entries) == limit {
			if next = stored.Name; stored.IsDir() {
				next += "/"
			}
			break
		}
		e, err := withSize(in, stored, func() (int64, error) { return v.repo.objects.SizeAt(tree, i) })
		if err != nil {
			return nil, "", err
		}
		entries = append(entries, e)
	}
	return entries, next, nil
}

// ReadBlob returns content of at most limit bytes. It does not fill the cache.
// For a pointer that is its object or, so that a lost one stops no search or comparison, else its own text.
func (r *Repo) ReadBlob(id ObjectID, limit int64) ([]byte, error) {
	size, err := r.objects.Size(id)
	if err != nil {
		return nil, err
	}
	if size > max(limit, lfs.MaxPointer) {
		return nil, errOver(limit)
	}
	data, err := r.objects.Blob(id)
	if p, ok := lfs.ParsePointer(data); ok {
		if data, err := r.readLarge(p, limit); !errors.Is(err, ErrConflict) && !errors.Is(err, ErrDamaged) {
			return data, err
		}
	}
	if size > limit {
		return nil, errOver(limit)
	}
	return data, err
}

// BlobStart returns the first n bytes of content that ReadBlob has found too large, and its size.
func (r *Repo) BlobStart(id ObjectID, n int64) (start []byte, size int64, err error) {
	read := func(content io.ReadCloser, length int64, err error) error {
		if size = length; err != nil {
			return err
		}
		start, err = io.ReadAll(io.LimitReader(content, n))
		return errors.Join(err, content.Close())
	}
	err = read(r.objects.OpenBlob(id))
	if p, ok := lfs.ParsePointer(start); ok && err == nil {
		err = read(r.OpenLarge(p.OID))
	}
	return start, size, err
}

func errOver(limit int64) error { return Errorf(ErrTooLarge, "The file is over %d bytes.", limit) }
