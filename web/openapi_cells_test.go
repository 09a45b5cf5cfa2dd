package web

var _ = leg(func(c *tour) {
	c.call("listCells", "", "", 200)
	c.call("listCells", "", "", 403, c.ana...)
	c.at["name"] = "default"
	c.call("listCellTenants", "", "", 200)
	c.at["name"] = "nowhere"
	c.call("forgetCell", "", "", 200)
	c.at["name"] = "ana"
})

var (
	_ = outside(get, api+"/cells", 403)
	_ = outside(get, api+"/cells/:name/tenants", 403)
	_ = outside(del, api+"/cells/:name", 403)
)
