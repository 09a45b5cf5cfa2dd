package web

var _ = leg(func(c *tour) {
	base := "base=" + c.call("stat", "", "", 200)["id"].(string)
	c.at["id"] = "tab"
	c.call("arrive", "path=rules/rate.drl&ref=main", "", 200)
	c.call("keepDraft", "path=rules/rate.drl&revision=2&"+base, "rate 6\n", 204)
	c.call("listDrafts", "path=rules/rate.drl", "", 200)
	c.call("readDraft", "", "", 200)
	c.call("readDraft", "", "", 404, c.ana...)
	c.call("mergeFile", base, "rate 6\n", 200)
	c.call("mergeFile", "", "rate 6\n", 200)
	c.call("mergeFile", base, "\x00", 409)
	c.call("discardDraft", "revision=2", "", 204)
	c.call("leave", "", "", 204)
})
