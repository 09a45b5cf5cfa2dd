package tally

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io"
)

// Save writes a caller's header and the number of rows in gob, the rows, and the CRC-32 of the rows and all before them.
func (s *Set) Save(w io.Writer, header any) error {
	sum := crc32.NewIEEE()
	out := bufio.NewWriterSize(io.MultiWriter(w, sum), 256<<10)
	encoder := gob.NewEncoder(out)
	if err := errors.Join(encoder.Encode(header), encoder.Encode(s.Len())); err != nil {
		return err
	}
	for r := range s.merged(0) {
		_, _ = out.Write(r[:]) // Flush reports the error
	}
	return errors.Join(s.err, out.Flush(), binary.Write(w, order, sum.Sum32()))
}

var errChecksum = errors.New("the tally fails its checksum")

// Load replaces the set and the header with what Save wrote, which had a size. After an error neither is of use.
func (s *Set) Load(from io.Reader, size int64, header any) error {
	sum := crc32.NewIEEE()
	in := bufio.NewReaderSize(io.TeeReader(io.LimitReader(from, size-crc32.Size), sum), 64<<10)
	decoder := gob.NewDecoder(in)
	var rows int
	if err := cmp.Or(decoder.Decode(header), decoder.Decode(&rows)); err != nil {
		return err
	}
	s.replace(func(yield func(row) bool) {
		var r row
		for range rows {
			_, err := io.ReadFull(in, r[:])
			if s.fail(err); err != nil || !yield(r) {
				return
			}
		}
	})
	var stated uint32
	if s.fail(binary.Read(from, order, &stated)); stated != sum.Sum32() {
		s.fail(errChecksum)
	}
	return s.err
}
