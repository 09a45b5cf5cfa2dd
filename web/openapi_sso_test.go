package web

var _ = leg(func(c *tour) {
	c.at["name"] = "ana"
	c.call("getSignOn", "", "", 200)
	c.call("linkIdentity", "", `{"subject":"248289761001"}`, 200)
	c.call("unlinkIdentity", "", "", 204)
})
