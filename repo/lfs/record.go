package lfs

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"path/filepath"

	"github.com/zeebo/xxh3"

	"github.com/cairnrepo/cairn/repo/object"
)

// packID is the random name of a pack: a file of blocks, with nothing between them.
type packID [16]byte

func (id packID) String() string { return hex.EncodeToString(id[:]) }

// block is a piece of an object, and where it is. Its hash finds damage and
// likely twins. Twins are then compared byte by byte, so a collision does no harm.
type block struct {
	Pack           packID
	Offset, Length uint32
	Hash           uint64
}

// record is how to put an object together: its blocks, and then its tail.
type record struct {
	Store  string
	OID    OID
	Blocks []block
	Tail   []byte
}

const (
	recordMagic = "CAIRNLF1"
	blockBytes  = 32
	sumBytes    = 8
)

var order = binary.BigEndian

func (r *record) size() int64 {
	size := int64(len(r.Tail))
	for _, b := range r.Blocks {
		size += int64(b.Length)
	}
	return size
}

// packs returns the packs that the record needs.
func (r *record) packs() map[packID]bool {
	packs := map[packID]bool{}
	for _, b := range r.Blocks {
		packs[b.Pack] = true
	}
	return packs
}

func (r *record) encode() []byte {
	data := fmt.Appendf(make([]byte, 0, 512+blockBytes*len(r.Blocks)+len(r.Tail)), "%s%s%s\x00", recordMagic, r.OID[:], r.Store)
	data = order.AppendUint32(data, uint32(len(r.Blocks)))
	for _, b := range r.Blocks {
		data = order.AppendUint64(order.AppendUint32(order.AppendUint32(append(data, b.Pack[:]...), b.Offset), b.Length), b.Hash)
	}
	data = append(data, r.Tail...)
	return order.AppendUint64(data, xxh3.Hash(data))
}

var errRecord = fmt.Errorf("%w: the record fails its checksum", object.ErrDamaged)

func decodeRecord(data []byte) (*record, error) {
	end := len(data) - sumBytes
	if end < len(recordMagic)+len(OID{}) || !bytes.HasPrefix(data, []byte(recordMagic)) || xxh3.Hash(data[:end]) != order.Uint64(data[end:]) {
		return nil, errRecord
	}
	data = data[len(recordMagic):end]
	store, rest, _ := bytes.Cut(data[len(OID{}):], []byte{0})
	r := &record{OID: OID(data), Store: string(store)}
	if !filepath.IsLocal(r.Store) || len(rest) < 4 || int64(order.Uint32(rest)) > int64(len(rest)-4)/blockBytes {
		return nil, errRecord
	}
	r.Blocks, r.Tail = make([]block, order.Uint32(rest)), rest[4:]
	for i := range r.Blocks {
		row := r.Tail
		r.Blocks[i], r.Tail = block{packID(row), order.Uint32(row[16:]), order.Uint32(row[20:]), order.Uint64(row[24:])}, row[blockBytes:]
		if length := r.Blocks[i].Length; length == 0 || length > maxBlock {
			return nil, errRecord
		}
	}
	return r, nil
}
