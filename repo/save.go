package repo

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cairnrepo/cairn/repo/object"
)

// Limits on a Save.
const (
	MaxChanges   = 50_000
	maxSaveBytes = 256 << 20 // in memory; a streamed upload does not count
	maxMessage   = 64 << 10
)

// Actor is who makes a change.
type Actor struct {
	Name     string // the user's name: in locks and events, and as the committer
	FullName string // as the author; Name if empty
	Email    string
	Admin    bool // of the repository
}

// Save is a set of changes that becomes one commit, or fails as a whole.
type Save struct {
	Ref     string // a branch; empty for the default one
	Message string // made from the changes if empty
	Actor   Actor
	Changes []Change
	// IfHead, if set, is the commit that the branch must be at.
	IfHead *ObjectID
	// Door and Tokens matter to WebDAV alone, whose holds ask even their own user for their id.
	Door   string
	Tokens []string
}

// Result tells what a Save did.
type Result struct {
	Commit  ObjectID // the branch's tip, which is the old one if nothing changed
	Changed bool
	ID      ObjectID // the content of the last Put
	Created bool     // whether that Put made a new file
}

// Commit makes a save durable.
func (r *Repo) Commit(ctx context.Context, save Save) (Result, error) {
	if err := save.check(); err != nil {
		return Result{}, err
	}
	return decide(ctx, r, func(t *turn) (Result, error) { return t.save(save) })
}

// Rehearse returns the error that a save would meet now, and changes nothing.
// It spares a sender the upload of a large file that cannot be saved.
func (s *Snapshot) Rehearse(save Save) error {
	if err := save.check(); err != nil {
		return err
	}
	_, err := s.repo.newTurn(s.journal, s.state).draft(save)
	return err
}

func (s Save) check() error {
	switch {
	case len(s.Changes) == 0:
		return Errorf(ErrInvalid, "A commit needs at least one change.")
	case len(s.Changes) > MaxChanges:
		return Errorf(ErrTooLarge, "A commit can have at most %d changes. Split it.", MaxChanges)
	}
	return checkMessage(s.Message)
}

func checkMessage(message string) error {
	switch {
	case len(message) > maxMessage:
		return Errorf(ErrTooLarge, "A message can have at most %d bytes. Shorten it.", maxMessage)
	case !utf8.ValidString(message) || strings.Contains(message, "\x00"):
		return Errorf(ErrInvalid, "A message must be UTF-8 text without a NUL.")
	}
	return nil
}

// writableBranch returns the branch that ref means for a write. Only in an empty repository may it be new.
func (t *turn) writableBranch(ref string) (string, error) {
	branch := cmp.Or(ref, defaultBranch(t.state))
	switch {
	case !tip(t.state, branch).IsZero():
		return branch, nil
	case anyBranch(t.state, "") == "":
		return branch, checkBranchName(branch)
	}
	if _, err := t.repo.resolve(t.state, branch); err == nil {
		return "", Errorf(ErrInvalid, "%q is a tag or commit, which never changes. Name a branch.", branch)
	}
	return "", noBranch(branch)
}

func (t *turn) draft(s Save) (*draft, error) {
	branch, err := t.writableBranch(s.Ref)
	if err != nil {
		return nil, err
	}
	if err := t.repo.refuseSave(t.state, branch, s.Actor); err != nil {
		return nil, err
	}
	t.relyOn(branch)
	d := &draft{turn: t, branch: branch, party: party{s.Actor.Name, s.Door, s.Tokens}, result: Result{Commit: tip(t.state, branch)}}
	if s.IfHead != nil && *s.IfHead != d.result.Commit {
		return nil, Errorf(ErrStale, "The branch %q has moved.", branch)
	}
	root, err := rootOf(t.objects, d.result.Commit)
	if err != nil {
		return nil, err
	}
	if d.root, err = openFolder(t.objects, root.ID); err != nil {
		return nil, err
	}
	before := t.objects.Size()
	for _, c := range s.Changes {
		if err := d.apply(c); err != nil {
			return nil, err
		}
		if t.objects.Size()-before > maxSaveBytes {
			return nil, errSaveTooLarge()
		}
	}
	return d, nil
}

func errSaveTooLarge() error {
	return Errorf(ErrTooLarge, "The commit makes over %d MiB of new files and folder listings. Split it.", maxSaveBytes>>20)
}

func (t *turn) save(s Save) (Result, error) {
	objects := t.objects.Len()
	d, err := t.draft(s)
	if err != nil {
		return Result{}, err
	}
	parent, tree := d.result.Commit, d.root.write(t.objects)
	if tree, err = d.conform(tree); err != nil {
		return Result{}, d.foresee(err)
	}
	if tree == d.root.id {
		t.objects.Truncate(objects)
		return d.result, t.afford() // it may bring back a large file
	}
	changes, err := treeChanges(t.objects, d.root.id, tree, maxChangedFiles)
	if err != nil {
		return Result{}, err
	}
	for _, c := range changes {
		if c.Kind() == Created && len(c.Path) > maxPath {
			return Result{}, errLongPath(c.Path)
		}
	}
	if d.moves != nil {
		changes = pair(changes, func(c Difference) string { return d.origin(c.Path) })
	}
	if err := t.admit(saveOn(t.state, d.branch, s.Actor)); err != nil {
		return Result{}, err
	}
	commit := t.newCommit(tree, s.Actor, cmp.Or(strings.TrimSpace(s.Message), describe(s.Changes, d.result.Created)))
	if !parent.IsZero() {
		commit.Parents = []ObjectID{parent}
	}
	if len(s.Changes) == 1 && s.Changes[0].Op == Put && len(changes) == 1 && changes[0].Kind() == Updated {
		commit.OnlyFile = changes[0].Path
	}
	if err := t.objects.AddCommit(commit); err != nil {
		return Result{}, err
	}
	if err := d.afford(changes); err != nil {
		return Result{}, err
	}
	if parent.IsZero() {
		t.emit(branchEvent(TopicBranchCreate, d.branch, parent, commit.ID, d.user))
		t.setHead(d.branch)
	}
	t.uploads = append(t.uploads, d.uploads...)
	t.emit(fileEvents(changes, d.branch, commit, d.user)...)
	t.moveBranch(d.branch, commit.ID, func(t *turn) {
		t.releaseVacated(d.branch, d.vacated, d.user)
	})
	d.result.Commit, d.result.Changed = commit.ID, true
	return d.result, nil
}

// signature drops the characters that would end a field of a commit's header.
func signature(name, email string, when time.Time) object.Signature {
	clean := func(s string) string {
		return strings.TrimSpace(strings.Map(func(r rune) rune {
			if r == '<' || r == '>' || unicode.IsControl(r) {
				return -1
			}
			return r
		}, s))
	}
	return object.Signature{Name: cmp.Or(clean(name), "unknown"), Email: clean(email), When: when.Truncate(time.Second)}
}

var verbs = map[Op]string{Put: "Update", Delete: "Delete", Move: "Move", Copy: "Copy", Mkdir: "Create", Restore: "Restore"}

func describe(changes []Change, created bool) string {
	c, verb := changes[0], verbs[changes[0].Op]
	switch {
	case len(changes) > 1:
		return fmt.Sprintf("Make %d changes", len(changes))
	case c.Op == Move || c.Op == Copy:
		verb += " " + object.Show(c.From) + " to"
	case created:
		verb = "Create"
	}
	return verb + " " + object.Show(c.Path)
}
