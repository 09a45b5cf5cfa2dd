package testcluster

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Common is the cluster of a package's tests that stop no node. The first of them starts it.
type Common struct {
	Options Options

	once    sync.Once
	cluster *Cluster
	err     error
	failed  atomic.Bool
	numbers atomic.Int32
}

// Main takes the place of the package's Main. If a test that used the cluster has failed, it prints the nodes' logs.
func (c *Common) Main(m *testing.M) {
	Main(m)
	if c.cluster == nil {
		return
	}
	if c.failed.Load() {
		fmt.Print(c.cluster.Output())
	}
	if err := c.cluster.Close(); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// Cluster returns it, running.
func (c *Common) Cluster(t *testing.T) *Cluster {
	t.Helper()
	c.once.Do(func() {
		if c.cluster, c.err = Prepare(c.Options); c.err == nil {
			c.err = c.cluster.StartAll()
		}
	})
	require.NoError(t, c.err)
	t.Cleanup(func() { c.failed.CompareAndSwap(false, t.Failed()) })
	return c.cluster
}

// Next returns a number that no other test has, for its names.
func (c *Common) Next() int32 { return c.numbers.Add(1) }
