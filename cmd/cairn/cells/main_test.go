// Package cells_test runs cells of two nodes each on a real NATS server.
package cells_test

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/cmd/internal/testnats"
)

func TestMain(m *testing.M) { tc.Main(m) }

const cellSecret = "what-the-cells-of-these-tests-share"

// A world is the cells eu and us. Each one's Admin has a token that names it.
type world struct {
	eu, us *tc.Cluster
	broker *testnats.Server
	js     jetstream.JetStream
}

func newWorld(t *testing.T, args ...string) *world {
	t.Helper()
	broker, err := testnats.Start(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(broker.Stop)
	conn, err := nats.Connect(broker.URL, nats.Timeout(tc.Patience()))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	cell := func(name string) *tc.Cluster {
		return tc.New(t, tc.Options{Args: append([]string{"--cell", name, "--nats-url", broker.URL}, args...), Env: []string{"CAIRN_CELL_SECRET=" + cellSecret}})
	}
	w := &world{eu: cell("eu"), us: cell("us"), broker: broker}
	w.js, err = jetstream.New(conn)
	require.NoError(t, err)

	var starting sync.WaitGroup
	starting.Go(func() { err = w.eu.StartAll() })
	usErr := w.us.StartAll()
	starting.Wait()
	require.NoError(t, errors.Join(err, usErr))
	for _, c := range []*tc.Cluster{w.eu, w.us} {
		c.Admin.Token = c.Admin.Post(tc.API+"/users/admin/tokens", tc.Object{"name": "tests"}).Want(t, http.StatusCreated).Field(t, "token")
	}
	w.settle(t)
	return w
}

// settle waits until every node has both cells whole.
func (w *world) settle(t *testing.T) {
	t.Helper()
	eventually(t, func(t *assert.CollectT) {
		for i := range 4 {
			cells := []*tc.Cluster{w.eu, w.us}[i/2].Admin.On(i).Get(tc.API + "/cells")
			require.Equal(t, []string{"true", "true"}, cells.Column(t, "cells", "completed"))
			require.Equal(t, []string{"true", "true"}, cells.Column(t, "cells", "up"))
		}
	})
}

// everywhere returns a user on each of the four nodes, those of eu first.
func (w *world) everywhere(c tc.Client) (clients []tc.Client) {
	for _, n := range append(w.eu.Nodes[:2:2], w.us.Nodes...) {
		clients = append(clients, c.Via(n.URL))
	}
	return clients
}

// addTenant makes one with the repository docs, which has a.txt.
func addTenant(t *testing.T, c *tc.Cluster, name string) tc.Repo {
	t.Helper()
	c.Admin.Post(tc.API+"/tenants", tc.Object{"name": name}).Want(t, http.StatusCreated)
	r := c.AddRepo(t, name, "docs")
	c.Admin.Put(r.File("a.txt"), fmt.Sprintln("the text of", name)).Want(t, http.StatusCreated)
	return r
}

func eventually(t *testing.T, check func(t *assert.CollectT)) {
	t.Helper()
	tc.Within(t, tc.Patience(), check)
}
