// Package signon tests single sign-on and the audit trail on real nodes, with a real provider.
package signon

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"

	"github.com/go-jose/go-jose/v4"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/cmd/internal/testidp"
	"github.com/cairnrepo/cairn/tenant"
)

const api = testcluster.API

type (
	object = testcluster.Object
	client = testcluster.Client
	person = testidp.Person
)

// The parts of TestWithOneProvider share these, and keep apart by tenants and people of their own.
var (
	provider *testidp.Provider
	shared   *testcluster.Cluster
)

func TestMain(m *testing.M) { testcluster.Main(m) }

func TestWithOneProvider(t *testing.T) {
	t.Parallel()
	provider = must(testidp.Start())(t)
	t.Cleanup(func() { require.NoError(t, provider.Close()) })
	shared = testcluster.Start(t, testcluster.Options{Args: append(provider.Flags(), "--oidc-audience", "openid")})
	require.NoError(t, provider.Allow(shared.Nodes[0].URL, shared.Nodes[1].URL, balancer))
	t.Run("ANewcomerHasNoAccessUntilAClaimGivesIt", aNewcomerHasNoAccessUntilAClaimGivesIt)
	t.Run("OnlyAnOperatorTiesAnIdentityToAUser", onlyAnOperatorTiesAnIdentityToAUser)
	t.Run("AnAnswerCountsOnlyForItsOwnFlow", anAnswerCountsOnlyForItsOwnFlow)
	t.Run("AnotherNodeFinishesUnderASubPath", anotherNodeFinishesUnderASubPath)
	t.Run("AProvidersTokenOpensEveryDoor", aProvidersTokenOpensEveryDoor)
	t.Run("TheNewestTokenDecidesTheGroups", theNewestTokenDecidesTheGroups)
	t.Run("TokensThatAreNotForCairnAreRefused", tokensThatAreNotForCairnAreRefused)
	t.Run("ATenantsAdminsSeeTheirOwnTrail", aTenantsAdminsSeeTheirOwnTrail)
	t.Run("ANewTenantOfAnOldNameInheritsNoTrail", aNewTenantOfAnOldNameInheritsNoTrail)
	t.Run("SignInsAndTheirFailuresAreAudited", signInsAndTheirFailuresAreAudited)
}

// balancer is a public address at which nothing listens. The test that uses it hands each request to a node.
const balancer = "http://localhost/assets"

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

// withCookies is a client that has only what a browser holds.
func withCookies(t *testing.T, browser *http.Client) client {
	c := shared.Anonymous()
	for _, cookie := range browser.Jar.Cookies(must(url.Parse(c.URL()))(t)) {
		c = c.With("Cookie", cookie.String())
	}
	return c
}

// signOn tells the provider of a person, and signs them on in a new browser.
func signOn(t *testing.T, who person) client {
	t.Helper()
	require.NoError(t, provider.Set(who))
	browser := testidp.NewBrowser()
	require.Equal(t, shared.Admin.URL()+"/", must(provider.SignOn(browser, shared.Admin.URL(), who.Login))(t).String())
	return withCookies(t, browser)
}

func bearing(c *testcluster.Cluster, token string) client {
	bearer := c.Anonymous()
	bearer.Token = token
	return bearer
}

func idToken(t *testing.T, p *testidp.Provider, who person) string {
	t.Helper()
	require.NoError(t, p.Set(who))
	token, _, err := p.Tokens(testidp.ClientID, who.Login)
	require.NoError(t, err)
	return token
}

func me(t *testing.T, c client) (u tenant.User) {
	t.Helper()
	c.Get(api+"/session").Want(t, http.StatusOK).JSON(t, &u)
	return u
}

// addTenant makes one with a repository named docs, and a group of editors for a claim that is the tenant's name.
func addTenant(t *testing.T, name string) testcluster.Repo {
	t.Helper()
	shared.Admin.Post(api+"/tenants", object{"name": name}).Want(t, http.StatusCreated)
	made := shared.Admin.Put(api+"/tenants/"+name+"/groups/staff", object{"role": "editor", "claims": []string{name}})
	require.Less(t, made.Status, 300, "%s", made)
	return shared.AddRepo(t, name, "docs")
}

// amend signs a real token's claims again, with some changed. Nil removes one.
func amend(t *testing.T, token string, key jose.SigningKey, changes object) string {
	t.Helper()
	var claims object
	require.NoError(t, json.Unmarshal(must(jose.ParseSignedCompact(token, []jose.SignatureAlgorithm{jose.RS256}))(t).UnsafePayloadWithoutVerification(), &claims))
	for name, value := range changes {
		if claims[name] = value; value == nil {
			delete(claims, name)
		}
	}
	signed := must(must(jose.NewSigner(key, nil))(t).Sign(must(json.Marshal(claims))(t)))(t)
	return must(signed.CompactSerialize())(t)
}

func providersKey() jose.SigningKey { return jose.SigningKey{Algorithm: jose.RS256, Key: provider.Key} }
