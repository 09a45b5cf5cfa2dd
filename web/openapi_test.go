package web

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/index"
	"github.com/cairnrepo/cairn/repo"
)

// documented returns the document as it is served, and its operations by id.
func documented(t *testing.T) (*openapi3.T, map[string]*routers.Route) {
	t.Helper()
	served, err := openAPIJSON()
	require.NoError(t, err)
	doc, err := openapi3.NewLoader().LoadFromData(served)
	require.NoError(t, err)
	require.NoError(t, doc.Validate(t.Context()))
	operations := map[string]*routers.Route{}
	for template, item := range doc.Paths.Map() {
		for method, op := range item.Operations() {
			operations[op.OperationID] = &routers.Route{Spec: doc, Path: template, PathItem: item, Method: method, Operation: op}
		}
	}
	return doc, operations
}

func TestOpenAPIHasExactlyTheRoutes(t *testing.T) {
	type call struct {
		Method, Path, Role string
		SignedIn           bool
	}
	// An operation's id is the name of its handler.
	served, listed := map[string]call{}, map[string]call{}
	for _, rt := range routes {
		handler := path.Ext(runtime.FuncForPC(reflect.ValueOf(rt.handle).Pointer()).Name())[1:]
		require.NotContains(t, served, handler)
		served[handler] = call{rt.method, rt.path, string(rt.access.role), rt.access.signedIn}
	}
	doc, operations := documented(t)
	asEcho := strings.NewReplacer("{path}", "*", "{branch}", "*", "{release}", "*", "{", ":", "}", "")
	for id, op := range operations {
		role, _ := op.Operation.Extensions["x-role"].(string)
		security := *cmp.Or(op.Operation.Security, &doc.Security)
		listed[id] = call{op.Method, asEcho.Replace(op.Path), role, len(security) > 0 && len(security[0]) > 0}
	}
	require.Equal(t, served, listed)
}

func TestOpenAPIHasExactlyTheProblemCodes(t *testing.T) {
	codes := []any{"method_not_allowed", "requested_range_not_satisfiable"} // these are named after their status
	for _, p := range problems {
		codes = append(codes, p.Code)
	}
	doc, _ := documented(t)
	require.ElementsMatch(t, codes, doc.Components.Schemas["Problem"].Value.Properties["code"].Value.Enum)
}

func TestOpenAPIHasTheLimits(t *testing.T) {
	_, operations := documented(t)
	query := func(id, name string) *openapi3.Schema {
		return operations[id].Operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name).Schema.Value
	}
	assert.EqualValues(t, index.DefaultLimit, query("search", "limit").Default)
	assert.EqualValues(t, index.MaxLimit, *query("search", "limit").Max)
	assert.Equal(t, strconv.Itoa(int(repo.DefaultTTL.Seconds())), query("lock", "ttl").Default)
	assert.Contains(t, operations["lock"].Operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, "ttl").Description, strconv.Itoa(int(repo.MaxTTL.Seconds())))
	assert.EqualValues(t, maxStreamRepos, *query("streamRepos", "repo").MaxItems)
	commit := operations["commit"].Operation.RequestBody.Value.Content.Get("application/json").Schema.Value
	assert.EqualValues(t, repo.MaxChanges, *commit.Properties["changes"].Value.MaxItems)
}

// TestOpenAPIDescribesRealAnswers makes every call on a node, and holds both the
// request and the answer to the document.
func TestOpenAPIDescribesRealAnswers(t *testing.T) {
	c := newTour(t)
	for _, id := range []string{"alive", "ready", "metrics", "openAPI", "listNodes", "whoAmI", "getMaintenance"} {
		c.call(id, "", "", 200)
	}
	c.call("setMaintenance", "", `{"read_only":true}`, 200)
	c.call("createTenant", "", `{"name":"acme"}`, 503)
	c.call("setMaintenance", "", `{"read_only":false}`, 200)

	c.at["name"], c.at["user"], c.at["tenant"], c.at["repo"] = "ana", "ana", "acme", "loans"
	c.call("createUser", "", `{"name":"ana","full_name":"Ana Lima"}`, 201)
	c.call("createUser", "", `{"name":"ana","password":"first password"}`, 409)
	c.call("updateUser", "", `{"email":"ana@example.com"}`, 200)
	c.call("listUsers", "", "", 200)
	_, invitation, _ := strings.Cut(c.call("invite", "", "", 201)["link"].(string), "#")
	c.call("checkInvitation", "", `{"token":"`+invitation+`"}`, 200)
	c.call("acceptInvitation", "", `{"token":"`+invitation+`","password":"first password"}`, 200)
	c.call("changePassword", "", `{"password":"second password"}`, 204)
	c.call("signIn", "", `{"name":"ana","password":"first password"}`, 401)
	c.call("signIn", "", `{"name":"ana","password":"second password"}`, 200)
	c.call("signOut", "", "", 204)
	token := c.call("createToken", "", `{"name":"tour"}`, 201)
	c.ana = []string{"Authorization", "Bearer " + token["token"].(string)}
	c.call("listTokens", "", "", 200)
	c.call("createTenant", "", `{"name":"acme"}`, 201)
	c.call("setMember", "", `{"role":"editor"}`, 200)
	for _, id := range []string{"getTenant", "listMembers", "listTenants"} {
		c.call(id, "", "", 200)
	}

	c.call("createRepo", "", `{"name":"loans"}`, 201)
	for _, id := range []string{"stat", "listTree", "history", "diff", "listBranches", "listLocks", "listTrash"} {
		c.call(id, "", "", 200) // all are empty
	}
	c.at["path"], c.at["branch"] = "rules/rate.drl", "draft/1"
	c.call("readFile", "", "", 404)
	first := c.call("saveFile", "message=Add", "rate 4\n", 201)
	c.call("saveFile", "", "rate 5\n", 428)
	c.call("saveFile", "", "rate 5\n", 412, "If-None-Match", "*")
	c.call("saveFile", "ref=main", "rate 5\n", 200, "If-Match", first["id"].(string))
	c.call("readFile", "ref=main&download=true", "", 200)
	c.call("readFile", "", "", 206, "Range", "bytes=1-2")
	c.call("readFile", "", "", 304, "If-None-Match", "*")
	c.call("readFile", "", "", 416, "Range", "bytes=99-")
	c.call("listTree", "", "", 409)
	c.call("stat", "", "", 200)
	c.call("history", "cursor="+c.call("history", "limit=1", "", 200)["next"].(string), "", 200)
	c.call("search", "q=rate&repo=acme/loans&limit=5&offset=0", "", 200)
	c.call("search", "q=absent", "", 200)
	c.call("lock", "ttl=60&hold=tab&ref=*", "", 200, c.ana...)
	c.call("listLocks", "ref=main&path=rules", "", 200)
	c.call("deleteFile", "", "", 423)
	c.call("unlock", "ref=*&force=true", "", 204)
	c.call("createBranch", "", `{"name":"draft/1","from":"main"}`, 201)
	c.call("listBranches", "", "", 200)
	c.call("deleteBranch", "", "", 204)
	c.call("commit", "", `{"changes":[{"op":"put","path":"rules/rate.drl","content":"rate 5\n","if_match":"*"}]}`, 200)
	c.call("commit", "", `{"message":"Tidy","changes":[
		{"op":"put","path":"logo.bin","content_base64":"AAEC"}, {"op":"mkdir","path":"empty"},
		{"op":"move","from":"rules/rate.drl","path":"rate.drl"},
		{"op":"restore","from":"rules/rate.drl","path":"old.drl","commit":"`+first["commit"].(string)+`"}]}`, 201)
	c.at["path"] = ""
	c.call("diff", "to=main&limit=10", "", 200)
	c.call("listTree", "limit=2", "", 200)
	c.at["path"] = "rate.drl"
	c.call("deleteFile", "message=Drop", "", 200)

	c.call("listRepos", "", "", 200)
	c.call("streamRepos", "repo=acme/loans", "", 200)
	c.call("streamRepo", "epoch=another", "", 410)
	c.events(int(c.call("getRepo", "", "", 200)["sequence"].(float64)))

	trash := func() {
		c.call("deleteRepo", "", "", 204)
		c.at["id"] = c.call("listTrash", "", "", 200)["repos"].([]any)[0].(object)["id"].(string)
	}
	trash()
	c.call("restoreRepo", "", "", 200)
	c.call("updateRepo", "", `{"default_branch":"main"}`, 200)
	c.call("updateRepo", "", `{"name":"leases"}`, 200)
	c.at["repo"] = "leases"
	trash()
	c.call("purgeRepo", "", "", 204)
	for i, calls := range legs {
		c.at["tenant"], c.at["repo"], c.at["path"] = "acme", "leg"+strconv.Itoa(i), "rules/rate.drl"
		c.call("createRepo", "", `{"name":"`+c.at["repo"]+`"}`, 201)
		c.call("saveFile", "", "rate 4\n", 201)
		calls(c)
	}
	c.call("removeMember", "", "", 204)
	c.at["id"] = token["id"].(string)
	c.call("deleteToken", "", "", 204)

	require.Empty(t, slices.Sorted(maps.Keys(c.unseen)), "these answers are documented, but no call above got them")
}
