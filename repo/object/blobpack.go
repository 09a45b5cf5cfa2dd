package object

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"io"
	"math"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/klauspost/compress/zlib"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/inorder"
)

const (
	pieceBytes     = 512 << 10
	piecesInFlight = 6
)

// A piece is a stretch of a large blob, which is compressed by itself.
type piece struct{ plain, deflated []byte }

var pieces = sync.Pool{New: func() any { return &piece{plain: make([]byte, pieceBytes)} }}

// WriteBlobPack streams size bytes from content into a pack of that one blob.
// Reading and hashing, compressing, and writing go on side by side.
func WriteBlobPack(out io.Writer, content io.Reader, size int64) (ID, Packed, error) {
	w, hasher, sum := newPackWriter(out, 1), plumbing.NewHasher(BlobKind, size), adler32.New()
	at := w.begin(BlobKind, size, 0)
	_, err := io.WriteString(w, zlibFastest)
	line := inorder.New(piecesInFlight)
	for left, more := size, err == nil; more; {
		p := pieces.Get().(*piece)
		plain := p.plain[:min(left, pieceBytes)]
		if _, err = io.ReadFull(content, plain); err != nil {
			break
		}
		_, _ = io.MultiWriter(hasher, sum).Write(plain) // hashes never fail
		left -= int64(len(plain))
		last := left == 0
		more = line.Go(func() { p.deflated = appendDeflated(p.deflated[:0], plain, last) }, func() error {
			defer pieces.Put(p)
			_, err := w.Write(p.deflated)
			return err
		}) && !last
	}
	if err == io.EOF { //nolint:errorlint // ReadFull gives it bare
		err = io.ErrUnexpectedEOF
	}
	if err = cmp.Or(line.Wait(), err); err != nil {
		return ID{}, Packed{}, err
	}
	_, _ = w.Write(binary.BigEndian.AppendUint32(nil, sum.Sum32())) // finish reports the error
	w.end(hasher.Sum(), at)
	packed, err := w.finish()
	return hasher.Sum(), packed, err
}

// OpenBlobPack returns the content and size of the blob in a file that WriteBlobPack made.
func OpenBlobPack(path string) (io.ReadCloser, int64, error) {
	const first = 12 // the length of a pack's header
	f, err := disk.Open(path)
	if err != nil {
		return nil, 0, err
	}
	var e entry
	var content io.Reader
	head := make([]byte, maxEntryHead)
	if _, err = f.ReadAt(head, first); err == nil {
		e, err = parseEntry(head, first)
	}
	if err == nil {
		content, err = zlib.NewReader(bufio.NewReaderSize(io.NewSectionReader(f, e.body, math.MaxInt64-e.body), streamBuffer))
	}
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{content, f}, e.size, nil
}
