package sso

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/cairnrepo/cairn/repo"
)

const maxGroups, maxGroupBytes = 2000, 1000

// Claims is what the provider says of a person. Only Issuer and Subject tell who they are.
type Claims struct {
	Issuer, Subject string
	Issued, Expires time.Time
	// Username, FullName and Email are suggestions for a new account, and may be empty.
	Username, FullName, Email string
	// Groups is sorted. HasGroups tells a claim that is empty from one that is absent.
	Groups    []string
	HasGroups bool
}

type object = map[string]any

func (p *Provider) claims(token *oidc.IDToken, said object) (Claims, error) {
	text := func(name string) string {
		value, _ := said[name].(string)
		return strings.TrimSpace(value)
	}
	c := Claims{Issuer: p.Issuer, Subject: token.Subject, Issued: token.IssuedAt.UTC(), Expires: token.Expiry, FullName: text("name")}
	c.Username = cmp.Or(text("preferred_username"), text("email"), c.FullName)
	if verified := said["email_verified"]; verified != false && verified != "false" {
		c.Email = text("email")
	}
	c.Groups, c.HasGroups = groupsIn(said, p.GroupsClaim)
	if len(c.Groups) > maxGroups || slices.ContainsFunc(c.Groups, func(g string) bool { return len(g) > maxGroupBytes }) {
		return c, repo.Errorf(ErrRejected, "The claim %q can have up to %d groups of %d bytes. Have the provider send only those that Cairn needs.", p.GroupsClaim, maxGroups, maxGroupBytes)
	}
	return c, nil
}

// groupsIn reads the claim of that name or, failing that, the one that its dots lead to, as in realm_access.roles.
func groupsIn(said object, name string) (groups []string, found bool) {
	value, found := said[name]
	if outer, rest, nested := strings.Cut(name, "."); !found && nested {
		inner, _ := said[outer].(object)
		return groupsIn(inner, rest)
	}
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	for _, one := range values {
		if group, _ := one.(string); group != "" {
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups), found
}
