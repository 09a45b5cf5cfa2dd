// Package tenants tests policy, deletion and usage on real nodes.
package tenants

import (
	"fmt"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

var common struct {
	cluster *tc.Cluster
	tenants atomic.Int32
}

// startCommon starts the cluster of the tests that stop no node.
var startCommon = sync.OnceValue(func() (err error) {
	if common.cluster, err = tc.Prepare(tc.Options{Args: []string{"--allow-outbound", "127.0.0.1"}}); err != nil {
		return err
	}
	return common.cluster.StartAll()
})

func TestMain(m *testing.M) {
	tc.Main(m)
	if c := common.cluster; c != nil && c.Close() != nil {
		os.Exit(1)
	}
}

// scene is a tenant whose repository has the file rates, and its admin on the second node.
type scene struct {
	*tc.Cluster
	t          *testing.T
	name, path string
	loans      tc.Repo
	ana        tc.Client
}

func newScene(t *testing.T) scene {
	t.Parallel()
	require.NoError(t, startCommon())
	return sceneIn(t, common.cluster)
}

func sceneIn(t *testing.T, c *tc.Cluster) scene {
	name := fmt.Sprintf("tenant%dx", common.tenants.Add(1))
	c.Admin.Post(tc.API+"/tenants", tc.Object{"name": name}).Want(t, http.StatusCreated)
	s := scene{c, t, name, tc.API + "/tenants/" + name, c.AddRepo(t, name, "loans"), c.AddUser(t, "ana-"+name, name, "admin").On(1)}
	s.ana.Put(s.loans.File("rates"), "four percent").Want(t, http.StatusCreated)
	return s
}

func (s scene) set(policy string) tc.Response {
	s.t.Helper()
	return s.Admin.Patch(s.path, policy).Want(s.t, http.StatusOK)
}

func (s scene) awaitErased() {
	s.t.Helper()
	tc.Within(s.t, tc.Patience(), func(t *assert.CollectT) { s.Admin.Get(s.path).Want(t, http.StatusNotFound) })
}
