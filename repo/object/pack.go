package object

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/klauspost/compress/zlib"

	"github.com/cairnrepo/cairn/repo/disk"
)

const (
	packHeader    = 12
	maxEntryHead  = 10 + idSize // the longest size, and a base's id
	readAhead     = 256         // holds most commits and deltas whole
	maxDeltaChain = 10_000      // git itself makes at most 4,095
	maxInMemory   = 2 << 30     // the largest object that is ever held whole
	maxIndexHeld  = 4 << 20     // larger indexes are read from their file
)

// packFile is a pack or an index that is opened on demand.
type packFile struct {
	path  string
	cache *Cache
}

func (p *packFile) ReadAt(b []byte, offset int64) (int, error) {
	for {
		f, ok := p.cache.files.Get(p)
		if !ok {
			var err error
			if f, err = disk.Open(p.path); err != nil {
				return 0, err
			}
			if other, raced, _ := p.cache.files.PeekOrAdd(p, f); raced {
				_ = f.Close()
				f = other
			}
		}
		n, err := f.ReadAt(b, offset)
		if errors.Is(err, os.ErrClosed) {
			continue
		}
		if err != nil && !errors.Is(err, io.EOF) {
			p.cache.files.Remove(p) // an NFS handle may have gone bad
		}
		return n, err
	}
}

type pack struct {
	name  string // without folder and extension
	owner uint64
	data  *packFile
	idx   *packFile
	index atomic.Pointer[packIndex]
}

func (p *pack) loadIndex() (*packIndex, error) {
	if x := p.index.Load(); x != nil {
		return x, nil
	}
	f, err := disk.Open(p.idx.path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	var data io.ReaderAt = p.idx
	if info.Size() <= maxIndexHeld {
		held := make([]byte, info.Size())
		if _, err := io.ReadFull(f, held); err != nil {
			return nil, err
		}
		data = bytes.NewReader(held)
	}
	x, err := parseIndex(data, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.name, err)
	}
	p.index.Store(x)
	return x, nil
}

func (p *pack) close() {
	p.data.cache.files.Remove(p.data)
	p.data.cache.files.Remove(p.idx)
}

// entry is the head of an object in a pack.
type entry struct {
	kind   Kind
	size   int64 // of the content or, for a delta, of its instructions
	at     int64
	body   int64  // where the compressed bytes begin
	base   int64  // offset of the base, for an offset delta
	baseID ID     // for a reference delta
	ahead  []byte // what was read of the body along with the head
}

// parseEntry reads the head of the entry at an offset from the bytes found there.
func parseEntry(b []byte, at int64) (entry, error) {
	damaged := func() (entry, error) {
		return entry{}, fmt.Errorf("%w: bad pack entry at offset %d", ErrDamaged, at)
	}
	if len(b) == 0 {
		return damaged()
	}
	e, n := entry{kind: Kind(b[0] >> 4 & 7), size: int64(b[0] & 15), at: at}, 1
	if b[0]&0x80 != 0 {
		high, width := binary.Uvarint(b[1:])
		if width <= 0 || high > math.MaxInt64>>5 {
			return damaged()
		}
		e.size, n = e.size|int64(high)<<4, n+width
	}
	switch e.kind {
	case CommitKind, TreeKind, BlobKind, TagKind:
	case plumbing.REFDeltaObject:
		if int64(len(b)-n) < idSize {
			return damaged()
		}
		n += copy(e.baseID[:], b[n:])
	case plumbing.OFSDeltaObject:
		distance := int64(-1)
		for more := true; more; n++ {
			if n == len(b) || distance > math.MaxInt64>>8 {
				return damaged()
			}
			distance, more = (distance+1)<<7|int64(b[n]&0x7f), b[n]&0x80 != 0
		}
		if e.base = at - distance; distance == 0 || e.base < packHeader {
			return damaged()
		}
	default:
		return damaged()
	}
	e.body = at + int64(n)
	return e, nil
}

func (p *pack) entryAt(at int64) (entry, error) {
	head := make([]byte, maxEntryHead+readAhead)
	n, err := p.data.ReadAt(head, at)
	if err != nil && !errors.Is(err, io.EOF) {
		return entry{}, err
	}
	e, err := parseEntry(head[:n], at)
	if err == nil {
		e.ahead = head[e.body-at : n]
	}
	return e, err
}

// baseOf returns the offset of the entry that a delta applies to.
func (p *pack) baseOf(e entry) (int64, error) {
	if e.kind == plumbing.OFSDeltaObject {
		return e.base, nil
	}
	x, err := p.loadIndex()
	if err != nil {
		return 0, err
	}
	at, err := x.find(e.baseID)
	if err == nil && at == 0 {
		err = fmt.Errorf("%w: %s lacks the base %s of a delta", ErrDamaged, p.name, e.baseID)
	}
	return at, err
}

type inflater struct {
	source *bufio.Reader
	zlib   io.ReadCloser
}

var inflaters = sync.Pool{New: func() any { return &inflater{source: bufio.NewReaderSize(nil, 8<<10)} }}

// inflate passes the decompressed body of an entry to use.
func (p *pack) inflate(e entry, use func(io.Reader) error) error {
	_, err := inflate(p.data, e, use)
	return asDamage(err, p.name)
}

// inflate also returns the length of the compressed body, if use has read to its end.
func inflate(from io.ReaderAt, e entry, use func(io.Reader) error) (length int64, err error) {
	in := inflaters.Get().(*inflater)
	defer inflaters.Put(in)
	rest := e.body + int64(len(e.ahead))
	body := io.LimitedReader{R: io.MultiReader(bytes.NewReader(e.ahead), io.NewSectionReader(from, rest, math.MaxInt64-rest)), N: math.MaxInt64}
	in.source.Reset(&body)
	if in.zlib == nil {
		in.zlib, err = zlib.NewReader(in.source)
	} else {
		err = in.zlib.(zlib.Resetter).Reset(in.source, nil)
	}
	if err == nil {
		err = use(in.zlib)
	}
	return math.MaxInt64 - body.N - int64(in.source.Buffered()), err
}

// asDamage marks an error that came from decoding, not from the file system.
func asDamage(err error, where string) error {
	if _, system := errors.AsType[*os.PathError](err); err == nil || system {
		return err
	}
	return fmt.Errorf("%w: %s: %v", ErrDamaged, where, err) //nolint:errorlint // an io.EOF must not pass for a clean end
}

var errOtherSize = errors.New("an object is not of its stated size")

// readExactly reads a stream that must end after size bytes, which is also
// where zlib checks its sum. It allocates as the bytes arrive, so a damaged
// size costs nothing.
func readExactly(r io.Reader, size int64) ([]byte, error) {
	if size > maxInMemory {
		return nil, fmt.Errorf("an object of %d bytes is too large to hold", size)
	}
	data := make([]byte, 0, min(size, 1<<20)+1)
	for {
		n, err := r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		switch got := int64(len(data)); {
		case got == size && errors.Is(err, io.EOF):
			return data, nil
		case got > size || errors.Is(err, io.EOF):
			return nil, errOtherSize
		case err != nil:
			return nil, err
		case len(data) == cap(data):
			data = slices.Grow(data, int(min(size+1-got, 7*got)))
		}
	}
}

func (p *pack) body(e entry) (data []byte, err error) {
	err = p.inflate(e, func(r io.Reader) error {
		data, err = readExactly(r, e.size)
		return err
	})
	return data, err
}

// whole is an object with all its deltas applied.
type whole struct {
	kind Kind
	data []byte
}

// read returns the object at an offset. It caches the bases that it passes,
// because neighbours in history share them.
func (p *pack) read(at int64) (whole, error) {
	var deltas []entry
	var object whole
	for {
		var ok bool
		if object, ok = p.data.cache.get(cacheKey{owner: p.owner, offset: at}).(whole); ok {
			break
		}
		e, err := p.entryAt(at)
		if err != nil {
			return whole{}, err
		}
		if !e.kind.IsDelta() {
			if object.data, err = p.body(e); err != nil {
				return whole{}, err
			}
			object.kind = e.kind
			break
		}
		if deltas = append(deltas, e); len(deltas) > maxDeltaChain {
			return whole{}, p.errLoop()
		}
		if at, err = p.baseOf(e); err != nil {
			return whole{}, err
		}
	}
	for _, e := range slices.Backward(deltas) {
		p.data.cache.put(cacheKey{owner: p.owner, offset: at}, object, cap(object.data))
		delta, err := p.body(e)
		if err != nil {
			return whole{}, err
		}
		if _, err = deltaResultSize(bytes.NewReader(delta)); err == nil {
			object.data, err = packfile.PatchDelta(object.data, delta)
		}
		if err != nil {
			return whole{}, asDamage(err, p.name)
		}
		at = e.at
	}
	return object, nil
}

func (p *pack) errLoop() error {
	return fmt.Errorf("%w: the deltas in %s form a loop", ErrDamaged, p.name)
}

// size returns the size of the object at an offset without applying any delta.
func (p *pack) size(at int64) (int64, error) {
	e, err := p.entryAt(at)
	if err != nil {
		return 0, err
	}
	return p.sizeOf(e)
}

func (p *pack) sizeOf(e entry) (size int64, err error) {
	if !e.kind.IsDelta() {
		return e.size, nil
	}
	err = p.inflate(e, func(r io.Reader) error {
		size, err = deltaResultSize(bufio.NewReaderSize(r, 2*binary.MaxVarintLen64))
		return err
	})
	return size, err
}
