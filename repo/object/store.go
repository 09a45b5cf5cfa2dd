package object

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing/format/objfile"

	"github.com/cairnrepo/cairn/repo/disk"
)

// A read looks again while packs come and go under it, this many times at most.
const maxLooks = 8

// Store reads the objects of one repository. Callers must not change the bytes
// that it returns.
type Store struct {
	dir   string // the repository's objects folder
	cache *Cache
	owner uint64

	overlay *overlay // if set, it finds every object

	mu     sync.Mutex // serialises changes to the fields below
	packs  atomic.Pointer[[]*pack]
	dirs   atomic.Pointer[[]string] // dir, and those that it borrows objects from
	scanAt int                      // the number of packs at which to drop those that are gone
}

// NewStore returns the store in an objects folder. It reads nothing yet.
func NewStore(dir string, cache *Cache) *Store {
	s := &Store{dir: dir, cache: cache, owner: cache.owners.Add(1)}
	s.packs.Store(&[]*pack{})
	s.dirs.Store(&[]string{})
	return s
}

// PackDir is the folder that holds the packs.
func (s *Store) PackDir() string { return filepath.Join(s.dir, "pack") }

// Close closes the files that the store has open. A later read opens them again.
func (s *Store) Close() {
	for _, p := range *s.packs.Load() {
		p.close()
	}
}

func (s *Store) newPack(dir, name string) *pack {
	path := filepath.Join(dir, name)
	return &pack{
		name: name, owner: s.cache.owners.Add(1),
		data: &packFile{path + ".pack", s.cache}, idx: &packFile{path + ".idx", s.cache},
	}
}

// Expect tells the store of a new pack, which saves it from listing the folder.
func (s *Store) Expect(name string) {
	s.mu.Lock()
	packs := append(*s.packs.Load(), s.newPack(s.PackDir(), name))
	s.packs.Store(&packs)
	crowded := len(packs) > 256+s.scanAt
	s.mu.Unlock()
	if crowded {
		_, _ = s.scan() // a read that needs the listing reports its error
	}
}

// holdIndex spares the store reading back the index of a pack that it has just been told of.
func (s *Store) holdIndex(made Packed) {
	if len(made.Index) == 0 || len(made.Index) > maxIndexHeld {
		return
	}
	for _, p := range slices.Backward(*s.packs.Load()) {
		if p.name == made.Name {
			if x, err := parseIndex(bytes.NewReader(made.Index), int64(len(made.Index))); err == nil {
				p.index.Store(x)
			}
			return
		}
	}
}

// scan lists the packs again, and reports whether there are new ones.
func (s *Store) scan() (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := map[string]*pack{}
	for _, p := range *s.packs.Load() {
		known[p.idx.path] = p
	}
	dirs := []string{s.dir}
	alternates, err := disk.Read(filepath.Join(s.dir, "info", "alternates"))
	if err != nil && !disk.Gone(err) {
		return false, err
	}
	for line := range strings.Lines(string(alternates)) {
		if line = strings.TrimSpace(line); filepath.IsAbs(line) {
			dirs = append(dirs, line)
		} else if line != "" && line[0] != '#' {
			dirs = append(dirs, filepath.Join(s.dir, line))
		}
	}
	var packs []*pack
	grew := len(dirs) > len(*s.dirs.Load())
	for _, dir := range dirs {
		if err := disk.Revalidate(dir); err != nil {
			return false, err
		}
		dir = filepath.Join(dir, "pack")
		entries, err := disk.List(dir)
		if err != nil && !disk.Gone(err) {
			return false, err
		}
		for _, entry := range entries {
			name, ok := strings.CutSuffix(entry.Name(), ".idx")
			if !ok || name == "" || name[0] == '.' {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			p := known[path]
			if delete(known, path); p == nil {
				p, grew = s.newPack(dir, name), true
			}
			packs = append(packs, p)
		}
	}
	for _, p := range known {
		p.close()
	}
	s.packs.Store(&packs)
	s.dirs.Store(&dirs)
	s.scanAt = 2 * len(packs)
	return grew, nil
}

// finder says what to do with an object, for each place that it can be in.
type finder struct {
	packed func(p *pack, at int64) error
	loose  func(f *os.File, r *objfile.Reader, kind Kind, size int64) error // takes over f
}

func (s *Store) find(id ID, with finder) error {
	if s.overlay != nil {
		return s.overlay.find(id, with)
	}
	for look := 1; ; look++ {
		before := s.packs.Load()
		err := s.look(id, with, *before, look > 1)
		if err == nil {
			return nil
		}
		grew, scanErr := s.scan()
		if scanErr != nil {
			return scanErr
		}
		// Only a look that no new pack can have outrun is believed.
		grew = grew || !slices.Equal(*before, *s.packs.Load())
		if look == maxLooks || look > 1 && !grew {
			return fmt.Errorf("read object %s: %w", id, err)
		}
	}
}

// look tries the packs whose index is in memory, then the others, newest
// first, then loose objects. A pack that fails hides no copy elsewhere.
func (s *Store) look(id ID, with finder, packs []*pack, fresh bool) error {
	failure := ErrMissing
	var unloaded []*pack
	try := func(p *pack) bool {
		x, err := p.loadIndex()
		var at int64
		if err == nil {
			at, err = x.find(id)
		}
		if at != 0 {
			if err = with.packed(p, at); err == nil {
				return true
			}
		}
		if err != nil && !disk.Gone(err) {
			failure = err
		}
		return false
	}
	for _, p := range slices.Backward(packs) {
		if p.index.Load() == nil {
			unloaded = append(unloaded, p)
		} else if try(p) {
			return nil
		}
	}
	if slices.ContainsFunc(unloaded, try) {
		return nil
	}
	for _, dir := range *s.dirs.Load() {
		if err := lookLoose(dir, id, with, fresh); !disk.Gone(err) {
			return err
		}
	}
	return failure
}

func lookLoose(dir string, id ID, with finder, fresh bool) error {
	name := id.String()
	dir = filepath.Join(dir, name[:2])
	if fresh {
		if err := disk.Revalidate(dir); err != nil {
			return err
		}
	}
	f, err := disk.Open(filepath.Join(dir, name[2:]))
	if err != nil {
		return err
	}
	r, err := objfile.NewReader(bufio.NewReader(f))
	if err != nil {
		return errors.Join(asDamage(err, name), f.Close())
	}
	kind, size, err := r.Header()
	if err != nil {
		return errors.Join(asDamage(err, name), f.Close())
	}
	return asDamage(with.loose(f, r, kind, size), name)
}

// Read returns an object whole, past the cache.
func (s *Store) Read(id ID) (Kind, []byte, error) {
	var object whole
	err := s.find(id, finder{
		packed: func(p *pack, at int64) (err error) {
			object, err = p.read(at)
			return err
		},
		loose: func(f *os.File, r *objfile.Reader, kind Kind, size int64) (err error) {
			object.kind = kind
			object.data, err = readExactly(r, size)
			return errors.Join(err, r.Close(), f.Close())
		},
	})
	return object.kind, object.data, err
}

func (s *Store) readKind(id ID, want Kind) ([]byte, error) {
	kind, data, err := s.Read(id)
	if err != nil {
		return nil, err
	}
	return whole{kind, data}.as(id, want)
}

func (w whole) as(id ID, want Kind) ([]byte, error) {
	if w.kind != want {
		return nil, fmt.Errorf("%s is a %s, not a %s: %w", id, w.kind, want, ErrMissing)
	}
	return w.data, nil
}

// readIfSmall returns an object's size and, up to SmallBlob, the object, for one search.
func (s *Store) readIfSmall(id ID) (object whole, size int64, err error) {
	err = s.find(id, finder{
		packed: func(p *pack, at int64) error {
			e, err := p.entryAt(at)
			if err == nil {
				size, err = p.sizeOf(e)
			}
			switch {
			case err != nil || size > SmallBlob:
			case e.kind.IsDelta():
				object, err = p.read(at)
			default:
				object.kind = e.kind
				object.data, err = p.body(e)
			}
			return err
		},
		loose: func(f *os.File, r *objfile.Reader, kind Kind, stated int64) (err error) {
			if object.kind, size = kind, stated; size <= SmallBlob {
				object.data, err = readExactly(r, size)
			}
			return errors.Join(err, r.Close(), f.Close())
		},
	})
	return object, size, err
}

func (s *Store) key(id ID) cacheKey { return cacheKey{owner: s.owner, id: id} }

// Size returns the size of a blob.
func (s *Store) Size(id ID) (int64, error) {
	key := cacheKey{owner: s.owner, offset: sizeOnly, id: id}
	size, ok := s.cache.get(key).(int64)
	if ok {
		return size, nil
	}
	err := s.find(id, finder{
		packed: func(p *pack, at int64) (err error) {
			size, err = p.size(at)
			return err
		},
		loose: func(f *os.File, r *objfile.Reader, _ Kind, stated int64) error {
			size = stated
			return errors.Join(r.Close(), f.Close())
		},
	})
	if err == nil {
		s.cache.put(key, size, 0)
	}
	return size, err
}

// Shallow returns the commits whose parents a shallow clone left out.
func (s *Store) Shallow() ([]byte, error) {
	list, err := disk.Read(filepath.Join(s.dir, "..", "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return list, err
}

// Blob returns a blob whole. It uses the cache but does not fill it.
func (s *Store) Blob(id ID) ([]byte, error) {
	if data, ok := s.cache.get(s.key(id)).([]byte); ok {
		return data, nil
	}
	return s.readKind(id, BlobKind)
}

type heldBlob struct{ *bytes.Reader }

func (heldBlob) Close() error { return nil }

// OpenBlob returns a blob's content and size. A small blob is cached; a large one streams.
func (s *Store) OpenBlob(id ID) (io.ReadSeekCloser, int64, error) {
	data, ok := s.cache.get(s.key(id)).([]byte)
	if !ok {
		object, size, err := s.readIfSmall(id)
		if err != nil {
			return nil, 0, err
		}
		if size > SmallBlob {
			stream := &blobStream{store: s, id: id, size: size}
			return stream, size, stream.rewind()
		}
		if data, err = object.as(id, BlobKind); err != nil {
			return nil, 0, err
		}
		s.cache.put(s.key(id), data, cap(data))
	}
	return heldBlob{bytes.NewReader(data)}, int64(len(data)), nil
}
