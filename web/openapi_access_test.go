package web

var _ = leg(func(c *tour) {
	c.at["group"], c.at["user"], c.at["name"] = "auditors", "ana", "ana"
	c.call("createGroup", "", `{"name":"auditors","role":"viewer","claims":["/acme/audit"]}`, 201)
	c.call("createGroup", "", `{"name":"auditors"}`, 409)
	c.call("setGroup", "", `{"role":"","members":["admin"]}`, 200)
	c.call("addToGroup", "", "", 204)
	c.call("listGroups", "", "", 200)
	c.call("setGroupRole", "", `{"role":"admin"}`, 200)
	c.call("setUserRole", "", `{"role":"viewer"}`, 200, c.ana...)
	c.call("listRoles", "", "", 200)
	c.call("listAllRoles", "", "", 200)
	c.call("removeUserRole", "", "", 204)
	c.call("removeGroupRole", "", "", 204)
	c.call("removeFromGroup", "", "", 204)
	c.call("deleteGroup", "", "", 204)
	c.call("createToken", "", `{"name":"narrow","scope":"read","tenant":"acme","repo":"`+c.at["repo"]+`","expires":"2999-01-01T00:00:00Z"}`, 201)
	c.call("listTokens", "", "", 200)
})
