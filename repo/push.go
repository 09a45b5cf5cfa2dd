package repo

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/refs"
	"github.com/cairnrepo/cairn/repo/wire"
)

const (
	maxPushedFiles = 2_000_000 // that differ between a branch's two tips
	maxMovedRefs   = 1000      // that exist already: each has a file to lock and replace
	// A first push with more files than this is a history moving in, and gets no event for each.
	maxFoundingEvents = 10_000
)

func errTooManyPushed() error {
	return Errorf(ErrTooLarge, "A push or import can change at most %d files of a branch. Send older commits first.", maxPushedFiles)
}

// Pusher is who pushes.
type Pusher struct {
	Name  string
	Admin bool // may rewrite or delete the default branch
}

// Push is a push whose pack has arrived. Nothing of it is in the repository before Apply.
type Push struct {
	exchange *Exchange
	repo     *Repo
	pack     quarantine
	atomic   bool
	moves    []*refMove

	by    Pusher
	study *study
}

// refMove is one command of a push, with what is known of it before the turn.
type refMove struct {
	wire.Command
	branch  string // empty for a tag
	forward bool   // New has all the history of Old
	events  []Event
	// touched is the paths that the move changes. It is nil until another user's hold makes that matter.
	touched []string

	twin    error    // a lock is the better reason, if both apply
	refused error    // before the turn
	outcome error    // of the latest turn
	tried   *landing // from the latest turn that planned the move
	made    bool     // by a turn that then failed
}

// Receive reads the pack of a push into quarantine. The caller must Close the Push.
func (x *Exchange) Receive(r *Repo, request *wire.Push, pack io.Reader) (*Push, error) {
	p := &Push{exchange: x, repo: r, atomic: request.Atomic}
	named, moved := map[string]bool{}, 0
	for _, c := range request.Commands {
		if !c.Old.IsZero() {
			moved++
		}
		if moved > maxMovedRefs {
			return nil, Errorf(ErrTooLarge, "A push can move or delete at most %d branches and tags. Push fewer at a time.", maxMovedRefs)
		}
		if named[c.Name] {
			return nil, Errorf(ErrInvalid, "The push names %.200q twice.", c.Name)
		}
		m := &refMove{Command: c, refused: checkPushedName(c)}
		if branch, ok := strings.CutPrefix(c.Name, refs.Heads); ok {
			m.branch = branch
		}
		named[c.Name], p.moves = true, append(p.moves, m)
	}
	if request.HasPack() {
		if err := x.spool(&p.pack, pack); err != nil {
			p.Close()
			return nil, err
		}
	}
	return p, nil
}

func checkPushedName(c wire.Command) error {
	branch, isBranch := strings.CutPrefix(c.Name, refs.Heads)
	tag, isTag := strings.CutPrefix(c.Name, refs.Tags)
	switch {
	case !isBranch && !isTag:
		return Errorf(ErrInvalid, "Cairn keeps only branches and tags. Push to refs/heads/ or refs/tags/.")
	case !c.Old.IsZero(): // it has to be there already
		return nil
	case isBranch:
		return checkBranchName(branch)
	case len(tag) > maxBranchName || !refs.Valid(c.Name):
		return Errorf(ErrInvalid, "%.80q cannot be the name of a tag. Use up to %d bytes of UTF-8 that git check-ref-format allows.", tag, maxBranchName)
	}
	return nil
}

// Close frees the quarantine.
func (p *Push) Close() { p.pack.discard() }

// Apply checks the push and makes it durable. It returns, for each command, nil
// or why it was refused. An error stands for all of them.
func (p *Push) Apply(ctx context.Context, by Pusher) ([]error, error) {
	p.by = by
	defer func() {
		if p.study != nil && p.study.store != p.repo.objects {
			p.study.store.Close()
		}
	}()
	for {
		if err := p.examine(ctx); err != nil {
			return nil, err
		}
		// The push ends its batch, because later saves would need its objects.
		err := p.repo.submit(ctx, &job{plan: p.plan, finally: func() error { return nil }})
		if errors.Is(err, errUnexamined) {
			continue
		} else if err != nil {
			return nil, err
		}
		outcomes := make([]error, len(p.moves))
		for i, m := range p.moves {
			outcomes[i] = m.outcome
		}
		return outcomes, nil
	}
}

// examine does all the costly checks, without the lock. Run again, it adds what new holds call for.
func (p *Push) examine(ctx context.Context) error {
	x := p.exchange
	if err := enter(ctx, x.checking); err != nil {
		return err
	}
	defer x.checking.Release(1)
	s, err := p.repo.Snapshot(ctx)
	if err != nil {
		return err
	}
	if p.study == nil {
		if err := p.verify(ctx, s); err != nil {
			return err
		}
	}
	t := p.repo.newTurn(s.journal, s.state)
	for _, m := range p.moves {
		if m.refused == nil && m.needsPaths(t, p.by) {
			m.refused = p.findTouched(s, m)
		}
	}
	return ctx.Err()
}

// knownCommits returns the commits whose history the repository has whole.
func (s *Snapshot) knownCommits() (known []ObjectID) {
	s.state.Refs.Scan(func(name string, ref journal.Ref) bool {
		if strings.HasPrefix(name, refs.Heads) {
			known = append(known, ObjectID(ref.ID))
		} else if target, err := s.repo.objects.Target(ObjectID(ref.ID)); err == nil && target.Kind == object.CommitKind {
			known = append(known, target.ID)
		}
		return true
	})
	return known
}

// verify checks the pack and that the history is whole, and describes each move.
func (p *Push) verify(ctx context.Context, s *Snapshot) error {
	shallow, err := p.repo.objects.Shallow()
	if err != nil {
		return err
	}
	cut := strings.Fields(string(shallow))
	if err := p.exchange.index(ctx, &p.pack, p.exchange.view(p.repo.path, wire.Listing{Shallow: cut}), false); err != nil {
		return err
	}
	p.study = p.pack.study(ctx, p.repo, cut)
	var tips []ObjectID
	first := s.state.Fork()
	for _, m := range p.moves {
		if m.refused == nil {
			m.refused = m.checkOld(s.state)
		}
		if m.refused == nil && !m.New.IsZero() {
			tips = append(tips, m.New)
			first.SetRef(m.Name, journal.Ref{ID: journal.ID(m.New)})
		}
	}
	err = p.study.complete(tips, s.knownCommits(), p.checkPointer)
	if errors.Is(err, object.ErrMissing) {
		return errIncomplete()
	} else if err != nil {
		return err
	}
	room := maxChangedFiles
	for _, m := range p.moves {
		if m.refused == nil && m.branch != "" && m.Old != m.New {
			m.refused = p.describe(m, s.Empty() && m.branch == defaultBranch(first), room)
			room -= len(m.events)
			if base := cmp.Or(m.Old, tip(s.state, s.DefaultBranch())); m.refused == nil && !m.New.IsZero() {
				m.twin = p.study.refuseTwins(base, m.New)
			}
		}
	}
	return nil
}

// checkPointer refuses a large file whose content did not come first, as it does through git lfs.
func (p *Push) checkPointer(file pointed) error {
	if tracked, err := p.study.tracked(file); !tracked {
		return err
	}
	if has, err := p.repo.HasLarge(file.Pointer); has || err != nil {
		return err
	}
	return Errorf(ErrInvalid, "The content of %.200q (LFS object %s) was not uploaded, so nothing was saved. Run git lfs push --all, and push again.", object.Show(file.path), file.OID)
}

// describe finds out whether a branch moves forward, and the events of that:
// those of its files, if there is room for them, as saves would have made.
func (p *Push) describe(m *refMove, founding bool, room int) error {
	if m.New.IsZero() {
		m.events = []Event{branchEvent(TopicBranchDelete, m.branch, m.Old, m.New, p.by.Name)}
		return nil
	}
	newest, err := p.study.Commit(m.New)
	if errors.Is(err, object.ErrMissing) {
		return Errorf(ErrInvalid, "A branch must name a commit, and %s is none.", m.New)
	} else if err != nil {
		return err
	}
	if m.forward = m.Old.IsZero(); !m.forward {
		added, err := p.study.beyond([]ObjectID{m.New}, []ObjectID{m.Old})
		if err != nil {
			return err
		}
		m.forward = slices.ContainsFunc(added, func(v *vertex) bool { return slices.Contains(v.parents, m.Old) })
	}
	switch {
	case m.Old.IsZero():
		if m.events = []Event{branchEvent(TopicBranchCreate, m.branch, m.Old, m.New, p.by.Name)}; !founding {
			return nil
		}
		room = min(room, maxFoundingEvents)
	default:
		m.events = []Event{branchEvent(TopicBranchReset, m.branch, m.Old, m.New, p.by.Name)}
	}
	before, err := rootOf(p.study, m.Old)
	if err != nil {
		return err
	}
	files, err := p.study.countChanged(before.ID, newest.Tree)
	if err != nil || !m.forward || files > room {
		return err
	}
	if !m.Old.IsZero() {
		events, err := branchEvents(p.study, m.branch, m.Old, m.New)
		if err != nil {
			return err
		}
		if m.events = nil; len(events) <= room && (len(events) == 0 || events[0].Topic != TopicBranchReset) {
			for i := range events {
				events[i].Actor = p.by.Name
			}
			m.events = events
			return nil
		}
	}
	// There is no line of commits to replay, as after git pull has merged. So it counts as one change.
	changes, err := treeChanges(p.study, before.ID, newest.Tree, room)
	m.events = append(m.events, fileEvents(pairIdentical(changes), m.branch, newest, p.by.Name)...)
	return err
}

// findTouched lists the paths in which a branch's two tips differ, and those that
// any commit changes that it gains or loses. A new branch gains only commits that are new to the repository.
func (p *Push) findTouched(s *Snapshot, m *refMove) error {
	paths := map[string]bool{}
	note := func(path string) error {
		if paths[path] = true; len(paths) > maxPushedFiles {
			return errTooManyPushed()
		}
		return nil
	}
	known := []ObjectID{m.Old}
	if m.Old.IsZero() {
		known = s.knownCommits()
	} else {
		before, beforeErr := rootOf(p.study, m.Old)
		after, err := rootOf(p.study, m.New)
		if err = errors.Join(beforeErr, err); err == nil {
			err = p.study.changed(before.ID, after.ID, note)
		}
		if err != nil {
			return err
		}
	}
	commits, err := p.study.beyond([]ObjectID{m.New}, known)
	if err == nil && !m.forward {
		var lost []*vertex
		lost, err = p.study.beyond(known, []ObjectID{m.New})
		commits = append(commits, lost...)
	}
	for _, v := range commits {
		if err == nil {
			err = p.study.touched(v, note)
		}
	}
	m.touched = slices.AppendSeq([]string{}, maps.Keys(paths))
	slices.Sort(m.touched)
	return err
}
