package index

import (
	"bytes"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
)

type files = map[string]string

var ana = repo.Actor{Name: "ana"}

// patient never lets a slow machine make a search fall behind.
var patient = timing{patience: time.Minute, checking: time.Minute, listing: 20 * time.Millisecond, coalesce: time.Millisecond}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// A node is a git directory and an index of it.
type node struct {
	testing.TB
	*Index
	dir           *repo.Directory
	gitDir, cache string
	timing        timing
	logged        logBuffer
}

func newNode(t testing.TB) *node {
	n := &node{TB: t, gitDir: t.TempDir(), cache: t.TempDir(), timing: patient}
	n.start()
	require.NoError(t, n.dir.CreateTenant("acme"))
	t.Cleanup(n.stop)
	return n
}

func (n *node) start() {
	log := slog.New(slog.NewTextHandler(&n.logged, nil))
	var err error
	n.dir, err = repo.Open(n.gitDir, repo.Options{Node: "test", Log: log})
	require.NoError(n, err)
	n.Index, err = open(n.cache, n.dir, log, n.timing)
	require.NoError(n, err)
}

func (n *node) stop() {
	require.NoError(n, n.Close())
	n.dir.Close()
}

func (n *node) restart() {
	n.stop()
	n.start()
}

func named(name string) repo.Name { return repo.Name{Tenant: "acme", Repo: name} }

func (n *node) folder(name repo.Name) string {
	return filepath.Join(n.gitDir, name.Tenant, name.Repo+".git")
}

func (n *node) create(name string, content files) repo.Name {
	_, err := n.dir.Create(n.Context(), named(name))
	require.NoError(n, err)
	if len(content) > 0 {
		n.put(named(name), content)
	}
	return named(name)
}

func (n *node) commit(name repo.Name, changes ...repo.Change) {
	_, err := n.headOf(name).repo.Commit(n.Context(), repo.Save{Message: "Edit", Actor: ana, Changes: changes})
	require.NoError(n, err)
}

func (n *node) put(name repo.Name, content files) {
	h := n.headOf(name)
	exists := map[string]bool{}
	require.NoError(n, h.repo.Diff(repo.ObjectID{}, h.commit, func(d repo.Difference) error {
		exists[d.Path] = true
		return nil
	}))
	var changes []repo.Change
	for _, path := range slices.Sorted(maps.Keys(content)) {
		change := repo.Change{Op: repo.Put, Path: path, Content: repo.Bytes([]byte(content[path]))}
		if exists[path] {
			change.IfMatch = "*"
		}
		changes = append(changes, change)
	}
	n.commit(name, changes...)
}

func (n *node) headOf(name repo.Name) head {
	h, err := n.head(n.Context(), name)
	require.NoError(n, err)
	return h
}

// hits returns all the hits of a search that must be complete.
func (n *node) hits(text string, names ...repo.Name) []Hit {
	n.Helper()
	result, err := n.Search(n.Context(), Query{Text: text, Repos: names, Limit: MaxLimit})
	require.NoError(n, err)
	require.False(n, result.Behind, "%q: %s", text, &n.logged)
	require.Len(n, result.Hits, result.Total)
	return result.Hits
}

func pathsOf(hits []Hit) []string {
	var paths []string
	for _, hit := range hits {
		paths = append(paths, hit.Path)
	}
	return paths
}

// finds requires a search to find exactly the paths, which spaces divide.
func (n *node) finds(name repo.Name, text, paths string) {
	n.Helper()
	require.ElementsMatch(n, strings.Fields(paths), pathsOf(n.hits(text, name)), "query %q", text)
}

func (n *node) eventually(condition func() bool) {
	n.Helper()
	for limit := time.Now().Add(time.Minute); !condition(); time.Sleep(time.Millisecond) {
		require.True(n, time.Now().Before(limit), "the condition never held: %s", &n.logged)
	}
}

func (n *node) indexer() (ix *indexer) {
	n.eventually(func() bool {
		ix = n.current.Load().indexer
		return ix != nil
	})
	return ix
}

// awaitDocuments waits, without searching, until a repository has that many documents.
func (n *node) awaitDocuments(id string, count int) {
	n.Helper()
	n.eventually(func() bool {
		docs, err := n.indexer().store.documents(id)
		return err == nil && len(docs) == count
	})
}
