package lfs

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/object"
)

type bench struct {
	Shelf
	t       *testing.T
	scratch string
}

func newBench(t *testing.T) bench {
	return bench{Shelf{Stores: t.TempDir(), Store: "acme"}, t, t.TempDir()}.otherRepo()
}

func (b bench) otherRepo() bench {
	b.Repo = b.t.TempDir()
	require.NoError(b.t, os.Mkdir(filepath.Join(b.Repo, "cairn"), 0o700))
	return b
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// draft sends data in parts that end at the given offsets, each through a new draft.
func (b bench) draft(data []byte, ends ...int) *Draft {
	d := b.Draft(b.scratch, Progress{})
	for _, end := range append(ends, len(data)) {
		d = b.Draft(b.scratch, d.Progress)
		require.NoError(b.t, d.Append(bytes.NewReader(data[d.Size():end]), int64(len(data))))
	}
	require.Equal(b.t, Pointer{sha256.Sum256(data), int64(len(data))}, d.Pointer())
	return d
}

// put returns the number of bytes that the stores grew by.
func (b bench) put(data []byte, ends ...int) int {
	before, d := b.stored(), b.draft(data, ends...)
	require.NoError(b.t, d.Keep())
	d.DiscardSince(Progress{})
	b.want(data)
	return b.stored() - before
}

func (b bench) packFiles() []string {
	paths, err := filepath.Glob(filepath.Join(b.Stores, "*/packs/*/*"))
	require.NoError(b.t, err)
	return paths
}

func (b bench) stored() (size int) {
	for _, path := range b.packFiles() {
		info, err := os.Stat(path)
		require.NoError(b.t, err)
		size += int(info.Size())
	}
	return size
}

func (b bench) read(oid OID) ([]byte, error) {
	content, _, err := b.Open(oid)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
}

func (b bench) want(data []byte) {
	b.t.Helper()
	got, err := b.read(sha256.Sum256(data))
	require.NoError(b.t, err)
	require.True(b.t, bytes.Equal(data, got))
}

func flip(t *testing.T, path string, at int) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	data[at] ^= 1
	require.NoError(t, os.WriteFile(path, data, 0o600))
}

func TestAnySizeInAnyPartsReadsBackInAnyRange(t *testing.T) {
	b, random := newBench(t), rand.New(rand.NewPCG(1, 1))
	for i, size := range []int{0, 1, minBlock - 1, minBlock, minBlock + 1, maxBlock, spanBytes, spanBytes + 1, 5_000_001, packBytes + 3*maxBlock} {
		data := noise(byte(i), size)
		ends := []int{random.IntN(size + 1), random.IntN(size + 1), random.IntN(size + 1)}
		slices.Sort(ends)
		require.LessOrEqual(t, b.put(data, ends...), size)
		require.Zero(t, b.otherRepo().put(data), "the cuts do not depend on the parts")
		content, _, err := b.Open(sha256.Sum256(data))
		require.NoError(t, err)
		for range 20 {
			from := random.IntN(size + 1)
			got := make([]byte, random.IntN(min(size-from, 2*maxBlock)+1))
			_, err := content.Seek(int64(from), io.SeekStart)
			require.NoError(t, err)
			_, err = io.ReadFull(content, got)
			require.NoError(t, err)
			require.True(t, bytes.HasPrefix(data[from:], got))
		}
		require.NoError(t, content.Close())
	}
}

func TestAChangeStoresLittleMore(t *testing.T) {
	const size, change = 24 << 20, 1 << 20
	b, data := newBench(t), noise(0, size)
	require.Equal(t, size, b.put(data))
	for i, edit := range []struct{ at, replaced int }{{0, change}, {size / 2, change}, {0, 0}, {size / 3, 0}, {size, 0}, {5, 3 * change}} {
		data = slices.Concat(data[:edit.at], noise(byte(i+1), change), data[edit.at+edit.replaced:])
		var ends []int
		if i%2 == 1 {
			ends = []int{8 << 20, 16 << 20}
		}
		require.Less(t, b.put(data, ends...), 6*change, "%v", edit)
	}
	require.Equal(t, maxBlock, b.put(make([]byte, size)), "a block that repeats")
}

func TestOnlyARecordLeadsToBlocks(t *testing.T) {
	b, data := newBench(t), noise(0, 3<<20)
	b.put(data)
	other := b.otherRepo()
	_, err := other.read(sha256.Sum256(data))
	require.ErrorIs(t, err, ErrMissing)
	other.Store = "rival"
	require.Equal(t, len(data), other.put(data), "stores share nothing")
}

func TestOneObjectKeptTwiceAtOnceIsStoredOnce(t *testing.T) {
	for i := range 10 {
		b, data := newBench(t), noise(byte(i), 2<<20)
		first := b.draft(data)
		var group errgroup.Group
		for _, d := range []*Draft{first, first, b.draft(data), b.draft(data)} {
			group.Go(d.Keep)
		}
		require.NoError(t, group.Wait())
		b.want(data)
		require.Equal(t, len(data), b.stored())
	}
}

func TestBrokenPartLeavesTheDraftAsItWas(t *testing.T) {
	b, data, broke := newBench(t), noise(0, 9<<20), errors.New("broke")
	d := b.Draft(b.scratch, Progress{})
	require.NoError(t, d.Append(bytes.NewReader(data[:2<<20]), int64(len(data))))
	require.ErrorIs(t, d.Append(io.MultiReader(bytes.NewReader(noise(1, 5<<20)), iotest.ErrReader(broke)), int64(len(data))), broke)
	files, err := os.ReadDir(b.scratch)
	require.NoError(t, err)
	require.Len(t, files, 1)
	require.NoError(t, d.Append(iotest.HalfReader(bytes.NewReader(data[2<<20:])), int64(len(data))))
	require.NoError(t, d.Keep())
	b.want(data)

	require.ErrorIs(t, b.Draft(filepath.Join(b.scratch, "absent"), Progress{}).Append(bytes.NewReader(noise(2, 20<<20)), 0), os.ErrNotExist)
}

func TestDamageIsNeverReadAndSendingAgainRepairsIt(t *testing.T) {
	data := noise(0, 3<<20)
	oid := OID(sha256.Sum256(data))
	for name, damage := range map[string]func(b bench){
		"block":       func(b bench) { flip(t, b.packFiles()[0], 2<<20) },
		"record":      func(b bench) { flip(t, filepath.Join(b.Repo, recordName(oid)), 70) },
		"short pack":  func(b bench) { require.NoError(t, os.Truncate(b.packFiles()[0], 1<<20)) },
		"absent pack": func(b bench) { require.NoError(t, os.Remove(b.packFiles()[0])) },
	} {
		b := newBench(t)
		b.put(data)
		damage(b)
		got, err := b.read(oid)
		require.ErrorIs(t, err, object.ErrDamaged, name)
		require.True(t, bytes.HasPrefix(data, got), name)
		var found []OID
		_, _, err = b.Verify(t.Context(), func(oid OID, _ string, _ error) { found = append(found, oid) })
		require.NoError(t, err)
		require.Equal(t, []OID{oid}, found, name)
		b.put(data)
	}
}

func TestWholeFilesOfGitLFSAreServedAndChecked(t *testing.T) {
	b, data := newBench(t), noise(0, 100_000)
	oid := OID(sha256.Sum256(data))
	path := filepath.Join(b.Repo, plainName(oid))
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, data, 0o600))
	b.want(data)
	flip(t, path, 5)
	got, err := b.read(oid)
	require.ErrorIs(t, err, object.ErrDamaged)
	require.Less(t, len(got), len(data))

	outside := filepath.Join(b.scratch, "outside")
	require.NoError(t, errors.Join(os.WriteFile(outside, data, 0o600), os.Remove(path), os.Symlink(outside, path)))
	_, err = b.read(oid)
	require.Error(t, err, "a link is not followed out of the repository")
}

func BenchmarkAppend(b *testing.B) {
	data := noise(0, 256<<20)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		d := Shelf{Stores: b.TempDir(), Store: "acme"}.Draft(b.TempDir(), Progress{})
		require.NoError(b, d.Append(bytes.NewReader(data), 0))
		d.DiscardSince(Progress{})
	}
}
