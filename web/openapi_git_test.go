package web

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

var _ = leg(func(c *tour) {
	c.call("createBranch", "", `{"name": "gone"}`, 201)
	c.at["branch"] = "gone"
	c.call("deleteBranch", "", "", 204)
	require.Len(c.t, c.call("listFormerTips", "", "", 200)["tips"], 1)

	source := gittest.Work(c.t, map[string]string{"a.txt": "a"})
	c.at["id"] = c.call("startImport", "", fmt.Sprintf(`{"name": "moved-in", "url": %q}`, source), 202)["id"].(string)
	for c.call("getImport", "", "", 200)["state"] == "running" {
		time.Sleep(10 * time.Millisecond)
	}
	require.Equal(c.t, "done", c.call("listImports", "", "", 200)["imports"].([]any)[0].(object)["state"])
	c.call("cancelImport", "", "", 204)
	c.call("getImport", "", "", 404)
})
