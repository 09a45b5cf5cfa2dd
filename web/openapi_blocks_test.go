package web

import (
	"strings"

	"github.com/stretchr/testify/require"
)

var _ = leg(func(c *tour) {
	c.call("commit", "", `{"changes":[{"op":"put","path":".gitattributes","content":"*.bin filter=lfs"},
		{"op":"put","path":"a.bin","content":"`+strings.Repeat("spare", 100_000)+`"}]}`, 201)
	c.call("listDomains", "q=acme&limit=1", "", 200)
	c.call("startScrub", "", "", 202)
	c.call("getScrub", "", "", 200)
	c.at["id"] = c.call("getRepo", "", "", 200)["id"].(string)
	c.call("deleteRepo", "", "", 204)
	c.call("purgeRepo", "", "", 204)
	c.call("collectBlocks", "", `{"domain":"absent"}`, 404)
	c.call("getReceipt", "", "", 404)
	c.at["id"] = c.call("collectBlocks", "", `{}`, 201)["id"].(string)
	for _, id := range []string{"listDomains", "listReceipts", "getReceipt", "collectBlocks", "restoreBlocks", "purgeBlocks", "getScrub", "startScrub"} {
		c.call(id, "", "", 403, c.ana...)
	}
	c.call("purgeBlocks", "", "", 409)
	c.call("restoreBlocks", "", "", 200)
	c.at["id"] = c.call("collectBlocks", "", `{"window":0}`, 201)["id"].(string)
	c.call("purgeBlocks", "", "", 200)
	require.Equal(c.t, "purged", c.call("getReceipt", "", "", 200)["state"])
	c.call("listReceipts", "", "", 200)
})
