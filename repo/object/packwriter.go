package object

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // a pack's checksum guards against damage only
	"encoding/binary"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"io"
	"math"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/klauspost/compress/flate"
)

// Packed describes a finished pack.
type Packed struct {
	Name  string // without folder and extension
	Size  int64
	Index []byte
}

// packWriter writes a pack whose number of objects is known, and builds its
// index. go-git's encoder reports no offsets, so it would need a second pass.
type packWriter struct {
	out  io.Writer
	sum  hash.Hash
	rows []indexed
	at   int64
	crc  uint32
	err  error // the first one; later writes do nothing
}

func newPackWriter(out io.Writer, objects int) *packWriter {
	w := &packWriter{out: out, sum: sha1.New(), rows: make([]indexed, 0, objects)} //nolint:gosec // as above
	_, _ = w.Write(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(objects)))
	return w
}

func (w *packWriter) Write(p []byte) (int, error) {
	if w.err == nil {
		_, w.err = w.out.Write(p)
	}
	if w.err != nil {
		return 0, w.err
	}
	w.sum.Write(p)
	w.crc = crc32.Update(w.crc, crc32.IEEETable, p)
	w.at += int64(len(p))
	return len(p), nil
}

// begin writes the head of an entry and returns the entry's offset. A base
// other than zero makes it a delta against the entry at that offset.
func (w *packWriter) begin(kind Kind, size, base int64) int64 {
	if base != 0 {
		kind = plumbing.OFSDeltaObject
	}
	at, head := w.at, append(make([]byte, 0, maxEntryHead), byte(kind)<<4|byte(size&15))
	if size > 15 {
		head[0] |= 0x80
		head = binary.AppendUvarint(head, uint64(size>>4))
	}
	if base != 0 {
		var digits [binary.MaxVarintLen64]byte
		first, distance := len(digits)-1, at-base
		for digits[first] = byte(distance & 0x7f); distance > 0x7f; {
			first, distance = first-1, distance>>7-1
			digits[first] = 0x80 | byte(distance&0x7f)
		}
		head = append(head, digits[first:]...)
	}
	w.crc = 0
	_, _ = w.Write(head)
	return at
}

// end closes the entry that began at an offset.
func (w *packWriter) end(id ID, at int64) { w.rows = append(w.rows, indexed{id, at, w.crc}) }

func (w *packWriter) finish() (Packed, error) {
	sum := ID(w.sum.Sum(nil))
	if _, err := w.Write(sum[:]); err != nil {
		return Packed{}, err
	}
	return Packed{"pack-" + sum.String(), w.at, encodeIndex(w.rows, sum)}, nil
}

var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for an unknown level
	return w
}}

// appendDeflated adds data to a deflate stream. It refers to nothing earlier, and ends on a whole byte.
func appendDeflated(stream, data []byte, last bool) []byte {
	out, w := bytes.NewBuffer(stream), deflaters.Get().(*flate.Writer)
	defer deflaters.Put(w)
	w.Reset(out)
	_, _ = w.Write(data) // a buffer takes every write
	if last {
		_ = w.Close()
	} else {
		_ = w.Flush()
	}
	return out.Bytes()
}

// zlibFastest is the head of a zlib stream.
const zlibFastest = "\x78\x01"

// Below this size, compressing costs a save more than the few bytes are worth.
const worthDeflating = 400

// deflate returns data as a zlib stream.
func deflate(data []byte) []byte {
	if len(data) < worthDeflating {
		return store(data)
	}
	out := append(make([]byte, 0, len(data)/2+64), zlibFastest...)
	return binary.BigEndian.AppendUint32(appendDeflated(out, data, true), adler32.Checksum(data))
}

// store returns data as a zlib stream that is not compressed. Setting up a zlib writer would cost more than the copy.
func store(data []byte) []byte {
	out := append(make([]byte, 0, len(data)+len(data)/1000+16), zlibFastest...)
	for rest, last := data, byte(0); last == 0; {
		n := uint16(min(len(rest), math.MaxUint16))
		if int(n) == len(rest) {
			last = 1
		}
		out, rest = append(append(out, last, byte(n), byte(n>>8), ^byte(n), ^byte(n>>8)), rest[:n]...), rest[n:]
	}
	return binary.BigEndian.AppendUint32(out, adler32.Checksum(data))
}
