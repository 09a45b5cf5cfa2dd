// Package subscriptions tests durable subscriptions and webhooks on real nodes.
package subscriptions

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

const (
	files      = "cairn.content.file.>"
	everything = "cairn.>"
)

var loopbackAllowed = tc.Options{Args: []string{"--allow-outbound", "127.0.0.1"}}

// common is the cluster of the tests that stop no node. Each has a tenant of its own there.
var common = tc.Common{Options: loopbackAllowed}

func TestMain(m *testing.M) { common.Main(m) }

// scene is a tenant with the repository loans.
type scene struct {
	*tc.Cluster
	t      *testing.T
	tenant string
	loans  tc.Repo
}

func newScene(t *testing.T) scene {
	t.Parallel()
	c, tenant := common.Cluster(t), fmt.Sprint("t", common.Next())
	c.Admin.Post(tc.API+"/tenants", tc.Object{"name": tenant}).Want(t, http.StatusCreated)
	return scene{c, t, tenant, c.AddRepo(t, tenant, "loans")}
}

func ownCluster(t *testing.T, o tc.Options) scene {
	t.Parallel()
	c := tc.Start(t, o)
	return scene{c, t, "default", c.AddRepo(t, "default", "loans")}
}

func (s scene) user(name, role string) tc.Client {
	return s.AddUser(s.t, name+"-"+s.tenant, s.tenant, role)
}

func (s scene) member(user tc.Client) string {
	return tc.API + "/tenants/" + s.tenant + "/members/" + user.Name
}

func (s scene) save(r tc.Repo, paths ...string) {
	s.t.Helper()
	for _, path := range paths {
		s.Admin.Put(r.File(path), path).Want(s.t, http.StatusCreated)
	}
}

// saveMany makes one commit of n files, and returns their paths in the order of their events.
func (s scene) saveMany(r tc.Repo, folder string, n int) (paths []string) {
	s.t.Helper()
	var changes []tc.Object
	for i := range n {
		paths = append(paths, fmt.Sprintf("%s/%05d", folder, i))
		changes = append(changes, tc.Object{"op": "put", "path": paths[i], "content": folder})
	}
	s.Admin.Post(r.Path+"/commits", tc.Object{"changes": changes}).Want(s.t, http.StatusCreated)
	return paths
}

// sub is a subscription as one user sees it on one node.
type sub struct {
	tc.Client
	t    *testing.T
	path string
}

func (s scene) sub(user tc.Client, name string) sub {
	return sub{user, s.t, tc.API + "/tenants/" + s.tenant + "/subscriptions/" + name}
}

func (s scene) subscribe(user tc.Client, name string, topics ...string) sub {
	s.t.Helper()
	made := s.sub(user, name)
	user.Put(made.path, tc.Object{"topics": topics}).Want(s.t, http.StatusOK)
	return made
}

func (s sub) on(node int) sub { return sub{s.On(node), s.t, s.path} }

type pulled struct {
	Messages []tc.Event
	Cursor   string
}

func (s sub) pull(query string) (p pulled) {
	s.t.Helper()
	s.Get(s.path+"/messages?"+query).Want(s.t, http.StatusOK).JSON(s.t, &p)
	require.NotNil(s.t, p.Messages)
	return p
}

func (s sub) ack(cursor string) tc.Response {
	return s.Post(s.path+"/ack", tc.Object{"cursor": cursor})
}

// drain pulls and acknowledges until nothing is left, each call through another node.
func (s sub) drain(query string) (events []tc.Event) {
	s.t.Helper()
	for i := 0; ; i++ {
		p := s.on(i).pull(query)
		if len(p.Messages) == 0 {
			return events
		}
		events = append(events, p.Messages...)
		s.on(i+1).ack(p.Cursor).Want(s.t, http.StatusNoContent)
	}
}

func (s sub) rewind(to string) tc.Response {
	return s.Post(s.path+"/rewind", tc.Object{"to": to})
}

type status struct {
	Owner, State, Detail, Secret string
	Lag                          int
	LagExact                     bool `json:"lag_exact"`
}

func (s sub) status(t tc.T) (now status) {
	t.Helper()
	s.Get(s.path).Want(t, http.StatusOK).JSON(t, &now)
	return now
}

func paths(events []tc.Event) (all []string) {
	for _, e := range events {
		all = append(all, e.Path)
	}
	return all
}

func topics(events []tc.Event) (all []string) {
	for _, e := range events {
		all = append(all, e.Topic)
	}
	return all
}
