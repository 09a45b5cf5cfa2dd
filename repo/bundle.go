package repo

import (
	"archive/zip"
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"
	"golang.org/x/text/encoding/charmap"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/inorder"
	"github.com/cairnrepo/cairn/repo/object"
)

var notAssets = []string{".git", "__MACOSX", ".DS_Store", "Thumbs.db"}

// Bundle gathers files that are to be saved in a folder as one commit. The caller closes it.
type Bundle struct {
	snapshot *Snapshot
	view     View
	folder   string
	replace  bool

	changes  []Change
	folders  []string
	inMemory int64
	// Skipped counts what was no asset: links, and what git, macOS or Windows keep for themselves.
	Skipped int
}

// NewBundle starts an empty bundle. Without replace, it may hold a file that exists only with the same content.
func (s *Snapshot) NewBundle(ref, folder string, replace bool) (*Bundle, error) {
	view, err := s.At(ref)
	return &Bundle{snapshot: s, view: view, folder: folder, replace: replace}, err
}

// Close frees what the bundle holds, whether or not it was saved.
func (b *Bundle) Close() {
	for _, c := range b.changes {
		c.Content.Close()
	}
}

// Files is the number of files in the bundle.
func (b *Bundle) Files() int { return len(b.changes) }

func errManyFiles() error {
	return Errorf(ErrTooLarge, "One upload can have at most %d files and folders. Nothing was saved; split it.", MaxChanges)
}

// Add reads a file, whose size is -1 if unknown. A name that ends in a slash is a folder's.
func (b *Bundle) Add(name string, content io.Reader, size int64) error {
	return b.take(b.read(name, content, size, object.FileMode))
}

// A bundled is an entry that has been read: a file, a folder, or nothing to save.
type bundled struct {
	Change
	folder  string
	skipped bool
	err     error
}

// read does the costly part of adding. Several can run at once.
func (b *Bundle) read(name string, content io.Reader, size int64, mode object.Mode) (e bundled) {
	name, isFolder := strings.CutSuffix(name, "/")
	path := joinPath(b.folder, name)
	segments, err := splitPath(name)
	switch {
	case err != nil:
		return bundled{err: err}
	case slices.ContainsFunc(segments, func(segment string) bool { return slices.Contains(notAssets, segment) }):
		return bundled{skipped: true}
	case isFolder:
		return bundled{folder: path}
	}
	e.Change = Change{Op: Put, Path: path, mode: mode}
	e.Content, e.err = b.snapshot.Receive(b.view.Ref, path, content, size)
	return e
}

func (e bundled) close() {
	if e.Content != nil {
		e.Content.Close()
	}
}

// take makes an entry the bundle's, or frees it.
func (b *Bundle) take(e bundled) error {
	if e.err == nil && len(b.changes)+len(b.folders) >= MaxChanges {
		e.err = errManyFiles()
	}
	switch {
	case e.err != nil:
		e.close()
	case e.skipped:
		b.Skipped++
	case e.folder != "":
		b.folders = append(b.folders, e.folder)
	case e.Content != nil:
		return b.takeFile(e.Change)
	}
	return e.err
}

func (b *Bundle) takeFile(c Change) error {
	if old, _, err := findPath(b.view.repo.objects, b.view.Commit, c.Path); err == nil && b.replace {
		c.IfMatch = AnyVersion
	} else if err == nil && old.ID == c.Content.id {
		c.IfMatch = old.ID.String()
	} else if err == nil && !old.IsDir() {
		c.Content.Close()
		return Errorf(ErrNeedsVersion, "%q exists. Nothing was saved; to replace files, add replace=true.", c.Path)
	}
	b.changes, b.inMemory = append(b.changes, c), b.inMemory+c.Content.memory()
	if b.inMemory > maxSaveBytes {
		return Errorf(ErrTooLarge, "One upload can have at most %d MiB in files of under 1 MiB. Nothing was saved; split it.", maxSaveBytes>>20)
	}
	return nil
}

// Changes returns what saves the bundle. There are none if it has only folders that exist.
func (b *Bundle) Changes() []Change {
	changes, filled := slices.Clone(b.changes), map[string]bool{}
	fill := func(path string) {
		for end := len(path); end > 0 && !filled[path[:end]]; end = strings.LastIndexByte(path[:end], '/') {
			filled[path[:end]] = true
		}
	}
	for _, c := range changes {
		fill(c.Path)
	}
	slices.SortFunc(b.folders, func(x, y string) int { return cmp.Compare(len(y), len(x)) })
	for _, path := range b.folders {
		if !filled[path] && !exists(b.view.repo.objects, b.view.Commit, path) {
			changes = append(changes, Change{Op: Mkdir, Path: path})
		}
		fill(path)
	}
	return changes
}

// The library holds a ZIP's whole list of files before they can be counted, so it may read only this much of it.
const maxZipListing = 512 * MaxChanges

// rationed reads a number of bytes, and then fails.
type rationed struct {
	from io.ReaderAt
	left atomic.Int64
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left.Add(-int64(len(p))) < 0 {
		return 0, errManyFiles()
	}
	return r.from.ReadAt(p, offset)
}

// AddZip adds what a ZIP holds. Before it unpacks, it asks admit with the size that it will come to.
func (b *Bundle) AddZip(from io.Reader, admit func(size int64) error) error {
	spool := b.view.repo.dir.scratchPath()
	defer disk.Discard(spool)
	file, size, err := spoolTo(spool, &upload{from: from})
	if err != nil {
		return err
	}
	defer file.Close()
	source := &rationed{from: file}
	source.left.Store(maxZipListing)
	archive, err := zip.NewReader(source, size)
	if source.left.Swap(math.MaxInt64) < 0 {
		return errManyFiles()
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return Errorf(ErrInvalid, "That is not a whole ZIP file (%v). Make it again, or upload it without unpacking.", err)
	}
	if len(archive.File) > MaxChanges {
		return errManyFiles()
	}
	var unpacked uint64
	for _, f := range archive.File {
		if unpacked += min(f.UncompressedSize64, MaxFileSize+1); unpacked > MaxFileSize {
			return Errorf(ErrTooLarge, "A ZIP can unpack to at most %d GiB. Nothing was saved; split it.", MaxFileSize>>30)
		}
	}
	if err := admit(int64(unpacked)); err != nil {
		return err
	}
	archive.RegisterDecompressor(zip.Deflate, newUnzipper)
	entries, line := make([]bundled, len(archive.File)), inorder.New(unzippedAtOnce)
	for i, f := range archive.File {
		if !line.Go(func() { entries[i] = b.readZipped(f) }, func() error {
			defer clear(entries[i : i+1])
			return b.take(entries[i])
		}) {
			break
		}
	}
	err = line.Wait()
	for _, left := range entries {
		left.close()
	}
	return err
}

const unzippedAtOnce = 4

// unzipper inflates faster than the one that the library has.
type unzipper struct {
	io.ReadCloser
	source *bufio.Reader
}

var unzippers = sync.Pool{New: func() any { return &unzipper{flate.NewReader(nil), bufio.NewReaderSize(nil, 32<<10)} }}

func newUnzipper(from io.Reader) io.ReadCloser {
	u := unzippers.Get().(*unzipper)
	u.source.Reset(from)
	_ = u.ReadCloser.(flate.Resetter).Reset(u.source, nil) // it never fails
	return u
}

func (u *unzipper) Close() error {
	unzippers.Put(u)
	return nil
}

func (b *Bundle) readZipped(f *zip.File) bundled {
	const encrypted = 1
	// A name that is not UTF-8 is in the code page that the format prescribes. Some Windows tools write backslashes.
	name := f.Name
	if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // every byte has a character
	}
	name = strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./")
	switch {
	case f.Flags&encrypted != 0:
		return bundled{err: Errorf(ErrInvalid, "%.200q in the ZIP has a password. Unpack it on your computer, and upload its files.", name)}
	case f.Mode()&fs.ModeSymlink != 0:
		return bundled{skipped: true}
	case name == "" || name == "/":
		return bundled{}
	}
	content, err := f.Open()
	if err == nil {
		defer content.Close()
		mode := object.FileMode
		if f.Mode()&0o100 != 0 {
			mode = object.ExecutableMode
		}
		e := b.read(name, content, int64(f.UncompressedSize64), mode)
		if e.err != nil && !errors.Is(e.err, ErrInvalid) {
			return e
		}
		// The checksum is compared at the end, and a failure stays.
		if _, err = io.Copy(io.Discard, content); err == nil {
			return e
		}
		e.close()
	}
	return bundled{err: Errorf(ErrInvalid, "%.200q in the ZIP cannot be unpacked (%v). Unpack it on your computer, and upload its files.", name, err)}
}
