package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const tinyFiles = 60

// tinyTree writes just enough files for every workload, under names that need
// escaping.
func tinyTree(t *testing.T) string {
	root := t.TempDir()
	for i := range tinyFiles {
		path := filepath.Join(root, fmt.Sprintf("part %d", i%3), fmt.Sprintf("100%% é #%d.txt", i))
		text := strings.Repeat(fmt.Sprintf("rule %d applies to mortgages only\n", i), 10)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return root
}

func TestSeedFromAFolderOrARepository(t *testing.T) {
	tree := tinyTree(t)
	require.NoError(t, os.WriteFile(filepath.Join(tree, "binary"), make([]byte, 1000), 0o600))
	imported, err := makeSeed(t.Context(), tree, filepath.Join(t.TempDir(), "seed.git"))
	require.NoError(t, err)
	require.Equal(t, tinyFiles+1, imported.count)
	require.Len(t, imported.files, tinyFiles)
	require.Equal(t, []folder{{"part 0", 20}, {"part 1", 20}, {"part 2", 20}}, imported.folders)
	require.Equal(t, []string{"mortgages"}, imported.words)

	fetched, err := makeSeed(t.Context(), imported.gitDir, filepath.Join(t.TempDir(), "seed.git"))
	require.NoError(t, err)
	require.Equal(t, imported.files, fetched.files)
}

func TestUselessSeedIsRefused(t *testing.T) {
	tree := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(tree, "short"), []byte("x"), 0o600))
	_, err := makeSeed(t.Context(), tree, filepath.Join(t.TempDir(), "seed.git"))
	require.ErrorContains(t, err, "no text file")
	_, err = makeSeed(t.Context(), filepath.Join(tree, "missing"), filepath.Join(t.TempDir(), "seed.git"))
	require.ErrorIs(t, err, os.ErrNotExist)
}
