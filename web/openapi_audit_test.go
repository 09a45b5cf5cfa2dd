package web

var _ = leg(func(c *tour) {
	c.call("listTenantAudit", "", "", 403, c.ana...)
	c.call("listAudit", "cursor="+c.call("listAudit", "limit=2&since=2020-01-01", "", 200)["next"].(string), "", 200)
	c.call("listAudit", "until=yesterday", "", 400)
	c.call("listTenantAudit", "kind=refusal&actor=ana&q=audit", "", 200)
	c.call("listTenantAudit", "export=csv", "", 200)
})
