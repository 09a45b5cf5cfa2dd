package repo

import (
	"errors"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/refs"
)

// A push of more refs than this changes them in packed-refs: a file for each would hold up the repository.
const packAbove = 16

// errUnexamined means that a hold was taken after the push was examined.
var errUnexamined = errors.New("the push has to be examined again")

// blockedPush means that stock git holds a ref. The push waits for that outside
// the queue, where it would end every batch and so hold up all behind it.
type blockedPush struct{ by *refs.BusyError }

func (b blockedPush) Error() string { return b.by.Error() }

func refID(state *journal.State, name string) ObjectID {
	ref, _ := state.Refs.Get(name)
	return ObjectID(ref.ID)
}

func (m *refMove) checkOld(state *journal.State) error {
	if refID(state, m.Name) != m.Old {
		return Errorf(ErrStale, "Someone else has changed it since your push began. Fetch, merge or rebase, and push again.")
	}
	return nil
}

func (m *refMove) kind() moveKind {
	switch {
	case m.Old.IsZero():
		return byCreation
	case m.New.IsZero():
		return byDeletion
	case m.forward:
		return bySave
	}
	return byRewrite
}

func (p Pusher) party() party { return party{user: p.Name} }

// needsPaths reports whether another user's hold could be in the way of paths that are not known yet.
func (m *refMove) needsPaths(t *turn, by Pusher) bool {
	return m.branch != "" && m.touched == nil && !m.New.IsZero() && m.Old != m.New && t.refuseHeld(m.branch, "", by.party()) != nil
}

// plan checks every move before it records any.
func (p *Push) plan(t *turn) error {
	if p.pack.objects > 0 {
		t.objects.ReadThrough(p.study.store)
	}
	var accepted []*refMove
	var firstRefused *refMove
	names := t.state.Fork() // with the refs that the push adds
	for _, m := range p.moves {
		if m.outcome = nil; !m.made && m.tried != nil && m.tried.update.Attempted {
			err := t.claimRef(m.Name) // a git that holds it may be about to replace what we made
			if by, busy := errors.AsType[*refs.BusyError](err); busy {
				return blockedPush{by}
			}
			if m.made = refID(t.state, m.Name) == m.New; !m.made && m.branch != "" {
				m.made, err = t.landed(m.tried)
			}
			if err != nil {
				return outcomeUnknown(err)
			}
		}
		if m.made {
			continue
		}
		m.outcome = p.check(t, m, names)
		if by, busy := errors.AsType[*refs.BusyError](m.outcome); busy {
			return blockedPush{by}
		} else if errors.Is(m.outcome, errUnexamined) {
			return m.outcome
		}
		if m.outcome != nil && firstRefused == nil {
			firstRefused = m
		} else if m.outcome == nil && m.Old != m.New {
			accepted = append(accepted, m)
		}
	}
	if p.atomic && firstRefused != nil {
		for _, m := range accepted {
			m.outcome = Errorf(ErrConflict, "The push is atomic, and %s was refused.", firstRefused.Name)
		}
		accepted = nil
	}
	accepted, err := p.afford(t, accepted)
	if err == nil {
		p.record(t, accepted)
	}
	return err
}

// check holds the rules of a push.
func (p *Push) check(t *turn, m *refMove, names *journal.State) error {
	if m.refused != nil {
		return m.refused
	}
	if err := m.checkOld(t.state); err != nil || m.Old == m.New {
		return err
	}
	if m.Old.IsZero() {
		if other := clashingRef(names, m.Name); other != "" {
			return Errorf(ErrExists, "%q is in the way of that name. Choose another.", other)
		} else if err := refuseShadow(t.state, m.Name); err != nil {
			return err
		}
	} else if m.branch == "" && !p.by.Admin {
		return Errorf(ErrForbidden, "Only an admin can move or delete a tag. Ask one, or make a tag of another name.")
	}
	if m.branch != "" {
		if err := t.repo.refusal(t.state, branchMove{branch: m.branch, by: Actor{Name: p.by.Name, Admin: p.by.Admin}, kind: m.kind()}); err != nil {
			return err
		}
		if m.needsPaths(t, p.by) {
			return errUnexamined
		}
		paths := m.touched
		if m.New.IsZero() {
			paths = []string{""}
		}
		for _, path := range paths {
			if err := t.refuseHeld(m.branch, path, p.by.party()); err != nil {
				return err
			}
		}
		if m.twin != nil {
			return m.twin
		}
	}
	if err := t.claimRef(m.Name); err != nil {
		return err
	}
	if m.Old.IsZero() {
		names.SetRef(m.Name, journal.Ref{ID: journal.ID(m.New)})
	}
	return nil
}

func (p *Push) record(t *turn, accepted []*refMove) {
	wasEmpty := anyBranch(t.state, "") == ""
	// One rename of packed-refs then changes them all, whatever crashes. A deletion rewrites that file anyway.
	together := len(accepted) > packAbove || len(accepted) > 1 && (p.atomic || slices.ContainsFunc(accepted, func(m *refMove) bool { return m.New.IsZero() }))
	earlier := len(t.updates)
	for _, m := range accepted {
		t.emit(m.events...)
		t.announceTag(p.store(), m.Name, m.New, p.by.Name)
		u := t.moveRef(m.Name, m.New)
		if !m.Old.IsZero() && !m.forward {
			t.keepFormer(u, m.Old, p.by.Name)
		}
		if together {
			u.Packed = m.New
		}
		m.tried = &landing{branch: m.branch, from: m.Old, to: m.New, update: u}
	}
	for _, u := range t.updates[min(earlier+1, len(t.updates)):] {
		u.Joined = true
	}
	if len(accepted) > 0 {
		t.job.landing = accepted[0].tried // no other is attempted before it
		if p.pack.objects > 0 {
			t.received = append(t.received, p.pack.stagedPack)
		}
	}
	for _, m := range accepted {
		if m.branch != "" && m.forward {
			t.noticeMerges(m.branch, m.Old, p.by.Name)
		}
	}
	if wasEmpty && anyBranch(t.state, "") != "" {
		t.setHead(defaultBranch(t.state))
	}
	for _, m := range p.moves {
		if m.outcome == nil && m.branch != "" && !m.Old.IsZero() {
			p.endHolds(t, m)
		}
	}
}

// store has the push's objects, beside the repository's.
func (p *Push) store() *object.Store {
	if p.pack.objects > 0 {
		return p.study.store
	}
	return p.repo.objects
}

// endHolds ends the holds on a deleted branch, and the pusher's own on what the push moved or deleted.
func (p *Push) endHolds(t *turn, m *refMove) {
	if tip(t.state, m.branch).IsZero() {
		t.releaseBranch(m.branch, p.by.Name)
		return
	}
	t.releaseRemoved(m.branch, m.Old, p.by.Name)
}

// releaseRemoved ends a user's holds on what a branch had at an older commit, and has no more.
func (t *turn) releaseRemoved(branch string, old ObjectID, user string) {
	var existed []string
	for h := range overlapping(t.state, branch, "", t.now) {
		if h.Owner != user {
			continue
		}
		if e, _, err := descend(t.objects, old, strings.Split(h.Path, "/")); err == nil && e.Exists() {
			existed = append(existed, h.Path)
		}
	}
	t.releaseVacated(branch, slices.Compact(existed), user)
}
