package web

import (
	"bufio"
	"encoding/json"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/index"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/outbound"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/sso"
	"github.com/cairnrepo/cairn/tenant/subscription"
	"github.com/cairnrepo/cairn/tenant/topic"
	"github.com/cairnrepo/cairn/watch"
)

// legs are the parts of the tour that other files add. Each starts in a new
// repository of the tenant acme, which has the one file rules/rate.drl.
var legs []func(c *tour)

// leg adds one, as in: var _ = leg(func(c *tour) { ... }).
func leg(calls func(c *tour)) bool {
	legs = append(legs, calls)
	return true
}

const tourToken = "token-of-the-tour"

// tour calls a node by the ids of the document's operations.
type tour struct {
	t          *testing.T
	url        string
	doc        *openapi3.T
	operations map[string]*routers.Route
	at         map[string]string // the values of path parameters
	ana        []string          // the header with which a call is made by ana, an editor
	unseen     map[string]bool   // "operation status", for each documented success
}

func newTour(t *testing.T) *tour {
	c := &tour{t: t, at: map[string]string{}, unseen: map[string]bool{}}
	_, c.url = startNode(t)
	c.doc, c.operations = documented(t)
	for id, op := range c.operations {
		for status, response := range op.Operation.Responses.Map() {
			if status < "400" {
				c.unseen[id+" "+status] = true
			}
			for _, media := range response.Value.Content {
				refuseUnknownMembers(media.Schema)
			}
		}
	}
	refuseUnknownMembers(c.doc.Components.Schemas["Event"])
	return c
}

// refuseUnknownMembers makes a member that the document lacks an error. The
// document itself allows them, so that clients survive new ones.
func refuseUnknownMembers(schema *openapi3.SchemaRef) {
	if schema == nil {
		return
	}
	refuseUnknownMembers(schema.Value.Items)
	for _, member := range schema.Value.Properties {
		schema.Value.WithoutAdditionalProperties()
		refuseUnknownMembers(member)
	}
}

func startNode(t *testing.T) (_ *Server, url string) {
	cfg := Config{Log: slog.New(slog.DiscardHandler), Metrics: NewMetrics()}
	var err error
	cfg.Dir, err = repo.Open(t.TempDir(), repo.Options{Node: "a", Log: cfg.Log})
	require.NoError(t, err)
	t.Cleanup(func() { cfg.Dir.Close() })
	cfg.Cluster, err = cluster.Join(cluster.Config{
		Dir: cfg.Dir.StatePath("nodes"), ClusterID: cfg.Dir.ClusterID(), Secret: cfg.Dir.Secret(),
		Cell: tenant.DefaultName, Name: "a", MeshListen: "127.0.0.1:0", Now: cfg.Dir.Now, Log: cfg.Log,
	})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cfg.Cluster.Close()) })
	cfg.Index, err = index.Open(t.TempDir(), cfg.Dir, cfg.Log)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cfg.Index.Close()) })
	cfg.Hub, err = watch.Start(cfg.Dir, cfg.Cluster, cfg.Log, cfg.Index.Notify)
	require.NoError(t, err)
	t.Cleanup(cfg.Hub.Close)
	cfg.Accounts, cfg.Topics = tenant.Open(cfg.Dir, tenant.DefaultName), topic.NewRegistry(cfg.Dir)
	provider, err := sso.New(sso.Config{Issuer: "http://127.0.0.1/never-asked", ClientID: "cairn", SessionLife: tenant.SessionLife}, cfg.Dir.Secret(), cfg.Dir.Now)
	require.NoError(t, err)
	cfg.Accounts.Trust(provider)
	_, err = cfg.Accounts.Found(t.Context(), tourToken)
	require.NoError(t, err)
	cfg.Exchange, err = repo.NewExchange(cfg.Dir, repo.ExchangeOptions{Local: t.TempDir(), ImportFolders: []string{os.TempDir()}})
	require.NoError(t, err)
	loopback, err := outbound.NewGuard([]string{"127.0.0.1"})
	require.NoError(t, err)
	cfg.Subscriptions = subscription.Start(subscription.Config{Dir: cfg.Dir, Hub: cfg.Hub, Accounts: cfg.Accounts, Topics: cfg.Topics, Guard: loopback, Log: cfg.Log})
	t.Cleanup(cfg.Subscriptions.Close)
	handler, err := New(cfg)
	require.NoError(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return handler, server.URL
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

// open sends a request that the document allows. Headers are names and values in turn.
func (c *tour) open(id, query, body string, status int, headers ...string) (*openapi3filter.RequestValidationInput, *http.Response) {
	t, op := c.t, c.operations[id]
	t.Helper()
	require.NotNil(t, op, id)
	target := pathParameter.ReplaceAllStringFunc(op.Path, func(name string) string { return c.at[strings.Trim(name, "{}")] })
	request, err := http.NewRequestWithContext(t.Context(), op.Method, c.url+target+"?"+query, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+tourToken)
	request.Header.Set("Content-Type", "text/plain")
	if json.Valid([]byte(body)) {
		request.Header.Set("Content-Type", "application/json")
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	for name := range request.URL.Query() {
		require.NotNil(t, op.Operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name), "%s has no parameter %s", id, name)
	}
	input := &openapi3filter.RequestValidationInput{Request: request, Route: op, PathParams: maps.Clone(c.at), Options: &openapi3filter.Options{
		AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true,
	}}
	input.PathParams["path"] = "/" + c.at["path"] // OpenAPI has no way to allow the root's empty path
	require.NoError(t, openapi3filter.ValidateRequest(t.Context(), input), id)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err, id)
	require.Equal(t, status, response.StatusCode, id)
	require.NotEmpty(t, response.Header.Get(requestIDHeader), id)
	if anyCall := []int{400, 401, 403, 503}; !slices.Contains(anyCall, status) {
		require.NotNil(t, op.Operation.Responses.Status(status), "%s does not document %d", id, status)
	}
	delete(c.unseen, id+" "+strconv.Itoa(status))
	return input, response
}

// call also checks the answer, and returns it if it is a JSON object.
func (c *tour) call(id, query, body string, status int, headers ...string) (answer object) {
	c.t.Helper()
	input, response := c.open(id, query, body, status, headers...)
	defer response.Body.Close()
	if response.Header.Get("Content-Type") == "text/event-stream" {
		return nil
	}
	data, err := io.ReadAll(response.Body)
	require.NoError(c.t, err, id)
	got := &openapi3filter.ResponseValidationInput{RequestValidationInput: input, Status: status, Header: response.Header}
	require.NoError(c.t, openapi3filter.ValidateResponse(c.t.Context(), got.SetBodyBytes(data)), id)
	_ = json.Unmarshal(data, &answer) // not every answer is JSON
	return answer
}

// events checks a repository's first n events.
func (c *tour) events(n int) {
	_, response := c.open("streamRepo", "after=0", "", 200)
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); n > 0; {
		require.True(c.t, lines.Scan(), "the stream ended")
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			var event any
			require.NoError(c.t, json.Unmarshal([]byte(data), &event))
			require.NoError(c.t, c.doc.Components.Schemas["Event"].Value.VisitJSON(event))
			n--
		}
	}
}
