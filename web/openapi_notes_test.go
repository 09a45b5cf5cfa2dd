package web

var _ = leg(func(c *tour) {
	c.call("getNotes", "ref=main", "", 200)
	c.call("describe", "", `{"description":"Rates","version":0,"add_tags":["draft","risk"]}`, 200)
	c.call("describe", "", `{"description":"Other","version":0,"remove_tags":["draft"]}`, 412)
	c.call("listTags", "path=rules", "", 200)
	id := "id=" + c.call("addComment", "", `{"text":"Too high?"}`, 201, c.ana...)["id"].(string)
	c.call("editComment", id, `{"text":"Mine now"}`, 403)
	c.call("editComment", id, `{"text":"Too low?"}`, 200, c.ana...)
	c.call("getNotes", "", "", 200)
	c.call("deleteComment", id, "", 204)
	c.events(int(c.call("getRepo", "", "", 200)["sequence"].(float64)))
})
