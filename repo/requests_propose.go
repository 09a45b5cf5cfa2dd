package repo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/refs"
)

// Propose saves changes on a new branch and opens a request from it, all or
// nothing. If they are to older versions of files, it starts where those were.
func (s *Snapshot) Propose(ctx context.Context, p Proposal, save Save) (ChangeRequest, error) {
	if err := save.check(); err != nil {
		return ChangeRequest{}, err
	}
	seen := tip(s.state, cmp.Or(p.Target, s.DefaultBranch()))
	start, err := s.repo.lastWith(ctx, seen, save.Changes)
	if err != nil {
		return ChangeRequest{}, err
	}
	q, err := decide(ctx, s.repo, func(t *turn) (*storedRequest, error) {
		q, err := t.draftRequest(p, save.Actor.Name)
		if err != nil {
			return nil, err
		}
		from := cmp.Or(start, tip(t.state, q.Target))
		q.Source = freeBranch(t.state, proposalWord, lastRequest(t.state)+1)
		if err := t.admit(branchMove{branch: q.Source, by: save.Actor, kind: byCreation}); err != nil {
			return nil, err
		}
		// The save is planned in a turn that is thrown away, so that its failure leaves no branch.
		trial := *t
		trial.state, trial.record, trial.updates = t.state.Fork(), journal.Record{}, nil
		trial.state.SetRef(refs.Heads+q.Source, journal.Ref{ID: journal.ID(from)})
		save.Ref, save.Message = q.Source, cmp.Or(save.Message, q.Title)
		result, err := trial.save(save)
		if t.job.landing = nil; err != nil {
			return nil, err
		} else if !result.Changed {
			return nil, Errorf(ErrInvalid, "There is nothing to propose: the files are like that already.")
		}
		events := slices.DeleteFunc(trial.record.Events, func(e Event) bool { return e.Commit != result.Commit.String() })
		t.setQuota(trial.state.Quota)
		trial.state, trial.record, trial.updates = t.state, t.record, t.updates
		*t = trial
		t.startRequest(q, from, result.Commit, events)
		return q, nil
	})
	if err != nil {
		return ChangeRequest{}, err
	}
	return q.ChangeRequest, nil
}

// startRequest records a request's new branch, the one commit on it, and the request.
func (t *turn) startRequest(q *storedRequest, from, commit ObjectID, events []Event) {
	t.emit(append([]Event{branchEvent(TopicBranchCreate, q.Source, ObjectID{}, from, q.Author)}, events...)...)
	t.moveBranch(q.Source, commit, func(t *turn) {
		if open := openRequests(t.state, q.Source); open != nil { // an earlier turn got this far
			q.ID = open[0]
		} else {
			t.addRequest(q)
		}
	})
}

// freeBranch returns word-number, with a further number if that is taken.
func freeBranch(state *journal.State, word string, number int) string {
	first := fmt.Sprintf("%s-%d", word, number)
	name := first
	for n := 2; clashingRef(state, refs.Heads+name) != ""; n++ {
		name = fmt.Sprintf("%s-%d", first, n)
	}
	return name
}

// lastWith returns the latest commit up to a tip that has all the versions which changes name. It is zero if none has.
func (r *Repo) lastWith(ctx context.Context, at ObjectID, changes []Change) (ObjectID, error) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.IfMatch == "" || c.IfMatch == AnyVersion })
	for walked := 0; !at.IsZero() && walked < maxReplayedCommits && ctx.Err() == nil; walked++ {
		stale := slices.IndexFunc(changes, func(c Change) bool {
			return !slices.ContainsFunc([]string{c.Path, c.From}, func(path string) bool {
				e, _, err := findPath(r.objects, at, path)
				return err == nil && slices.Contains(strings.Split(c.IfMatch, ","), e.ID.String())
			})
		})
		if stale < 0 {
			return at, nil
		}
		changes[0], changes[stale] = changes[stale], changes[0] // it is likely to fail the next commit too
		parent, err := View{repo: r, Commit: at}.Parent()
		if at = parent.Commit; err != nil {
			return ObjectID{}, err
		}
	}
	return ObjectID{}, context.Cause(ctx)
}

// proposeRevert branches from a merge with a commit that undoes it. What has changed since is then the new request's to merge.
func (r *Repo) proposeRevert(ctx context.Context, id int, by Actor) (Reversal, error) {
	return changeRequest(ctx, r, id, func(t *turn, merged *storedRequest) (none Reversal, _ error) {
		after, before, err := merged.revertible()
		if err != nil {
			return none, err
		}
		q, err := t.draftRequest(Proposal{Title: merged.revertTitle(), Target: merged.Target, Source: freeBranch(t.state, revertWord, id)}, by.Name)
		if err != nil {
			return none, err
		}
		was, is, err := rootsOf(t.objects, after, before)
		if err := cmp.Or(err, t.admit(branchMove{branch: q.Source, by: by, kind: byCreation})); err != nil {
			return none, err
		}
		changes, err := treeChanges(t.objects, was, is, maxChangedFiles)
		commit := t.newCommit(is, by, q.Title, after)
		if err := cmp.Or(err, t.objects.AddCommit(commit)); err != nil {
			return none, err
		}
		q.Reverts = id
		t.startRequest(q, after, commit.ID, fileEvents(pairIdentical(changes), q.Source, commit, by.Name))
		return Reversal{Request: &q.ChangeRequest}, nil
	})
}
