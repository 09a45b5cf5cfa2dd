package repo

import (
	"strings"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/refs"
)

// moveKind is why a branch moves.
type moveKind int

const (
	bySave moveKind = iota // also a push that adds commits, an update from a target, and a revert
	byCreation
	byRewrite // a push that drops commits
	byDeletion
	byRequest
)

// branchMove is someone's wish to move a branch.
type branchMove struct {
	branch  string
	by      Actor
	kind    moveKind
	request *ChangeRequest // that is being merged, with its reviews as they stand
}

// refusal holds the rules of who may move a branch. Pages ask it too, to say beforehand what will be refused.
func (r *Repo) refusal(state *journal.State, m branchMove) error {
	rules, err := protectionsOf(state, m.branch)
	if err != nil {
		return err
	}
	drops := m.kind == byRewrite || m.kind == byDeletion
	for _, rule := range rules {
		switch {
		case m.kind == byRequest && !r.among(state, rule.Merge, m.by):
			return Errorf(ErrForbidden, "%q is protected, and you may not merge into it. Who may: %s.", m.branch, inWords(rule.Merge))
		case m.kind == bySave && !r.among(state, rule.Save, m.by):
			return Errorf(ErrForbidden, "%q is protected, and you may not save on it directly. Save on another branch, and open a change request.", m.branch)
		case m.kind == byCreation && !m.by.Admin && !r.among(state, rule.Save, m.by):
			return Errorf(ErrForbidden, "%q is the name of a protected branch. Ask an admin to make it, or choose another name.", m.branch)
		case drops && (!m.by.Admin || !r.among(state, rule.Save, m.by)):
			return Errorf(ErrForbidden, "%q is protected. Only an admin who may save on it directly can force-push or delete it.", m.branch)
		}
	}
	switch {
	case m.kind == byRequest:
		return r.refuseUnapproved(state, m.request, rules)
	case drops && !m.by.Admin && m.branch == defaultBranch(state):
		return Errorf(ErrForbidden, "Only an admin can force-push or delete the default branch. Fetch, merge or rebase, and push again.")
	}
	return nil
}

// saveOn is the move that a save makes. The first one makes its branch.
func saveOn(state *journal.State, branch string, by Actor) branchMove {
	if tip(state, branch).IsZero() {
		return branchMove{branch: branch, by: by, kind: byCreation}
	}
	return branchMove{branch: branch, by: by}
}

// refuseSave spares a save its other checks, and its sender an upload, if the branch is closed to them.
func (r *Repo) refuseSave(state *journal.State, branch string, by Actor) error {
	return r.refusal(state, saveOn(state, branch, by))
}

// refuseShadow keeps a new tag from the name of a protected branch, since git would take that name for the tag.
func refuseShadow(state *journal.State, ref string) error {
	if name, isTag := strings.CutPrefix(ref, refs.Tags); isTag && !tip(state, name).IsZero() && isProtected(state, name) {
		return Errorf(ErrForbidden, "%q is the name of a protected branch. Give the tag another.", name)
	}
	return nil
}

// refuseDefault keeps the default branch protected, since scripts and clones follow it.
func (t *turn) refuseDefault(name string, by Actor) error {
	if old := defaultBranch(t.state); !isProtected(t.state, name) && t.repo.refuseSave(t.state, old, by) != nil {
		return Errorf(ErrForbidden, "The default branch %q is protected. Protect %q before it takes its place.", old, name)
	}
	return nil
}

// admit is the check that every move of a branch passes before anything of it is recorded.
func (t *turn) admit(m branchMove) error {
	if err := t.repo.refusal(t.state, m); err != nil {
		return err
	}
	return t.claimBranch(m.branch)
}
