package web

var _ = leg(func(c *tour) {
	c.call("createBranch", "", `{"name":"side"}`, 201)
	c.call("saveFile", "ref=side", "rate 7\n", 200, "If-Match", "*")
	c.call("openRequest", "", `{"title":"Raise the rate","source":"side"}`, 201)
	c.call("lookElsewhere", "", "", 200)

	c.at["branch"], c.at["release"] = "main", "v1"
	c.call("protect", "", `{"save":["role:admin"],"merge":["user:ana"],"approvals":1}`, 200)
	c.call("listProtections", "ref=main", "", 200)
	c.call("unprotect", "", "", 204)

	c.call("createRelease", "", `{"name":"v1","from":"side","notes":"The first"}`, 201)
	c.call("createRelease", "", `{"name":"v1"}`, 409)
	c.call("listReleases", "", "", 200)
	c.call("downloadRelease", "", "", 200)
	c.call("deleteRelease", "", "", 204)
	c.events(int(c.call("getRepo", "", "", 200)["sequence"].(float64)))
})
