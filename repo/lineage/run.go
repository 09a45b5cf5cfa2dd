package lineage

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"github.com/cairnrepo/cairn/repo/object"
)

const idSize = len(object.ID{})

var order = binary.LittleEndian

// A run is a stretch of commits, each the first parent of the one before, with
// the paths that each changed. It is a fact about their ids, and never changes.
//
//	count    4 bytes
//	ids      count+1 of them, the newest first; the last is the base, which is not covered
//	by id    count positions of 4 bytes, in the order of their ids
//	changes  8 bytes each, in order: a path's hash above a position
type run struct {
	data []byte // may be mapped for as long as the run is reachable
	file string
}

// hashOf lets two paths collide now and then, which costs a walk one needless step.
func hashOf(path string) uint32 { return uint32(xxh3.HashString(object.Fold(path))) }

func change(hash uint32, position int) uint64 { return uint64(hash)<<32 | uint64(position) }

// newRun takes the commits with their base, and their changes in any order.
func newRun(ids []object.ID, changes []uint64) *run {
	byID := make([]uint32, len(ids)-1)
	for i := range byID {
		byID[i] = uint32(i)
	}
	slices.SortFunc(byID, func(a, b uint32) int { return bytes.Compare(ids[a][:], ids[b][:]) })
	slices.Sort(changes)
	data := order.AppendUint32(make([]byte, 0, len(ids)*(idSize+4)+8*len(changes)), uint32(len(byID)))
	for _, id := range ids {
		data = append(data, id[:]...)
	}
	for _, position := range byID {
		data = order.AppendUint32(data, position)
	}
	for _, c := range changes {
		data = order.AppendUint64(data, c)
	}
	return &run{data: data}
}

// join returns one run for two, of which the older begins at the newer's base.
func join(newer, older *run) *run {
	ids := make([]object.ID, 0, newer.count()+older.count()+1)
	changes := make([]uint64, 0, newer.changes()+older.changes())
	for _, r := range []*run{newer, older} {
		for i := range r.changes() {
			changes = append(changes, r.change(i)+uint64(len(ids)))
		}
		for i := range r.count() {
			ids = append(ids, r.id(i))
		}
	}
	return newRun(append(ids, older.base()), changes)
}

func (r *run) number(offset int) int {
	n := order.Uint32(r.data[offset:])
	runtime.KeepAlive(r)
	return int(n)
}

func (r *run) id(position int) object.ID {
	id := object.ID(r.data[4+position*idSize:])
	runtime.KeepAlive(r)
	return id
}

func (r *run) change(i int) uint64 {
	c := order.Uint64(r.data[len(r.data)-8*(r.changes()-i):])
	runtime.KeepAlive(r)
	return c
}

func (r *run) count() int      { return r.number(0) }
func (r *run) base() object.ID { return r.id(r.count()) }
func (r *run) changes() int    { return (len(r.data) - (r.count()+1)*(idSize+4)) / 8 }

// find returns a commit's position, if the run covers it.
func (r *run) find(commit object.ID) (position int, found bool) {
	byID := 4 + (r.count()+1)*idSize
	i, found := sort.Find(r.count(), func(i int) int {
		other := r.id(r.number(byID + 4*i))
		return bytes.Compare(commit[:], other[:])
	})
	if !found {
		return 0, false
	}
	return r.number(byID + 4*i), true
}

// next returns the first position, from a given one on, at which a path may have changed, or else the base's.
func (r *run) next(hash uint32, from int) int {
	i := sort.Search(r.changes(), func(i int) bool { return r.change(i) >= change(hash, from) })
	if i == r.changes() || uint32(r.change(i)>>32) != hash {
		return r.count()
	}
	return int(uint32(r.change(i)))
}
