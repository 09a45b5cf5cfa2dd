package cli

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/web/client"
)

func TestTopics(t *testing.T) {
	s := newScene(t)
	const builds = "cairn.custom.build.v1.done"
	s.bob.Write("schema.json", "\ufeff{\"required\": [\"passed\"]}\r\n")
	s.bob.Run("topics", "register", s.Tenant, builds, "schema.json", "--read", "ana").Want(2, "@NAME")
	s.bob.Must("topics", "register", s.Tenant, builds, "schema.json", "--read", "viewer,@ana", "--description", "A build ended.", "--ttl", "1h")
	require.Regexp(t, builds+` +`+s.Tenant+` +viewer,@ana +A build ended`, s.bob.Must("topics", "ls"))
	require.Contains(t, s.bob.Must("topics", "show", s.Tenant, builds), `"passed"`)
	s.bob.Typing(`{}`).Run("topics", "publish", s.Tenant, builds, "-").Want(2, "missing property 'passed'")
	s.bob.Typing(`{`).Run("topics", "publish", s.Tenant, builds, "-").Want(2, "not one JSON value")
	s.bob.Run("topics", "tail").Want(3, "operator")

	var printed strings.Builder
	tail, ended := s.bob.Command("topics", "tail", s.Tenant, "--topic", "cairn.custom.>", "-n", "1", "--json"), make(chan error, 1)
	tail.Stdout = &printed
	go func() { ended <- tail.Run() }()
	for len(ended) == 0 { // nothing says when it has connected
		s.bob.Typing(`{"passed":true}`).Must("topics", "publish", s.Tenant, builds, "-")
		time.Sleep(20 * time.Millisecond)
	}
	require.NoError(t, <-ended)
	var e client.Event
	require.NoError(t, json.Unmarshal([]byte(printed.String()), &e))
	require.JSONEq(t, `{"passed":true}`, string(e.Data))

	s.bob.Must("topics", "rm", s.Tenant, builds)
	s.bob.Run("topics", "show", s.Tenant, builds).Want(4)
}
