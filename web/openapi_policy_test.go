package web

var _ = leg(func(c *tour) {
	c.call("updateTenant", "", `{"max_file_bytes":1000000000,"max_concurrent":null}`, 200)
	c.call("updateTenant", "", `{"max_file_bytes":0}`, 403, c.ana...)
	c.call("updateTenant", "", `{"max_file_bytes":0,"revision":99}`, 412)
	c.call("updateTenant", "", `{"max_file_bytes":0}`, 200)
	c.call("getUsage", "days=30", "", 200)
	c.call("findTenants", "cursor="+c.call("findTenants", "q=a&state=active&limit=1", "", 200)["next"].(string), "", 200)

	c.at["tenant"] = "brief"
	c.call("createTenant", "", `{"name":"brief"}`, 201)
	c.call("eraseTenant", "", "", 409)
	c.call("restoreTenant", "", "", 409)
	c.call("deleteTenant", "", "", 200)
	c.call("restoreTenant", "", "", 200)
	c.call("deleteTenant", "", "", 200)
	c.call("eraseTenant", "", "", 202)
	c.at["tenant"] = "acme"
})
