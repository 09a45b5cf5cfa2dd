package repo

import (
	"cmp"
	"context"
	"errors"

	"github.com/cairnrepo/cairn/repo/object"
)

// A status names this many of the locks that are in the way.
const maxLockBlockers = 10

// RequestStatus is a change request, and how it stands with its target.
type RequestStatus struct {
	ChangeRequest
	Base            string   `json:"base,omitempty"` // its changes are those from here to Commit
	TargetCommit    string   `json:"target_commit,omitempty"`
	Ahead           int      `json:"ahead"`
	Behind          int      `json:"behind"`
	Conflicts       []string `json:"conflicts"`
	Approvals       int      `json:"approvals"`
	ApprovalsNeeded int      `json:"approvals_needed"`
	Methods         []Method `json:"methods"`
	MayMerge        bool     `json:"may_merge"`
	MayEdit         bool     `json:"may_edit"`
	MayReview       bool     `json:"may_review"`
	Blockers        []string `json:"blockers"` // what stops the merge, other than conflicts
}

// unreadable reports whether stock git has pruned what an old request was about.
func unreadable(err error) bool {
	return errors.Is(err, object.ErrMissing) || errors.Is(err, ErrNotFound)
}

// baseOf returns the commit from which a request's changes up to a commit are shown.
func (s *Snapshot) baseOf(ctx context.Context, q *storedRequest, source ObjectID) (ObjectID, error) {
	target := tip(s.state, q.Target)
	if q.Merged != nil {
		target, _ = ParseObjectID(q.Merged.Previous)
	}
	d, err := s.repo.diverge(ctx, s.repo.objects, cmp.Or(target, tip(s.state, s.DefaultBranch())), source)
	if err != nil || len(d.bases) == 0 {
		return ObjectID{}, err
	}
	return d.bases[0], nil
}

// RequestStatus tries the merge of a request for a user, who may be an editor, and changes nothing.
func (s *Snapshot) RequestStatus(ctx context.Context, id int, by Actor, editor bool) (RequestStatus, error) {
	q, err := s.repo.loadRequest(s.state, id)
	if err != nil {
		return RequestStatus{}, err
	}
	rules, err := protectionsOf(s.state, q.Target)
	if err != nil {
		return RequestStatus{}, err
	}
	approvers, _ := s.repo.approvals(s.state, &q.ChangeRequest)
	status := RequestStatus{
		ChangeRequest: q.ChangeRequest, TargetCommit: hexOrEmpty(tip(s.state, q.Target)), Approvals: len(approvers), ApprovalsNeeded: approvalsFor(rules),
		Conflicts: []string{}, Methods: []Method{}, Blockers: []string{},
		MayEdit: editor, MayReview: editor && q.State == RequestOpen && by.Name != q.Author,
	}
	var merged *treeMerge
	if q.State == RequestOpen {
		if merged, err = s.tryMerge(ctx, q); errors.Is(err, ErrConflict) || errors.Is(err, ErrTooLarge) {
			status.Blockers = append(status.Blockers, err.Error())
		} else if err != nil {
			return status, err
		}
	}
	if merged == nil {
		source, _ := ParseObjectID(q.Commit)
		base, err := s.baseOf(ctx, q, source)
		if status.Base = hexOrEmpty(base); unreadable(err) {
			err = nil
		}
		return status, err
	}
	status.Base, status.Ahead, status.Behind, status.Conflicts = merged.bases[0].String(), merged.ahead, merged.behind, merged.conflictPaths()
	if status.Methods = append(status.Methods, MergeCommit, Squash); merged.behind == 0 {
		status.Methods = append(status.Methods, FastForward)
	}
	for _, err := range append([]error{q.mustHaveChanges(merged), q.refuseUnshown(s.state, merged), s.repo.refusal(s.state, q.move(by))}, s.locksAgainst(merged, q.Target, by)...) {
		if err != nil {
			status.Blockers = append(status.Blockers, err.Error())
		}
	}
	status.MayMerge = editor && len(status.Blockers)+len(status.Conflicts) == 0
	return status, nil
}

func (s *Snapshot) tryMerge(ctx context.Context, q *storedRequest) (*treeMerge, error) {
	target, source, err := q.tips(s.state)
	if err != nil {
		return nil, err
	}
	return s.repo.newMerger(ctx).merge(target, source)
}

func (s *Snapshot) locksAgainst(merged *treeMerge, branch string, by Actor) (locks []error) {
	t, seen := s.repo.newTurn(s.journal, s.state), map[string]bool{}
	for _, v := range merged.edits {
		inPlace := v.exists() && cmp.Or(merged.sides[0].is[v.path], merged.sides[1].was[v.path]).exists()
		err := t.refuseChange(branch, object.Show(v.path), party{user: by.Name}, inPlace)
		if err != nil && !seen[err.Error()] && len(locks) < maxLockBlockers {
			locks, seen[err.Error()] = append(locks, err), true
		}
	}
	return locks
}

// Conflicts are those between two commits of a request's branches.
type Conflicts struct {
	Commit       string     `json:"commit"`
	TargetCommit string     `json:"target_commit"`
	Conflicts    []Conflict `json:"conflicts"`
}

// RequestConflicts returns an open request's conflicts: all, or the one at a path.
func (s *Snapshot) RequestConflicts(ctx context.Context, id int, path string) (Conflicts, error) {
	q, err := s.repo.loadRequest(s.state, id)
	if err == nil {
		err = q.mustBeOpen()
	}
	if err != nil {
		return Conflicts{}, err
	}
	merged, err := s.tryMerge(ctx, q)
	if err != nil {
		return Conflicts{}, err
	}
	conflicts, err := merged.explain(path)
	return Conflicts{q.Commit, tip(s.state, q.Target).String(), conflicts}, err
}
