package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/journal"
)

// Method is a way to merge.
type Method string

// The methods.
const (
	MergeCommit Method = "merge"        // a commit with both branches as its parents
	Squash      Method = "squash"       // one commit with all the changes
	FastForward Method = "fast-forward" // the target moves to the source's commit
)

// MergeOrder says how to merge a change request.
type MergeOrder struct {
	Method       Method `json:"method"`
	Commit       string `json:"commit"` // of the source, as it was reviewed
	Message      string `json:"message,omitempty"`
	DeleteBranch bool   `json:"delete_branch,omitempty"`
}

// MergeOutcome tells what a merge did.
type MergeOutcome struct {
	Commit        string `json:"commit"`
	BranchDeleted bool   `json:"branch_deleted,omitempty"`
}

const resolveAdvice = "Nothing was merged. Resolve the conflicts by updating the branch from its target."

func (q *storedRequest) move(by Actor) branchMove {
	return branchMove{branch: q.Target, by: by, kind: byRequest, request: &q.ChangeRequest}
}

// mustHaveChanges tells a request that never had any from one whose commits reached the target another way.
func (q *storedRequest) mustHaveChanges(merged *treeMerge) error {
	if merged.ahead == 0 && q.Commit == q.EmptyAt {
		return Errorf(ErrConflict, "There is nothing to merge: %q has every commit of %q.", q.Target, q.Source)
	}
	return nil
}

// runMerge works out a merge on the snapshot, and then again in a turn, where land records it.
// pick checks the request, and returns the commits to merge.
func runMerge[T any](ctx context.Context, s *Snapshot, j *mergeJob, id int,
	pick func(state *journal.State, q *storedRequest) (target, source ObjectID, err error),
	land func(t *turn, q *storedRequest, merged *treeMerge) (T, error),
) (none T, _ error) {
	try := func(state *journal.State, relyOn func(branch string)) (*storedRequest, *treeMerge, error) {
		q, err := s.repo.loadRequest(state, id)
		if err != nil {
			return nil, nil, err
		}
		relyOn(q.Source)
		relyOn(q.Target)
		target, source, err := pick(state, q)
		if err != nil {
			return nil, nil, err
		}
		merged, err := j.of(target, source)
		return q, merged, err
	}
	// The turn decides even on a refusal, since stock git may have moved a branch that the snapshot does not show yet.
	if _, _, _ = try(s.state, func(string) {}); ctx.Err() != nil {
		return none, context.Cause(ctx)
	}
	return submitMerge(ctx, j, func(t *turn) (T, error) {
		q, merged, err := try(t.state, t.relyOn)
		if err != nil {
			return none, err
		}
		return land(t, q, merged)
	})
}

// MergeRequest merges the reviewed commit of a request into its target.
func (s *Snapshot) MergeRequest(ctx context.Context, id int, order MergeOrder, by Actor) (MergeOutcome, error) {
	if order.Method = cmp.Or(order.Method, MergeCommit); !slices.Contains([]Method{MergeCommit, Squash, FastForward}, order.Method) {
		return MergeOutcome{}, Errorf(ErrInvalid, "%.40q is not a way to merge. Use merge, squash or fast-forward.", order.Method)
	} else if err := checkMessage(order.Message); err != nil {
		return MergeOutcome{}, err
	}
	j := &mergeJob{merger: s.repo.newMerger(ctx), work: (*merger).merge}
	commit, err := runMerge(ctx, s, j, id, func(state *journal.State, q *storedRequest) (target, source ObjectID, err error) {
		if err := q.mustBeAt(order.Commit); err != nil {
			return target, source, err
		}
		return q.tips(state)
	}, func(t *turn, q *storedRequest, merged *treeMerge) (ObjectID, error) {
		return t.mergeRequest(q, merged, order, by)
	})
	if err != nil {
		return MergeOutcome{}, err
	}
	return MergeOutcome{commit.String(), order.DeleteBranch && s.repo.deleteSource(ctx, id, by) == nil}, nil
}

func (t *turn) mergeRequest(q *storedRequest, merged *treeMerge, order MergeOrder, by Actor) (_ ObjectID, err error) {
	target, source := merged.sides[0].commit, merged.sides[1].commit
	a := advance{branchMove: q.move(by), other: q.Source}
	if err := cmp.Or(q.mustHaveChanges(merged), q.refuseUnshown(t.state, merged), t.repo.refusal(t.state, a.branchMove), merged.refuseConflicts(resolveAdvice)); err != nil {
		return target, err
	}
	switch {
	case merged.ahead == 0, order.Method == Squash && len(merged.edits) == 0:
		t.markMerged(q.ID, source, Landed{target.String(), target.String(), order.Method, by.Name, t.now})
		return target, nil
	case order.Method == FastForward && merged.behind > 0:
		err = &ConflictError{[]string{}, fmt.Sprintf("%q has commits that %q lacks, so it cannot be fast-forwarded. Update the branch, or merge another way.", q.Target, q.Source)}
	case order.Method == FastForward:
		a.commit, err = t.objects.Commit(source)
	case order.Method == Squash:
		authored := source
		if saves := merged.saves(); len(saves) > 0 {
			authored = saves[0].ID
		}
		message := strings.TrimSpace(q.message(order.Message, "%s (request %d)")) + squashTrailer + source.String()
		a.commit, a.uploads, err = t.commitMerge(merged, by, message, authored, target)
	default:
		a.commit, a.uploads, err = t.commitMerge(merged, by, q.message(order.Message, "Merge request %[2]d: %[1]s"), ObjectID{}, target, source)
	}
	if err != nil {
		return target, err
	}
	return a.commit.ID, t.advance(merged.merger, a, func(t *turn) {
		t.markMerged(q.ID, source, Landed{a.commit.ID.String(), target.String(), order.Method, by.Name, t.now})
	})
}

func (q *storedRequest) message(given, subject string) string {
	if strings.TrimSpace(given) != "" {
		return given
	}
	return fmt.Sprintf(subject, q.Title, q.ID) + "\n\n" + q.Description
}

// deleteSource deletes a merged request's branch, unless it has moved on or another open request needs it.
func (r *Repo) deleteSource(ctx context.Context, id int, by Actor) error {
	_, err := changeRequest(ctx, r, id, func(t *turn, q *storedRequest) (any, error) {
		needed := tip(t.state, q.Source).String() != q.Commit
		for branches := range notesUnder(t.state, openPrefix) {
			needed = needed || slices.Contains(strings.Split(branches, "\x00"), q.Source)
		}
		if needed {
			return nil, Errorf(ErrConflict, "The branch %q is still in use.", q.Source)
		}
		return nil, t.deleteBranch(q.Source, by)
	})
	return err
}

// Update brings a request's target into its source.
type Update struct {
	Commit       string       `json:"commit"`
	TargetCommit string       `json:"target_commit,omitempty"` // that the resolutions are for
	Resolutions  []Resolution `json:"resolutions,omitempty"`
}

func (u Update) byPath() (map[string]Resolution, error) {
	if len(u.Resolutions) > 0 && u.TargetCommit == "" {
		return nil, Errorf(ErrInvalid, "Resolutions need the target_commit that the conflicts were listed for.")
	}
	resolutions := make(map[string]Resolution, len(u.Resolutions))
	for _, r := range u.Resolutions {
		_, twice := resolutions[r.Path]
		if bySide := slices.Contains(sideNames[:], r.Side); twice || bySide == (r.Hunks != nil) || !bySide && r.Side != "" {
			return nil, Errorf(ErrInvalid, "%.200q needs one resolution, with either hunks or the side source or target.", r.Path)
		}
		resolutions[r.Path] = r
	}
	return resolutions, nil
}

// UpdateRequest merges a request's target into its source, and returns the source's tip.
func (s *Snapshot) UpdateRequest(ctx context.Context, id int, u Update, by Actor) (_ ObjectID, err error) {
	j := &mergeJob{merger: s.repo.newMerger(ctx), work: (*merger).merge}
	if j.resolutions, err = u.byPath(); err != nil {
		return ObjectID{}, err
	}
	return runMerge(ctx, s, j, id, func(state *journal.State, q *storedRequest) (target, source ObjectID, err error) {
		target, source, err = q.tips(state)
		if err = cmp.Or(q.mustBeAt(u.Commit), err); err == nil && u.TargetCommit != "" && !strings.EqualFold(u.TargetCommit, target.String()) {
			err = Errorf(ErrStale, "The target %q has new commits since you looked at it. Look at the conflicts again.", q.Target)
		}
		return target, source, err
	}, func(t *turn, q *storedRequest, merged *treeMerge) (_ ObjectID, err error) {
		target, source := merged.sides[0].commit, merged.sides[1].commit
		if err := merged.refuseConflicts("Nothing was changed. Send a resolution for each."); err != nil || merged.behind == 0 {
			return source, err
		}
		a, contributors := advance{branchMove: branchMove{branch: q.Source, by: by}, other: q.Target, own: merged.sides[1]}, q.Contributors
		if a.commit, a.uploads, err = t.commitMerge(merged, by, fmt.Sprintf("Update %s from %s", q.Source, q.Target), ObjectID{}, source, target); err != nil {
			return source, err
		}
		return a.commit.ID, t.advance(merged.merger, a, func(t *turn) {
			if q, err := t.repo.loadRequest(t.state, id); err == nil {
				if len(u.Resolutions) == 0 { // a clean update adds nothing of its user's
					q.Contributors = contributors
				}
				t.keepRequest(q, Event{Topic: TopicRequestUpdate, Actor: by.Name})
			}
		})
	})
}

// Reversal tells how a merged request was undone: by a commit, or by a request that is still to be merged.
type Reversal struct {
	Commit  string         `json:"commit,omitempty"`
	Request *ChangeRequest `json:"request,omitempty"`
}

// revertible returns the target's commits just after and just before the merge.
func (q *storedRequest) revertible() (after, before ObjectID, err error) {
	switch {
	case q.Merged == nil:
		err = Errorf(ErrConflict, "Change request %d is not merged, so there is nothing to revert.", q.ID)
	case q.Reverted != nil:
		err = Errorf(ErrConflict, "%s has reverted change request %d already.", q.Reverted.User, q.ID)
	case q.Merged.Commit == q.Merged.Previous:
		err = Errorf(ErrConflict, "Merging change request %d made no commit, so there is nothing to revert. Restore the files from their history.", q.ID)
	default:
		after, _ = ParseObjectID(q.Merged.Commit)
		before, _ = ParseObjectID(q.Merged.Previous)
	}
	return after, before, err
}

func (q *storedRequest) revertTitle() string {
	return fmt.Sprintf("%.*s", MaxTitle, fmt.Sprintf("Revert request %d: %s", q.ID, q.Title))
}

// RevertRequest undoes a merge with a new commit on its target. If asked to
// propose, or if the user may not save there, it opens a request that does.
func (s *Snapshot) RevertRequest(ctx context.Context, id int, propose bool, by Actor) (Reversal, error) {
	q, err := s.repo.loadRequest(s.state, id)
	if err != nil {
		return Reversal{}, err
	}
	move := branchMove{branch: q.Target, by: by}
	if propose || errors.Is(s.repo.refusal(s.state, move), ErrForbidden) {
		return s.repo.proposeRevert(ctx, id, by)
	}
	var after ObjectID
	j := &mergeJob{merger: s.repo.newMerger(ctx), work: func(m *merger, target, before ObjectID) (*treeMerge, error) {
		return m.mergeTrees(after, target, before, false)
	}}
	return runMerge(ctx, s, j, id, func(state *journal.State, q *storedRequest) (target, before ObjectID, err error) {
		after, before, err = q.revertible()
		if target = tip(state, q.Target); target.IsZero() {
			err = cmp.Or(err, noBranch(q.Target))
		}
		return target, before, err
	}, func(t *turn, q *storedRequest, merged *treeMerge) (_ Reversal, err error) {
		target := merged.sides[0].commit
		if err := merged.refuseConflicts("Nothing was reverted. Propose the revert, and resolve them in its change request."); err != nil {
			return Reversal{}, err
		} else if len(merged.edits) == 0 {
			return Reversal{}, Errorf(ErrConflict, "%q has none of this request's changes any more, so there is nothing to revert.", q.Target)
		}
		a := advance{branchMove: move}
		if a.commit, a.uploads, err = t.commitMerge(merged, by, q.revertTitle(), ObjectID{}, target); err != nil {
			return Reversal{}, err
		}
		landed := Landed{Commit: a.commit.ID.String(), Previous: target.String(), User: by.Name, Time: t.now}
		return Reversal{Commit: landed.Commit}, t.advance(merged.merger, a, func(t *turn) { t.markReverted(id, landed) })
	})
}
