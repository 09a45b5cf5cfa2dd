package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/tenant"
)

// access is what a route asks of its caller before the handler runs, and so before any of the body is read.
type access struct {
	signedIn bool
	// always is set for the one change that a read-only cluster takes.
	always bool
	// reads is set for a call that changes nothing, although its method is not GET.
	reads bool
	// basic is set for doors whose clients send credentials only when asked for Basic ones.
	basic bool
	// manages is set for a tenant's settings, which operators also reach while it is not served.
	manages bool
	// opens is set if the handler finds the repository itself, with request.open.
	opens bool
	role  tenant.Role // in the URL's repository or, if it names none, its tenant
}

var (
	anyone     = access{}
	user       = access{signedIn: true}
	maintainer = access{signedIn: true, always: true}
	guest      = access{signedIn: true, role: tenant.Guest}
	viewer     = access{signedIn: true, role: tenant.Viewer}
	reader     = access{signedIn: true, role: tenant.Viewer, reads: true}
	editor     = access{signedIn: true, role: tenant.Editor}
	admin      = access{signedIn: true, role: tenant.Admin}
)

type route struct {
	method, path string
	access       access
	handle       func(*request) error
}

// paths adds the form without a path to a route that ends in one.
func (rt route) paths() []string {
	if bare, ok := strings.CutSuffix(rt.path, "/*"); ok {
		return []string{rt.path, bare}
	}
	return []string{rt.path}
}

const (
	api      = "/api/v1"
	inRepo   = api + "/repos/:tenant/:repo"
	inTenant = api + "/tenants/:tenant"
	ofUser   = api + "/users/:name"

	get   = http.MethodGet
	put   = http.MethodPut
	post  = http.MethodPost
	patch = http.MethodPatch
	del   = http.MethodDelete
)

// routes are the REST API, which the OpenAPI document describes.
var routes = slices.Concat(
	coreRoutes,
	accessRoutes,
	tenantRoutes,
	styleRoutes,
	lockRoutes,
	formerRoutes,
	oldVersionRoutes,
	importRoutes,
	searchRoutes,
	noteRoutes,
	requestRoutes,
	workflowRoutes,
	overviewRoutes,
	bundleRoutes,
	draftRoutes,
	presenceRoutes,
	linkRoutes,
	uploadRoutes,
	blockRoutes,
	topicRoutes,
	ssoRoutes,
	auditRoutes,
	subscriptionRoutes,
	cellRoutes,
	admissionRoutes,
)

// doorRoutes speak the protocols of other programs.
var doorRoutes = slices.Concat(
	davRoutes,
	gitRoutes,
	lfsRoutes,
	signOnRoutes,
)

var coreRoutes = []route{
	{get, "/readyz", anyone, ready},
	{get, "/healthz", anyone, alive},
	{get, "/metrics", anyone, metrics},
	{get, api + "/maintenance", user, getMaintenance},
	{put, api + "/maintenance", maintainer, setMaintenance},
	{get, api + "/openapi.json", anyone, openAPI},
	{get, api + "/cluster", user, listNodes},
	{get, eventsPath, user, streamRepos},

	{post, api + "/session", anyone, signIn},
	{get, api + "/session", user, whoAmI},
	{del, api + "/session", anyone, signOut},
	{post, api + "/invitations/check", anyone, checkInvitation},
	{post, api + "/invitations/accept", anyone, acceptInvitation},

	{get, api + "/users", user, listUsers},
	{post, api + "/users", user, createUser},
	{patch, ofUser, user, updateUser},
	{put, ofUser + "/password", user, changePassword},
	{post, ofUser + "/invitation", user, invite},
	{get, ofUser + "/tokens", user, listTokens},
	{post, ofUser + "/tokens", user, createToken},
	{del, ofUser + "/tokens/:id", user, deleteToken},
	{get, ofUser + "/tenants", user, listTenants},

	{post, api + "/tenants", user, createTenant},
	{get, inTenant + "/members", viewer.managing(), listMembers},
	{put, inTenant + "/members/:user", admin.managing(), setMember},
	{del, inTenant + "/members/:user", admin.managing(), removeMember},
	{get, inTenant + "/trash", admin, listTrash},
	{post, inTenant + "/trash/:id/restore", admin, restoreRepo},
	{del, inTenant + "/trash/:id", admin, purgeRepo},

	{get, api + "/repos/:tenant", guest, listRepos},
	{post, api + "/repos/:tenant", editor, createRepo},
	{get, inRepo, viewer, getRepo},
	{patch, inRepo, admin, updateRepo},
	{del, inRepo, admin, deleteRepo},

	{get, inRepo + "/files/*", viewer, readFile},
	{put, inRepo + "/files/*", editor, saveFile},
	{del, inRepo + "/files/*", editor, deleteFile},
	{post, inRepo + "/commits", editor, commit},
	{get, inRepo + "/stat/*", viewer, stat},
	{get, inRepo + "/tree/*", viewer, listTree},
	{get, inRepo + "/history/*", viewer, history},
	{get, inRepo + "/diff/*", viewer, diff},
	{get, inRepo + "/branches", viewer, listBranches},
	{post, inRepo + "/branches", editor, createBranch},
	{del, inRepo + "/branches/*", editor, deleteBranch},
	{get, inRepo + "/events", viewer, streamRepo},
}
