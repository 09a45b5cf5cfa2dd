package repo

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
)

// A merge looks through this many bytes for the files that were moved and changed.
// One that it misses is a conflict, if the other side changed it.
const maxRenameBytes = 64 << 20

// piecesOf returns a file's size and pieces, going by a commit's attributes.
func (m *merger) piecesOf(commit ObjectID, v version) (int, map[uint64]int, error) {
	content, _, err := m.read(v.id, maxComparedSize)
	binary := bytes.IndexByte(content, 0) >= 0
	if err == nil && !binary {
		binary, err = m.marked(commit, v.path, lfs.Binary)
	}
	return len(content), pieces(content, binary), err
}

// version is a file at a stored path. One without a mode is absent.
type version struct {
	path string
	mode object.Mode
	id   ObjectID
}

func (v version) exists() bool          { return v.mode != 0 }
func (v version) equals(o version) bool { return v.mode == o.mode && v.id == o.id }

// delta is what one side has done to the files of a commit.
type delta struct {
	commit  ObjectID
	was, is map[string]version // of each path that differs
	paths   []string
	movedTo map[string]string
	moved   map[string]bool // the paths that files have moved to
}

func (m *merger) deltaOf(from, to ObjectID) (*delta, error) {
	d := &delta{commit: to, was: map[string]version{}, is: map[string]version{}, movedTo: map[string]string{}, moved: map[string]bool{}}
	before, after, err := rootsOf(m.objects, from, to)
	if err != nil {
		return nil, err
	}
	stored := map[string]string{} // each folder's path, by how it is shown
	return d, walkChangedEntries(m.objects, "", before, after, func(shown string, was, is object.Entry) error {
		name := max(was.Name, is.Name)
		at := stored[strings.TrimSuffix(shown, object.Show(name))] + name
		if was.IsDir() || is.IsDir() {
			stored[shown+"/"] = at + "/"
			return nil
		}
		d.was[at], d.is[at] = version{at, was.Mode, was.ID}, version{at, is.Mode, is.ID}
		if d.paths = append(d.paths, at); len(d.paths) > 2*maxChangedFiles {
			return errTooManyFiles()
		}
		return nil
	})
}

func (d *delta) touches(path string) bool {
	_, touched := d.is[path]
	return touched
}

// of returns what the side has made of a file, wherever that is now.
func (d *delta) of(base version) version {
	if !d.touches(base.path) {
		return base
	}
	return d.is[cmp.Or(d.movedTo[base.path], base.path)]
}

// unpaired returns the deleted and the added files that are not known to have moved. All empty files are alike, so they never do.
func (d *delta) unpaired() (gone, added []version) {
	for _, at := range d.paths {
		switch was, is := d.was[at], d.is[at]; {
		case !is.exists() && d.movedTo[at] == "" && was.id != object.EmptyBlob:
			gone = append(gone, was)
		case !was.exists() && !d.moved[at] && is.id != object.EmptyBlob:
			added = append(added, is)
		}
	}
	return gone, added
}

func (d *delta) move(from, to string) {
	if d.movedTo[from] == "" && !d.moved[to] {
		d.movedTo[from], d.moved[to] = to, true
	}
}

// findMoves pairs deleted files with added ones that are the same or, for those that matter, at least half the same.
func (m *merger) findMoves(d *delta, matters func(path string) bool, budget int) error {
	gone, added := d.unpaired()
	if len(gone) == 0 || len(added) == 0 {
		return nil
	}
	var changes []Difference
	for _, v := range gone {
		changes = append(changes, Difference{Path: v.path, Old: Entry{ID: v.id}})
	}
	for _, v := range added {
		changes = append(changes, Difference{Path: v.path, New: Entry{ID: v.id}})
	}
	for _, c := range pairIdentical(changes) {
		if c.From != "" && typeOf(d.was[c.From].mode) == typeOf(d.is[c.Path].mode) {
			d.move(c.From, c.Path)
		}
	}
	gone, added = d.unpaired()
	gone = slices.DeleteFunc(gone, func(v version) bool { return typeOf(v.mode) != File || !matters(v.path) })
	added = slices.DeleteFunc(added, func(v version) bool { return typeOf(v.mode) != File })
	moves, err := alike(gone, added, budget, func(v version) (int, map[uint64]int, error) { return m.piecesOf(d.commit, v) })
	for _, pair := range moves {
		d.move(pair.from, pair.to)
	}
	return err
}

// vanished returns the folders that one side has removed, and in which the other has put new files.
func (m *merger) vanished(d, other *delta) map[string]bool {
	emptied, folders := map[string]bool{}, map[string]bool{}
	for _, at := range d.paths {
		for dir := path.Dir(at); dir != "." && !d.is[at].exists() && !emptied[dir]; dir = path.Dir(dir) {
			emptied[dir] = true
		}
	}
	for _, at := range other.paths {
		if dir := path.Dir(at); emptied[dir] && !other.was[at].exists() {
			if delete(emptied, dir); !exists(m.objects, d.commit, dir) {
				folders[dir] = true
			}
		}
	}
	return folders
}

// destinations returns where most of the moved files of each of some folders went.
func (d *delta) destinations(folders map[string]bool) map[string]string {
	votes, moves, went := map[move]int{}, map[string]int{}, map[string]string{}
	for from, to := range d.movedTo {
		for m := (move{path.Dir(from), path.Dir(to)}); m.from != "."; m = (move{path.Dir(m.from), path.Dir(m.to)}) {
			if folders[m.from] {
				votes[m]++
				moves[m.from]++
			}
			if path.Base(m.from) != path.Base(m.to) {
				break
			}
		}
	}
	for m, n := range votes {
		if 2*n > moves[m.from] {
			went[m.from] = m.to
		}
	}
	return went
}
