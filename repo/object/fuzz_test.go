package object

import (
	"bytes"
	"compress/zlib"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

// gitPack returns a pack with deltas and its index, as stock git writes them.
func gitPack(t testing.TB, args ...string) (pack, index []byte) {
	text := strings.Repeat("a line that stays the same\n", 40)
	dir := gittest.Work(t, map[string]string{"d/f": text})
	for _, more := range []string{"one", "two"} {
		text += more
		gittest.Commit(t, dir, more, map[string]string{"d/f": text})
	}
	name := filepath.Join(dir, "p-"+gittest.Run(t, dir, append([]string{"pack-objects", "-q", "--all", "p"}, args...)...))
	pack, err := os.ReadFile(name + ".pack")
	require.NoError(t, err)
	index, err = os.ReadFile(name + ".idx")
	require.NoError(t, err)
	return pack, index
}

func storeOf(t *testing.T, pack, index []byte) *Store {
	s := NewStore(t.TempDir(), NewCache(1<<20))
	t.Cleanup(s.cache.Clear)
	require.NoError(t, os.Mkdir(s.PackDir(), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(s.PackDir(), "p.pack"), pack, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(s.PackDir(), "p.idx"), index, 0o600))
	return s
}

// FuzzPack holds that no bytes crash the reader, and that a pack which merges keeps what could be read of it.
func FuzzPack(f *testing.F) {
	for _, option := range []string{"--no-reuse-delta", "--delta-base-offset", "--index-version=2,64"} {
		pack, index := gitPack(f, option)
		f.Add(pack, index)
	}
	f.Fuzz(func(t *testing.T, pack, index []byte) {
		s, info := storeOf(t, pack, index), PackInfo{Name: "p", Size: int64(len(pack))}
		from, err := s.openSource(info)
		if err != nil {
			return
		}
		sound := map[ID][]byte{}
		for _, row := range from.rows {
			size, sizeErr := s.Size(row.id)
			if kind, data, err := s.Read(row.id); err == nil && Hash(kind, data) == row.id {
				require.NoError(t, sizeErr)
				require.Len(t, data, int(size))
				sound[row.id] = data
			}
			_, _ = s.Tree(row.id)
			_, _ = s.Peel(row.id)
			if blob, _, err := s.OpenBlob(row.id); err == nil {
				_, _ = io.Copy(io.Discard, blob)
				require.NoError(t, blob.Close())
			}
		}
		var out bytes.Buffer
		packed, err := s.Merge(&out, []PackInfo{info})
		if err != nil {
			return
		}
		merged := storeOf(t, out.Bytes(), packed.Index)
		for id, want := range sound {
			_, data, err := merged.Read(id)
			require.NoError(t, err)
			require.Equal(t, want, data)
		}
	})
}

func FuzzTree(f *testing.F) {
	id := string(EmptyBlob[:])
	f.Add([]byte("100644 a.txt\x00"+id+"40000 a\x00"+id), "a", true)
	f.Add([]byte("040000 e\u0301\x00"+id+"120000 \xff\x00"+id), "é", false)
	f.Fuzz(func(t *testing.T, data []byte, name string, dir bool) {
		tree, err := parseTree(data)
		if err != nil || name == "" || strings.ContainsAny(name, "\x00/") {
			return
		}
		added := Entry{name, map[bool]Mode{false: FileMode, true: DirMode}[dir], EmptyTree}
		tree.Find(name)
		next := tree.With([]Entry{added})
		again, err := parseTree(next.data)
		require.NoError(t, err)
		require.Equal(t, again.starts, next.starts)
		var entries []Entry
		for i := range next.Len() {
			entries = append(entries, next.At(i))
		}
		require.True(t, slices.Contains(entries, added))
		require.NoError(t, tree.Changes(next, func(before, after Entry) error {
			require.NotEqual(t, before, after)
			return nil
		}))
	})
}

func FuzzSplice(f *testing.F) {
	f.Add([]byte("start middle end"), []byte("start other end"))
	f.Add(bytes.Repeat([]byte("ab"), 40_000), bytes.Repeat([]byte("ab"), 32_768))
	f.Add([]byte("a"), bytes.Repeat([]byte("b"), 300))
	f.Fuzz(func(t *testing.T, base, result []byte) {
		if len(base) == 0 || len(result) == 0 {
			return
		}
		patched, err := packfile.PatchDelta(base, splice(base, result))
		require.NoError(t, err)
		require.Equal(t, result, patched)
	})
}

func TestStoredStreamsInflate(t *testing.T) {
	for _, size := range []int{0, 1, 65534, 65535, 65536, 200_000} {
		data := bytes.Repeat([]byte{7}, size)
		r, err := zlib.NewReader(bytes.NewReader(store(data)))
		require.NoError(t, err)
		inflated, err := io.ReadAll(r)
		require.NoError(t, err)
		require.Equal(t, data, inflated)
	}
}

func TestAFlippedBitIsNeverServed(t *testing.T) {
	pack, index := gitPack(t, "--delta-base-offset")
	from, err := storeOf(t, pack, index).openSource(PackInfo{Name: "p"})
	require.NoError(t, err)
	for at := packHeader; at < len(pack)-int(idSize); at += 7 {
		damaged := slices.Clone(pack)
		damaged[at] ^= 1
		s := storeOf(t, damaged, index)
		for _, row := range from.rows {
			if kind, data, err := s.Read(row.id); err == nil {
				require.Equal(t, row.id, Hash(kind, data), "offset %d", at)
			}
		}
		_, err := s.Merge(io.Discard, []PackInfo{{Name: "p", Size: int64(len(pack))}})
		require.Error(t, err, "offset %d", at)
	}
}
