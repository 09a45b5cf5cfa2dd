package topics

import (
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestTheExamplesOfTheManualWork(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{Nodes: 1})
	c.AddRepo(t, "default", "loans")
	script := tc.Examples(t, "events.md", "sh", "", "Topics", "Following a repository", "Topics of your own")
	out := c.AddUser(t, "ana", "default", "editor").Bash(t, script)
	require.Regexp(t, `(?s)"from".*id: 2\ndata: [^\n]*"cairn.content.file.v1.create".*\{"sequence":\d+,"epoch".*at '/passed': got string, want boolean`, out)
	require.NotContains(t, out, "branch.v1.create")
}
