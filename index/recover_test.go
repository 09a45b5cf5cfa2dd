package index

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	bleveapi "github.com/blevesearch/bleve_index_api"
	"github.com/stretchr/testify/require"
)

const rebuilding = "rebuilding the search index"

func (n *node) storeFiles(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(n.cache, storePrefix+"*", pattern))
	require.NoError(n, err)
	require.NotEmpty(n, paths)
	return paths
}

func (n *node) awaitFlush() {
	n.eventually(func() bool { return n.indexer().store.unflushed.Load() == 0 })
}

func TestADamagedIndexIsRebuilt(t *testing.T) {
	t.Parallel()
	rewrite := func(edit func([]byte) []byte) func(string) error {
		return func(path string) error {
			content, err := os.ReadFile(path)
			return errors.Join(err, os.WriteFile(path, edit(content), 0o600))
		}
	}
	cut := func(size int64) func(string) error {
		return func(path string) error { return os.Truncate(path, size) }
	}
	garble := rewrite(func(b []byte) []byte { return bytes.Repeat([]byte{0xa5}, len(b)) })
	for name, c := range map[string]struct {
		files  string
		damage func(path string) error
	}{
		"root missing":    {"root.bolt", os.Remove},
		"root empty":      {"root.bolt", cut(0)},
		"root cut short":  {"root.bolt", cut(int64(2 * os.Getpagesize()))},
		"root garbled":    {"root.bolt", garble},
		"segment missing": {"*.zap", os.Remove},
		"segment cut":     {"*.zap", cut(60)},
		"segment garbled": {"*.zap", garble},
		"one letter":      {"*.zap", rewrite(func(b []byte) []byte { return bytes.Replace(b, []byte(keptField), []byte("kapt"), 1) })},
		"another schema": {"root.bolt", func(path string) error {
			s, err := openStore(filepath.Dir(path), false)
			if err != nil {
				return err
			}
			return errors.Join(s.engine.SetInternal([]byte(schemaKey), []byte("0")), awaitWrite(s), s.close())
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newNode(t)
			r := n.create("r", files{"a.txt": "word"})
			n.finds(r, "word", "a.txt")
			n.awaitFlush()
			n.stop()
			for _, path := range n.storeFiles(c.files) {
				require.NoError(t, c.damage(path))
			}
			n.start()
			n.finds(r, "word", "a.txt")
			require.Contains(t, n.logged.String(), rebuilding)
			require.Len(t, storeFolders(n.cache), 1)
		})
	}
}

func awaitWrite(s *store) error {
	flushed, err := s.write(bleveapi.NewBatch())
	if err == nil {
		<-flushed
	}
	return err
}

func TestDamageFoundWhileRunning(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("r", files{"a": "word"})
	n.finds(r, "word", "a")
	n.awaitFlush()

	first := n.indexer()
	require.NoError(t, os.Truncate(n.storeFiles("*.zap")[0], 0))
	n.finds(r, "word", "a")
	require.NotSame(t, first, n.indexer())

	n.awaitFlush()
	second := n.indexer()
	require.NoError(t, os.Rename(second.store.folder, filepath.Join(t.TempDir(), "away")))
	n.put(r, files{"b": "another word"})
	n.Notify(r)
	n.eventually(func() bool { return n.indexer() != second })
	n.finds(r, "word", "a b")
}

func TestASoundIndexIsKept(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("r", nil)
	// Enough batches for bleve to merge segments, whose checksums must hold too.
	for i := range 40 {
		n.put(r, files{distinctWords(i, 1) + "f": "word " + distinctWords(i, 1)})
		require.Len(t, n.hits("word", r), i+1)
	}
	n.awaitFlush()
	n.timing.listing = defaultTiming.listing * 100 // so that nothing resets the count of bytes
	n.restart()
	n.finds(r, "absent", "")
	require.Zero(t, n.texts.bytesRead.Load())
	require.Len(t, n.hits("word", r), 40)
	require.NotContains(t, n.logged.String(), rebuilding)
}

func TestAFolderInUseIsRefused(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("r", files{"a": "word"})
	n.finds(r, "word", "a")
	before := storeFolders(n.cache)

	_, err := Open(n.cache, n.dir, nil)
	require.ErrorContains(t, err, "in use by another process")
	require.Equal(t, before, storeFolders(n.cache))
	n.finds(r, "word", "a")
}

func TestARebuildReadsAllAgain(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("r", files{"a": "word"})
	n.finds(r, "word", "a")
	for range 3 {
		before := n.indexer().store.folder
		n.Rebuild()
		n.finds(r, "word", "a")
		require.NotEqual(t, before, n.indexer().store.folder)
		require.Len(t, storeFolders(n.cache), 1)
	}
}
