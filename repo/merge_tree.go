package repo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
)

// Side is one of the two branches of a merge.
type Side string

// The sides.
const (
	Target Side = "target"
	Source Side = "source"
)

// sideNames gives the order in which a pair has them.
var sideNames = [2]Side{Target, Source}

// merger merges commits. It keeps the texts that it has merged, so that a merge
// which is prepared outside the lock costs little to repeat under it.
type merger struct {
	ctx         context.Context
	repo        *Repo
	objects     *object.Batch
	resolutions map[string]Resolution

	texts map[[3]ObjectID]*Content // nil for those that do not merge
	made  map[ObjectID]*Content
	bytes int
}

func (r *Repo) newMerger(ctx context.Context) *merger {
	return &merger{ctx: ctx, repo: r, objects: r.objects.NewBatch(), texts: map[[3]ObjectID]*Content{}, made: map[ObjectID]*Content{}}
}

// treeMerge is a three-way merge of files, whose outcome is edits of the target's tree.
type treeMerge struct {
	*merger
	divergence
	sides [2]*delta
	// ofBases is set where the outcome is only the base of another merge. A conflict
	// then becomes content that neither side has, so that it shows unless they agree.
	ofBases bool

	kept      map[string]version // the outcome, at the paths that either side has changed
	arrived   map[string]arrivalFrom
	spelt     map[string]arrivalFrom // the folders of those, by their folded paths
	conflicts map[string]*Conflict
	edits     []version
}

// arrivalFrom is a path that the base lacks, and the side that brought it.
type arrivalFrom struct {
	path string
	side int
}

// merge merges two commits from their common ancestors.
func (m *merger) merge(target, source ObjectID) (*treeMerge, error) {
	d, err := m.repo.diverge(m.ctx, m.objects, target, source)
	if err != nil {
		return nil, err
	} else if len(d.bases) == 0 {
		return nil, errUnrelated
	}
	defer m.objects.Truncate(m.objects.Len())
	base, err := m.jointBase(d.bases, 0)
	if err != nil {
		return nil, err
	}
	merged, err := m.mergeTrees(base, target, source, false)
	if err == nil {
		merged.divergence = d
	}
	return merged, err
}

var errUnrelated = Errorf(ErrConflict, "The two branches have no history in common, so they cannot be merged. Copy the files instead.")

func (m *merger) mergeTrees(base, target, source ObjectID, ofBases bool) (_ *treeMerge, err error) {
	t := &treeMerge{merger: m, ofBases: ofBases, kept: map[string]version{}, arrived: map[string]arrivalFrom{}, spelt: map[string]arrivalFrom{}, conflicts: map[string]*Conflict{}}
	for i, commit := range []ObjectID{target, source} {
		if t.sides[i], err = m.deltaOf(base, commit); err != nil {
			return nil, err
		}
	}
	var movedFolders [2]map[string]string
	for i, d := range t.sides {
		other := t.sides[1-i]
		vanished := m.vanished(d, other)
		if err := m.findMoves(d, func(at string) bool { return other.touches(at) || vanished[path.Dir(at)] }, maxRenameBytes); err != nil {
			return nil, err
		}
		movedFolders[i] = d.destinations(vanished)
	}
	for i, d := range t.sides {
		for _, at := range d.paths {
			switch was := d.was[at]; {
			case !was.exists() && !d.moved[at]:
				err = t.place(d.is[at], i)
			case was.exists() && (i == 0 || !t.sides[0].touches(at)):
				err = t.mergeFile(was)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	t.followFolders(movedFolders)
	t.partFilesFromFolders()
	t.listEdits()
	return t, nil
}

// mergeFile decides about a file of the base.
func (t *treeMerge) mergeFile(base version) error {
	files := [2]version{t.sides[0].of(base), t.sides[1].of(base)}
	if gone := slices.IndexFunc(files[:], func(v version) bool { return !v.exists() }); gone >= 0 {
		other, done := files[1-gone], "changed"
		if !other.exists() || other == base {
			return nil
		} else if other.path != base.path {
			done = "moved"
		}
		reason := fmt.Sprintf("The %s deleted this file, or moved it and changed most of it, and the %s %s it.", sideNames[gone], sideNames[1-gone], done)
		return t.settle(t.choose(Conflict{Reason: reason, files: files}, other.path), base, 1-gone)
	}
	mover := 0
	if files[0].path == base.path {
		mover = 1
	} else if files[1].path != base.path && files[1].path != files[0].path {
		return t.mergeParted(base, files)
	}
	merged, c, err := t.mergeContent(base, files, files[mover].path)
	if c != nil {
		merged = t.choose(*c, files[mover].path)
	}
	return cmp.Or(err, t.settle(merged, base, mover))
}

// mergeParted decides about a file that the two have moved to different places. The chosen place gets the changes of both, if they fit.
func (t *treeMerge) mergeParted(base version, files [2]version) error {
	reason := fmt.Sprintf("The source moved this file to %q, and the target to %q.", object.Show(files[1].path), object.Show(files[0].path))
	side, resolved := t.decide(Conflict{Reason: reason, files: files}, base.path)
	if !resolved {
		return cmp.Or(t.place(files[0], 0), t.place(files[1], 1))
	}
	merged, c, err := t.mergeContent(base, files, files[side].path)
	if c != nil {
		merged = files[side]
	}
	return cmp.Or(err, t.place(merged, side))
}

func (t *treeMerge) settle(v, base version, mover int) error {
	if v.exists() && v.path != base.path {
		return t.place(v, mover)
	} else if v.exists() {
		t.kept[v.path] = v
	}
	return nil
}

// place puts a file at a path that the base lacks. The other side may have one there too, in any spelling.
func (t *treeMerge) place(v version, side int) error {
	v.path = t.respell(v.path, side)
	name := object.Fold(v.path)
	rival, taken := t.arrived[name]
	if !taken || rival.side == side {
		t.kept[v.path], t.arrived[name] = v, arrivalFrom{v.path, side}
		return nil
	}
	var files [2]version
	files[side], files[rival.side] = v, t.kept[rival.path]
	merged, c, err := t.mergeContent(version{}, files, rival.path)
	if c != nil {
		c.Reason = "Both added a file of this name, and they differ."
		merged = t.choose(*c, rival.path)
	}
	t.kept[rival.path] = merged
	return err
}

// respell gives a new file's folders the spelling that the other side has, since one of two spellings would hide the other.
func (t *treeMerge) respell(at string, side int) string {
	slash := strings.LastIndexByte(at, '/')
	if slash < 0 {
		return at
	}
	folder := t.respell(at[:slash], side)
	name := object.Fold(folder)
	if first, met := t.spelt[name]; !met {
		t.spelt[name] = arrivalFrom{folder, side}
	} else if first.side != side {
		folder = first.path
	}
	return folder + at[slash:]
}

// threeWay returns the value that a side has changed, unless both have in different ways.
func threeWay[T comparable](base, a, b T) (T, bool) {
	if a == base {
		return b, true
	}
	return a, b == base || a == b
}

// mergeContent merges the modes and the bytes of two files that exist.
func (t *treeMerge) mergeContent(base version, files [2]version, at string) (version, *Conflict, error) {
	kind, sameKind := typeOf(files[0].mode), typeOf(files[0].mode) == typeOf(files[1].mode)
	mode, modeFits := threeWay(base.mode, files[0].mode, files[1].mode)
	id, idFits := threeWay(base.id, files[0].id, files[1].id)
	c := &Conflict{files: files}
	switch {
	case !sameKind && files[0] != base && files[1] != base:
		c.Reason = fmt.Sprintf("The source has a %s here, and the target a %s.", typeOf(files[1].mode), kind)
	case !modeFits:
		c.Reason = "Only one of the two has made this file executable."
	case idFits:
		return version{at, mode, id}, nil, nil
	case kind != File:
		c.Reason = fmt.Sprintf("Both changed this %s.", kind)
	default:
		if whole, err := t.keptWhole(at); whole || err != nil {
			c.Reason = "Both changed this file, and .gitattributes says that it is not merged by line."
			return version{}, c, err
		}
		c.Reason, c.texts = "Both changed this file.", &[3]ObjectID{1: files[0].id, 2: files[1].id}
		if typeOf(base.mode) == File {
			c.texts[0] = base.id
		}
		content, err := t.mergeTexts(*c.texts, object.Show(at))
		if err != nil {
			return version{}, nil, err
		} else if content != nil {
			return version{at, mode, content.id}, nil, nil
		}
	}
	return version{}, c, nil
}

// keptWhole reports whether either side's attributes keep the file at a path from being merged by line.
func (t *treeMerge) keptWhole(at string) (bool, error) {
	if whole, err := t.marked(t.sides[0].commit, at, lfs.Unmergeable); whole || err != nil {
		return whole, err
	}
	return t.marked(t.sides[1].commit, at, lfs.Unmergeable)
}

// marked asks a commit's attributes about a path.
func (m *merger) marked(commit ObjectID, at string, is func([]*lfs.Attributes, []string) bool) (bool, error) {
	root, err := rootOf(m.objects, commit)
	if err != nil {
		return false, err
	}
	names := strings.Split(at, "/")
	in, err := trackerAt(m.objects, root.ID, parentOf(names))
	return err == nil && is(in.files, names), err
}

// followFolders asks about the files that one side has put in a folder which the other has moved.
func (t *treeMerge) followFolders(went [2]map[string]string) {
	if len(went[0])+len(went[1]) == 0 || t.ofBases {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(t.arrived)) {
		a := t.arrived[name]
		mover := 1 - a.side
		folder, moved := went[mover][path.Dir(a.path)]
		if !moved {
			continue
		}
		v, to := t.kept[a.path], path.Join(folder, path.Base(a.path))
		c := Conflict{Reason: fmt.Sprintf("The %s added this file to a folder that the %s moved. Taking the %[2]s's side", sideNames[a.side], sideNames[mover])}
		free := !t.kept[to].exists() && !exists(t.objects, t.sides[mover].commit, to)
		if c.files[a.side] = v; free {
			c.Reason += fmt.Sprintf(" moves it to %q.", object.Show(to))
		} else {
			c.Reason += fmt.Sprintf(" drops it, because %q exists.", object.Show(to))
		}
		if side, resolved := t.decide(c, a.path); resolved && side == mover {
			if delete(t.kept, a.path); free {
				t.kept[to] = version{to, v.mode, v.id}
			}
		}
	}
}

// partFilesFromFolders asks about the paths at which the outcome has both a file and a folder.
func (t *treeMerge) partFilesFromFolders() {
	inside := map[string][]string{}
	for at := range t.kept {
		for dir := path.Dir(at); dir != "." && dir != "/"; dir = path.Dir(dir) {
			if t.kept[dir].exists() {
				inside[dir] = append(inside[dir], at)
			}
		}
	}
	for at, files := range inside {
		filer := 0
		if t.sides[1].is[at].exists() {
			filer = 1
		}
		c := Conflict{Reason: fmt.Sprintf("The %s has a file here, and the %s a folder.", sideNames[filer], sideNames[1-filer])}
		c.files[filer] = t.sides[filer].is[at]
		if side, resolved := t.decide(c, at); !resolved || side != filer {
			files = []string{at}
		}
		for _, dropped := range files {
			delete(t.kept, dropped)
		}
	}
}
