package repo

import "github.com/cairnrepo/cairn/repo/journal"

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
func (m branchMove) refusal(state *journal.State) error {
	if (m.kind == byRewrite || m.kind == byDeletion) && !m.by.Admin && m.branch == defaultBranch(state) {
		return Errorf(ErrForbidden, "Only an admin can force-push or delete the default branch. Fetch, merge or rebase, and push again.")
	}
	return nil
}

// admit is the check that every move of a branch passes before anything of it is recorded.
func (t *turn) admit(m branchMove) error {
	if err := m.refusal(t.state); err != nil {
		return err
	}
	return t.claimBranch(m.branch)
}
