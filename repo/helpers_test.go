package repo

import (
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

var loans = Name{"acme", "loans"}

func testSeed(t *testing.T) uint64 {
	seed := uint64(1)
	if text := os.Getenv("CAIRN_SEED"); text != "" {
		var err error
		seed, err = strconv.ParseUint(text, 10, 64)
		require.NoError(t, err)
	}
	t.Logf("CAIRN_SEED=%d", seed)
	return seed
}

// node is one Directory with the repository loans in it.
type node struct {
	*Directory
	t *testing.T
}

func openNode(t *testing.T, root string) node {
	d, err := Open(root, Options{Node: "test", Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
	require.NoError(t, err)
	t.Cleanup(d.Close)
	return node{d, t}
}

func emptyRepo(t *testing.T) node {
	n := openNode(t, t.TempDir())
	_, err := n.Create(t.Context(), loans)
	require.NoError(t, err)
	return n
}

func clonedRepo(t *testing.T, work string, cloneArgs ...string) node {
	n := openNode(t, t.TempDir())
	gittest.Run(t, work, append(append([]string{"clone", "-q", "--bare"}, cloneArgs...), "file://"+work, n.bare())...)
	return n
}

func (n node) bare() string { return filepath.Join(n.root, loans.home()) }

func (n node) git(args ...string) string { return gittest.Run(n.t, n.bare(), args...) }

func (n node) now() *Snapshot {
	s, err := n.Snapshot(n.t.Context(), loans)
	require.NoError(n.t, err)
	return s
}

func (n node) view(ref string) View {
	v, err := n.now().At(ref)
	require.NoError(n.t, err)
	return v
}

func (n node) try(changes ...Change) (Result, error) {
	return n.now().Repo().Commit(n.t.Context(), Save{Actor: Actor{Name: "ana", Email: "ana@example.com"}, Changes: changes})
}

func (n node) save(changes ...Change) Result {
	result, err := n.try(changes...)
	require.NoError(n.t, err)
	return result
}

func (n node) read(ref, path string) string {
	_, content, err := n.view(ref).Open(path)
	require.NoError(n.t, err)
	defer content.Close()
	data, err := io.ReadAll(content)
	require.NoError(n.t, err)
	return string(data)
}

func (n node) events() (all []Event) {
	for s := n.now(); uint64(len(all)) < s.Sequence(); {
		events, err := s.Events(uint64(len(all)))
		require.NoError(n.t, err)
		for _, e := range events {
			all = append(all, e)
			require.EqualValues(n.t, len(all), e.Sequence)
		}
	}
	return all
}

func create(path, content string) Change {
	return Change{Op: Put, Path: path, Content: Bytes([]byte(content))}
}

func replace(path, content string) Change {
	c := create(path, content)
	c.IfMatch = AnyVersion
	return c
}
