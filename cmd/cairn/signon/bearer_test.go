package signon

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/cmd/internal/testidp"
)

func aProvidersTokenOpensEveryDoor(t *testing.T) {
	t.Parallel()
	docs := addTenant(t, "doors")
	token := idToken(t, provider, person{Login: "bo", Groups: []string{"doors"}})
	bo := bearing(shared, token)
	names := make([]string, 6)
	var racing sync.WaitGroup
	for i := range names {
		racing.Go(func() { names[i] = bo.On(i).Get(api + "/session").Text() })
	}
	racing.Wait()
	for _, name := range names {
		require.Contains(t, name, `"name":"bo"`, "first requests that race make one user")
	}
	bo.Put(docs.File("a.txt"), "a").Want(t, http.StatusCreated)
	bo.Post(api+"/users/bo/tokens", object{"name": "for ever"}).Want(t, http.StatusForbidden)

	basic := shared.Anonymous().On(1).With("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("any:"+token)))
	assert.Equal(t, "a", basic.Get("/dav/doors/docs/a.txt").Want(t, http.StatusOK).Text())
	basic.Get("/git/doors/docs.git/info/lfs/locks").Want(t, http.StatusOK)
	remote := must(url.Parse(basic.URL() + "/git/doors/docs.git"))(t)
	remote.User = url.UserPassword("oauth2", token)
	assert.Contains(t, string(must(exec.Command("git", "-c", "credential.helper=", "ls-remote", remote.String()).CombinedOutput())(t)), "refs/heads/main")

	// This provider's access tokens say nothing of groups.
	_, access, err := provider.Tokens(testidp.ClientID, "bo")
	require.NoError(t, err)
	assert.Equal(t, "bo", me(t, bearing(shared, access)).Name)
	bearing(shared, access).Get(docs.Path).Want(t, http.StatusNotFound)
	bo.Get(docs.Path).Want(t, http.StatusOK)
}

func theNewestTokenDecidesTheGroups(t *testing.T) {
	t.Parallel()
	docs := addTenant(t, "order")
	old := idToken(t, provider, person{Login: "olga", Groups: []string{"order"}})
	stream := must(bearing(shared, old).On(1).Open(t.Context(), http.MethodGet, docs.Path+"/events", nil))(t)
	defer stream.Body.Close()
	require.Equal(t, http.StatusOK, stream.StatusCode)

	newer := amend(t, old, providersKey(), object{"iat": time.Now().Unix() + 2, "groups": []string{}})
	bearing(shared, newer).Get(docs.Path).Want(t, http.StatusNotFound)
	bearing(shared, old).On(1).Get(docs.Path).Want(t, http.StatusNotFound)
	shared.Admin.Put(docs.File("secret.txt"), "a").Want(t, http.StatusCreated)
	rest, _ := io.ReadAll(stream.Body)
	assert.NotContains(t, string(rest), "secret.txt", "the stream ends, and tells nothing more")
}

func tokensThatAreNotForCairnAreRefused(t *testing.T) {
	t.Parallel()
	good := idToken(t, provider, person{Login: "val"})
	others, _, err := provider.Tokens(testidp.OtherClient, "val")
	require.NoError(t, err)
	parts, own := strings.Split(good, "."), providersKey()
	for name, token := range map[string]string{
		"another application's": others,
		"expired":               amend(t, good, own, object{"exp": time.Now().Unix() - 5}),
		"without an expiry":     amend(t, good, own, object{"exp": nil}),
		"not yet valid":         amend(t, good, own, object{"nbf": time.Now().Unix() + 1800}),
		"another issuer's":      amend(t, good, own, object{"iss": "https://other.example"}),
		"without a subject":     amend(t, good, own, object{"sub": nil}),
		"a logout token":        amend(t, good, own, object{"events": object{}}),
		"bound to a key":        amend(t, good, own, object{"cnf": object{"jkt": "x"}}),
		"another key's":         amend(t, good, jose.SigningKey{Algorithm: jose.ES256, Key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)}, nil),
		"a shared key's":        amend(t, good, jose.SigningKey{Algorithm: jose.HS256, Key: x509.MarshalPKCS1PublicKey(&provider.Key.PublicKey)}, nil),
		"unsigned":              base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + parts[1] + ".",
		"changed":               parts[0] + "." + strings.Split(amend(t, good, own, object{"sub": "x"}), ".")[1] + "." + parts[2],
	} {
		assert.Equal(t, http.StatusUnauthorized, bearing(shared, token).Get(api+"/session").Status, name)
	}
	assert.NotContains(t, shared.Admin.Get(api+"/users").Column(t, "users", "name"), "val")

	brief := bearing(shared, amend(t, good, own, object{"exp": time.Now().Unix() + 3}))
	me(t, bearing(shared, amend(t, good, own, nil)))
	testcluster.Within(t, time.Minute, func(t *assert.CollectT) { brief.Get(api+"/session").Want(t, http.StatusUnauthorized) })
}

func TestAProviderThatChangesItsKeyOrIsAway(t *testing.T) {
	t.Parallel()
	p := must(testidp.Start())(t)
	defer p.Close()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1, Args: p.Flags()})
	me(t, bearing(c, idToken(t, p, person{Login: "ro"})))
	require.NoError(t, p.Rotate())
	first, second := idToken(t, p, person{Login: "ro"}), idToken(t, p, person{Login: "ro"})
	assert.Equal(t, "ro", me(t, bearing(c, first)).Name)

	p.Stop()
	assert.Equal(t, "ro", me(t, bearing(c, second)).Name, "the keys are known")
	require.NoError(t, c.Nodes[0].Restart())
	assert.Equal(t, "provider_unavailable", bearing(c, second).Get(api+"/session").Want(t, http.StatusServiceUnavailable).Field(t, "code"))
	assert.Equal(t, "/#sso=away", c.Anonymous().Get("/sso/start").Header.Get("Location"))
	me(t, c.Admin)
}
