package repo

import (
	"context"
	"iter"
	"strings"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/refs"
)

// Branch is a branch and its tip.
type Branch struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
}

// Branches lists the branches by name.
func (s *Snapshot) Branches() []Branch {
	all := []Branch{}
	for name, at := range branches(s.state) {
		all = append(all, Branch{name, at.String()})
	}
	return all
}

func branches(state *journal.State) iter.Seq2[string, ObjectID] {
	return func(yield func(string, ObjectID) bool) {
		state.Refs.Ascend(refs.Heads, func(name string, ref journal.Ref) bool {
			name, ok := strings.CutPrefix(name, refs.Heads)
			return ok && yield(name, ObjectID(ref.ID))
		})
	}
}

func noBranch(name string) error { return Errorf(ErrNotFound, "There is no branch %.200q.", name) }

// CreateBranch starts a branch at a branch, tag or commit; at the default branch if from is empty.
func (r *Repo) CreateBranch(ctx context.Context, name, from string, by Actor) (Branch, error) {
	if err := checkBranchName(name); err != nil {
		return Branch{}, err
	}
	start := new(View)
	err := r.submit(ctx, &job{plan: func(t *turn) (err error) {
		if *start, err = r.resolve(t.state, from); err != nil {
			return err
		}
		if start.Commit.IsZero() {
			return Errorf(ErrConflict, "The repository is empty, so there is nothing to branch from. Save a file first.")
		}
		if other := clashingRef(t.state, refs.Heads+name); other != "" {
			return Errorf(ErrExists, "The branch %q is in the way of %q. Choose another name.", strings.TrimPrefix(other, refs.Heads), name)
		} else if !refID(t.state, refs.Tags+name).IsZero() {
			return Errorf(ErrExists, "A release is named %q, and links to it would lead to the branch. Choose another name.", name)
		}
		if err := t.admit(branchMove{branch: name, by: by, kind: byCreation}); err != nil {
			return err
		}
		t.emit(branchEvent(TopicBranchCreate, name, ObjectID{}, start.Commit, by.Name))
		t.moveBranch(name, start.Commit, func(*turn) {})
		return nil
	}})
	if err != nil {
		return Branch{}, err
	}
	return Branch{name, start.Commit.String()}, nil
}

// clashingRef returns a ref that has this name or, since git keeps refs as
// files, that would be a folder of it or lie inside it.
func clashingRef(state *journal.State, name string) (other string) {
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		if !refID(state, name[:end]).IsZero() {
			return name[:end]
		}
	}
	state.Refs.Ascend(name+"/", func(inside string, _ journal.Ref) bool {
		if strings.HasPrefix(inside, name+"/") {
			other = inside
		}
		return false
	})
	return other
}

// DeleteBranch deletes a branch other than the default one, unless another user holds a lock on it.
func (r *Repo) DeleteBranch(ctx context.Context, name string, by Actor) error {
	return r.submit(ctx, &job{plan: func(t *turn) error { return t.deleteBranch(name, by) }})
}

func (t *turn) deleteBranch(name string, by Actor) error {
	old := tip(t.state, name)
	if old.IsZero() {
		return noBranch(name)
	}
	if err := t.refuseHeld(name, "", party{user: by.Name}); err != nil {
		return err
	}
	if name == defaultBranch(t.state) {
		return Errorf(ErrConflict, "%q is the default branch, which cannot be deleted.", name)
	}
	if err := t.admit(branchMove{branch: name, by: by, kind: byDeletion}); err != nil {
		return err
	}
	t.emit(branchEvent(TopicBranchDelete, name, old, ObjectID{}, by.Name))
	t.moveBranch(name, ObjectID{}, func(t *turn) { t.releaseBranch(name, by.Name) })
	t.keepFormer(t.job.landing.update, old, by.Name)
	return nil
}

// SetDefaultBranch makes a branch the default one.
func (r *Repo) SetDefaultBranch(ctx context.Context, name string, by Actor) error {
	return r.submit(ctx, &job{plan: func(t *turn) error {
		if tip(t.state, name).IsZero() {
			return noBranch(name)
		} else if err := t.refuseDefault(name, by); err != nil {
			return err
		}
		t.relyOn(name)
		t.announceDefault(name, by.Name)
		t.setHead(name)
		return nil
	}})
}

// announceDefault comes before HEAD names a branch.
func (t *turn) announceDefault(name, actor string) {
	if at := tip(t.state, name); name != t.state.Layout.Branch && !at.IsZero() {
		t.emit(branchEvent(TopicBranchDefault, name, ObjectID{}, at, actor))
	}
}
