package tenant

import (
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
)

// accessModel is the plainest account of who has what. A key is "PLACE HOLDER", and the tenant's place is "-".
type accessModel struct {
	roles  map[string]Role
	groups map[string][]string // of users' names and claims
}

func (m accessModel) role(user, claim, place string) (best Role) {
	for key, role := range m.roles {
		at, who, _ := strings.Cut(key, " ")
		if role == "" || who != user && !slices.Contains(m.groups[who], user) && !slices.Contains(m.groups[who], claim) {
			continue
		}
		if at != "-" && at != place {
			role = Guest
		}
		if slices.Index(roles, role) > slices.Index(roles, best) {
			best = role
		}
	}
	return best
}

func (m accessModel) forget(who string) {
	maps.DeleteFunc(m.roles, func(key string, _ Role) bool { return strings.HasSuffix(key, " "+who) })
	for name, members := range m.groups {
		m.groups[name] = slices.DeleteFunc(members, func(member string) bool { return member == who })
	}
	delete(m.groups, who)
}

func accessFixture(t *testing.T) (operator *Caller, repos []*repo.Snapshot) {
	const token = "a-token-for-the-test"
	dir, err := repo.Open(t.TempDir(), repo.Options{Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(dir.Close)
	a := Open(dir, DefaultName)
	_, err = a.Found(t.Context(), token)
	require.NoError(t, err)
	operator, err = a.Authenticate(t.Context(), Credentials{Token: token})
	require.NoError(t, err)
	for _, name := range []string{"r0", "r1"} {
		s, err := dir.Create(t.Context(), repo.Name{Tenant: DefaultName, Repo: name})
		require.NoError(t, err)
		repos = append(repos, s)
	}
	return operator, repos
}

func TestRolesFollowAModelThroughRandomChanges(t *testing.T) {
	t.Parallel()
	ctx, random := t.Context(), rand.New(rand.NewPCG(8, 8))
	op, repos := accessFixture(t)
	users, m := []string{"u0", "u1", "u2"}, accessModel{map[string]Role{}, map[string][]string{}}
	for _, name := range users {
		_, _, err := op.CreateUser(ctx, name, "", UserPatch{})
		require.NoError(t, err)
	}
	var earlier *tenantRecord
	var earlierText string
	for step := range 120 {
		user, group, claim := users[random.IntN(3)], fmt.Sprint("g", random.IntN(2)), "of "+users[random.IntN(3)]
		s, role := repos[random.IntN(2)], roles[1+random.IntN(3)]
		grant := []Grant{{User: user, Role: role}, {Group: group, Role: role}}[random.IntN(2)]
		key := s.ID() + " " + grant.User + grant.Group
		_, exists := m.groups[group]
		expect := func(succeeds bool, err error) bool {
			if require.Equal(t, succeeds, err == nil, "step %d: %v", step, err); err != nil {
				require.ErrorIs(t, err, repo.ErrNotFound)
			}
			return succeeds
		}
		switch random.IntN(10) {
		case 0:
			expect(true, op.SetMember(ctx, DefaultName, user, role))
			m.roles["- "+user] = role
		case 1:
			if op.RemoveMember(ctx, DefaultName, user) == nil {
				m.forget(user)
			}
		case 2, 3:
			role = []Role{"", role}[random.IntN(2)]
			_, err := op.SetGroup(ctx, DefaultName, group, GroupPatch{&role, &[]string{user, user}, &[]string{claim}}, false)
			expect(true, err)
			m.groups[group], m.roles["- "+group] = []string{user, claim}, role
		case 4:
			expect(exists, op.DeleteGroup(ctx, DefaultName, group))
			m.forget(group)
		case 5:
			if expect(exists, op.AddToGroup(ctx, DefaultName, group, user)) {
				m.groups[group] = append(m.groups[group], user)
			}
		case 6:
			if expect(slices.Contains(m.groups[group], user), op.RemoveFromGroup(ctx, DefaultName, group, user)) {
				m.groups[group] = slices.DeleteFunc(m.groups[group], func(member string) bool { return member == user })
			}
		case 7, 8:
			if expect(exists || grant.Group == "", op.SetGrant(ctx, s, grant)) {
				m.roles[key] = role
			}
		case 9:
			expect(m.roles[key] != "", op.RemoveGrant(ctx, s, grant))
			delete(m.roles, key)
		}

		current, _, err := op.accounts.records(ctx)
		require.NoError(t, err)
		record := current.tenants[DefaultName]
		require.Empty(t, record.verifyAccess(current))
		if earlier != nil {
			require.Equal(t, earlierText, fmt.Sprint(earlier.Members, earlier.Access), "requests in flight still use the old record")
		}
		earlier, earlierText = record, fmt.Sprint(record.Members, record.Access)
		for _, name := range users {
			u := &userRecord{Name: name, ClaimGroups: []string{"g0", "of " + name}} // a claim is no group's name
			narrow := u.through(&tokenRecord{Token: Token{TokenTerms: TokenTerms{Scope: ScopeWrite}}, TenantID: record.ID, RepoID: repos[0].ID()})
			for id, most := range map[string]Role{"": Guest, repos[0].ID(): Editor, repos[1].ID(): Guest} {
				want := m.role(name, "of "+name, id)
				require.Equal(t, want, record.roleOf(u, id), "step %d: %s in %q", step, name, id)
				require.Equal(t, want.atMost(most), record.roleOf(narrow, id), "step %d: a token of %s in %q", step, name, id)
			}
		}
	}
}

func TestATenantCannotGrowItsRecordWithoutBound(t *testing.T) {
	t.Parallel()
	op, _ := accessFixture(t)
	claims := make([]string, maxAccessBytes/maxClaimBytes)
	for i := range claims {
		claims[i] = fmt.Sprintf("%0*d", maxClaimBytes, i)
	}
	_, err := op.SetGroup(t.Context(), DefaultName, "all", GroupPatch{Claims: &claims}, true)
	require.ErrorIs(t, err, repo.ErrTooLarge)
}
