package repo

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/refs"
	"github.com/cairnrepo/cairn/repo/wire"
)

// examine does all the costly checks, without the lock. Run again, it adds what new holds call for.
func (p *Push) examine(ctx context.Context) error {
	x := p.exchange
	leave, err := enter(ctx, x.checking, p.repo.Name().Tenant)
	if err != nil {
		return err
	}
	defer leave()
	s, err := p.repo.Snapshot(ctx)
	if err != nil {
		return err
	}
	if p.study == nil {
		if err := p.verify(ctx, s); err != nil {
			return err
		}
	}
	if err := p.weigh(ctx, s); err != nil {
		return err
	}
	t := p.repo.newTurn(s.journal, s.state)
	for _, m := range p.moves {
		if m.refused == nil && m.needsPaths(t, p.by) {
			m.refused = p.findTouched(s, m)
		}
	}
	return ctx.Err()
}

// knownCommits returns the commits whose history the repository has whole. Tags
// are many and slow to follow, and matter only to a ref that starts at one.
func (s *Snapshot) knownCommits(withTags bool) (known []ObjectID) {
	s.state.Refs.Scan(func(name string, ref journal.Ref) bool {
		if strings.HasPrefix(name, refs.Heads) {
			known = append(known, ObjectID(ref.ID))
		} else if !withTags {
			return false // tags sort last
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
	p.pointers, p.examinedAt = map[lfs.Pointer]string{}, s.Segment()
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
	creates := slices.ContainsFunc(p.moves, func(m *refMove) bool { return m.Old.IsZero() })
	err = p.study.complete(tips, s.knownCommits(creates), p.checkPointer)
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
		p.pointers[file.Pointer] = object.Show(file.path)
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
	if m.Old.IsZero() {
		if m.events = []Event{branchEvent(TopicBranchCreate, m.branch, m.Old, m.New, p.by.Name)}; !founding {
			return nil
		}
		room = min(room, maxFoundingEvents)
	} else {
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
// any commit changes that it gains or loses. A new branch gains only commits that no branch has.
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
		known = s.knownCommits(false) // no lock stops a tag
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
