package index

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestALargeTenantIsListedLessOftenAndStillInFull(t *testing.T) {
	t.Parallel()
	n := newNode(t, func(t *timing) { t.listing = time.Hour })
	const pauses = 3
	for i := range pauses * tenantsPerList * reposPerTenant {
		require.NoError(t, os.Mkdir(n.folder(named(fmt.Sprint("unfinished", i))), 0o700))
	}
	n.eventually(func() bool { return n.Progress().State == "current" })
	c := census{indexer: n.current.Load().indexer, unread: map[string]bool{}}
	c.list(tenantsPerList, n.dir.Peek)

	id := n.idOf(n.create("r", files{"a": "word"}))
	for range pauses - 1 {
		c.list(tenantsPerList, n.dir.Peek)
		require.Zero(t, n.Progress().Repos)
	}
	c.list(tenantsPerList, n.dir.Peek)
	n.awaitDocuments(id, 1)
}
