package web

var _ = leg(func(c *tour) {
	c.at["repo"], c.at["path"] = "sample", ""
	c.call("createRepo", "", `{"name":"sample","sample":true}`, 201)
	c.call("lastChanges", "ref=main", "", 200)
	c.call("findPaths", "q=readme&limit=1", "", 200)
	c.call("downloadZip", "name=README.md&name=rules", "", 200)
	form := "--b\r\nContent-Disposition: form-data; name=\"a%20b.txt\"\r\n\r\ntext\r\n--b--\r\n"
	c.call("uploadFiles", "message=Add", form, 201, "Content-Type", "multipart/form-data; boundary=b")
	c.call("uploadFiles", "replace=true", form, 200, "Content-Type", "multipart/form-data; boundary=b")
	c.call("commit", "", `{"changes":[{"op":"delete","path":"rules"}]}`, 201)
	c.call("listDeleted", "limit=1", "", 200)
	c.call("activity", "before=5&limit=2", "", 200)
})
