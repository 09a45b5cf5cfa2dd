package lfs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

var blockBuffers = sync.Pool{New: func() any { return new([maxBlock]byte) }}

// packReader reads blocks, and keeps the last pack open.
type packReader struct {
	source func(packID) (*os.File, error)
	id     packID
	file   *os.File
	buffer *[maxBlock]byte
}

func (p *packReader) open(id packID) (err error) {
	if p.file != nil && p.id == id {
		return nil
	}
	p.closeFile()
	p.id = id
	if p.file, err = p.source(id); disk.Gone(err) {
		return fmt.Errorf("%w: the pack %s is missing", object.ErrDamaged, id)
	}
	return err
}

// read returns a block that has passed its check. The bytes last until the next call.
func (p *packReader) read(b block) ([]byte, error) {
	if err := p.open(b.Pack); err != nil {
		return nil, err
	}
	if p.buffer == nil {
		p.buffer = blockBuffers.Get().(*[maxBlock]byte)
	}
	data := p.buffer[:b.Length]
	n, err := p.file.ReadAt(data, int64(b.Offset))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if n < len(data) || xxh3.Hash(data) != b.Hash {
		return nil, fmt.Errorf("%w: the block at %d of the pack %s does not match its hash", object.ErrDamaged, b.Offset, b.Pack)
	}
	return data, nil
}

func (p *packReader) closeFile() {
	if p.file != nil {
		_ = p.file.Close() // it was only read
		p.file = nil
	}
}

func (p *packReader) close() {
	if p.closeFile(); p.buffer != nil {
		blockBuffers.Put(p.buffer)
		p.buffer = nil
	}
}

// reader gives out no byte of a block before all of that block has passed its check.
type reader struct {
	*io.SectionReader
	record *record
	packs  *packReader
	size   int64
	ends   []int64 // of each block

	held   []byte
	heldAt int64
}

func newReader(r *record, packs *packReader) *reader {
	content := &reader{record: r, packs: packs, ends: make([]int64, len(r.Blocks))}
	for i, b := range r.Blocks {
		content.size += int64(b.Length)
		content.ends[i] = content.size
	}
	content.size += int64(len(r.Tail))
	content.SectionReader = io.NewSectionReader(readerAt(content.fill), 0, content.size)
	return content
}

type readerAt func(p []byte, at int64) (int, error)

func (f readerAt) ReadAt(p []byte, at int64) (int, error) { return f(p, at) }

func (r *reader) fill(p []byte, at int64) (n int, err error) {
	for n < len(p) && err == nil {
		if from := at + int64(n) - r.heldAt; from >= 0 && from < int64(len(r.held)) {
			n += copy(p[n:], r.held[from:])
		} else {
			err = r.hold(at + int64(n))
		}
	}
	return n, err
}

// hold loads the block that has the byte at an offset.
func (r *reader) hold(at int64) (err error) {
	i, _ := slices.BinarySearch(r.ends, at+1)
	if i == len(r.ends) {
		r.held, r.heldAt = r.record.Tail, r.size-int64(len(r.record.Tail))
		return nil
	}
	b := r.record.Blocks[i]
	r.heldAt = r.ends[i] - int64(b.Length)
	r.held, err = r.packs.read(b)
	return err
}

func (r *reader) Close() error {
	r.held = nil
	r.packs.close()
	return nil
}

// plainReader reads an object that is one file. It has only the hash of the
// whole, so a read from start to end is checked, before its last bytes are given out.
type plainReader struct {
	*io.SectionReader
	io.Closer
}

func newPlainReader(f *os.File, p Pointer) plainReader {
	var sum hash.Hash
	var summed int64
	return plainReader{Closer: f, SectionReader: io.NewSectionReader(readerAt(func(data []byte, at int64) (int, error) {
		n, err := f.ReadAt(data, at)
		if at == 0 {
			sum, summed = sha256.New(), 0
		}
		if sum != nil && at == summed {
			sum.Write(data[:n])
			if summed += int64(n); summed == p.Size && OID(sum.Sum(nil)) != p.OID {
				return 0, fmt.Errorf("%w: the file does not match its hash", object.ErrDamaged)
			}
		}
		return n, err
	}), 0, p.Size)}
}
