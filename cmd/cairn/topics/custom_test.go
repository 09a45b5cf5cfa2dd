package topics

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestPublishingThroughAnyNodeGivesOneOrderThatOutlivesThem(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{})
	ana := c.AddUser(t, "ana", "default", "editor")
	const second = "cairn.custom.build.v2.done"
	ok(t, register(ana, second, ""))
	stream := ana.On(1).Events(t, inDefault+"/events?topic=cairn.custom.*.v2.*")
	receipts := make([]string, 40)
	var publishers sync.WaitGroup
	for i := range receipts {
		publishers.Go(func() {
			receipts[i] = ana.On(i).Post(topicPath(second)+"/messages", tc.Object{"passed": true, "n": i}).Text()
		})
	}
	publishers.Wait()
	events := stream.Take(t, len(receipts))
	for i, e := range events {
		require.Equal(t, events[0].Sequence+i, e.Sequence)
		require.Equal(t, []string{"2.0", "default", "", "ana"}, []string{e.Version, e.Tenant, e.Repo, e.Actor})
		require.JSONEq(t, fmt.Sprintf(`{"sequence":%d,"epoch":%q}`, e.Sequence, e.Epoch), receipts[int(dataOf(t, e)["n"].(float64))])
	}

	for _, node := range c.Nodes {
		node.Kill()
	}
	require.NoError(t, c.Nodes[1].Start())
	next := publish(ana.On(1), second).Want(t, http.StatusCreated)
	require.JSONEq(t, fmt.Sprintf(`{"sequence":%d,"epoch":%q}`, events[0].Sequence+len(events), events[0].Epoch), next.Text())
	require.Contains(t, tc.NewShell(t).Must("verify", "--git-dir", c.Path()), "Nothing is damaged")
}

func TestRegistrationsAndMessagesThatAreRefused(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{Nodes: 1})
	ana := c.AddUser(t, "ana", "default", "editor")
	stream := c.Admin.Events(t, inDefault+"/events?topic=cairn.custom.%3E&topic=cairn.tenant.topic.%3E")
	ok(t, register(ana, builds, ""))
	refused := func(r tc.Response, status int, reason string) {
		t.Helper()
		require.Contains(t, r.Want(t, status).Field(t, "detail"), reason)
	}
	messages := topicPath(builds) + "/messages"
	refused(ana.Post(messages, `{"passed":"yes"}`), 400, "at '/passed': got string, want boolean")
	refused(ana.Post(messages, `{"passed":true,"passed":1}`), 400, "got number")
	refused(ana.Post(messages, ``), 400, "not JSON")
	refused(ana.Post(messages, fmt.Sprintf(`{"passed":true,"log":"%70000d"}`, 0)), 413, "64 KiB")
	refused(publish(ana, "cairn.custom.other.v1.done"), 404, "Register it")
	refused(publish(c.Admin, "cairn.content.file.v1.create"), 403, "Cairn's own")
	refused(c.Admin.Delete(topicPath("cairn.content.file.v1.create")), 403, "Cairn's own")
	for _, name := range []string{"cairn.content.mine.v1.made", "acme.build.job.v1.done", "cairn.custom.build.done", "cairn.custom.*.v1.done", "cairn.custom.a.v0.b"} {
		refused(register(c.Admin, name, ""), 400, "cairn.custom.TYPE.v1.ACTION")
	}
	refused(ana.Put(topicPath(builds), `{"data_schema":{}}`), 409, "next version")
	refused(ana.Put(topicPath(builds), `{"schema":{}}`), 400, "data_schema")
	refused(register(ana, builds, `,"policy":{"read":{"role":"anyone"}}`), 400, "not a role")
	refused(register(ana, builds, `,"ttl":-1`), 400, "ttl")
	refused(ana.Get(inDefault+"/events?topic=cairn.content"), 400, "five tokens")
	ok(t, c.Admin.Put(tc.API+"/maintenance", `{"read_only":true}`))
	refused(publish(ana, builds), 503, "read-only")
	ok(t, c.Admin.Put(tc.API+"/maintenance", `{"read_only":false}`))

	ok(t, register(ana, builds, `,"description":"Renewed"`), ana.Post(messages, "\ufeff{\"passed\": 1, \"passed\": false,\r\n \"n\": 12345678901234567890}"))
	events := until(t, stream, builds)
	require.Equal(t, []string{"cairn.tenant.topic.v1.register", builds}, topicsOf(events))
	require.Contains(t, events[1].Data, `"data":{"n":12345678901234567890,"passed":false}`)
}

func TestATopicExpiresAndStaysItsOwners(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{})
	ana, bob := c.AddUser(t, "ana", "default", "editor"), c.AddUser(t, "bob", "default", "editor")
	ok(t, register(ana, builds, `,"ttl":3600`), publish(ana.On(1), builds), register(ana, builds, `,"ttl":1`))
	tc.Within(t, 30*time.Second, func(t *assert.CollectT) { assert.NotContains(t, listed(t, ana.On(1)), builds) })
	publish(ana.On(1), builds).Want(t, http.StatusNotFound)
	register(bob, builds, "").Want(t, http.StatusForbidden)
	ok(t, register(ana, builds, ""), publish(ana.On(1), builds))
}
