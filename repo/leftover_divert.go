package repo

import "context"

// divertLeftover commits a temporary file on a branch of its own, because its owner may no longer save on the one that it is on.
func (r *Repo) divertLeftover(ctx context.Context, left scratch) error {
	if left.File == "" { // it stands for a version that history has
		return r.forgetScratch(ctx, left)
	}
	moved := left
	moved.Ref, moved.Vacated = "", ""
	err := r.submit(ctx, &job{plan: func(t *turn) error {
		from := tip(t.state, left.Ref)
		if s, _ := t.state.Scratch.Get(left.Key()); s != left || from.IsZero() {
			return nil
		}
		moved.Ref = freeBranch(t.state, leftoverWord, lastRequest(t.state)+1)
		if err := t.admit(branchMove{branch: moved.Ref, by: Actor{Name: left.Owner}, kind: byCreation}); err != nil {
			return err
		}
		t.emit(branchEvent(TopicBranchCreate, moved.Ref, ObjectID{}, from, left.Owner))
		t.moveBranch(moved.Ref, from, func(t *turn) {
			t.setScratch(left.Key(), nil)
			t.setScratch(moved.Key(), new(moved))
		})
		return nil
	}})
	if err != nil || moved.Ref == "" {
		return err
	}
	return r.commitLeftover(moved)
}
