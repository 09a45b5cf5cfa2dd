// Package e2e tests the cairn binary from outside: real processes, HTTP and stock git.
//
// The tests named TestCluster also run with each node on its own NFS client;
// see package testcluster.
package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

const api = tc.API

type object = tc.Object

// common is the cluster of all the tests that need none of their own.
var common tc.Common

func TestMain(m *testing.M) { common.Main(m) }

// unique returns a name that no other test has.
func unique(stem string) string { return fmt.Sprint(stem, common.Next()) }

// scene is a tenant of one test's own, with an empty repository and two editors.
type scene struct {
	tc.Repo
	t       *testing.T
	cluster *tc.Cluster
	// ana and admin are on node 0, and bob on node 1.
	admin, ana, bob tc.Client
}

// newScene makes the test parallel, and sets it on the common cluster.
func newScene(t *testing.T) *scene {
	t.Helper()
	t.Parallel()
	return sceneOn(t, common.Cluster(t))
}

func sceneOn(t *testing.T, c *tc.Cluster) *scene {
	t.Helper()
	tenant := unique("team")
	c.Admin.Post(api+"/tenants", object{"name": tenant}).Want(t, http.StatusCreated)
	s := &scene{Repo: c.AddRepo(t, tenant, "loans"), t: t, cluster: c, admin: c.Admin}
	s.ana, s.bob = s.member("ana", "editor"), s.member("bob", "editor").On(1)
	return s
}

// at returns the scene with another of the tenant's repositories, which need not exist.
func (s *scene) at(name string) *scene {
	other := *s
	other.Repo = s.cluster.Repo(s.Tenant, name)
	return &other
}

func (s *scene) member(stem, role string) tc.Client {
	s.t.Helper()
	return s.cluster.AddUser(s.t, unique(stem), s.Tenant, role)
}

// everywhere returns the operator on each node.
func (s *scene) everywhere() (clients []tc.Client) {
	for i := range s.cluster.Nodes {
		clients = append(clients, s.admin.On(i))
	}
	return clients
}

func (s *scene) tenantPath() string { return api + "/tenants/" + s.Tenant }
func (s *scene) reposPath() string  { return api + "/repos/" + s.Tenant }

// git runs stock git in the bare repository.
func (s *scene) git(args ...string) string {
	s.t.Helper()
	return gittest.Run(s.t, s.Dir, args...)
}

func (s *scene) fsck() {
	s.t.Helper()
	gittest.Fsck(s.t, s.Dir)
}

// find returns the first group of a pattern that must match.
func find(t *testing.T, pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	require.NotNil(t, match, "%s is not in:\n%s", pattern, text)
	return match[1]
}

// together runs n calls at once, and returns their results in order.
func together[T any](n int, call func(i int) T) []T {
	results := make([]T, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { results[i] = call(i) })
	}
	wg.Wait()
	return results
}
