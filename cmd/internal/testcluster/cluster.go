// Package testcluster runs real nodes on one git directory, and talks to them
// over HTTP, for tests.
//
// Two settings change where it runs. CAIRN_BIN names a binary to use instead of
// building one. CAIRN_TEST_MOUNTS lists, with spaces between them, the mount
// points of one shared export: each node then takes the next one.
package testcluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/nodeproc"
)

// AdminToken is the token of every cluster's first operator.
const AdminToken = "admin-token-for-tests"

// Options describe a cluster.
type Options struct {
	// Nodes defaults to 2. They are named n0, n1 and so on.
	Nodes int
	// Args and Env are given to every node.
	Args, Env []string
	// Configure may change the options of node i, such as its binary.
	Configure func(i int, o *nodeproc.Options)
}

// Node is a member of a cluster. Its Process is the latest one started.
type Node struct {
	*nodeproc.Process
	// Options are used at the next start.
	Options nodeproc.Options
}

// Cluster is a git directory and its nodes. Do not start a node while other
// goroutines send requests to that node.
type Cluster struct {
	Nodes []*Node
	// Admin is the first operator, on node 0.
	Admin Client

	local, shared string // folders to remove
}

// Prepare makes a cluster's folders, and starts no node. The caller must Close it.
func Prepare(o Options) (*Cluster, error) {
	local, err := os.MkdirTemp("", "cairn-test-")
	if err != nil {
		return nil, err
	}
	roots := mounts
	if len(roots) == 0 {
		roots = []string{local}
	}
	shared, err := os.MkdirTemp(roots[0], "git-")
	if err != nil {
		return nil, errors.Join(err, os.Remove(local))
	}
	c := &Cluster{local: local, shared: shared}
	c.Admin = Client{Name: "admin", Token: AdminToken, cluster: c}
	for i := range cmp.Or(o.Nodes, 2) {
		name := fmt.Sprint("n", i)
		node := &Node{Options: nodeproc.Options{
			Binary: os.Getenv("CAIRN_BIN"), Name: name, AdminToken: AdminToken, Args: o.Args, Env: o.Env,
			GitDir: filepath.Join(roots[i%len(roots)], filepath.Base(shared)), CacheDir: filepath.Join(local, name),
		}}
		if o.Configure != nil {
			o.Configure(i, &node.Options)
		}
		c.Nodes = append(c.Nodes, node)
	}
	return c, nil
}

// New is Prepare for one test, whose end closes the cluster.
func New(t testing.TB, o Options) *Cluster {
	t.Helper()
	c, err := Prepare(o)
	require.NoError(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(c.Output())
		}
		require.NoError(t, c.Close())
	})
	return c
}

// Start is New with all the nodes running.
func Start(t testing.TB, o Options) *Cluster {
	t.Helper()
	c := New(t, o)
	require.NoError(t, c.StartAll())
	return c
}

// StartAll starts all the nodes at the same instant.
func (c *Cluster) StartAll() error {
	errs := make([]error, len(c.Nodes))
	var wg sync.WaitGroup
	for i, n := range c.Nodes {
		wg.Go(func() { errs[i] = n.Start() })
	}
	wg.Wait()
	return errors.Join(errs...)
}

// Start runs a node that is not running. It gets a new port.
func (n *Node) Start() error {
	process, err := nodeproc.Start(context.Background(), n.Options)
	if err == nil {
		n.Process = process
	}
	return err
}

// Restart stops the node, which must exit cleanly, and starts it again.
func (n *Node) Restart() error {
	if err := n.Stop(); err != nil {
		return err
	}
	return n.Start()
}

// Path returns a place in the git directory, as node 0 sees it.
func (c *Cluster) Path(elem ...string) string {
	return filepath.Join(c.shared, filepath.Join(elem...))
}

// Output returns what the nodes have printed since they last started.
func (c *Cluster) Output() string {
	var out strings.Builder
	for _, n := range c.Nodes {
		if n.Process != nil {
			fmt.Fprintf(&out, "--- %s\n%s", n.Options.Name, n.Output())
		}
	}
	return out.String()
}

// Close kills the nodes and removes their folders.
func (c *Cluster) Close() error {
	for _, n := range c.Nodes {
		if n.Process != nil {
			n.Kill()
		}
	}
	return errors.Join(os.RemoveAll(c.shared), os.RemoveAll(c.local))
}
