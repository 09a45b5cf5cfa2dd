package web

var _ = leg(func(c *tour) {
	c.call("updateTenant", "", `{"max_file_bytes":1000000000,"max_concurrent":null}`, 200)
	c.call("updateTenant", "", `{"max_file_bytes":0}`, 403, c.ana...)
	c.call("updateTenant", "", `{"max_file_bytes":0,"revision":99}`, 412)
	c.call("updateTenant", "", `{"max_file_bytes":0}`, 200)
})
