package testcluster_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

func TestClientsFollowARestartedNode(t *testing.T) {
	c := testcluster.Start(t, testcluster.Options{})
	ana, r := c.AddUser(t, "ana", "default", "editor").On(1), c.AddRepo(t, "default", "loans")
	ana.Put(r.File("a b"), "text").Want(t, http.StatusCreated)

	require.NoError(t, c.Nodes[1].Restart())
	require.Equal(t, "text", ana.Get(r.File("a b")).Text())
	require.Equal(t, "a b", ana.Events(t, r.Path+"/events?after=1").Next(t).Path)

	c.Nodes[1].Kill()
	require.Error(t, ana.Get(r.File("a b")).Err)
}
