// Package tenants tests policy, deletion and usage on real nodes.
package tenants

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

var common = tc.Common{Options: tc.Options{Args: []string{"--allow-outbound", "127.0.0.1"}}}

func TestMain(m *testing.M) { common.Main(m) }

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
	return sceneIn(t, common.Cluster(t))
}

func sceneIn(t *testing.T, c *tc.Cluster) scene {
	name := fmt.Sprintf("tenant%dx", common.Next())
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
