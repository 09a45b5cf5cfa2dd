package repo

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANodeNoticesThatACopyHasTakenARepositorysPlace(t *testing.T) {
	t.Parallel()
	n, elsewhere := emptyRepo(t), t.TempDir()
	n.save(create("a", "1"))
	require.NoError(t, os.CopyFS(elsewhere, os.DirFS(n.root)))
	n.save(create("dropped", "1"))
	twin := openNode(t, elsewhere)
	twin.save(create("b", "1"), create("c", "1"))
	twin.Close()

	require.NoError(t, os.Rename(n.bare(), t.TempDir()+"/old"))
	require.NoError(t, os.Rename(twin.bare(), n.bare()))
	require.Equal(t, "1", n.read("", "b"))
	n.save(create("d", "1"))
	var paths []string
	for i, e := range n.events() {
		require.EqualValues(t, i+1, e.Sequence)
		paths = append(paths, e.Path)
	}
	require.Equal(t, []string{"", "a", "b", "c", "d"}, paths)
}
