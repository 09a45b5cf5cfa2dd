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

// Reviewers lists, by name, the users who can review changes in a repository that the caller has opened.
// Where there are several tenants, an operator is listed only if they would be an editor anyway.
func (c *Caller) Reviewers(s *repo.Snapshot) []string {
	names, t := []string{}, c.records.tenants[s.Origin().Tenant]
	for name, u := range c.records.users {
		if t == nil || u.Disabled {
			continue
		}
		member := *u
		member.Operator = u.Operator && len(c.records.tenants) == 1
		if role := given(t.roleOf(&member, s.ID())); role != "" && role.Includes(Editor) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
