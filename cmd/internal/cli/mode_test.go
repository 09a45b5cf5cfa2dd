package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestTheExecutableBitTravelsBothWays(t *testing.T) {
	s := newScene(t)
	chmod := func(user tc.Shell, mode os.FileMode) {
		require.NoError(t, os.Chmod(filepath.Join(user.Dir, "bin/run.sh"), mode))
	}
	runs := func(user tc.Shell, name string) bool {
		info, err := os.Stat(filepath.Join(user.Dir, "bin", name))
		require.NoError(t, err)
		return executable(info.Mode())
	}
	s.ana.Write("bin/run.sh", "one")
	s.ana.Write("bin/notes.txt", "plain")
	chmod(s.ana, 0o755)
	s.ana.Must("put", "bin", s.at("bin"))
	s.bob.Must("get", s.at("bin"))
	require.True(t, runs(s.bob, "run.sh"))
	require.False(t, runs(s.bob, "notes.txt"))

	// One changes the bit alone and the other the text, and neither undoes the other's change.
	chmod(s.ana, 0o644)
	require.Contains(t, s.ana.Must("put", "bin"), "1 updated")
	s.bob.Write("bin/run.sh", "two")
	s.bob.Must("put", "bin")
	require.Contains(t, s.bob.Must("get", s.at("bin")), "1 updated")
	require.False(t, runs(s.bob, "run.sh"))

	chmod(s.ana, 0o700)
	s.ana.Must("get", s.at("bin"))
	require.Equal(t, "two", s.ana.Read("bin/run.sh"))
	require.Contains(t, s.ana.Must("put", "bin"), "1 updated")
	s.bob.Must("get", s.at("bin"))
	require.True(t, runs(s.bob, "run.sh"))
	require.Equal(t, "2 unchanged.\n", s.bob.Must("put", "bin"))

	// Another branch brings its own bit.
	s.ana.Must("branches", "add", s.FullName(), "old")
	chmod(s.ana, 0o644)
	s.ana.Must("put", "bin")
	s.ana.Must("get", "--ref", "old", s.at("bin"))
	require.True(t, runs(s.ana, "run.sh"))
	s.ana.Must("get", s.at("bin"))
	s.ana.Must("branches", "add", s.FullName(), "new")
	s.bob.Must("get", "--ref", "new", s.at("bin"))
	require.False(t, runs(s.bob, "run.sh"))

	// A copy that never came from the repository says nothing of the bit.
	s.bob.Write("copy/notes.txt", "plain")
	require.NoError(t, os.Chmod(filepath.Join(s.bob.Dir, "copy/notes.txt"), 0o777))
	require.Equal(t, "1 unchanged.\n", s.bob.Must("put", "copy", s.at("bin")))
}
