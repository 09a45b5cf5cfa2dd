package web

var _ = leg(func(c *tour) {
	c.call("lock", "renew=true", "", 404, c.ana...)
	c.call("lock", "ttl=forever&door=web&comment=New+rates", "", 200, c.ana...)
	c.call("requestLock", "hold=tab&ttl=45&door=web&comment=Please", "", 200)
	c.call("listAllLocks", "", "", 200)
	c.call("handOver", "to=admin", "", 200, c.ana...)
	c.call("requestLock", "", "", 200, c.ana...)
	c.call("withdrawRequest", "user=ana", "", 204)
	c.call("handOver", "to=ana", "", 404)
	c.call("lock", "force=true", "", 403, c.ana...)
	c.events(int(c.call("getRepo", "", "", 200)["sequence"].(float64)))
})
