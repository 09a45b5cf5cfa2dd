package object

import (
	"bufio"
	"errors"
	"io"
	"math"

	"github.com/klauspost/compress/zlib"

	"github.com/cairnrepo/cairn/repo/disk"
)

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
