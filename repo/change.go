package repo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/object"
)

// Op is a kind of Change.
type Op string

// The operations. All but Put work on files and on whole folders.
const (
	Put     Op = "put"
	Delete  Op = "delete"
	Move    Op = "move"
	Copy    Op = "copy"
	Mkdir   Op = "mkdir"
	Restore Op = "restore"
)

// AnyVersion as a Change's IfMatch replaces whatever is there.
const AnyVersion = "*"

// Change is one step of a Save.
type Change struct {
	Op      Op
	Path    string
	From    string   // Move and Copy: the source; Restore: the path in Commit, if it was another
	Content *Content // Put
	Commit  string   // Restore: the commit, tag or branch to take it from
	// IfMatch is the id that Path must have, or several with commas. Without it nothing is
	// replaced. If a Move or Copy finds Path free, it is the id that From must have.
	IfMatch string
	// Executable, for a Put, sets or clears that bit. Without it a file keeps its mode.
	Executable *bool

	mode object.Mode // Put: of a new file, if not the usual one
}

func (c Change) modeOver(old object.Entry) object.Mode {
	switch {
	case c.Executable == nil:
		return cmp.Or(old.Mode, c.mode, object.FileMode)
	case *c.Executable:
		return object.ExecutableMode
	}
	return object.FileMode
}

// draft applies the changes of one save to a branch's tree.
type draft struct {
	turn   *turn
	branch string
	party
	root *folder

	moves    map[string]string // path to the path that it had before the save
	vacated  []string          // paths on which the user's holds end
	uploads  []*Content
	arrivals []arrival
	result   Result
}

func (d *draft) apply(c Change) error {
	segments, err := splitPath(c.Path)
	if err != nil {
		return err
	}
	if len(segments) == 0 {
		return Errorf(ErrInvalid, "Each change needs the path of a file or folder.")
	}
	switch c.Op {
	case Put:
		return d.put(segments, c)
	case Delete:
		p, err := d.existing(c.Path, segments)
		if err != nil {
			return err
		}
		return d.vacate(p, c.IfMatch)
	case Move, Copy:
		return d.transfer(segments, c)
	case Mkdir:
		return d.mkdir(segments)
	case Restore:
		return d.restore(segments, c)
	}
	return Errorf(ErrInvalid, "%.40q is not an operation. Use put, delete, move, copy, mkdir or restore.", c.Op)
}

func (d *draft) existing(path string, segments []string) (place, error) {
	p, err := d.root.locate(d.turn.objects, segments)
	if err != nil {
		return nil, err
	}
	if len(p) == 0 || len(p) < len(segments) || !p.last().entry.Exists() {
		return nil, noPath(path)
	}
	p.last().settle(d.turn.objects)
	return p, nil
}

// destination returns a place that the user may write to. Names that come
// with the content are kept even if they could not be made anew.
func (d *draft) destination(segments, inherited []string) (place, error) {
	segments = slices.Clone(segments)
	for i, segment := range segments {
		if at := slices.IndexFunc(inherited, func(name string) bool { return object.Show(name) == segment }); at >= 0 {
			segments[i] = inherited[at]
		}
	}
	p, err := d.root.locate(d.turn.objects, segments)
	if err != nil {
		return nil, err
	}
	for i, s := range p {
		if s.entry.Exists() {
			continue
		}
		if err := checkSegment(s.entry.Name); err != nil && !slices.Contains(inherited, s.entry.Name) {
			return nil, err
		}
		if i < len(p)-1 {
			if err := checkGitFile(d.turn.objects, object.Entry{Name: s.entry.Name, Mode: object.DirMode}, nil); err != nil {
				return nil, err
			}
		}
	}
	if len(p) < len(segments) {
		return nil, Errorf(ErrWrongType, "%q is not a folder, so nothing can be put in it.", p.path())
	}
	p.last().settle(d.turn.objects)
	return p, d.turn.refuseChange(d.branch, p.path(), d.party, p.last().entry.Exists() && !p.last().entry.IsDir())
}

// matches checks a version that the caller named against what is at a place.
func matches(p place, ifMatch string) error {
	switch e := p.last().entry; {
	case ifMatch == "":
		return nil
	case !e.Exists():
		return Errorf(ErrStale, "%q is no longer there. It may have been moved or deleted.", p.path())
	case ifMatch != AnyVersion && !slices.Contains(strings.Split(ifMatch, ","), e.ID.String()):
		return Errorf(ErrStale, "%q has changed since you read it. Read it again, and apply your change to that version.", p.path())
	}
	return nil
}

// replace puts an entry at a place, if the caller has named what it replaces.
func (d *draft) replace(p place, e object.Entry, ifMatch string, content *Content) error {
	old := p.last().entry
	if old.Exists() && old.IsDir() != e.IsDir() {
		return Errorf(ErrWrongType, "%q is a %s. Delete it first, or choose another name.", p.path(), typeName(old))
	}
	if old.Exists() && ifMatch == "" {
		return Errorf(ErrNeedsVersion, "%q exists. To replace it, send the version that you read in If-Match, or * for any.", p.path())
	}
	if err := matches(p, ifMatch); err != nil {
		return err
	}
	e.Name = old.Name
	if err := checkGitFile(d.turn.objects, e, content); err != nil {
		return err
	}
	p.set(e.Mode, e.ID)
	return nil
}

func typeName(e object.Entry) string {
	if e.IsDir() {
		return "folder"
	}
	return string(typeOf(e.Mode))
}

func (d *draft) put(segments []string, c Change) error {
	if c.Content == nil {
		return Errorf(ErrInvalid, "A put needs content, even if it is empty.")
	}
	p, err := d.destination(segments, nil)
	if err != nil {
		return err
	}
	old := p.last().entry
	if old.Exists() && typeOf(old.Mode) != File {
		return Errorf(ErrWrongType, "%q is a %s, and only files can be saved. Delete it first, or choose another name.", p.path(), typeName(old))
	}
	c.Content = cmp.Or(d.converted(p, c.Content.id), c.Content)
	d.add(c.Content)
	d.arrive(p, arrival{content: c.Content})
	d.result.ID, d.result.Created = c.Content.id, !old.Exists()
	return d.replace(p, object.Entry{Mode: c.modeOver(old), ID: c.Content.id}, c.IfMatch, c.Content)
}

func (d *draft) add(c *Content) {
	if c.blob != nil {
		d.turn.objects.AddBlob(c.blob)
	} else {
		d.uploads = append(d.uploads, c)
	}
}

func (d *draft) vacate(p place, ifMatch string) error {
	if err := d.turn.refuseHeld(d.branch, p.path(), d.party); err != nil {
		return err
	}
	if err := matches(p, ifMatch); err != nil {
		return err
	}
	d.vacated = append(d.vacated, p.path())
	p.clear()
	return nil
}

func (d *draft) transfer(segments []string, c Change) error {
	sourceSegments, err := splitPath(c.From)
	if err != nil {
		return err
	}
	if len(sourceSegments) == 0 {
		return Errorf(ErrInvalid, "A %s needs the path that it is from.", c.Op)
	}
	source, err := d.existing(c.From, sourceSegments)
	if err != nil {
		return err
	}
	e, from := source.last().entry, source.path()
	target, err := d.destination(segments, []string{e.Name})
	if err != nil {
		return err
	}
	if within(target.path(), from) {
		return Errorf(ErrInvalid, "%q cannot go onto or into itself.", from)
	}
	if c.Op == Move {
		if err := d.turn.refuseHeld(d.branch, from, d.party); err != nil {
			return err
		}
	}
	switch old := target.last().entry; {
	case old.IsDir():
		return Errorf(ErrExists, "The folder %q exists. Name the path that %q is to have, or delete the folder first.", target.path(), from)
	case !old.Exists():
		if err := matches(source, c.IfMatch); err != nil {
			return err
		}
		c.IfMatch = ""
	}
	d.arrive(target, arrival{from: source.names()})
	if err := d.replace(target, e, c.IfMatch, nil); err != nil || c.Op == Copy {
		return err
	}
	if d.moves == nil {
		d.moves = map[string]string{}
	}
	d.moves[target.path()] = d.origin(from)
	return d.vacate(source, "")
}

// origin returns where a path was before this save's moves.
func (d *draft) origin(path string) string {
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '/') {
		if from, ok := d.moves[path[:end]]; ok {
			return from + path[end:]
		}
	}
	return path
}

// within reports whether path is dir or lies under it.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/')
}

var keeper = Bytes(nil)

func (d *draft) mkdir(segments []string) error {
	p, err := d.destination(append(segments, keeperName), nil)
	if err != nil {
		return err
	}
	if dir := p[:len(p)-1]; dir.last().entry.Exists() {
		return Errorf(ErrExists, "The folder %q exists already.", dir.path())
	}
	d.turn.objects.AddBlob(keeper.blob)
	p.set(object.FileMode, keeper.id)
	return nil
}

func (d *draft) restore(segments []string, c Change) error {
	if c.Commit == "" {
		return Errorf(ErrInvalid, "A restore needs the commit to take %q from.", c.Path)
	}
	then, err := d.turn.repo.resolve(d.turn.state, c.Commit)
	if err != nil {
		return err
	}
	e, stored, err := findPath(d.turn.objects, then.Commit, cmp.Or(c.From, c.Path))
	if err != nil {
		return err
	}
	p, err := d.destination(segments, stored)
	if err != nil {
		return err
	}
	d.arrive(p, arrival{from: stored, commit: then.Commit})
	return d.replace(p, e, c.IfMatch, nil)
}
