package web

// A route with :tenant in its path, or under a user's, is walked by itself. Any other needs a line: here, or
// as var _ = outside(...) in any test file. The status is what a member of another tenant gets, and no answer
// may tell anything of the tenant "acme", its repository "loans", its user "ana", or its files, which all say "zebra".
var _ = []*probe{
	outside(get, "/readyz", 200),
	outside(get, "/healthz", 200),
	outside(get, "/metrics", 403),
	outside(get, api+"/openapi.json", 200).static(),
	outside(get, api+"/asyncapi.json", 200).also("?tenant=acme", 404),
	outside(get, api+"/topics", 200).also("?tenant=acme", 404),
	outside(get, api+"/maintenance", 200),
	outside(put, api+"/maintenance", 403).sending(`{"read_only":true}`),
	outside(get, api+"/cluster", 200),
	outside(get, api+"/cluster/events", 403),
	outside(get, api+"/events", 400).also("?repo=acme/loans", 200),
	outside(get, api+"/locks", 200),
	outside(get, searchPath, 200).asking("?q=zebra&facets=true").also("?q=zebra&repo=acme/loans", 404),
	outside(get, api+"/search/nodes", 403),
	outside(post, api+"/search/rebuild", 403),
	outside(get, api+"/admission", 403),
	outside(get, api+"/audit", 403),
	outside(get, api+"/requests", 200),
	outside(get, api+"/blocks/domains", 403),
	outside(get, api+"/blocks/receipts", 403),
	outside(post, api+"/blocks/receipts", 403),
	outside(get, api+"/blocks/receipts/:id", 403),
	outside(post, api+"/blocks/receipts/:id/restore", 403),
	outside(post, api+"/blocks/receipts/:id/purge", 403),
	outside(get, api+"/blocks/scrub", 403),
	outside(post, api+"/blocks/scrub", 403),

	outside(post, api+"/session", 401).sending(`{"name":"ana","password":"not her password"}`),
	outside(get, api+"/session", 200),
	outside(del, api+"/session", 204),
	outside(post, api+"/invitations/check", 404).sending(`{"token":"none"}`),
	outside(post, api+"/invitations/accept", 404).sending(`{"token":"none","password":"a new password"}`),
	outside(get, api+"/sso", 200),
	outside(get, signOnStart, 303),
	outside(get, signOnCallback, 303),

	outside(get, api+"/users", 403),
	outside(post, api+"/users", 403).sending(`{"name":"ana"}`),
	outside(put, ofUser+"/identity", 403).sending(`{"issuer":"https://id.example.com","subject":"1"}`),
	outside(get, api+"/tenants", 403),
	outside(post, api+"/tenants", 403).sending(`{"name":"acme"}`),

	outside("OPTIONS", "/", 200),
	outside("OPTIONS", linkRoot+"/*", 403),
}

// The doors have one handler for many methods.
var _ = func() bool {
	for method := range davMethods {
		status := map[string]int{"OPTIONS": 200, get: 200, propfind: 207, "MKCOL": 405}[method]
		if status == 0 {
			status = 403
		}
		outside(method, davRoot, status)
		outside(method, davRoot+"/", status)
		outside(method, linkRoot+"/:link/*", 403)
	}
	return true
}()
