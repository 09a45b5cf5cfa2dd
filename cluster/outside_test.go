package cluster

import (
	"bytes"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
)

func TestPeersAreReachedFromOutsideWithTheSecretAlone(t *testing.T) {
	s := newSite(t)
	outside := s.config("outside")
	peers, err := Peers(outside)
	require.NoError(t, err)
	require.Empty(t, peers)
	require.NoDirExists(t, outside.Dir)

	a := s.join("a")
	require.NoError(t, s.join("stopped").Close())
	peers, err = Peers(outside)
	require.NoError(t, err)
	require.Equal(t, []Peer{{"default", "a", "1.2.3", a.roster.self.Started, a.mesh.addresses}}, peers)
	address, err := Reach(t.Context(), outside, peers[0])
	require.NoError(t, err)
	require.Equal(t, a.mesh.addresses[0], address)
	require.Equal(t, []string{"a up", "stopped down"}, s.states(a))

	outside.Secret = bytes.Repeat([]byte{8}, SecretSize)
	_, err = Reach(t.Context(), outside, peers[0])
	require.ErrorContains(t, err, "certificate")
}

func TestTryFindsWrongCredentialsAndPermissions(t *testing.T) {
	only := &server.SubjectPermission{Allow: []string{"cairn-nodes.c0ffee.>"}}
	_, address := runNATS(t, &server.Options{Users: []*server.User{
		{Username: "ana", Password: "hunter2", Permissions: &server.Permissions{Publish: only, Subscribe: only}},
	}})
	hosts, err := External{URL: "ana:hunter2@" + address}.Try("c0ffee")
	require.NoError(t, err)
	require.Equal(t, address, hosts)

	_, err = External{URL: "ana:hunter2@" + address}.Try("beef")
	require.ErrorContains(t, err, "Permissions Violation")
	_, err = External{URL: "ana:hunter3@" + address}.Try("c0ffee")
	require.ErrorContains(t, err, "Authorization Violation")
}
