package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALogKeepsTheLastRecordsThroughDamageAndRewriting(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "state", "log")
	version := func(local string, n int) record {
		return record{Local: local, Origins: []origin{{Version: fmt.Sprint(n)}}}
	}
	one, other := &folderLog{file: file}, &folderLog{file: file}
	require.NoError(t, one.keep(version("/a\nb", 0)))
	require.NoError(t, one.keep(version("/cut", 0)))
	info, err := os.Stat(file)
	require.NoError(t, err)
	require.NoError(t, os.Truncate(file, info.Size()-5))
	for n := range 20 {
		require.NoError(t, other.keep(version("/c", n)))
	}
	for _, log := range []*folderLog{one, other} {
		require.Equal(t, version("/a\nb", 0), log.recall("/a\nb"))
		require.Equal(t, version("/c", 19), log.recall("/c"))
		require.Zero(t, log.recall("/cut"))
	}
	now, err := os.Stat(file)
	require.NoError(t, err)
	require.Less(t, now.Size(), 2*info.Size())
}

func TestAFolderOfManyFilesIsGotWholeAndRemembered(t *testing.T) {
	s := newScene(t)
	want := map[string]string{"many/": "", "many/0/": "", "many/1/": "", "many/2/": ""}
	for i := range manyToFlush + 1 {
		name := fmt.Sprintf("many/%d/%d.txt", i%3, i)
		want[name] = name
		s.ana.Write(filepath.Join("sent", name), name)
	}
	s.ana.Must("put", "sent/many", s.at("many"))
	s.bob.Must("get", s.at("many"))
	require.Equal(t, want, contents(t, s.bob.Dir))
	s.bob.Write("many/1/1.txt", "changed")
	require.Contains(t, s.bob.Must("put", "many"), "1 updated")
}
