package repo

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
)

// MaxFileSize is the size of the largest file that can be saved.
const MaxFileSize = 16 << 30

const spoolBuffer = 1 << 20

// Content is a file's bytes, hashed and compressed and ready to be saved.
type Content struct {
	id     ObjectID
	blob   *object.Blob // if it is held in memory; otherwise
	path   string       // a flushed pack of its own, in the scratch folder
	packed object.Packed
	size   int64 // of the file in that pack

	large   *lfs.Draft  // if the bytes are in blocks; blob is then their pointer
	pointer bool        // blob is the pointer of an object that the repository has,
	staged  *lfs.Staged // or gets with the save
}

// Bytes returns content that is in memory already.
func Bytes(data []byte) *Content {
	blob := object.NewBlob(data)
	return &Content{id: blob.ID, blob: blob}
}

// memory is the number of the file's bytes that the content holds in memory.
func (c *Content) memory() int64 {
	switch {
	case c.large != nil:
		return int64(len(c.large.Record.Tail))
	case c.blob != nil:
		return int64(len(c.blob.Data))
	}
	return 0
}

// Close frees the content's scratch file, whether or not it was saved.
func (c *Content) Close() {
	if c.path != "" {
		disk.Discard(c.path)
	}
	if c.large != nil {
		c.large.DiscardSince(lfs.Progress{})
	}
	if c.staged != nil {
		c.staged.Close()
	}
}

// upload tells a sender's failures from those of the disk, and holds the size limit.
type upload struct {
	from io.Reader
	read int64
}

// CheckSize refuses a file that is too large to save.
func CheckSize(size int64) error {
	if size > MaxFileSize {
		return Errorf(ErrTooLarge, "A file can have at most %d GiB. Nothing was saved.", MaxFileSize>>30)
	}
	return nil
}

func (u *upload) Read(p []byte) (int, error) {
	n, err := u.from.Read(p)
	if u.read += int64(n); u.read > MaxFileSize {
		return 0, CheckSize(u.read)
	}
	if errors.Is(err, ErrOverQuota) || errors.Is(err, ErrTooLarge) { // a ceiling has cut it short
		return n, err
	}
	if err != nil && err != io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		return n, Errorf(ErrInvalid, "The upload broke off after %d bytes. Nothing was saved; send it again.", u.read)
	}
	return n, err
}

// Receive reads an upload to its end in bounded memory. Its size is -1 if unknown.
func (d *Directory) Receive(from io.Reader, size int64) (*Content, error) {
	return d.receive(&upload{from: from}, size)
}

func (d *Directory) receive(from io.Reader, size int64) (*Content, error) {
	if err := CheckSize(size); err != nil {
		return nil, err
	}
	if size > object.SmallBlob {
		return d.packUpload(from, size)
	}
	start := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
	if _, err := start.ReadFrom(io.LimitReader(from, object.SmallBlob+1)); err != nil {
		return nil, err
	}
	if start.Len() <= object.SmallBlob {
		return Bytes(start.Bytes()), nil
	}
	// Git hashes a file's size before its bytes, so the upload has to end first.
	spool := d.scratchPath()
	defer disk.Discard(spool)
	in, size, err := spoolTo(spool, io.MultiReader(start, from))
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return d.packUpload(in, size)
}

// spoolTo copies a stream into a new file, which it opens for reading.
func spoolTo(path string, from io.Reader) (*os.File, int64, error) {
	out, err := disk.Create(path)
	if err != nil {
		return nil, 0, err
	}
	size, err := io.CopyBuffer(out, from, make([]byte, spoolBuffer))
	if err = errors.Join(err, out.Close()); err != nil {
		return nil, 0, err
	}
	in, err := disk.Open(path)
	return in, size, err
}

func (d *Directory) packUpload(from io.Reader, size int64) (*Content, error) {
	c := &Content{path: d.scratchPath(), size: size}
	err := disk.Stream(c.path, func(f io.Writer) (err error) {
		buffered := bufio.NewWriter(f)
		if c.id, c.packed, err = object.WriteBlobPack(buffered, from, size); err != nil {
			return err
		}
		return buffered.Flush()
	})
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}
