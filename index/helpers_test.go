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
var patient = timing{
	patience: 10 * time.Minute, checking: 10 * time.Minute, grace: time.Hour, keepRef: time.Hour,
	trifle: time.Hour, listing: 20 * time.Millisecond, coalesce: time.Millisecond,
}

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

func newNode(t testing.TB, changes ...func(*timing)) *node {
	n := &node{TB: t, gitDir: t.TempDir(), cache: t.TempDir(), timing: patient}
	for _, change := range changes {
		change(&n.timing)
	}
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

func (n *node) save(name repo.Name, save repo.Save) {
	save.Message = "Edit"
	_, err := n.headOf(name).repo().Commit(n.Context(), save)
	require.NoError(n, err)
}

func (n *node) commit(name repo.Name, changes ...repo.Change) {
	n.save(name, repo.Save{Actor: ana, Changes: changes})
}

func (n *node) put(name repo.Name, content files) { n.putOn(name, "", ana, content) }

func (n *node) putOn(name repo.Name, branch string, actor repo.Actor, content files) {
	view, err := n.headOf(name).snapshot.At(branch)
	require.NoError(n, err)
	var changes []repo.Change
	for _, path := range slices.Sorted(maps.Keys(content)) {
		change := repo.Change{Op: repo.Put, Path: path, Content: repo.Bytes([]byte(content[path]))}
		if _, _, err := view.Stat(path); err == nil {
			change.IfMatch = "*"
		}
		changes = append(changes, change)
	}
	n.save(name, repo.Save{Ref: branch, Actor: actor, Changes: changes})
}

func (n *node) branch(name repo.Name, branch string) {
	_, err := n.headOf(name).repo().CreateBranch(n.Context(), branch, "", ana)
	require.NoError(n, err)
}

func (n *node) headOf(name repo.Name) head {
	snapshot, err := n.dir.Snapshot(n.Context(), name)
	require.NoError(n, err)
	view, err := snapshot.At("")
	require.NoError(n, err)
	return head{name, snapshot, view}
}

func (n *node) idOf(name repo.Name) string { return n.headOf(name).snapshot.ID() }

// search returns an answer that must be complete.
func (n *node) search(q Query) Result {
	n.Helper()
	result, err := n.Search(n.Context(), q)
	require.NoError(n, err)
	require.False(n, result.Behind, "%q: %s", q.Text, &n.logged)
	return result
}

// hits returns all the hits of a search.
func (n *node) hits(text string, names ...repo.Name) []Hit {
	n.Helper()
	result := n.search(Query{Text: text, Repos: names, Page: Page{Limit: MaxLimit}})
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

// documents counts those of a repository in the store.
func (n *node) documents(repoID string) (count int) {
	require.NoError(n, n.indexer().store.eachDocument(func(id []byte) {
		if owner, _ := parseDocumentID(id); owner == repoID {
			count++
		}
	}))
	return count
}

// awaitDocuments waits, without searching, until a repository has that many documents.
func (n *node) awaitDocuments(id string, count int) {
	n.Helper()
	n.eventually(func() bool { return n.documents(id) == count })
}
