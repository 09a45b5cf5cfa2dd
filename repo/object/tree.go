package object

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Mode says what a tree's entry is.
type Mode = filemode.FileMode

// The modes that Cairn tells apart. All others are files.
const (
	FileMode       = filemode.Regular
	ExecutableMode = filemode.Executable
	DirMode        = filemode.Dir
	SymlinkMode    = filemode.Symlink
	SubmoduleMode  = filemode.Submodule
)

// Entry is one name in a tree. The zero Entry stands for none.
type Entry struct {
	Name string
	Mode Mode
	ID   ID
}

// Exists reports whether e is an entry at all.
func (e Entry) Exists() bool { return e.Mode != 0 }

// IsDir reports whether e is a folder.
func (e Entry) IsDir() bool { return e.Mode == DirMode }

// Tree is a folder. It stays in git's encoding, so that a save into a large
// folder copies bytes instead of decoding and encoding every entry.
type Tree struct {
	data   []byte
	starts []int32 // of each entry, and then the end of data

	spellOnce sync.Once
	spellings map[string]int // folded name to position, for names that folding changes

	sizeOnce sync.Once
	sizes    []atomic.Uint32 // of the blobs, each plus one; zero if unknown
}

var emptyTree = &Tree{starts: []int32{0}}

func parseTree(data []byte) (*Tree, error) {
	t := &Tree{data: data, starts: make([]int32, 1, len(data)/32+2)}
	for at := 0; at < len(data); {
		rest := data[at:]
		space, end := bytes.IndexByte(rest, ' '), bytes.IndexByte(rest, 0)
		if space < 1 || end <= space+1 || end+1+len(ID{}) > len(rest) || parseMode(rest[:space]) == 0 {
			return nil, fmt.Errorf("%w: bad tree entry at offset %d", ErrDamaged, at)
		}
		at += end + 1 + len(ID{})
		t.starts = append(t.starts, int32(at))
	}
	return t, nil
}

func parseMode(digits []byte) (mode Mode) {
	for _, digit := range digits {
		if digit < '0' || digit > '7' {
			return 0
		}
		mode = mode<<3 | Mode(digit-'0')
	}
	return mode
}

// Tree returns a tree. The zero id gives an empty one.
func (s *Store) Tree(id ID) (*Tree, error) {
	if id.IsZero() || id == EmptyTree {
		return emptyTree, nil
	}
	if t, ok := s.cache.get(s.key(id)).(*Tree); ok {
		return t, nil
	}
	data, err := s.readKind(id, TreeKind)
	if err != nil {
		return nil, err
	}
	t, err := parseTree(data)
	if err != nil {
		return nil, fmt.Errorf("tree %s: %w", id, err)
	}
	s.cache.put(s.key(id), t, cap(data)+8*cap(t.starts))
	return t, nil
}

// SizeAt is Size for the blob at a position in a tree, which remembers it for the next listing.
func (s *Store) SizeAt(t *Tree, i int) (int64, error) {
	t.sizeOnce.Do(func() { t.sizes = make([]atomic.Uint32, t.Len()) })
	if known := t.sizes[i].Load(); known != 0 {
		return int64(known) - 1, nil
	}
	size, err := s.Size(t.id(i))
	if err == nil && size >= 0 && size < math.MaxUint32 {
		t.sizes[i].Store(uint32(size) + 1)
	}
	return size, err
}

// Len is the number of entries.
func (t *Tree) Len() int { return len(t.starts) - 1 }

func (t *Tree) raw(i int) []byte { return t.data[t.starts[i]:t.starts[i+1]] }

func (t *Tree) head(i int) (name []byte, mode Mode) {
	const file, dir = "100644 ", "40000 " // nearly all entries, and every search goes through here
	raw := t.raw(i)
	end := len(raw) - len(ID{}) - 1
	switch {
	case string(raw[:len(file)]) == file:
		return raw[len(file):end], FileMode
	case string(raw[:len(dir)]) == dir:
		return raw[len(dir):end], DirMode
	}
	space := bytes.IndexByte(raw, ' ')
	return raw[space+1 : end], parseMode(raw[:space])
}

// At returns the entry at a position, in git's order.
func (t *Tree) At(i int) Entry {
	name, mode := t.head(i)
	return Entry{string(name), mode, t.id(i)}
}

func (t *Tree) id(i int) ID { return ID(t.data[int(t.starts[i+1])-len(ID{}):]) }

// order compares names as git does: a folder sorts as if it ended in a slash.
func order(a []byte, aDir bool, b string, bDir bool) int {
	n := min(len(a), len(b))
	for i := range n {
		if a[i] != b[i] {
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(nextByte(a[n:], aDir), nextByte(b[n:], bDir))
}

func nextByte[S string | []byte](rest S, dir bool) byte {
	switch {
	case len(rest) > 0:
		return rest[0]
	case dir:
		return '/'
	}
	return 0
}

// Search returns where an entry of that name and kind is, or would be.
func (t *Tree) Search(name string, dir bool) (int, bool) {
	return sort.Find(t.Len(), func(i int) int {
		other, mode := t.head(i)
		return -order(other, mode == DirMode, name, dir)
	})
}

func (t *Tree) position(name string) (int, bool) {
	if i, ok := t.Search(name, false); ok {
		return i, true
	}
	return t.Search(name, true)
}

// Find returns the entry with exactly this name or, failing that, with another spelling of it.
func (t *Tree) Find(name string) Entry { return t.FindAgain(name, new(0)) }

// FindAgain is Find for one who looks in many versions of a folder. It tries the position at last first, and updates that.
func (t *Tree) FindAgain(name string, last *int) Entry {
	if *last < t.Len() {
		if found, mode := t.head(*last); string(found) == name {
			return Entry{name, mode, t.id(*last)}
		}
	}
	i, ok := t.position(name)
	if ok {
		_, mode := t.head(i)
		*last = i
		return Entry{name, mode, t.id(i)}
	}
	t.spellOnce.Do(func() {
		for i := range t.Len() {
			if name, _ := t.head(i); !isFolded(name) {
				if t.spellings == nil {
					t.spellings = map[string]int{}
				}
				t.spellings[Fold(string(name))] = i
			}
		}
	})
	folded := Fold(name)
	if i, ok = t.position(folded); !ok {
		i, ok = t.spellings[folded]
	}
	if !ok {
		return Entry{}
	}
	return t.At(i)
}

// With returns the tree in which each of the entries takes the place of the one
// with its name. An entry with no mode only removes.
func (t *Tree) With(entries []Entry) *Tree {
	type edit struct {
		at  int
		add Entry // or else the entry at that position goes
	}
	edits, room := make([]edit, 0, 2*len(entries)), len(t.data)
	for _, e := range entries {
		if at, ok := t.position(e.Name); ok {
			edits = append(edits, edit{at: at})
		}
		if e.Exists() {
			at, _ := t.Search(e.Name, e.IsDir())
			edits, room = append(edits, edit{at, e}), room+len(e.Name)+8+len(ID{})
		}
	}
	slices.SortFunc(edits, func(a, b edit) int {
		switch {
		case a.at != b.at:
			return a.at - b.at
		case !a.add.Exists():
			return 1
		case !b.add.Exists():
			return -1
		}
		return order([]byte(a.add.Name), a.add.IsDir(), b.add.Name, b.add.IsDir())
	})
	out, next := &Tree{data: make([]byte, 0, room), starts: make([]int32, 1, len(t.starts)+len(entries))}, 0
	copyUpTo := func(end int) {
		shift := int32(len(out.data)) - t.starts[next]
		out.data = append(out.data, t.data[t.starts[next]:t.starts[end]]...)
		for ; next < end; next++ {
			out.starts = append(out.starts, t.starts[next+1]+shift)
		}
	}
	for _, e := range edits {
		if copyUpTo(e.at); !e.add.Exists() {
			next++
			continue
		}
		out.data = append(strconv.AppendUint(out.data, uint64(e.add.Mode), 8), ' ')
		out.data = append(append(append(out.data, e.add.Name...), 0), e.add.ID[:]...)
		out.starts = append(out.starts, int32(len(out.data)))
	}
	copyUpTo(t.Len())
	return out
}

// Changes calls visit with each pair of entries that differ between t and
// next. A file that became a folder, or the reverse, is two calls.
func (t *Tree) Changes(next *Tree, visit func(before, after Entry) error) error {
	head, _ := sharedEnds(t.data, next.data)
	first := sort.Search(t.Len(), func(i int) bool { return int(t.starts[i+1]) > head })
	for i, j := first, first; i < t.Len() || j < next.Len(); {
		var side int
		switch {
		case j == next.Len():
			side = -1
		case i == t.Len():
			side = 1
		case bytes.Equal(t.raw(i), next.raw(j)):
			i, j = i+1, j+1
			continue
		default:
			name, mode := t.head(i)
			other := next.At(j)
			side = order(name, mode == DirMode, other.Name, other.IsDir())
		}
		var before, after Entry
		if side <= 0 {
			before, i = t.At(i), i+1
		}
		if side >= 0 {
			after, j = next.At(j), j+1
		}
		if before != after {
			if err := visit(before, after); err != nil {
				return err
			}
		}
		if bytes.Equal(t.data[t.starts[i]:], next.data[next.starts[j]:]) {
			break
		}
	}
	return nil
}
