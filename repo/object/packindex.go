package object

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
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

// find returns the offset of an object in the pack, or zero if it is not there.
func (x *packIndex) find(id ID) (int64, error) {
	low, high := int64(0), int64(x.fanout[id[0]])
	if id[0] > 0 {
		low = int64(x.fanout[id[0]-1])
	}
	if low == high {
		return 0, nil
	}
	probe := make([]byte, idSize)
	for low < high {
		middle := (low + high) / 2
		if _, err := x.data.ReadAt(probe, indexHeader+middle*idSize); err != nil {
			return 0, err
		}
		switch bytes.Compare(id[:], probe) {
		case 0:
			return x.offset(middle, probe)
		case -1:
			high = middle
		default:
			low = middle + 1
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
