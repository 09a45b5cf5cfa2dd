package web

var _ = leg(func(c *tour) {
	c.call("createOfficeLink", "", "", 201)
	c.call("createOfficeLink", "ref=nowhere", "", 404)
})
