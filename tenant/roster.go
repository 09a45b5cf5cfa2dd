package tenant

import "github.com/cairnrepo/cairn/repo"

var _ repo.Roster = (*records)(nil)

// Standing tells what a user is in a repository, for its protected branches.
func (r *records) Standing(tenant, repoID, user string) (s repo.Standing) {
	t, u := r.tenants[tenant], r.users[user]
	if t == nil || u == nil || u.Disabled {
		return s
	}
	role := t.roleOf(u, repoID)
	s.Editor, s.Admin = role.Includes(Editor), role.Includes(Admin)
	t.access().groupsOf(u, func(group string) { s.Groups = append(s.Groups, group) })
	return s
}

// HasGroup reports whether a tenant has a group.
func (r *records) HasGroup(tenant, group string) (found bool) {
	if t := r.tenants[tenant]; t != nil {
		_, found = t.access().Groups[group]
	}
	return found
}
