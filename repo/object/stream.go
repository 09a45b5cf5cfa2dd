package object

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"os"

	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/klauspost/compress/zlib"

	"github.com/cairnrepo/cairn/repo/disk"
)

// SmallBlob is the size up to which a blob is held in memory rather than streamed.
const SmallBlob = 1 << 20

const streamBuffer = 256 << 10

// blobStream reads a large blob through a descriptor of its own, so a repack
// does not disturb it. Compressed bytes cannot seek: it skips forward by
// reading, and back by starting again.
type blobStream struct {
	store *Store
	id    ID
	size  int64

	file    *os.File
	patched io.ReaderAt // the result of a delta, in place of source
	source  io.Reader
	at      int64 // where source is
	want    int64 // where the caller is
}

func (b *blobStream) rewind() error {
	if err := b.Close(); err != nil {
		return err
	}
	b.at = 0
	return b.store.find(b.id, finder{
		packed: b.openPacked,
		loose: func(f *os.File, r *objfile.Reader, _ Kind, _ int64) error {
			b.file, b.source = f, r
			return nil
		},
	})
}

func (b *blobStream) openPacked(p *pack, at int64) error {
	e, err := p.entryAt(at)
	if err != nil {
		return err
	}
	if e.kind.IsDelta() {
		return b.openDelta(p, e)
	}
	f, err := disk.Open(p.data.path)
	if err != nil {
		return err
	}
	b.source, err = zlib.NewReader(bufio.NewReaderSize(io.NewSectionReader(f, e.body, math.MaxInt64-e.body), streamBuffer))
	if err != nil {
		return errors.Join(asDamage(err, p.name), f.Close())
	}
	b.file = f
	return nil
}

func (b *blobStream) openDelta(p *pack, e entry) error {
	chain, err := p.chain(e)
	if err != nil {
		return err
	}
	if max(b.size, chain[0].size) <= maxPatchedInMemory {
		object, err := p.read(e.at)
		if err == nil {
			b.patched = bytes.NewReader(object.data)
		}
		return err
	}
	if b.file, err = p.expand(chain); err == nil {
		b.patched = b.file
	}
	return err
}

func (b *blobStream) Read(p []byte) (int, error) {
	if b.want >= b.size {
		return 0, io.EOF
	}
	if b.patched != nil {
		n, err := b.patched.ReadAt(p, b.want)
		b.want += int64(n)
		return n, err
	}
	if b.want < b.at {
		if err := b.rewind(); err != nil {
			return 0, err
		}
	}
	skipped, err := io.CopyN(io.Discard, b.source, b.want-b.at)
	if b.at += skipped; err != nil {
		return 0, asDamage(err, b.id.String())
	}
	n, err := io.ReadFull(b.source, p[:min(int64(len(p)), b.size-b.at)])
	b.at += int64(n)
	if b.want = b.at; err == nil && b.at == b.size {
		// The checksum is verified at the end, before the last bytes are given out.
		_, err = readExactly(b.source, 0)
	}
	if err != nil {
		return 0, asDamage(err, b.id.String())
	}
	return n, nil
}

func (b *blobStream) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += b.want
	case io.SeekEnd:
		offset += b.size
	}
	if offset < 0 {
		return 0, os.ErrInvalid
	}
	b.want = offset
	return offset, nil
}

func (b *blobStream) Close() error {
	f := b.file
	if b.file = nil; f == nil {
		return nil
	}
	return f.Close()
}
