package jetstream_test

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
	"github.com/cairnrepo/cairn/watch/relay"
)

func TestEveryEventHasItsSubjectOnceJetStreamIsSwitchedOn(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	withJetStream := b.config + "max_payload: 8192"
	b.config = ""
	s := prepare(t, 1, b.start().address).start()
	s.save(0, s.loans, 2)
	found := s.Repo("my team", "_a.b*")
	require.NoError(t, os.MkdirAll(found.Dir, 0o700))
	gittest.Run(t, found.Dir, "init", "--bare", "--initial-branch=main")
	s.save(0, found, 1)
	large := tc.API + "/tenants/default/topics/cairn.custom.report.v2.done"
	s.Admin.Put(large, `{"data_schema": {}}`).Want(t, http.StatusOK)
	s.Admin.Post(large+"/messages", `"`+strings.Repeat("x", 9000)+`"`).Want(t, http.StatusCreated)
	s.Admin.Post(large+"/messages", `"small"`).Want(t, http.StatusCreated)
	require.NotContains(t, s.Output(), "JetStream")

	b.kill()
	b.config = withJetStream
	b.start()
	s.await(0, s.loans, found)
	renamed := s.Repo("default", "credit")
	s.Admin.Patch(s.loans.Path, tc.Object{"name": renamed.Name}).Want(t, http.StatusOK)
	s.Admin.Post(renamed.Path+"/releases", tc.Object{"name": "v1"}).Want(t, http.StatusCreated)
	s.save(0, renamed, 3)
	s.await(0, renamed)
	s.Admin.Delete(renamed.Path).Want(t, http.StatusNoContent)

	eventually(t, func(t *assert.CollectT) {
		bySubject := map[string][]message{}
		for _, messages := range s.audit(0, found) {
			for _, m := range messages {
				bySubject[m.Subject] = append(bySubject[m.Subject], m)
			}
		}
		for subject, count := range map[string]int{
			"cairn.content.file.v1.create.default.loans":         2,
			"cairn.content.repo.v1.rename.default.credit":        1,
			"cairn.content.file.v1.create.default.credit":        3,
			"cairn.workflow.release.v1.create.default.credit":    1,
			"cairn.content.repo.v1.delete.default.credit":        1,
			"cairn.content.file.v1.create.my%20team.%5Fa%2Eb%2A": 1,
			"cairn.content.repo.v1.create.default._":             1,
			"cairn.custom.report.v2.done.default._":              2,
			"cairn.system.node.v1.up._._":                        1,
		} {
			require.Len(t, bySubject[subject], count, subject)
		}
		reports := bySubject["cairn.custom.report.v2.done.default._"]
		require.Equal(t, "2.0", reports[0].Header.Get("Cairn-Version"))
		require.Regexp(t, `^9\d\d\d$`, reports[0].Header.Get("Cairn-Truncated"))
		require.NotContains(t, string(reports[0].RawStreamMsg.Data), `"data"`)
		require.Empty(t, reports[1].Header.Get("Cairn-Truncated"))
		require.Contains(t, string(reports[1].RawStreamMsg.Data), `"data":"small"`)
	})
	requirePrivate(t, filepath.Join(b.store(), "jetstream"), 0o077)
	requirePrivate(t, s.Path(".cairn", "ledgers"), 0o007)
}

func requirePrivate(t *testing.T, root string, others fs.FileMode) {
	files := 0
	require.NoError(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			files++
			assert.Zero(t, info.Mode()&others, path)
		}
		return nil // a file may go meanwhile
	}))
	require.Greater(t, files, 5)
}

func TestTheOperatorsStreamIsObeyed(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start()
	s := prepare(t, 1, b.address)
	s.configure(func(c *jetstream.StreamConfig) { c.Retention = jetstream.InterestPolicy })
	s.start().save(0, s.loans, 10)
	s.awaitLog("make it again with the retention limits")
	require.NoError(t, s.Nodes[0].Stop())
	require.NoError(t, s.js.DeleteStream(t.Context(), relay.StreamName))
	s.configure(func(c *jetstream.StreamConfig) { c.Subjects = []string{"cairn.content.>"} })
	require.NoError(t, s.Nodes[0].Start())
	s.awaitLog("does not take the subjects cairn.workflow.>")
	require.False(t, s.relaying(0))

	t.Log("full")
	s.save(0, s.loans, 90)
	s.configure(func(c *jetstream.StreamConfig) { c.MaxMsgs, c.Discard = 37, jetstream.DiscardNew })
	s.awaitLog("maximum messages exceeded")
	require.EqualValues(t, 37, s.stream().CachedInfo().State.Msgs)
	s.configure(func(*jetstream.StreamConfig) {})
	last := len(s.audit(0, s.loans)[s.journal(s.loans)])

	t.Log("purged")
	require.NoError(t, s.stream().Purge(t.Context()))
	require.NoError(t, s.Nodes[0].Stop())
	b.kill()
	b.start()
	require.NoError(t, s.Nodes[0].Start())
	s.save(0, s.loans, 2)
	require.Equal(t, span(last+1, last+2), sequences(s.await(0, s.loans)[s.journal(s.loans)]))

	t.Log("limited")
	s.configure(func(c *jetstream.StreamConfig) { c.MaxMsgs = 20 })
	before := s.stream().CachedInfo().State.LastSeq
	s.save(0, s.loans, 100)
	eventually(t, func(t *assert.CollectT) { assert.Greater(t, s.stream().CachedInfo().State.LastSeq, before+99) })
	require.NoError(t, s.Nodes[0].Restart())
	s.save(0, s.loans, 1)
	s.await(0, s.loans)
	require.Less(t, s.stream().CachedInfo().State.LastSeq, before+110, "only the nodes' own events come on top")

	t.Log("deleted")
	require.NoError(t, s.js.DeleteStream(t.Context(), relay.StreamName))
	s.audit(0, s.loans)
}
