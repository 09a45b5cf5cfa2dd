package repo

import (
	"fmt"

	"github.com/cairnrepo/cairn/repo/journal"
)

// refuseUnshown stops a merge that needs approvals if it could do more than its reviewers were shown, which
// is the changes from one common ancestor. A branch that undoes another's commits shows nothing of that
// while they are not in that ancestor: if there are several, or if they reach the target after the review.
func (q *storedRequest) refuseUnshown(state *journal.State, merged *treeMerge) error {
	rules, err := protectionsOf(state, q.Target)
	needed := approvalsFor(rules)
	if err != nil || needed == 0 || merged.ahead == 0 {
		return err
	}
	if len(merged.bases) > 1 {
		return &ConflictError{[]string{}, fmt.Sprintf("%q has parts of %q that were made side by side, so its changed files may not show all that a merge would do. Update the branch first.", q.Source, q.Target)}
	}
	approvers, _ := merged.repo.approvals(state, &q.ChangeRequest)
	if len(approvers) < needed {
		return nil // refusal says so
	}
	for _, user := range approvers {
		then, _ := ParseObjectID(q.ReviewedAgainst[user])
		d := merged.divergence
		if then != merged.sides[0].commit {
			if d, err = merged.repo.diverge(merged.ctx, merged.objects, then, merged.sides[1].commit); err != nil && !unreadable(err) {
				return err
			}
		}
		if len(d.bases) > 0 && d.bases[0] == merged.bases[0] {
			if needed--; needed == 0 {
				return nil
			}
		}
	}
	return Errorf(ErrForbidden, "Part of this branch has reached %q since it was approved, so it now makes other changes. It has to be approved again.", q.Target)
}
