package signon

import (
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/cmd/internal/testidp"
)

func aNewcomerHasNoAccessUntilAClaimGivesIt(t *testing.T) {
	t.Parallel()
	docs := addTenant(t, "bank")
	zoe := person{Login: "zoe", Handle: "Zoë.Lima@bank.example", Name: "Zoë Lima", Email: "zoe@bank.example", Groups: []string{"canteen"}}
	first := signOn(t, zoe)
	u := me(t, first.On(1))
	assert.Equal(t, []any{"zoe-lima", "Zoë Lima", "zoe@bank.example", false, provider.Issuer}, []any{u.Name, u.FullName, u.Email, u.Operator, u.Identity.Issuer})
	assert.Empty(t, first.Get(api+"/users/zoe-lima/tenants").Column(t, "tenants", "name"))
	first.Get(docs.Path).Want(t, http.StatusNotFound)
	first.Put(api+"/users/zoe-lima/password", object{"password": "a way round the provider"}).Want(t, http.StatusForbidden)

	zoe.Handle, zoe.Groups = "renamed", []string{"canteen", "bank"}
	assert.Equal(t, u, me(t, signOn(t, zoe)), "the subject decides, and not the name")
	first.On(1).Put(docs.File("a.txt"), "a").Want(t, http.StatusCreated)

	zoe.Groups = nil
	signOn(t, zoe)
	first.On(1).Get(docs.Path).Want(t, http.StatusNotFound)

	shared.Admin.Patch(api+"/users/zoe-lima", object{"disabled": true}).Want(t, http.StatusOK)
	first.Get(api+"/session").Want(t, http.StatusUnauthorized)
	assert.Equal(t, "sso=disabled", must(provider.SignOn(testidp.NewBrowser(), first.URL(), "zoe"))(t).Fragment)
}

func onlyAnOperatorTiesAnIdentityToAUser(t *testing.T) {
	t.Parallel()
	kim := shared.AddUser(t, "Kim", "default", "admin")
	kim.Patch(api+"/users/Kim", object{"email": "kim@example.com"}).Want(t, http.StatusOK)
	namesake := person{Login: "kim", Name: "Kim <boss>", Email: "kim@example.com"}
	stranger := signOn(t, namesake)
	u := me(t, stranger)
	require.Equal(t, []string{"kim-2", "kim-2"}, []string{u.Name, u.FullName})
	stranger.Get(api+"/repos/default").Want(t, http.StatusNotFound)
	assert.Equal(t, "admin-2", me(t, signOn(t, person{Login: "mallory", Handle: "ADMIN"})).Name)

	link := object{"subject": u.Identity.Subject}
	kim.Put(api+"/users/Kim/identity", link).Want(t, http.StatusForbidden)
	shared.Admin.Put(api+"/users/Kim/identity", link).Want(t, http.StatusOK)
	stranger.On(1).Get(api+"/session").Want(t, http.StatusUnauthorized)
	linked := signOn(t, namesake)
	assert.Equal(t, "Kim", me(t, linked.On(1)).Name)

	shared.Admin.Delete(api+"/users/Kim/identity").Want(t, http.StatusNoContent)
	linked.Get(api+"/session").Want(t, http.StatusUnauthorized)
	assert.Equal(t, "kim-3", me(t, signOn(t, namesake)).Name)
}

// begin returns the address at which the provider sends a browser back.
func begin(t *testing.T, browser *http.Client, login, page string, alter func(url.Values)) *url.URL {
	t.Helper()
	asked := must(testidp.Follow(browser, shared.Admin.URL()+"/sso/start?return="+url.QueryEscape(page)))(t)
	query := asked.Query()
	require.Equal(t, "S256", query.Get("code_challenge_method"))
	if alter != nil {
		alter(query)
	}
	asked.RawQuery = query.Encode()
	return must(provider.Authorize(asked, login))(t)
}

func anAnswerCountsOnlyForItsOwnFlow(t *testing.T) {
	t.Parallel()
	require.NoError(t, provider.Set(person{Login: "flo"}))
	set := func(name, value string) func(url.Values) { return func(q url.Values) { q.Set(name, value) } }
	othersCode := begin(t, testidp.NewBrowser(), "flo", "", nil).Query().Get("code")
	for name, c := range map[string]struct {
		request, answer func(url.Values)
		want            string
	}{
		"another nonce":       {request: set("nonce", "another-nonce"), want: "rejected"},
		"another flow's code": {answer: set("code", othersCode), want: "rejected"},
		"another issuer":      {answer: set("iss", "https://other.example"), want: "rejected"},
		"another state":       {answer: set("state", "a;b c"), want: "expired"},
		"the provider's no":   {answer: set("error", "access_denied"), want: "denied"},
	} {
		browser := testidp.NewBrowser()
		back := begin(t, browser, "flo", "", c.request)
		if query := back.Query(); c.answer != nil {
			c.answer(query)
			back.RawQuery = query.Encode()
		}
		assert.Equal(t, "sso="+c.want, must(testidp.Follow(browser, back.String()))(t).Fragment, name)
		withCookies(t, browser).Get(api+"/session").Want(t, http.StatusUnauthorized)
	}

	browser := testidp.NewBrowser()
	one, two := begin(t, browser, "flo", "ui/a/b/c%20d?ref=x", nil), begin(t, browser, "flo", "//elsewhere.example/", nil)
	assert.Equal(t, "sso=expired", must(testidp.Follow(testidp.NewBrowser(), one.String()))(t).Fragment, "in another browser")
	assert.Equal(t, shared.Admin.URL()+"/ui/a/b/c%20d?ref=x", must(testidp.Follow(browser, one.String()))(t).String())
	assert.Equal(t, shared.Admin.URL()+"/", must(testidp.Follow(browser, two.String()))(t).String())
	assert.Equal(t, "sso=expired", must(testidp.Follow(browser, one.String()))(t).Fragment, "a second time")
}

// roundRobin hands each request to the next node.
type roundRobin struct {
	*testcluster.Cluster
	count atomic.Int32
}

func (r *roundRobin) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.Host = strings.TrimPrefix(r.Admin.On(int(r.count.Add(1))).URL(), "http://")
	return http.DefaultTransport.RoundTrip(request)
}

func anotherNodeFinishesUnderASubPath(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Args: append(provider.Flags(), "--public-url", balancer, "--oidc-session", "90m")})
	assert.Equal(t, balancer+"/sso/start", c.Anonymous().Get(api+"/sso").Field(t, "start"))
	require.NoError(t, provider.Set(person{Login: "sub"}))
	browser := testidp.NewBrowser()
	browser.Transport = &roundRobin{Cluster: c}
	back := must(provider.Authorize(must(testidp.Follow(browser, balancer+"/sso/start?return=locks"))(t), "sub"))(t)
	finished := must(browser.Get(back.String()))(t)
	defer finished.Body.Close()
	require.Equal(t, "/assets/locks", finished.Header.Get("Location"))
	session := finished.Cookies()[1]
	assert.Equal(t, []any{"/assets/", 90 * 60, true}, []any{session.Path, session.MaxAge, session.HttpOnly})
	assert.Equal(t, "sub", me(t, c.Anonymous().With("Cookie", session.Name+"="+session.Value)).Name)
}
