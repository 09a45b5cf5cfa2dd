// Package tally adds up the sizes of distinct contents, each of which may have
// several holders. Beyond a fixed number of them in memory, a Set lies in sorted
// files on local disk, so it can be as large as any history.
package tally

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/tidwall/btree"
)

// Content is known by its size and the first bytes of its hash, which for a large file is of another kind.
type Content struct {
	Size  int64
	ID    [20]byte
	Large bool
}

// Held is a content and one of its holders.
type Held struct {
	Content
	By Holder
}

// Holder numbers one who keeps contents.
type Holder uint32

// row is a size and a form, an id and a holder, in bytes that sort that way.
type row [rowBytes]byte

const (
	sizeBytes    = 8
	contentBytes = sizeBytes + len(Content{}.ID)
	rowBytes     = contentBytes + 4

	// RowsInMemory is the limit that suits a node: about 1 MiB for a Set.
	RowsInMemory = 1 << 14
)

var order = binary.BigEndian

func rowOf(c Content, h Holder) (r row) {
	order.PutUint64(r[:], uint64(c.Size<<1))
	if c.Large {
		r[sizeBytes-1] |= 1
	}
	copy(r[sizeBytes:], c.ID[:])
	order.PutUint32(r[contentBytes:], uint32(h))
	return r
}

func (r row) size() int64    { return int64(order.Uint64(r[:])) >> 1 }
func (r row) holder() Holder { return Holder(order.Uint32(r[contentBytes:])) }

func compare(a, b row) int { return bytes.Compare(a[:], b[:]) }

// Set is not safe to share. Once its files have failed, all answers are void and Err says why.
type Set struct {
	spool  Spool
	limit  int
	recent *btree.BTreeG[row]
	runs   []*run // each over twice as long as the next
	total  int64
	err    error
}

// NewSet returns an empty set that keeps up to limit rows in memory.
func NewSet(spool Spool, limit int) *Set {
	less := func(a, b row) bool { return compare(a, b) < 0 }
	return &Set{spool: spool, limit: limit, recent: btree.NewBTreeGOptions(less, btree.Options{NoLocks: true})}
}

// Err returns the first failure of the set's files.
func (s *Set) Err() error { return s.err }

func (s *Set) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Close frees the set's files.
func (s *Set) Close() {
	closeAll(s.runs)
	s.runs = nil
}

// Total is the sum of the sizes of the distinct contents.
func (s *Set) Total() int64 { return s.total }

// Len is the number of pairs of a content and a holder.
func (s *Set) Len() int {
	rows := s.recent.Len()
	for _, r := range s.runs {
		rows += r.rows
	}
	return rows
}

// shares reports whether some row starts with the first n bytes of wanted, whose other bytes are zero.
func (s *Set) shares(wanted row, n int) (found bool) {
	s.recent.Ascend(wanted, func(next row) bool {
		found = bytes.Equal(next[:n], wanted[:n])
		return false
	})
	return found || slices.ContainsFunc(s.runs, func(r *run) bool {
		next, ok, err := r.seek(wanted)
		s.fail(err)
		return ok && bytes.Equal(next[:n], wanted[:n])
	})
}

// Has reports whether anyone holds a content.
func (s *Set) Has(c Content) bool { return s.shares(rowOf(c, 0), contentBytes) }

// HasSize reports whether any content is of a size and a form.
func (s *Set) HasSize(size int64, large bool) bool {
	return s.shares(rowOf(Content{Size: size, Large: large}, 0), sizeBytes)
}

// OfSize lists the contents of a size and a form.
func (s *Set) OfSize(size int64, large bool) (found []Held) {
	first := rowOf(Content{Size: size, Large: large}, 0)
	take := func(r row) bool {
		order := bytes.Compare(r[:sizeBytes], first[:sizeBytes])
		if order == 0 {
			found = append(found, Held{Content{size, [20]byte(r[sizeBytes:]), large}, r.holder()})
		}
		return order <= 0
	}
	s.recent.Ascend(first, take)
	for _, r := range s.runs {
		after, _ := slices.BinarySearchFunc(r.firsts, first, compare)
		c := cursor{run: r, next: max(after-1, 0)}
		for s.fail(c.fill()); len(c.page) > 0 && take(c.page[0]); s.fail(c.fill()) {
			c.page = c.page[1:]
		}
	}
	return found
}

// Holds reports whether one holder has a content.
func (s *Set) Holds(h Holder, c Content) bool { return s.shares(rowOf(c, h), rowBytes) }

// Add notes that a holder has a content.
func (s *Set) Add(h Holder, c Content) {
	if !s.Has(c) {
		s.total += c.Size
	} else if s.Holds(h, c) {
		return
	}
	if s.recent.Set(rowOf(c, h)); s.recent.Len() < s.limit {
		return
	}
	from, rows := len(s.runs), s.recent.Len()
	for ; from > 0 && s.runs[from-1].rows <= 2*rows; from-- {
		rows += s.runs[from-1].rows
	}
	s.rewrite(from, s.merged(from))
}

// Drop forgets all that some holders have.
func (s *Set) Drop(holders ...Holder) {
	if len(holders) == 0 {
		return
	}
	slices.Sort(holders)
	all := s.merged(0)
	s.replace(func(yield func(row) bool) {
		for r := range all {
			if _, dropped := slices.BinarySearch(holders, r.holder()); !dropped && !yield(r) {
				return
			}
		}
	})
}

// replace makes some sorted rows the whole set.
func (s *Set) replace(rows sorted) {
	var last row
	s.total = 0
	s.rewrite(0, func(yield func(row) bool) {
		for r := range rows {
			if !bytes.Equal(r[:contentBytes], last[:contentBytes]) {
				s.total += r.size()
			}
			if last = r; !yield(r) {
				return
			}
		}
	})
}

// rewrite puts one run in the place of the rows in memory and of the runs from a position on.
func (s *Set) rewrite(from int, rows sorted) {
	made, err := writeRun(s.spool, rows)
	closeAll(s.runs[from:])
	s.recent.Clear()
	if s.runs = s.runs[:from]; err == nil {
		s.runs = append(s.runs, made)
	}
	s.fail(err)
}

// merged yields the rows in memory and those of the runs from a position on.
func (s *Set) merged(from int) sorted {
	return func(yield func(row) bool) {
		cursors := []*cursor{{page: s.recent.Items()}}
		for _, r := range s.runs[from:] {
			cursors = append(cursors, &cursor{run: r})
		}
		for {
			var least *cursor
			for _, c := range cursors {
				if s.fail(c.fill()); len(c.page) > 0 && (least == nil || compare(c.page[0], least.page[0]) < 0) {
					least = c
				}
			}
			if least == nil || s.err != nil || !yield(least.page[0]) {
				return
			}
			least.page = least.page[1:]
		}
	}
}
