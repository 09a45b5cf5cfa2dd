package web

var _ = leg(func(c *tour) {
	c.call("commit", "", `{"changes":[{"op":"put","path":"guide.md","content":"See rules/rate.drl"}]}`, 201)
	c.call("search", "q=see+ra&prefix=true&facets=true&ref=main", "", 200)
	c.call("search", "q=giude", "", 200)
	c.call("listUsages", "ref=main&limit=5&offset=0", "", 200, c.ana...)
	c.call("listUsages", "name=absent", "", 404)
	c.call("listIndexes", "", "", 200)
	c.call("listIndexes", "", "", 403, c.ana...)
	c.call("rebuildIndexes", "", "", 403, c.ana...)
	c.call("rebuildIndexes", "node=absent", "", 404)
	c.call("rebuildIndexes", "", "", 202)
})
