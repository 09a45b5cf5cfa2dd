package web

import (
	"fmt"

	"github.com/stretchr/testify/require"
)

var _ = leg(func(c *tour) {
	const change = `"changes":[{"op":"put","path":"rules/rate.drl","content":"rate 5\n","if_match":"*"}]`
	require.Contains(c.t, c.call("listReviewers", "", "", 200)["reviewers"], "ana")
	tip := c.call("propose", "", `{"title":"Raise the rate","reviewers":["ana"],`+change+`}`, 201)["commit"]
	c.at["id"] = "1"
	c.call("openRequest", "", `{"title":"Again","source":"proposal-1"}`, 409)
	c.call("editRequest", "", `{"description":"By a point","state":"closed"}`, 200)
	c.call("openRequest", "", `{"title":"Again","source":"proposal-1","target":"main","reviewers":["ana"]}`, 201)
	c.at["id"] = "2"
	c.call("listRequests", "state=all&source=proposal-1&cursor="+c.call("listRequests", "state=all&limit=1", "", 200)["next"].(string), "", 200)
	c.call("listMyRequests", "", "", 200, c.ana...)
	c.at["comment"] = c.call("commentOnRequest", "", `{"text":"Why?","path":"rules/rate.drl","line":1}`, 201, c.ana...)["id"].(string)
	c.call("reviewRequest", "", fmt.Sprintf(`{"verdict":"approve","commit":%q,"text":"Fine"}`, tip), 200, c.ana...)

	target := c.call("saveFile", "", "rate 6\n", 200, "If-Match", "*")["commit"]
	c.call("getRequest", "", "", 200)
	c.call("mergeRequest", "", fmt.Sprintf(`{"commit":%q}`, tip), 409)
	c.call("listConflicts", "path=rules/rate.drl", "", 200)
	resolved := c.call("updateRequest", "", fmt.Sprintf(`{"commit":%q,"target_commit":%q,"resolutions":[{"path":"rules/rate.drl","hunks":[{"take":"both"}]}]}`, tip, target), 200)["commit"]
	c.call("listRequestComments", "", "", 200)
	c.call("deleteRequestComment", "", "", 204)
	c.call("mergeRequest", "", fmt.Sprintf(`{"commit":%q}`, tip), 412)
	c.call("mergeRequest", "", fmt.Sprintf(`{"method":"squash","commit":%q,"delete_branch":true}`, resolved), 200)
	c.call("revertRequest", "", `{"propose":true}`, 201)
	c.call("revertRequest", "", `{}`, 200)
	c.call("getRequest", "", "", 200)
	c.events(int(c.call("getRepo", "", "", 200)["sequence"].(float64)))
})
