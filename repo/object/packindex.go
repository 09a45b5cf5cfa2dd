package object

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // an index's checksum guards against damage only
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"sort"
	"sync"
)

// Layout of a version 2 pack index.
const (
	indexMagic  = "\xfftOc\x00\x00\x00\x02"
	indexHeader = int64(len(indexMagic) + 256*4)
	idSize      = int64(len(ID{}))
	farOffset   = 1 << 31
)

// packIndex finds objects in a pack. It reads from the index's bytes in place,
// where go-git's index grows a map with every look-up.
type packIndex struct {
	data   io.ReaderAt
	fanout [256]uint32
}

func parseIndex(data io.ReaderAt, size int64) (*packIndex, error) {
	var header [indexHeader]byte
	if size < indexHeader {
		return nil, fmt.Errorf("%w: a pack index is cut short", ErrDamaged)
	}
	if _, err := data.ReadAt(header[:], 0); err != nil {
		return nil, err
	}
	if string(header[:len(indexMagic)]) != indexMagic {
		return nil, fmt.Errorf("%w: a pack index is not of version 2", ErrDamaged)
	}
	x := &packIndex{data: data}
	for i := range x.fanout {
		x.fanout[i] = binary.BigEndian.Uint32(header[len(indexMagic)+4*i:])
		if i > 0 && x.fanout[i] < x.fanout[i-1] {
			return nil, fmt.Errorf("%w: a pack index is out of order", ErrDamaged)
		}
	}
	if size < indexHeader+x.count()*(idSize+8)+2*idSize {
		return nil, fmt.Errorf("%w: a pack index is cut short", ErrDamaged)
	}
	return x, nil
}

func (x *packIndex) count() int64 { return int64(x.fanout[255]) }

// A search reads this many ids at a time.
const window = 64

var windows = sync.Pool{New: func() any { return new([window * idSize]byte) }}

// find returns the offset of an object in the pack, or zero if it is not there. Each read may be
// a system call. Ids are spread evenly, so it guesses the place, and mostly needs one or two.
func (x *packIndex) find(id ID) (int64, error) {
	low, high := int64(0), int64(x.fanout[id[0]])
	if id[0] > 0 {
		low = int64(x.fanout[id[0]-1])
	}
	if low == high {
		return 0, nil
	}
	buffer := windows.Get().(*[window * idSize]byte)
	defer windows.Put(buffer)
	value := func(id []byte) float64 { return float64(binary.BigEndian.Uint64(id[1:])) }
	for try, least, most := 0, 0.0, float64(math.MaxUint64); low < high; try++ {
		share := 0.5 // for ids that were made to be uneven
		if try < 4 && least < most {
			share = (value(id[:]) - least) / (most - least)
		}
		first := max(low, min(low+int64(share*float64(high-low))-window/2, high-window))
		count := min(window, high-first)
		ids := buffer[:count*idSize]
		if _, err := x.data.ReadAt(ids, indexHeader+first*idSize); err != nil {
			return 0, err
		}
		at, found := sort.Find(int(count), func(i int) int { return bytes.Compare(id[:], ids[int64(i)*idSize:][:idSize]) })
		switch {
		case found:
			return x.offset(first+int64(at), ids)
		case at == 0:
			high, most = first, value(ids)
		case at == int(count):
			low, least = first+count, value(ids[(count-1)*idSize:])
		default:
			return 0, nil
		}
	}
	return 0, nil
}

func (x *packIndex) offset(position int64, scratch []byte) (int64, error) {
	offsets := indexHeader + x.count()*(idSize+4)
	if _, err := x.data.ReadAt(scratch[:4], offsets+position*4); err != nil {
		return 0, err
	}
	offset := int64(binary.BigEndian.Uint32(scratch))
	if offset >= farOffset {
		if _, err := x.data.ReadAt(scratch[:8], offsets+x.count()*4+(offset-farOffset)*8); err != nil {
			return 0, err
		}
		offset = int64(binary.BigEndian.Uint64(scratch))
	}
	if offset < packHeader {
		return 0, fmt.Errorf("%w: a pack index points outside its pack", ErrDamaged)
	}
	return offset, nil
}

// indexed is one row of an index.
type indexed struct {
	id     ID
	offset int64
	crc    uint32
}

// rows returns every row, in the order of the ids.
func (x *packIndex) rows() ([]indexed, error) {
	table := make([]byte, x.count()*(idSize+4))
	if _, err := x.data.ReadAt(table, indexHeader); err != nil {
		return nil, err
	}
	rows, scratch := make([]indexed, x.count()), make([]byte, 8)
	for i := range x.count() {
		offset, err := x.offset(i, scratch)
		if err != nil {
			return nil, err
		}
		rows[i] = indexed{ID(table[i*idSize:]), offset, binary.BigEndian.Uint32(table[x.count()*idSize+i*4:])}
	}
	return rows, nil
}

// encodeIndex sorts the rows of a pack, and returns its index. go-git's encoder
// writes each number by reflection, which is too slow for work under the lock.
func encodeIndex(rows []indexed, packSum ID) []byte {
	slices.SortStableFunc(rows, func(a, b indexed) int { return bytes.Compare(a.id[:], b.id[:]) })
	rows = slices.CompactFunc(rows, func(a, b indexed) bool { return a.id == b.id })
	out := append(make([]byte, 0, indexHeader+int64(len(rows))*(idSize+8)+2*idSize), indexMagic...)
	upTo := 0
	for first := range 256 {
		for upTo < len(rows) && int(rows[upTo].id[0]) == first {
			upTo++
		}
		out = binary.BigEndian.AppendUint32(out, uint32(upTo))
	}
	for _, row := range rows {
		out = append(out, row.id[:]...)
	}
	for _, row := range rows {
		out = binary.BigEndian.AppendUint32(out, row.crc)
	}
	var far []byte
	for _, row := range rows {
		offset := uint64(row.offset)
		if offset >= farOffset {
			far, offset = binary.BigEndian.AppendUint64(far, offset), uint64(farOffset+len(far)/8)
		}
		out = binary.BigEndian.AppendUint32(out, uint32(offset))
	}
	out = append(append(out, far...), packSum[:]...)
	sum := sha1.Sum(out) //nolint:gosec // it guards against damage only
	return append(out, sum[:]...)
}
