package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGitArchiveHoldsOnlyWhatTheBranchReaches(t *testing.T) {
	ctx, tree := t.Context(), tinyTree(t)
	s, err := makeSeed(ctx, tree, filepath.Join(t.TempDir(), "seed.git"))
	require.NoError(t, err)
	a := gitArchive(s.gitDir)
	tip, err := a.tip(ctx)
	require.NoError(t, err)

	edits := []edit{{s.files[0], "one\n"}, {s.files[0], "two\n"}, {s.files[1], "three\n"}}
	for _, e := range edits {
		require.NoError(t, os.WriteFile(filepath.Join(tree, e.path), e.result(), 0o600))
		_, err := git(ctx, s.gitDir, "-C", tree, "--work-tree=.", "-c", "user.name=t", "-c", "user.email=t@example.invalid",
			"commit", "--all", "--message=save")
		require.NoError(t, err)
	}
	found := func() int {
		versions, err := a.versionsSince(ctx, tip)
		require.NoError(t, err)
		return countFound(a, versions, edits)
	}
	require.Equal(t, 3, found())
	_, err = git(ctx, s.gitDir, "update-ref", "refs/heads/main", "main~1")
	require.NoError(t, err)
	require.Equal(t, 2, found())
}

func TestParseDumpIsNotFooledByContent(t *testing.T) {
	versions, err := parseDump([]byte("SVN-fs-dump-format-version: 3\n\n" +
		"Revision-number: 2\nContent-length: 10\n\nPROPS-END\n\n" +
		"Node-path: a b/c.txt\nText-content-sha1: 11\nContent-length: 37\n\n" +
		"\nNode-path: x\nText-content-sha1: 99\n\n" + "\n\n" +
		"Node-path: gone\nNode-action: delete\n\n\n" +
		"Node-path: d\nText-content-sha1: 22\nContent-length: 0\n\n\n\n"))
	require.NoError(t, err)
	require.Equal(t, map[version]bool{{"a b/c.txt", "11"}: true, {"d", "22"}: true}, versions)

	_, err = parseDump([]byte("Node-path: a\nText-content-sha1: 11\nContent-length: 50\n\ncut short"))
	require.Error(t, err)
}
