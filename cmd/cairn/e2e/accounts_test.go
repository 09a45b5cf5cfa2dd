package e2e

import (
	"encoding/base64"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

const password = "correct horse"

func signIn(on tc.Client, name, secret string) tc.Response {
	return on.Post(api+"/session", object{"name": name, "password": secret})
}

func accept(on tc.Client, link, secret string) tc.Response {
	_, token, _ := strings.Cut(link, "#")
	return on.Post(api+"/invitations/accept", object{"token": token, "password": secret})
}

func cookieOf(t *testing.T, r tc.Response) *http.Cookie {
	t.Helper()
	cookie, err := http.ParseSetCookie(r.Header.Get("Set-Cookie"))
	require.NoError(t, err, "%s", r)
	return cookie
}

// withCookie returns a client that sends the cookie that an answer has set.
func withCookie(t *testing.T, c tc.Client, r tc.Response) tc.Client {
	t.Helper()
	cookie := cookieOf(t, r)
	return c.With("Cookie", cookie.Name+"="+cookie.Value)
}

func basic(name, secret string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(name+":"+secret))
}

// browser gives a user a password, and signs them in.
func (s *scene) browser(user tc.Client) tc.Client {
	s.t.Helper()
	s.admin.Put(api+"/users/"+user.Name+"/password", object{"password": password}).Want(s.t, http.StatusNoContent)
	return withCookie(s.t, s.cluster.Anonymous(), signIn(s.cluster.Anonymous(), user.Name, password))
}

// wantAccess checks the status that a client's credentials get on every node.
func (s *scene) wantAccess(c tc.Client, status int) {
	s.t.Helper()
	for i := range s.cluster.Nodes {
		c.On(i).Get(api+"/session").Want(s.t, status)
	}
}

func TestClusterSignInAndOutHoldOnEveryNode(t *testing.T) {
	s := newScene(t)
	nobody, name := s.cluster.Anonymous(), unique("cat")
	s.admin.Post(api+"/users", object{"name": name, "password": password}).Want(t, http.StatusCreated)
	wrong := wantProblem(t, signIn(nobody, name, "wrong password"), http.StatusUnauthorized)
	require.Empty(t, wrong.Header.Get("Set-Cookie"))
	require.Equal(t, wrong.Text(), signIn(nobody, "nobody", password).Text(), "the answer tells which names exist")

	answer := signIn(nobody.On(1), name, password).Want(t, http.StatusOK)
	require.True(t, cookieOf(t, answer).HttpOnly)
	first, second := withCookie(t, nobody, answer), withCookie(t, nobody, signIn(nobody, name, password))
	s.wantAccess(first, http.StatusOK)
	require.Negative(t, cookieOf(t, first.Delete(api+"/session").Want(t, http.StatusNoContent)).MaxAge)
	s.wantAccess(first, http.StatusUnauthorized)
	s.wantAccess(second, http.StatusOK)
}

func TestCredentials(t *testing.T) {
	s := newScene(t)
	s.browser(s.ana)
	for header, status := range map[string]int{
		"Bearer " + s.ana.Token:        http.StatusOK,
		basic(s.ana.Name, s.ana.Token): http.StatusOK,
		basic(s.bob.Name, s.ana.Token): http.StatusUnauthorized,
		basic(s.ana.Name, password):    http.StatusUnauthorized,
		"Bearer " + s.ana.Token + "x":  http.StatusUnauthorized,
		"Bearer":                       http.StatusUnauthorized,
		"":                             http.StatusUnauthorized,
	} {
		s.wantAccess(s.cluster.Anonymous().With("Authorization", header), status)
	}

	listed := s.ana.Get(api + "/users/" + s.ana.Name + "/tokens")
	require.Equal(t, []string{"tests"}, listed.Column(t, "tokens", "name"))
	stored := gittest.Run(t, s.cluster.Path(".cairn", "control.git"), "log", "-p", "--all", "--grep", s.ana.Name)
	require.Contains(t, stored, "$argon2id$")
	for _, text := range []string{stored, listed.Text(), s.cluster.Output()} {
		require.NotContains(t, text, s.ana.Token)
		require.NotContains(t, text, password)
	}
	require.NotContains(t, s.admin.Get(api+"/users").Want(t, http.StatusOK).Text(), "argon2")
}

func TestClusterInvitationAndReset(t *testing.T) {
	s := newScene(t)
	nobody, name := s.cluster.Anonymous().On(1), unique("cat")
	link := s.admin.Post(api+"/users", object{"name": name}).Want(t, http.StatusCreated).Field(t, "link")
	require.Equal(t, name, nobody.Post(api+"/invitations/check", object{"token": find(t, `#(.+)`, link)}).Field(t, "name"))
	wantProblem(t, signIn(nobody, name, ""), http.StatusUnauthorized)
	wantProblem(t, accept(nobody, link, "short"), http.StatusBadRequest)
	wantProblem(t, accept(nobody, "#", password), http.StatusNotFound)
	answers := together(2, func(i int) tc.Response { return accept(nobody.On(i), link, password) })
	require.Equal(t, map[int]int{http.StatusOK: 1, http.StatusNotFound: 1}, statuses(answers))

	invite := func() string {
		return s.admin.Post(api+"/users/"+name+"/invitation", nil).Want(t, http.StatusCreated).Field(t, "link")
	}
	replaced, reset := invite(), invite()
	old := withCookie(t, nobody, signIn(nobody, name, password))
	wantProblem(t, accept(nobody, replaced, "new password"), http.StatusNotFound)
	s.wantAccess(withCookie(t, nobody, accept(nobody, reset, "new password")), http.StatusOK)
	s.wantAccess(old, http.StatusUnauthorized)
	wantProblem(t, signIn(nobody, name, password), http.StatusUnauthorized)
}

func TestChangingAPasswordEndsOtherSessions(t *testing.T) {
	s := newScene(t)
	nobody, path := s.cluster.Anonymous(), api+"/users/"+s.ana.Name+"/password"
	here := s.browser(s.ana)
	elsewhere := withCookie(t, nobody, signIn(nobody, s.ana.Name, password))
	wantProblem(t, here.Put(path, object{"current": "a wrong one", "password": "new password"}), http.StatusForbidden)
	wantProblem(t, here.Put(path, object{"current": password, "password": "short"}), http.StatusBadRequest)
	s.wantAccess(elsewhere, http.StatusOK)

	changed := here.Put(path, object{"current": password, "password": "new password"}).Want(t, http.StatusNoContent)
	s.wantAccess(withCookie(t, nobody, changed), http.StatusOK)
	s.wantAccess(elsewhere, http.StatusUnauthorized)
	signIn(nobody.On(1), s.ana.Name, "new password").Want(t, http.StatusOK)
}

func TestClusterDisabledUserIsOutEverywhere(t *testing.T) {
	s := newScene(t)
	user, browser, stream := api+"/users/"+s.bob.Name, s.browser(s.bob), s.bob.Events(t, s.Path+"/events")
	link := s.admin.Post(user+"/invitation", nil).Field(t, "link")
	s.admin.Patch(user, object{"disabled": true}).Want(t, http.StatusOK)
	s.wantAccess(s.bob, http.StatusUnauthorized)
	s.wantAccess(browser, http.StatusUnauthorized)
	wantProblem(t, signIn(s.cluster.Anonymous().On(1), s.bob.Name, password), http.StatusUnauthorized)
	wantProblem(t, accept(s.cluster.Anonymous(), link, password), http.StatusNotFound)
	s.create("secret.txt", "s")
	require.Empty(t, stream.Rest(t))

	s.admin.Patch(user, object{"disabled": false}).Want(t, http.StatusOK)
	s.wantAccess(s.bob, http.StatusOK)
	s.wantAccess(browser, http.StatusUnauthorized)
}

func TestFailedSignInsAreThrottledAcrossNodes(t *testing.T) {
	const allowed = 10
	s := newScene(t)
	nobody := s.cluster.Anonymous()
	s.browser(s.ana)
	awaitLinks(t, s.cluster)
	failures := 0
	for failures < 3*allowed && signIn(nobody.On(failures), s.ana.Name, "a wrong one").Status == http.StatusUnauthorized {
		failures++
	}
	require.GreaterOrEqual(t, failures, allowed)
	require.Less(t, failures, 2*allowed, "each node counted alone")

	refused := wantProblem(t, signIn(nobody.On(failures), s.ana.Name, password), http.StatusTooManyRequests)
	seconds, err := strconv.Atoi(refused.Header.Get("Retry-After"))
	require.NoError(t, err)
	require.Positive(t, seconds)
	s.wantAccess(s.ana, http.StatusOK)
	s.wantAccess(s.browser(s.bob), http.StatusOK)
}

func TestClusterAlwaysHasAnOperator(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{}))
	for _, change := range []object{{"operator": false}, {"disabled": true}} {
		wantProblem(t, s.admin.Patch(api+"/users/admin", change), http.StatusConflict)
	}
	s.admin.Patch(api+"/users/"+s.bob.Name, object{"operator": true}).Want(t, http.StatusOK)
	operators := []tc.Client{s.admin, s.bob}
	answers := together(2, func(i int) tc.Response {
		return operators[i].Patch(api+"/users/"+operators[i].Name, object{"disabled": true})
	})
	require.Equal(t, map[int]int{http.StatusOK: 1, http.StatusConflict: 1}, statuses(answers))
}

func TestClusterRecoverLetsAnOperatorBackIn(t *testing.T) {
	s := newScene(t)
	s.admin.Patch(api+"/users/"+s.ana.Name, object{"disabled": true}).Want(t, http.StatusOK)
	output, err := cairn(t, "recover", "--git-dir", s.cluster.Path(), s.ana.Name)
	require.NoError(t, err, output)
	nobody := s.cluster.Anonymous().On(1)
	withCookie(t, nobody, accept(nobody, find(t, printedLink, output), password)).Get(api+"/users").Want(t, http.StatusOK)

	output, err = cairn(t, "recover", "--git-dir", s.cluster.Path(), "nobody")
	require.Error(t, err)
	require.Contains(t, output, "no user")
	mistyped := filepath.Join(t.TempDir(), "mistyped")
	output, err = cairn(t, "recover", "--git-dir", mistyped)
	require.Error(t, err)
	require.Contains(t, output, "--git-dir")
	require.NoDirExists(t, mistyped)
}

func TestBadAccountRequestsChangeNothing(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{Nodes: 1}))
	user, members := api+"/users/"+s.ana.Name, s.tenantPath()+"/members/"
	records := func() string { return gittest.Run(t, s.cluster.Path(".cairn", "control.git"), "for-each-ref") }
	before := records()
	for _, name := range []string{"", "-a", "a.b", "a/b", "..", "é", "a\n", strings.Repeat("a", 64)} {
		for _, path := range []string{api + "/users", api + "/tenants", s.reposPath()} {
			wantProblem(t, s.admin.Post(path, object{"name": name}), http.StatusBadRequest)
		}
	}
	for _, row := range []refusal{
		{400, "POST", api + "/users", object{"name": "cat", "password": "short"}},
		{400, "POST", api + "/users", `{"name": 5}`},
		{409, "POST", api + "/users", object{"name": strings.ToUpper(s.ana.Name)}},
		{413, "POST", api + "/users", object{"name": strings.Repeat("a", 1<<20)}},
		{409, "POST", api + "/tenants", object{"name": s.Tenant}},
		{400, "PATCH", user, object{"email": "not an address"}},
		{400, "PATCH", user, object{"full_name": "Ana\ncommitter <x>"}},
		{404, "PATCH", api + "/users/nobody", object{"disabled": true}},
		{404, "POST", api + "/users/nobody/tokens", object{"name": "t"}},
		{404, "DELETE", user + "/tokens/missing", nil},
		{400, "PUT", members + s.ana.Name, object{"role": "owner"}},
		{400, "PUT", members + s.ana.Name, nil},
		{404, "PUT", members + "nobody", object{"role": "viewer"}},
		{404, "DELETE", members + "admin", nil},
		{404, "PUT", api + "/tenants/missing/members/admin", object{"role": "viewer"}},
	} {
		row.check(t, s.admin)
	}
	require.Equal(t, before, records())
	require.Equal(t, []string{s.Name}, s.admin.Get(s.reposPath()).Column(t, "repos", "name"))
}
