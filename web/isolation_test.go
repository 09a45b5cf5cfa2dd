package web

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/style"
)

// probe is how the walk calls a route, and the status that it expects for each query.
type probe struct {
	body     string
	statuses map[string]int
	isStatic bool
}

var probes = map[string]*probe{}

func outside(method, path string, status int) *probe {
	probes[method+" "+path] = &probe{statuses: map[string]int{"": status}}
	return probes[method+" "+path]
}

func (p *probe) sending(body string) *probe { p.body = body; return p }

// also adds a call with a query.
func (p *probe) also(query string, status int) *probe { p.statuses[query] = status; return p }

// asking gives the only call a query.
func (p *probe) asking(query string) *probe {
	p.statuses = map[string]int{query: p.statuses[""]}
	return p
}

// static marks an answer that is the same in every cluster, and whose examples may use any name.
func (p *probe) static() *probe { p.isStatic = true; return p }

// probeOf returns nil for a route that nothing covers.
func probeOf(rt route) *probe {
	switch p := probes[rt.method+" "+rt.path]; {
	case p != nil:
		return p
	case strings.Contains(rt.path, ":tenant"):
		return &probe{statuses: map[string]int{"": http.StatusNotFound}}
	case strings.HasPrefix(rt.path, ofUser):
		return &probe{statuses: map[string]int{"": http.StatusForbidden}}
	}
	return nil
}

// neighbours is a node with two tenants. All that acme keeps has the word zebra in it.
type neighbours struct {
	*testing.T
	server *Server
	url    string
	tokens map[string]string
	ids    []string // of things in acme
}

const (
	inAcme      = api + "/tenants/acme"
	inLoans     = api + "/repos/acme/loans"
	largeZebra  = "a large zebra"
	zebraTopic  = "cairn.custom.zebra.v1.seen"
	theOperator = "admin"
)

var largeZebraID = fmt.Sprintf("%x", sha256.Sum256([]byte(largeZebra)))

// call reads only the start of a stream. An empty user sends no credentials.
func (n *neighbours) call(user, method, path, body string) (status int, answer string) {
	request, err := http.NewRequestWithContext(n.Context(), method, n.url+path, strings.NewReader(body))
	require.NoError(n, err)
	if user != "" {
		request.Header.Set("Authorization", "Bearer "+n.tokens[user])
	}
	request.Header.Set("Depth", "1")
	request.Header.Set("X-Forwarded-For", "192.0.2.1") // /metrics is open to the node's own machine
	request.Header.Set(requestIDHeader, "walk")
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(n, err, path)
	defer response.Body.Close()
	var data []byte
	if response.Header.Get("Content-Type") != "text/event-stream" {
		data, err = io.ReadAll(response.Body)
	} else if strings.HasPrefix(path, api+"/events") {
		data = make([]byte, len("event: ready"))
		_, err = io.ReadFull(response.Body, data)
	}
	require.NoError(n, err, path)
	return response.StatusCode, string(data)
}

func (n *neighbours) must(user, method, path, body string) (answer object) {
	status, text := n.call(user, method, path, body)
	require.Less(n, status, 300, "%s %s: %s", method, path, text)
	_ = json.Unmarshal([]byte(text), &answer) // not every answer is JSON
	return answer
}

func newNeighbours(t *testing.T) *neighbours {
	n := &neighbours{T: t, tokens: map[string]string{theOperator: tourToken}}
	n.server, n.url = startNode(t)
	token := func(user, terms string) string {
		return n.must(theOperator, post, api+"/users/"+user+"/tokens", `{"name":"walk"`+terms+`}`)["token"].(string)
	}
	for _, user := range []string{"ana", "eve", "gus"} {
		n.must(theOperator, post, api+"/users", `{"name":"`+user+`"}`)
		n.tokens[user] = token(user, "")
	}
	for name, user := range map[string]string{"acme": "ana", "rival": "eve"} {
		n.must(theOperator, post, api+"/tenants", `{"name":"`+name+`"}`)
		n.must(theOperator, put, api+"/tenants/"+name+"/members/"+user, `{"role":"admin"}`)
		n.must(user, post, api+"/repos/"+name, `{"name":"lobby"}`)
		n.must(user, put, api+"/repos/"+name+"/lobby/files/rules/rate.drl", "for all to see")
		// A group of the same name in the other tenant must give nothing.
		n.must(user, put, api+"/tenants/"+name+"/groups/staff", `{"role":"admin","members":["`+user+`"]}`)
	}
	loans := n.must("ana", post, api+"/repos/acme", `{"name":"loans"}`)
	saved := n.must("ana", put, inLoans+"/files/rules/rate.drl?message=zebra", "zebra")
	n.must("ana", put, inLoans+"/files/zebra.txt", "zebra")
	n.must("ana", put, inLoans+"/locks/zebra.txt", "")
	n.must("ana", put, "/git/acme/loans.git/info/lfs/objects/"+largeZebraID, largeZebra)
	n.must("ana", put, inAcme+"/groups/zebras", "")
	n.must("ana", put, inAcme+"/topics/"+zebraTopic, `{"data_schema":{}}`)
	n.must("ana", put, inAcme+"/subscriptions/zebras", `{"topics":["cairn.>"]}`)
	n.must("ana", put, api+"/repos/acme/lobby/roles/users/gus", `{"role":"admin"}`)
	n.must("ana", post, inLoans+"/proposals", `{"title":"zebra","changes":[{"op":"put","path":"stripes","content":"more"}]}`)
	trashed := n.must("ana", post, api+"/repos/acme", `{"name":"zebra"}`)
	n.must("ana", del, api+"/repos/acme/zebra", "")
	upload := n.must("ana", post, inLoans+"/uploads", `{"size":5}`)
	for _, id := range []any{loans["id"], saved["commit"], saved["id"], trashed["id"], upload["id"], n.must("ana", get, inAcme, "")["id"], largeZebraID} {
		n.ids = append(n.ids, id.(string))
	}
	n.tokens["a token for rival"] = token(theOperator, `,"tenant":"rival"`)
	n.tokens["a token for the lobby"] = token("ana", `,"tenant":"acme","repo":"lobby"`)
	require.EqualValues(t, 2, n.must("ana", get, searchPath+"?q=zebra", "")["total"], "there must be something to find")
	return n
}

// state changes with any change of the accounts, or of what acme keeps.
func (n *neighbours) state() (state []any) {
	for _, name := range []repo.Name{repo.Control, {Tenant: "acme", Repo: "loans"}} {
		s, err := n.server.Dir.Snapshot(n.Context(), name)
		require.NoError(n, err)
		state = append(state, s.Segment())
	}
	ledger, err := n.server.Dir.Ledger(n.Context(), "acme")
	require.NoError(n, err)
	return append(state, ledger.Sequence(), n.must("ana", get, inAcme+"/trash", ""), n.must("ana", get, api+"/repos/acme", ""),
		n.must("ana", get, inAcme+"/subscriptions/zebras", "")["topics"])
}

var routeParameter = regexp.MustCompile(`:\w+`)

// fill makes a route's path an address. What it has no value for becomes id.
func fill(path, tenant, repository, id string) string {
	rest := "rules/rate.drl"
	if strings.HasPrefix(path, davRoot) {
		rest = repository + "/" + rest
	}
	values := map[string]string{":tenant": tenant, ":repo": repository, ":name": "zebras", ":user": "ana", ":group": "zebras", ":topic": zebraTopic}
	if strings.HasPrefix(path, ofUser) {
		values[":name"] = "ana"
	}
	return strings.Replace(routeParameter.ReplaceAllStringFunc(path, func(name string) string { return cmp.Or(values[name], id) }), "*", rest, 1)
}

// tellsNothing fails if an answer has any of the words, or of acme's ids, that its request had not.
func (n *neighbours) tellsNothing(asked, answer string, words ...string) {
	for _, word := range slices.Concat(words, n.ids) {
		if !strings.Contains(asked, word) {
			assert.NotRegexp(n, `\b`+word, answer, asked)
		}
	}
}

// Names that stand for nothing are as long as the real ones, so that the answers can be equal.
var toNothing = strings.NewReplacer("acme", "none", "loans", "ghost", "/ana", "/nob", `"ana`, `"nob`)

// walk calls a route as one to whom a hidden thing must be no different from a missing one.
func (n *neighbours) walk(user string, rt route, p *probe, missing *strings.Replacer, hidden ...string) {
	for _, path := range rt.paths() {
		if path == linkRoot { // it names nothing, and says only that the server speaks WebDAV
			continue
		}
		for query, want := range p.statuses {
			address := fill(path, "acme", "loans", "1") + query
			asked := fmt.Sprintf("%s: %s %s %s", user, rt.method, address, p.body)
			status, answer := n.call(user, rt.method, address, p.body)
			assert.Equal(n, want, status, "%s\n%s", asked, answer)
			if !p.isStatic {
				n.tellsNothing(strings.TrimPrefix(asked, user), answer, hidden...)
			}
			if other, body := missing.Replace(address), missing.Replace(p.body); other != address || body != p.body {
				otherStatus, otherAnswer := n.call(user, rt.method, other, body)
				assert.Equal(n, fmt.Sprint(otherStatus, otherAnswer), fmt.Sprint(status, missing.Replace(answer)), "%s differs from the answer for what does not exist", asked)
			}
		}
	}
}

func TestNoRouteOrDoorShowsOrChangesAnotherTenant(t *testing.T) {
	t.Parallel()
	n, all := newNeighbours(t), slices.Concat(routes, doorRoutes)
	before, inTables := n.state(), map[string]bool{}
	for _, rt := range all {
		for _, path := range rt.paths() {
			inTables[rt.method+" "+path] = true
		}
		p := probeOf(rt)
		if p == nil {
			t.Errorf("Nothing covers %s %s. Add a line to isolation_routes_test.go: outside(%[1]q, %[2]q, STATUS)", rt.method, rt.path)
			continue
		}
		n.walk("eve", rt, p, toNothing, "zebra", "acme", "loans", "ana")
		n.walk("a token for rival", rt, p, toNothing, "zebra", "acme", "loans", "ana")
		if rt.access.signedIn {
			status, _ := n.call("", rt.method, fill(rt.path, "acme", "loans", "1"), p.body)
			assert.Equal(t, http.StatusUnauthorized, status, "%s %s", rt.method, rt.path)
		}
		n.walkAsGuest(rt, p)
	}
	for call := range probes {
		assert.True(t, inTables[call], "%s is no route any more", call)
	}
	n.walkPages(inTables)
	n.walkNATS()
	assert.Equal(t, before, n.state())

	// An id of acme's gets nothing in one's own tenant either.
	for _, rt := range all {
		for _, id := range n.ids {
			address := fill(rt.path, "rival", "lobby", id)
			if !strings.Contains(rt.path, ":tenant") || !strings.Contains(address, id) && rt.method != get {
				continue
			}
			address += "?ref=" + id + "&to=" + id + "&commit=" + id + "&id=" + id
			_, answer := n.call("eve", rt.method, address, "")
			n.tellsNothing(strings.ReplaceAll(address, "zebra", ""), strings.NewReplacer("zebras", "", zebraTopic, "").Replace(answer), "zebra", "acme", "loans")
		}
	}
	assert.Equal(t, before, n.state())
}

// walkAsGuest has the role admin in acme's lobby, and nothing else there.
func (n *neighbours) walkAsGuest(rt route, p *probe) {
	if strings.HasPrefix(rt.path, ofUser) {
		return
	}
	if rt.access.role == guest.role {
		p = &probe{statuses: map[string]int{"": http.StatusOK}}
		rt.path = strings.Replace(rt.path, ":file", string(style.Empty), 1)
	}
	if rt.access.opens { // without a repository, its path is the tenant's folder
		rt.path = strings.TrimSuffix(rt.path, "*") + "loans/rules/rate.drl"
	}
	for _, user := range []string{"gus", "a token for the lobby"} {
		if rt.access.opens {
			_, answer := n.call(user, rt.method, davRoot+"/acme/", "")
			n.tellsNothing("", answer, "zebra", "loans")
		}
		n.walk(user, rt, p, strings.NewReplacer("loans", "ghost"), "zebra", "loans")
	}
}

// walkPages covers what the server has beside its tables, which must be the UI's files.
func (n *neighbours) walkPages(inTables map[string]bool) {
	for _, rt := range n.server.echo.Routes() {
		if method := strings.Replace(rt.Method, http.MethodHead, get, 1); !inTables[method+" "+rt.Path] {
			require.Equal(n, get, method, "%s is in no table of routes", rt.Path)
			status, answer := n.call("eve", get, strings.Replace(fill(rt.Path, "acme", "loans", ""), "rules/", "acme/loans/rules/", 1), "")
			assert.True(n, status == http.StatusNotFound || strings.HasPrefix(answer, "<!doctype html>"), "%s is in no table of routes", rt.Path)
			n.tellsNothing("", answer, "zebra")
		}
	}
}

func (n *neighbours) walkNATS() {
	for _, user := range []string{"eve", "gus", "a token for rival", "a token for the lobby"} {
		for _, verb := range []string{"register", "publish", "delete"} {
			assert.Equal(n, "not_found", n.overNATS(user, verb), "%s: %s", user, verb)
		}
	}
}
