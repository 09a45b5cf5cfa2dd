package web

var _ = leg(func(c *tour) {
	c.call("startUpload", "", `{"size":1099511627776}`, 413)
	c.at["id"] = c.call("startUpload", "", `{"size":7}`, 201)["id"].(string)
	save := `{"changes":[{"op":"put","path":"new.drl","upload":"` + c.at["id"] + `"}]}`
	c.call("appendUpload", "offset=0", "rate", 200)
	c.call("appendUpload", "offset=0", "rate", 409)
	c.call("getUpload", "", "", 200)
	c.call("getUpload", "", "", 404, c.ana...)
	c.call("commit", "", save, 409)
	c.call("appendUpload", "offset=4", " 5\n", 200)
	c.call("commit", "", save, 201)
	c.call("cancelUpload", "", "", 404)
	c.at["id"] = c.call("startUpload", "", `{"size":7}`, 201)["id"].(string)
	c.call("cancelUpload", "", "", 204)
})
