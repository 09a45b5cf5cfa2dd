package subscriptions

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/web/client"
)

func TestTheCommands(t *testing.T) {
	s := newScene(t)
	shell := s.Admin.Shell(t)
	run := func(verb string, args ...string) string {
		return shell.Must(append([]string{"subscriptions", verb, s.tenant}, args...)...)
	}
	h := s.receiver(s.Admin, "ci")
	h.secret = strings.TrimSpace(run("set", "ci", files, "--url", h.url))
	run("set", "builds", files)
	s.save(s.loans, "rate.drl")
	require.Regexp(t, `builds +admin +active +1 `, run("ls"))
	require.Contains(t, run("pull", "builds", "--peek"), "rate.drl")
	require.Contains(t, run("pull", "builds", "--json"), `"path":"rate.drl"`)
	require.Empty(t, run("pull", "builds"))
	require.Contains(t, run("rewind", "builds", "start"), "lag is 1")
	run("rm", "builds")
	require.NotContains(t, run("ls"), "builds")

	h.expect("rate.drl", 410)
	id := fmt.Sprint(h.latest("rate.drl", "retrying", 1).ID)
	require.Contains(t, run("log", "ci"), "answered 410")
	run("skip", "ci", id)
	run("redeliver", "ci", id)
	h.expect("rate.drl", 200)
}

func TestConsumeAcknowledgesOnlyWhatWasHandled(t *testing.T) {
	s := newScene(t)
	c, err := client.New(s.Admin.URL(), client.Options{Token: s.Admin.Token})
	require.NoError(t, err)
	builds := s.subscribe(s.Admin, "builds", files)
	s.save(s.loans, "good")
	broken := errors.New("cannot handle it")
	require.ErrorIs(t, c.Subscriber(s.tenant, "builds").Consume(t.Context(), func(events []client.Event) error {
		if events[0].Path == "bad" {
			return broken
		}
		s.save(s.loans, "bad")
		return nil
	}), broken)
	require.Equal(t, []string{"bad"}, paths(builds.drain("")))
}

func TestTheManualsExamples(t *testing.T) {
	s := newScene(t)
	s.tenant, s.loans = "default", s.AddRepo(t, "default", "loans")
	ana := s.user("ana", "editor")
	builds := s.sub(ana, "builds")
	require.Contains(t, ana.Bash(t, tc.Examples(t, "events.md", "sh", "", "Durable subscriptions")), "rules/fee.drl")
	require.Empty(t, builds.pull("").Messages)

	s.save(s.loans, "later.drl")
	script := tc.Examples(t, "events.md", "js", "Durable subscriptions")
	require.Contains(t, ana.Bash(t, "node --input-type=module <<'END'\n"+script+"END\n"), "later.drl")
	require.Empty(t, builds.pull("").Messages)

	h := s.receiver(s.Admin, "ci")
	h.secret = strings.TrimSpace(s.Admin.Bash(t, "RECEIVER="+h.url+"\n"+tc.Examples(t, "events.md", "sh", "", "Webhooks")))
	s.save(s.loans, "pushed.drl")
	h.expect("pushed.drl", http.StatusNoContent)
}
