package tenant

import (
	"slices"

	"github.com/cairnrepo/cairn/repo"
)

// CheckReviewers fails unless all the users can review changes in a repository, or were asked to before.
func (c *Caller) CheckReviewers(s *repo.Snapshot, users, before []string) error {
	for _, user := range users {
		if role := c.RoleOf(user, s); (role == "" || !role.Includes(Editor)) && !slices.Contains(before, user) {
			return repo.Errorf(repo.ErrInvalid, "%.80q is no editor of this repository, and so cannot review. Name someone else, or ask an admin.", user)
		}
	}
	return nil
}
