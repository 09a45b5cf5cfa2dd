package tenant

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo"
)

// matchUsers finds, for each user whom a tenant names, their account in the new cell. It returns the
// accounts that must be made and the names that change. An equal name alone never makes two users one.
func (m *Move) matchUsers(t *tenantRecord, from, to *records) (newcomers []*userRecord, renamed map[string]string, _ error) {
	users := t.namedUsers()
	for name, u := range from.users {
		if slices.ContainsFunc(u.ClaimGroups, func(claim string) bool { return t.access().groupsOfClaim[claim] != nil }) {
			users = append(users, name)
		}
	}
	for old, name := range m.Users {
		if err := repo.CheckName("user", name); err != nil || from.users[old] == nil {
			return nil, nil, cmp.Or(err, noUser(old))
		}
		users = append(users, old)
	}
	taken, origins := map[string]bool{}, map[string]string{}
	for name, u := range to.users {
		taken[strings.ToLower(name)], origins[u.origin(m.To.dir.ClusterID())] = true, name
	}
	renamed, given := map[string]string{}, map[string]string{}
	var clashes []string
	for _, old := range asSet(users) {
		u, name := from.users[old], cmp.Or(m.Users[old], old)
		if u == nil {
			continue
		}
		switch there, same := to.users[name], to.identified(u.Identity); {
		case m.Users[old] != "" && there != nil:
		case u.Identity != (Identity{}) && same != nil:
			name = same.Name
		case origins[u.origin(m.From.dir.ClusterID())] != "":
			name = origins[u.origin(m.From.dir.ClusterID())]
		case taken[strings.ToLower(name)]:
			clashes = append(clashes, old)
			continue
		default:
			taken[strings.ToLower(name)] = true
			newcomers = append(newcomers, u.emigrant(name, m.From.dir.ClusterID()))
		}
		if other := given[name]; other != "" {
			return nil, nil, repo.Errorf(repo.ErrConflict, "%s and %s would both be %s in the cell %s. Give each their own account with --user.", other, old, name, m.To.cell)
		}
		if given[name] = old; name != old {
			renamed[old] = name
		}
	}
	if len(clashes) > 0 {
		return nil, nil, repo.Errorf(repo.ErrExists, "The cell %s has other users by the names %s. For each, say --user NAME=NAME if it is the same person, or --user NAME=NEW for a new account.",
			m.To.cell, strings.Join(clashes, ", "))
	}
	return newcomers, renamed, nil
}

// emigrant is a user's account in another cell. It is no operator there, and has no token, since each names its cell.
func (u *userRecord) emigrant(name, clusterID string) *userRecord {
	return &userRecord{
		Name: name, FullName: u.FullName, Email: u.Email, Disabled: u.Disabled, Password: u.Password,
		Identity: u.Identity, ClaimGroups: u.ClaimGroups, Claimed: u.Claimed, Origin: u.origin(clusterID),
	}
}

// origin is the same for an account and all that moves have made of it.
func (u *userRecord) origin(clusterID string) string { return cmp.Or(u.Origin, clusterID+"/"+u.Name) }

// withNames returns a copy in which users have their new names.
func (t *tenantRecord) withNames(renamed map[string]string) *tenantRecord {
	name := func(old string) string { return cmp.Or(renamed[old], old) }
	copied := *t
	copied.Members = map[string]Role{}
	for user, role := range t.Members {
		copied.Members[name(user)] = role
	}
	if t.Access == nil {
		return &copied
	}
	copied.Access = t.Access.draft()
	for group, g := range t.Access.Groups {
		members := make([]string, len(g.Members))
		for i, user := range g.Members {
			members[i] = name(user)
		}
		g.Members = asSet(members)
		copied.Access.Groups[group] = g
	}
	for id, grants := range t.Access.Repos {
		copied.Access.Repos[id] = map[holder]Role{}
		for h, role := range grants {
			if user := h.with("").User; user != "" {
				h = userHolder(name(user))
			}
			copied.Access.Repos[id][h] = role
		}
	}
	return &copied
}
