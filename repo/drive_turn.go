package repo

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

// A change is planned again this often while the scratch file that it needs keeps being replaced.
const driveTries = 4

// driveTurn is one change of a drive in the making. Its plan only gathers
// what is to happen, so that a refusal at any point leaves nothing behind.
type driveTurn struct {
	Drive
	turn   *turn
	loaded map[string]*Content // scratch files that are ready to be committed

	changes []Change
	message string
	effects []func(t *turn) // on the journal, once the commit is made
	dropped []string        // files of the scratch folder that may have lost their last use
	created bool
	saved   ObjectID
}

// unloaded asks for a scratch file as Content, which takes too long to make under the lock.
type unloaded struct{ scratch }

func (unloaded) Error() string { return "a scratch file is not loaded" }

func (d Drive) begin(t *turn, loaded map[string]*Content) (*driveTurn, error) {
	if !d.Writable() {
		return nil, Errorf(ErrForbidden, "%q is a tag or commit, which never changes. Open a branch.", d.view.Ref)
	}
	branch, err := t.writableBranch(d.view.Ref)
	if err != nil {
		return nil, err
	}
	t.relyOn(branch)
	d.view.Commit, d.state, d.objects, d.now = tip(t.state, branch), t.state, t.objects, t.now
	if d.Check != nil {
		err = d.Check(d)
	}
	return &driveTurn{Drive: d, turn: t, loaded: loaded}, err
}

func (e *driveTurn) asSave() Save {
	return Save{Ref: e.view.Ref, Message: e.message, Actor: e.Actor, Changes: e.changes, Door: DoorDAV, Tokens: e.Tokens}
}

// finish makes the commit, if there is one to make, and records the rest in the same turn.
func (e *driveTurn) finish() error {
	t := e.turn
	if len(e.changes) > 0 {
		result, err := t.save(e.asSave())
		if err != nil {
			return err
		}
		e.saved = cmp.Or(e.saved, result.ID)
	}
	record := func(t *turn) {
		for _, effect := range e.effects {
			effect(t)
		}
	}
	if l := t.job.landing; l != nil {
		rest := l.rest
		l.rest = func(t *turn) { rest(t); record(t) }
	}
	record(t)
	return nil
}

// rehearse returns the error that a plan would meet in the drive's snapshot.
func (d Drive) rehearse(plan func(*driveTurn) error) error {
	e, err := d.begin(d.view.repo.newTurn(d.snapshot.journal, d.state), nil)
	if err == nil {
		err = plan(e)
	}
	if err == nil && len(e.changes) > 0 {
		_, err = e.turn.draft(e.asSave())
	}
	return err
}

// transact runs a plan under the repository's lock, and makes its outcome durable.
func (d Drive) transact(ctx context.Context, plan func(*driveTurn) error) (*driveTurn, error) {
	r, loaded := d.view.repo, map[string]*Content{}
	for range driveTries {
		e, err := decide(ctx, r, func(t *turn) (*driveTurn, error) {
			e, err := d.begin(t, loaded)
			if err == nil {
				err = plan(e)
			}
			if err == nil {
				err = e.finish()
			}
			return e, err
		})
		if err == nil {
			r.discardScratch(e.dropped)
		}
		wanted, ok := errors.AsType[unloaded](err)
		if !ok {
			return e, err
		}
		content, err := r.loadScratch(wanted.scratch)
		if err == nil {
			defer content.Close() //nolint:gocritic // it is needed until the last try
			loaded[wanted.File] = content
		} else if !disk.Gone(err) {
			return nil, err
		}
	}
	return nil, errScratchGone
}

var errScratchGone = Errorf(ErrBusy, "The scratch file keeps being replaced, or is gone. Nothing was changed; save again.")

func (r *Repo) loadScratch(s scratch) (*Content, error) {
	in, err := r.openScratch(s.File)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return r.dir.Receive(in, s.Size)
}

// change adds a step to the commit. The first one gives it its message.
func (e *driveTurn) change(c Change, creates bool) {
	e.changes = append(e.changes, c)
	e.message = cmp.Or(e.message, describe([]Change{c}, creates))
}

func (e *driveTurn) then(effect func(t *turn)) { e.effects = append(e.effects, effect) }

func (e *driveTurn) party() party { return party{e.Actor.Name, DoorDAV, e.Tokens} }

// claim returns what is at a path that the visitor is free to change. If something is there, the change may be in place.
func (e *driveTurn) claim(at string, inPlace func(Item) bool) (Item, error) {
	item, err := e.Find(at)
	switch s := item.scratch; {
	case err != nil:
		return item, err
	case at == "":
		return item, Errorf(ErrForbidden, "A repository's top folder cannot be changed or locked here. Work on what is in it.")
	case !e.reaches(item):
		return item, Errorf(ErrForbidden, "This link is good only for %q. To save under another name, connect to the repository's own WebDAV address.", e.Only)
	case s != nil && s.Temporary && s.Owner != e.Actor.Name:
		return item, &LockedError{Hold{Path: s.Path, Ref: s.Ref, Owner: s.Owner}}
	}
	return item, cmp.Or(e.refuseSave(), e.turn.refuseChange(e.view.Ref, item.Path, e.party(), inPlace(item)))
}

func never(Item) bool  { return false }
func always(Item) bool { return true }

// claimExisting is claim for a path that must hold something.
func (e *driveTurn) claimExisting(at string, inPlace func(Item) bool) (Item, error) {
	item, err := e.Find(at)
	if err == nil && item.Type == "" {
		err = noPath(at)
	}
	if err != nil {
		return item, err
	}
	return e.claim(at, inPlace)
}

// claimPlace is claim for a path that is to hold something, and so needs its folder.
func (e *driveTurn) claimPlace(at string) (Item, error) {
	item, err := e.claim(at, func(item Item) bool { return item.Exists() && !item.IsFolder() })
	if err != nil || item.stored {
		return item, err
	}
	return item, e.needFolder(item.Path)
}

func (e *driveTurn) needFolder(at string) error {
	folder, err := e.Find(folderOf(at))
	if err == nil && folder.Type != Dir {
		return Errorf(ErrConflict, "There is no folder %.200q. Make it first.", folder.Path)
	}
	return err
}

// keepFolder holds open the folder of an entry that leaves it, if that is its last.
func (e *driveTurn) keepFolder(leaving, arriving string) error {
	folder := folderOf(leaving)
	if folder == "" || within(object.Fold(arriving), object.Fold(folder)) {
		return nil
	}
	entry, _, err := findPath(e.objects, e.view.Commit, folder)
	if err != nil {
		return err
	}
	tree, err := e.objects.Tree(entry.ID)
	if err == nil && tree.Len() == 1 {
		// It comes first, so that the folder is never gone, and whatever is known about it stays.
		e.changes = slices.Insert(e.changes, 0, Change{Op: Put, Path: folder + "/" + keeperName, Content: keeper})
	}
	return err
}

func (e *driveTurn) keepScratch(s scratch) {
	e.then(func(t *turn) { t.setScratch(s.Key(), &s) })
}

func (e *driveTurn) dropScratch(files ...scratch) {
	for _, s := range files {
		if s.File != "" {
			e.dropped = append(e.dropped, s.File)
		}
		e.then(func(t *turn) { t.setScratch(s.Key(), nil) })
	}
}

// releaseAt ends the visitor's holds on a name that has left without a commit.
func (e *driveTurn) releaseAt(at string) {
	branch, user := e.view.Ref, e.Actor.Name
	e.then(func(t *turn) { t.releaseVacated(branch, []string{at}, user) })
}
