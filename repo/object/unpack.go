package object

import (
	"errors"
	"io"
	"os"

	"github.com/go-git/go-git/v5/plumbing/format/objfile"

	"github.com/cairnrepo/cairn/repo/disk"
)

// What zlib puts around a deflate stream.
const zlibHead, zlibTail = 2, 4

// Unpack writes a blob's content to plain, which must not fail, and then the deflate stream that its
// pack has for it to deflated. If the blob is a delta or loose, it writes nothing and returns false.
func (s *Store) Unpack(id ID, plain, deflated io.Writer) (bool, error) {
	var write func() error
	err := s.find(id, finder{
		packed: func(p *pack, at int64) error {
			e, err := p.entryAt(at)
			if write = nil; err == nil && e.kind == BlobKind {
				write, err = p.unpacker(e, plain, deflated)
			}
			return err
		},
		loose: func(f *os.File, r *objfile.Reader, _ Kind, _ int64) error {
			write = nil
			return errors.Join(r.Close(), f.Close())
		},
	})
	if err != nil || write == nil {
		return false, err
	}
	return true, write()
}

// unpacker returns what writes an entry, even if the pack is replaced before that.
func (p *pack) unpacker(e entry, plain, deflated io.Writer) (func() error, error) {
	if e.size <= SmallBlob {
		var data []byte
		length, err := inflate(p.data, e, func(r io.Reader) (err error) {
			data, err = readExactly(r, e.size)
			return err
		})
		if err != nil {
			return nil, asDamage(err, p.name)
		}
		stream := e.ahead
		if length > int64(len(stream)) {
			stream = make([]byte, length)
			_, err = p.data.ReadAt(stream, e.body)
		}
		return func() error {
			_, err := plain.Write(data)
			if err == nil {
				_, err = deflated.Write(stream[zlibHead : length-zlibTail])
			}
			return err
		}, err
	}
	f, err := disk.Open(p.data.path)
	return func() error {
		defer f.Close()
		buffer := make([]byte, streamBuffer)
		length, err := inflate(f, e, func(r io.Reader) error {
			n, err := io.CopyBuffer(plain, io.LimitReader(r, e.size+1), buffer)
			if err == nil && n != e.size {
				return errOtherSize
			}
			return err
		})
		if err != nil {
			return asDamage(err, p.name)
		}
		_, err = io.CopyBuffer(struct{ io.Writer }{deflated}, io.NewSectionReader(f, e.body+zlibHead, length-zlibHead-zlibTail), buffer)
		return err
	}, err
}
