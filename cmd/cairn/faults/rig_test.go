package faults

import (
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

const (
	repoFolder = "default/assets.git"
	// quietFile is saved by the tests themselves, and never by the load.
	quietFile = "rules/quiet.txt"
	// lockedFile is likewise only locked.
	lockedFile = "rules/locked.txt"
)

// member is a node with its supervisor.
type member struct {
	*testcluster.Node
	supervisor
	address atomic.Value // unlike the node's URL, it can be read during a restart
}

func (m *member) url() string { return m.address.Load().(string) }

func (m *member) repoDir() string { return filepath.Join(m.Options.GitDir, repoFolder) }

func (m *member) start(t *testing.T) {
	t.Helper()
	require.NoError(t, m.Start())
	m.address.Store(m.URL)
}

// kill takes the address away first, because another test's node may get the port next.
func (m *member) kill() {
	m.address.Store("")
	m.Kill()
}

func (m *member) signal(t *testing.T, signal syscall.Signal) {
	t.Helper()
	require.NoError(t, m.Signal(signal))
}

// rig is a cluster with one repository, and the record of all that was asked of it.
type rig struct {
	t         *testing.T
	cluster   *testcluster.Cluster
	nodes     []*member
	users     map[string]testcluster.Client
	repo      testcluster.Repo
	history   *history
	followers []*follower
}

// prepareRig starts no node yet.
func prepareRig(t *testing.T, nodes int) *rig {
	t.Helper()
	binary, err := faultBinary()
	require.NoError(t, err)
	r := &rig{t: t, history: &history{}}
	members := make([]*member, nodes)
	settings := make([]string, nodes)
	for i := range members { // first, so that the sockets outlast the nodes
		members[i] = &member{}
		settings[i] = members[i].listen(t)
	}
	r.cluster, r.nodes = testcluster.New(t, testcluster.Options{Nodes: nodes}), members
	for i, m := range members {
		m.Node = r.cluster.Nodes[i]
		m.Options.Binary, m.Options.Env = binary, []string{settings[i]}
	}
	return r
}

// start runs the nodes, makes the users and the empty repository, and opens an event stream on every node.
func (r *rig) start() *rig {
	r.t.Helper()
	require.NoError(r.t, r.cluster.StartAll())
	r.users = map[string]testcluster.Client{}
	for _, name := range []string{"ana", "bob"} {
		r.users[name] = r.cluster.AddUser(r.t, name, "default", "editor")
	}
	r.repo = r.cluster.AddRepo(r.t, "default", "assets")
	for _, m := range r.nodes {
		m.address.Store(m.URL)
		r.followers = append(r.followers, r.follow(m))
	}
	return r
}

// startRig returns a running rig whose repository has quietFile.
func startRig(t *testing.T, nodes int) *rig {
	t.Helper()
	r := prepareRig(t, nodes).start()
	r.mustSave(r.nodes[0], quietFile)
	return r
}

// must fails the test unless the call succeeds.
func (r *rig) must(m *member, c call) answer {
	r.t.Helper()
	a := r.do(m, c)
	require.Equal(r.t, succeeded, a.outcome, "%v on %s: %s", c, m.Options.Name, a.text)
	return a
}

// edit reads a file on a node, and returns a save that is based on that version.
func (r *rig) edit(m *member, path string) call {
	r.t.Helper()
	return r.history.newSave("ana", path, r.must(m, call{kind: read, user: "ana", path: path}).got)
}

func (r *rig) mustSave(m *member, path string) answer {
	r.t.Helper()
	return r.must(m, r.edit(m, path))
}

// mustSaveAfterDoubt saves quietFile when the last save of it had an unknown outcome, and so may yet show.
func (r *rig) mustSaveAfterDoubt(m *member) {
	r.t.Helper()
	a := r.do(m, r.edit(m, quietFile))
	if a.outcome == stale {
		a = r.mustSave(m, quietFile)
	}
	require.Equal(r.t, succeeded, a.outcome, a.text)
}

// compacted reports whether upkeep has written a checkpoint, and deleted most of the segments before it.
func (r *rig) compacted() bool {
	has := func(name string) bool {
		found, _ := filepath.Glob(filepath.Join(atServer(r.repo.Dir), "cairn", "journal", "*", name)) // the pattern is valid
		return found != nil
	}
	return has("checkpoint-*") && !has("150")
}
