package web

var _ = leg(func(c *tour) {
	c.at["topic"] = "cairn.custom.build.v1.done"
	c.call("getTopic", "", "", 404)
	c.call("registerTopic", "", `{"data_schema":{"required":["ok"]},"description":"A build ended.","ttl":60,"policy":{"read":{"role":"viewer"}}}`, 200)
	c.call("registerTopic", "", `{"data_schema":{}}`, 409)
	c.call("getTopic", "", "", 200)
	c.call("listTopics", "tenant=acme", "", 200)
	c.call("asyncAPI", "", "", 200)
	c.call("publishMessage", "", `{"ok":true}`, 201)
	c.call("publishMessage", "", `{}`, 400)
	c.call("publishMessage", "", `{"ok":true}`, 403, c.ana...)
	c.call("streamTenant", "topic=cairn.custom.%3E", "", 200)
	c.call("streamCluster", "topic=cairn.system.*.v1.*", "", 200)
	c.call("deleteTopic", "", "", 204)
})
