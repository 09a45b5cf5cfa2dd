package jetstream_test

import (
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// moveAway saves in a site, and then moves its tenant to a new cell.
func moveAway(t *testing.T, old *site, b *broker) *site {
	next := &site{Cluster: tc.Start(t, tc.Options{Nodes: 1, Args: []string{"--nats-url", b.address, "--cell", "us"}}), t: t, js: old.js}
	next.id = next.Admin.Get(tc.API+"/cluster").Field(t, "id")
	old.AddUser(t, "ana", "default", "editor")
	old.save(0, old.loans, 20)
	old.audit(0, old.loans)
	said := tc.NewShell(t).Must("move-tenant", "default", "--git-dir", old.Path(), "--to-cell", "us", "--to-git-dir", next.Path(), "--settle", "0")
	require.NotContains(t, said, "behind")
	next.Admin.Post(tc.API+"/repos/default", tc.Object{"name": "more"}).Want(t, http.StatusCreated)
	next.save(0, old.loans, 3)
	next.await(0, old.loans)
	return next
}

func TestWhatTheBrokerLosesOfAMovedTenantIsSentAgain(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start()
	old := prepare(t, 1, b.address).start()
	old.save(0, old.loans, 1)
	old.await(0, old.loans)
	rollBack := b.remember()
	next := moveAway(t, old, b)
	require.NoError(t, next.Nodes[0].Stop()) // so it has saved its position
	rollBack()
	require.NoError(t, next.Nodes[0].Start())
	next.audit(0, old.loans)
}

func TestAMovedTenantsEventsLandOnce(t *testing.T) {
	t.Parallel()
	b := newBroker(t).start()
	next := moveAway(t, prepare(t, 1, b.address).start(), b)

	counts, stream := map[string]int{}, next.stream()
	for at := range stream.CachedInfo().State.LastSeq {
		raw, err := stream.GetMsg(t.Context(), at+1)
		require.NoError(t, err)
		journal := raw.Header.Get("Cairn-Journal")
		counts[journal]++
		require.Equal(t, strconv.Itoa(counts[journal]), raw.Header.Get("Cairn-Sequence"), raw.Subject)
		counts[raw.Subject]++
	}
	require.Equal(t, 1, counts["cairn.tenant.lifecycle.v1.create.default._"])
	require.Equal(t, 1, counts["cairn.identity.member.v1.add.default._"])
}
