package topics

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// dieBeforeTheEvent kills node 0 once a change of its making shows on node 1, having kept all from a ledger until then.
func dieBeforeTheEvent(t *testing.T, c *tc.Cluster, ledger string, change func() tc.Response, shows func(*assert.CollectT)) {
	stage := c.Path(".cairn", "ledgers", ledger+".git", "cairn", "stage")
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) { // no turn can begin without that folder
		require.NoError(t, os.RemoveAll(stage))
		require.NoError(t, os.WriteFile(stage, nil, 0o600))
	})
	answer := make(chan tc.Response, 1)
	go func() { answer <- change() }()
	tc.Within(t, tc.Patience(), shows)
	c.Nodes[0].Kill()
	<-answer
	require.NoError(t, os.Remove(stage))
}

func TestIdentityEventsComeOnceAndInOrderThoughTheirNodeDies(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{})
	other := c.Admin.On(1)
	stream := other.Events(t, everything+"?topic=cairn.identity.%3E")
	ana := c.AddUser(t, "ana", "default", "")
	events := stream.Take(t, 2)
	require.Equal(t, []string{"cairn.identity.user.v1.create", "cairn.identity.token.v1.create"}, topicsOf(events))
	require.Equal(t, []any{"admin", "", "ana"}, []any{events[0].Actor, events[0].Tenant, dataOf(t, events[0])["name"]})
	require.NotContains(t, events[1].Data, ana.Token)
	require.NotContains(t, events[1].Data, "hash")

	// The tenant's ledger is written first. So the second time it has the event already, while the cluster's says that it is due.
	for i, ledger := range []string{"default", ".cluster"} {
		role := []string{"viewer", "editor"}[i]
		dieBeforeTheEvent(t, c, ledger, func() tc.Response { return c.Admin.Put(inDefault+"/members/ana", tc.Object{"role": role}) },
			func(t *assert.CollectT) { assert.Contains(t, other.Get(inDefault+"/members").Text(), role) })
		e := stream.Next(t)
		require.Equal(t, []any{"admin", "default", tc.Object{"name": "ana", "role": role}}, []any{e.Actor, e.Tenant, dataOf(t, e)})
		require.NoError(t, c.Nodes[0].Start())
	}
	ok(t, other.Delete(inDefault+"/members/ana"))
	require.Equal(t, "cairn.identity.member.v1.remove", stream.Next(t).Topic)
}

func TestARepositoryIsCreatedAndPurgedOnceThoughItsNodeDies(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{})
	other, loans := c.Admin.On(1), c.Repo("default", "loans")
	stream := other.Events(t, inDefault+"/events?topic=cairn.content.repo.v1.create&topic=cairn.content.repo.v1.purge")
	next := func() []any {
		e := stream.Next(t)
		return []any{filepath.Ext(e.Topic), e.Actor, dataOf(t, e)["name"]}
	}
	dieBeforeTheEvent(t, c, "default", func() tc.Response { return c.Admin.Post(tc.API+"/repos/default", `{"name":"loans"}`) },
		func(t *assert.CollectT) { other.Get(loans.Path).Want(t, http.StatusOK) })
	require.Equal(t, []any{".create", "cairn", "loans"}, next())

	require.NoError(t, c.Nodes[0].Start())
	ok(t, c.Admin.Delete(loans.Path))
	trashed := inDefault + "/trash/" + other.Get(inDefault+"/trash").Column(t, "repos", "id")[0]
	dieBeforeTheEvent(t, c, "default", func() tc.Response { return c.Admin.Delete(trashed) },
		func(t *assert.CollectT) { assert.Empty(t, other.Get(inDefault+"/trash").Column(t, "repos", "id")) })
	require.NoError(t, c.Nodes[0].Start())
	require.Equal(t, []any{".purge", "admin", "loans"}, next())

	c.AddRepo(t, "default", "loans")
	require.Equal(t, []any{".create", "admin", "loans"}, next())
	require.Equal(t, "0", other.Get(loans.Path).Field(t, "sequence"))
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) {
		left, _ := filepath.Glob(c.Path(".cairn", "purged", "default", "*"))
		assert.Empty(t, left)
	})
	require.NoError(t, os.Rename(loans.Dir, filepath.Join(filepath.Dir(loans.Dir), "copied.git")))
	ok(t, other.Get(c.Repo("default", "copied").Path))
	require.Equal(t, []any{".create", "cairn", "copied"}, next())
}

func TestNodesComeAndGoOnce(t *testing.T) {
	t.Parallel()
	c := tc.New(t, tc.Options{Nodes: 3})
	require.NoError(t, c.Nodes[0].Start())
	require.NoError(t, c.Nodes[1].Start())
	stream, third := c.Admin.Events(t, everything+"?topic=cairn.system.node.%3E"), c.Nodes[2]
	next := func(action string) any {
		t.Helper()
		e := stream.Next(t)
		for dataOf(t, e)["name"] != "n2" {
			e = stream.Next(t)
		}
		require.Equal(t, "cairn.system.node.v1."+action, e.Topic)
		return dataOf(t, e)["started"]
	}
	require.NoError(t, third.Start())
	first := next("up")
	third.Kill()
	require.NoError(t, third.Start())
	require.Equal(t, first, next("down"))
	second := next("up")
	require.NotEqual(t, first, second)
	third.Kill()
	require.Equal(t, second, next("down"))
}

func TestADamagedJournalStopsNoLiveStream(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{Nodes: 1})
	loans, cards := c.AddRepo(t, "default", "loans"), c.AddRepo(t, "default", "cards")
	ok(t, c.Admin.Put(cards.File("old"), "1"))
	require.NoError(t, c.Nodes[0].Stop())
	first, _ := filepath.Glob(filepath.Join(cards.Dir, "cairn", "journal", "*", "1"))
	sound, err := os.ReadFile(first[0])
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(first[0], []byte("damaged"), 0o600))
	require.NoError(t, c.Nodes[0].Start())

	stream := c.Admin.Events(t, inDefault+"/events?topic=cairn.content.file.%3E")
	ok(t, c.Admin.Put(loans.File("meanwhile"), "1"))
	require.Equal(t, "meanwhile", stream.Next(t).Path)
	require.NoError(t, os.WriteFile(first[0], sound, 0o600))
	ok(t, c.Admin.Put(cards.File("mended"), "1"))
	require.Equal(t, "mended", stream.Next(t).Path, "its past is not replayed")
}
