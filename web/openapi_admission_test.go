package web

var _ = leg(func(c *tour) {
	c.call("listDecisions", "limit=5", "", 200)
	c.call("listAllDecisions", "", "", 200)
})
