package web

var _ = []*probe{
	outside(get, api+"/styles", 403),
	outside(get, ofStyle, 403),
	outside(put, ofStyle, 403).sending(`{"light_css":""}`),
	outside(patch, ofStyle, 403).sending(`{"name":"other"}`),
	outside(del, ofStyle, 403),
	outside(get, ofStyle+"/:file", 403),
	outside(post, api+"/style-previews", 403).sending(`{"light_css":""}`),
}

var _ = leg(func(c *tour) {
	name := c.at["name"]
	defer func() { c.at["name"] = name }()
	c.at["name"] = "brand"
	const draft = `{"light_theme":{"primary":"#a12"},"light_css":"a{color:red}","dark_css":"a{color:pink}",
		"images":{"logo":{"content_base64":"PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciLz4="}}}`
	c.call("previewStyle", "", draft, 200)
	c.call("saveStyle", "", draft, 403, c.ana...)
	c.call("saveStyle", "", `{"light_css":"a{"}`, 400)
	c.call("saveStyle", "", `{"dark_css":"a{}"}`, 400)
	c.call("saveStyle", "", draft, 200)
	c.call("saveStyle", "", `{"light_css":"","revision":0}`, 409)
	c.call("saveStyle", "", `{"light_css":"","revision":7}`, 412)
	c.call("listStyles", "", "", 200)
	c.call("getStyle", "", "", 200)
	c.call("updateTenant", "", `{"style":"brand","styles_from":{"9.1":"brand"}}`, 200)
	c.at["file"] = c.call("getTenantStyle", "", "", 200, c.ana...)["dark_hash"].(string) + ".css"
	c.call("getTenantStyleFile", "", "", 200, c.ana...)
	c.call("getStyleFile", "", "", 200)
	c.at["file"] = "unknown.css"
	c.call("getTenantStyleFile", "", "", 404)
	c.call("deleteStyle", "", "", 409)
	c.call("updateTenant", "", `{"style":null,"styles_from":null}`, 200)
	c.call("renameStyle", "", `{"name":"former"}`, 200)
	c.at["name"] = "former"
	c.call("deleteStyle", "", "", 204)
})
