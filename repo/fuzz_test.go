package repo

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzPaths holds that any path or cursor is either refused clearly, or leads to what was saved.
func FuzzPaths(f *testing.F) {
	for _, path := range []string{"a/b", "d/f/x", "e\u0301 /.", `\xE9`, "a//b", ".GIT/x", `[["00","d"]]`, strings.Repeat("a/", 3000) + "b"} {
		f.Add(path)
	}
	d, err := Open(f.TempDir(), Options{})
	require.NoError(f, err)
	f.Cleanup(d.Close)
	_, err = d.Create(f.Context(), loans)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, path string) {
		n := node{d, t}
		if _, _, err := n.view("").History(t.Context(), "", path, 1); err != nil {
			require.ErrorIs(t, err, ErrInvalid)
		}
		if _, err := n.try(create(path, "content")); err != nil {
			require.True(t, errors.Is(err, ErrInvalid), "%v", err)
			return
		}
		require.Equal(t, "content", n.read("", path))
		n.save(Change{Op: Delete, Path: path})
	})
}
