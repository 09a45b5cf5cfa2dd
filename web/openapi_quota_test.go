package web

import "github.com/stretchr/testify/require"

var _ = leg(func(c *tour) {
	c.call("commit", "", `{"changes":[{"op":"put","path":".gitattributes","content":"*.bin filter=lfs"},{"op":"put","path":"a.bin","content":"old"}]}`, 201)
	c.call("commit", "", `{"changes":[{"op":"put","path":"a.bin","content":"newer","if_match":"*"}]}`, 201)
	c.call("listOldVersions", "path=a/../b", "", 400)
	require.EqualValues(c.t, 3, c.call("listOldVersions", "path=a.bin&before=2999-01-01T00:00:00Z&uncommitted=true&limit=1", "", 200)["bytes"])
	c.call("purgeOldVersions", "", `{}`, 403, c.ana...)
	require.EqualValues(c.t, 1, c.call("purgeOldVersions", "", `{}`, 200)["count"])
})
