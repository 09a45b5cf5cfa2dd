package repo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
)

// arrival is something that a change put at a place.
type arrival struct {
	to      []string
	content *Content // of a put; otherwise it came
	from    []string
	commit  ObjectID // if it was restored
}

// arrive notes a change for conform.
func (d *draft) arrive(p place, a arrival) {
	a.to = p.names()
	d.arrivals = append(d.arrivals, a)
}

func (p place) names() []string {
	names := make([]string, len(p))
	for i, s := range p {
		names[i] = s.entry.Name
	}
	return names
}

// converted returns what an earlier plan of the job had a blob turned into, or nil.
func (d *draft) converted(p place, id ObjectID) *Content {
	if j := d.turn.job; j != nil && j.converted != nil {
		return j.converted[placed{p.path(), id}]
	}
	return nil
}

// conformer finds the files of a save that are in the wrong form for their names.
type conformer struct {
	*draft
	arrivedAt map[string][]int // positions in arrivals, rising
	wrong     map[string]conversion
	steps     int
	restores  bool
}

// conform returns the save's tree with a pointer at each tracked name that it has filled, and real bytes at the others.
func (d *draft) conform(tree ObjectID) (ObjectID, error) {
	c := conformer{draft: d, arrivedAt: map[string][]int{}, wrong: map[string]conversion{}}
	for i, a := range d.arrivals {
		path := strings.Join(a.to, "/")
		c.arrivedAt[path] = append(c.arrivedAt[path], i)
		c.restores = c.restores || !a.commit.IsZero()
	}
	for _, a := range d.arrivals {
		in, err := trackerAt(d.turn.objects, tree, parentOf(a.to))
		if err == nil {
			err = in.walk(in.tree.Find(a.to[len(a.to)-1]), c.check)
		}
		if err != nil {
			return tree, err
		}
	}
	if len(c.wrong) == 0 {
		return tree, nil
	}
	var needed conversions
	for _, file := range c.wrong {
		p, err := d.root.locate(d.turn.objects, file.names)
		if err != nil {
			return tree, err
		}
		if content := d.converted(p, file.id); content == nil {
			needed = append(needed, file)
		} else {
			d.add(content)
			d.turn.bring(content)
			p.set(p.last().entry.Mode, content.id)
		}
	}
	if needed != nil {
		return tree, needed
	}
	return d.root.write(d.turn.objects), nil
}

// step bounds the work, which copies of a folder into itself would make endless.
func (c *conformer) step() error {
	if c.steps++; c.steps > 8*maxChangedFiles {
		return errTooManyFiles()
	}
	return nil
}

func (c *conformer) check(in tracker, e object.Entry) error {
	if !e.Exists() || typeOf(e.Mode) != File || e.ID == object.EmptyBlob {
		return c.step()
	}
	names, tracked := in.pathOf(e.Name), in.tracks(e.Name)
	content, wasTracked, err := c.trace(names)
	var wrong bool
	switch {
	case err != nil:
	case content != nil && content.pointer:
		if wrong = !tracked; tracked {
			c.turn.bring(content)
		}
	case content != nil:
		wrong = tracked || content.large != nil // blocks are right only once the repository has them
	case tracked || wasTracked:
		var p lfs.Pointer
		var isPointer bool
		p, isPointer, err = pointerIn(c.turn.objects, e.ID)
		if wrong = isPointer != tracked; isPointer && c.restores {
			err = c.turn.refusePurged(showPath(names), p)
		}
	}
	if wrong {
		path := showPath(names)
		c.wrong[path] = conversion{placed{path, e.ID}, names, content, tracked}
	}
	return err
}

// trace follows a file back through the save, to the content that was put or to a name in a commit.
func (c *conformer) trace(path []string) (put *Content, wasTracked bool, err error) {
	var commit ObjectID
	for i := c.lastArrival(path, len(c.arrivals)); i >= 0 && commit.IsZero(); i = c.lastArrival(path, i) {
		a := c.arrivals[i]
		if err := c.step(); err != nil || a.content != nil {
			return a.content, false, err
		}
		path, commit = slices.Concat(a.from, path[len(a.to):]), a.commit
	}
	root, err := rootOf(c.turn.objects, cmp.Or(commit, c.result.Commit))
	if err != nil {
		return nil, false, err
	}
	in, err := trackerAt(c.turn.objects, root.ID, parentOf(path))
	return nil, err == nil && in.tracks(path[len(path)-1]), err
}

// lastArrival returns the position of the last arrival at or above a path before another, or -1.
func (c *conformer) lastArrival(names []string, before int) int {
	last, path := -1, strings.Join(names, "/")
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '/') {
		positions := c.arrivedAt[path[:end]]
		if i, _ := slices.BinarySearch(positions, before); i > 0 {
			last = max(last, positions[i-1])
		}
	}
	return last
}
