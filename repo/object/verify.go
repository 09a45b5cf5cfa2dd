package object

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/cores"
	"github.com/cairnrepo/cairn/repo/disk"
)

// Audit is one check of a store's objects. It only reads, and packs may come and go meanwhile.
type Audit struct {
	store   *Store
	mu      sync.Mutex  // for sound, while a pack is checked
	sound   map[ID]Kind // those whose content has their hash
	reached map[ID]bool
	// Bytes is the size of the files that were checked.
	Bytes int64
}

// NewAudit begins a check of the store.
func (s *Store) NewAudit() *Audit {
	return &Audit{store: s, sound: map[ID]Kind{}, reached: map[ID]bool{}}
}

// Objects is the number of objects found sound so far.
func (a *Audit) Objects() int { return len(a.sound) }

// Folders returns the objects folder, and then those that it borrows objects from.
func (s *Store) Folders() ([]string, error) {
	_, err := s.scan()
	return *s.dirs.Load(), err
}

// Files checks every loose object and every pack, and calls damaged once for each file that fails.
func (a *Audit) Files(ctx context.Context, damaged func(path string, err error)) error {
	dirs, err := a.store.Folders()
	if err != nil {
		return err
	}
	// Loose objects come first, because git packs one before it removes the file.
	for _, dir := range dirs {
		if err := a.looseFiles(ctx, dir, damaged); err != nil {
			return err
		}
	}
	seen := map[string]bool{}
	for look, merged := 0, true; merged && look < maxLooks; look++ {
		if _, err := a.store.scan(); err != nil {
			return err
		}
		merged = false
		for _, p := range *a.store.packs.Load() {
			if seen[p.idx.path] {
				continue
			}
			seen[p.idx.path] = true
			switch path, err := a.pack(ctx, p); {
			case ctx.Err() != nil:
				return context.Cause(ctx)
			case disk.Gone(err):
				merged = true
			case err != nil:
				damaged(path, err)
			}
		}
	}
	return nil
}

func (a *Audit) looseFiles(ctx context.Context, dir string, damaged func(string, error)) error {
	folders, err := disk.List(dir)
	if err != nil {
		return err
	}
	for _, folder := range folders {
		if len(folder.Name()) != 2 {
			continue
		}
		files, err := disk.List(filepath.Join(dir, folder.Name()))
		if err != nil && !disk.Gone(err) {
			return err
		}
		for _, file := range files {
			id, ok := ParseID(folder.Name() + file.Name())
			if !ok || ctx.Err() != nil {
				continue
			}
			if err := lookLoose(dir, id, a.hasher(id), false); err != nil && !disk.Gone(err) {
				damaged(filepath.Join(dir, folder.Name(), file.Name()), err)
			} else if info, err := file.Info(); err == nil {
				a.Bytes += info.Size()
			}
		}
	}
	return context.Cause(ctx)
}

// pack returns the first fault of a pack or its index, with that file's path. It
// hashes the objects even so, to tell which of them are still good.
func (a *Audit) pack(ctx context.Context, p *pack) (path string, err error) {
	rows, packSum, err := a.index(p)
	if err != nil {
		return p.idx.path, err
	}
	slices.SortFunc(rows, func(a, b indexed) int { return cmp.Compare(a.offset, b.offset) })
	var checks errgroup.Group
	checks.SetLimit(cores.Count)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	faults := make([]error, 1+(len(rows)+rowsInARun-1)/rowsInARun)
	checks.Go(func() error {
		if faults[0] = a.packBytes(p, rows, packSum); disk.Gone(faults[0]) {
			stop()
		}
		return nil
	})
	for i := range len(faults) - 1 {
		checks.Go(func() error {
			faults[1+i] = a.hashRun(ctx, p, rows[i*rowsInARun:min((i+1)*rowsInARun, len(rows))])
			return nil
		})
	}
	_ = checks.Wait() // they leave their faults
	return p.data.path, cmp.Or(faults...)
}

// Neighbours in a pack share the bases of their deltas, so one processor takes a run of them.
const rowsInARun = 64

func (a *Audit) hashRun(ctx context.Context, p *pack, rows []indexed) (fault error) {
	for i := 0; i < len(rows) && ctx.Err() == nil; i++ {
		if err := a.hasher(rows[i].id).packed(p, rows[i].offset); err != nil && fault == nil {
			fault = fmt.Errorf("object %s: %w", rows[i].id, err)
		}
	}
	return fault
}

var auditBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func copyPooled(to io.Writer, from io.Reader) error {
	buffer := auditBuffers.Get().(*[32 << 10]byte)
	defer auditBuffers.Put(buffer)
	_, err := io.CopyBuffer(to, from, buffer[:])
	return err
}

// index returns an index's rows, and the checksum that it expects of its pack.
func (a *Audit) index(p *pack) (rows []indexed, packSum []byte, err error) {
	data, err := disk.Read(p.idx.path)
	if err != nil {
		return nil, nil, err
	}
	a.Bytes += int64(len(data))
	x, err := parseIndex(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, nil, err
	}
	end, sum := int64(len(data))-idSize, sha1.New()
	if sum.Write(data[:end]); !bytes.Equal(sum.Sum(nil), data[end:]) {
		return nil, nil, fmt.Errorf("%w: the index fails its checksum", ErrDamaged)
	}
	rows, err = x.rows()
	return rows, data[end-idSize : end], err
}

// packBytes checks each entry's checksum, and that of the whole pack. The rows are in the pack's order.
func (a *Audit) packBytes(p *pack, rows []indexed, want []byte) error {
	f, err := disk.Open(p.data.path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	a.Bytes += info.Size()
	in, sum := bufio.NewReaderSize(f, streamBuffer), sha1.New()
	if _, err := io.CopyN(sum, in, packHeader); err != nil {
		return asDamage(err, "the pack's header")
	}
	for i, row := range rows {
		end, crc := info.Size()-idSize, crc32.NewIEEE()
		if i+1 < len(rows) {
			end = rows[i+1].offset
		}
		if err := copyPooled(crc, io.TeeReader(io.LimitReader(in, end-row.offset), sum)); err != nil {
			return err
		}
		if crc.Sum32() != row.crc {
			return fmt.Errorf("%w: object %s fails its checksum", ErrDamaged, row.id)
		}
	}
	stated, err := io.ReadAll(io.LimitReader(in, idSize+1))
	if err == nil && (!bytes.Equal(stated, want) || !bytes.Equal(sum.Sum(nil), want)) {
		err = fmt.Errorf("%w: the pack fails its checksum", ErrDamaged)
	}
	return err
}

// hasher checks that an object's content has its id. Only a delta is held in memory.
func (a *Audit) hasher(id ID) finder {
	check := func(kind Kind, size int64, content io.Reader) error {
		h := plumbing.NewHasher(kind, size)
		if err := copyPooled(h, content); err != nil {
			return err
		}
		if got := h.Sum(); got != id {
			return fmt.Errorf("its content has the hash %s", got)
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		a.sound[id] = kind
		return nil
	}
	return finder{
		packed: func(p *pack, at int64) error {
			e, err := p.entryAt(at)
			if err != nil {
				return err
			}
			if !e.kind.IsDelta() {
				return p.inflate(e, func(r io.Reader) error { return check(e.kind, e.size, r) })
			}
			object, err := p.read(at)
			if err != nil {
				return err
			}
			return asDamage(check(object.kind, int64(len(object.data)), bytes.NewReader(object.data)), p.name)
		},
		loose: func(f *os.File, r *objfile.Reader, kind Kind, size int64) error {
			defer f.Close()
			defer r.Close()
			return check(kind, size, r)
		},
	}
}
