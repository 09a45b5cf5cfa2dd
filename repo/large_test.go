package repo

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/gittest"
	"github.com/cairnrepo/cairn/repo/lfs"
)

const trackBin = "*.bin filter=lfs diff=lfs merge=lfs -text\n"

func noiseText(seed byte, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return string(data)
}

func pointerTo(content string) lfs.Pointer {
	return lfs.Pointer{OID: sha256.Sum256([]byte(content)), Size: int64(len(content))}
}

func trackingRepo(t *testing.T) node {
	n := emptyRepo(t)
	n.save(create(lfs.AttributesName, trackBin))
	return n
}

// wantForm checks what git has at a path, and that every way of reading it gives the content.
func (n node) wantForm(path, content string, pointer bool) {
	n.t.Helper()
	blob := content
	if pointer && content != "" {
		blob = string(pointerTo(content).Text())
	}
	e, _, err := n.view("").Stat(path)
	require.NoError(n.t, err)
	require.Equal(n.t, Bytes([]byte(blob)).id, e.ID, path)
	require.EqualValues(n.t, len(content), e.Size, path)
	require.True(n.t, content == n.read("", path), path)
	entries, _, err := n.view("").List(strings.Join(parentOf(strings.Split(path, "/")), "/"), "", 1000)
	require.NoError(n.t, err)
	require.Contains(n.t, entries, e)
}

func (n node) blockFiles() []string {
	paths, err := filepath.Glob(n.StatePath("blocks/*/packs/*/*"))
	require.NoError(n.t, err)
	return paths
}

func (n node) wantNoScratch() {
	n.t.Helper()
	entries, err := os.ReadDir(n.ScratchDir())
	require.NoError(n.t, err)
	require.Empty(n.t, entries)
}

func (n node) uploaded(content string) *Upload {
	u, err := n.now().StartUpload("ana", int64(len(content)))
	require.NoError(n.t, err)
	require.NoError(n.t, u.Append(0, strings.NewReader(content)))
	return u
}

func TestContentTakesTheFormOfItsNameHoweverItArrives(t *testing.T) {
	n := trackingRepo(t)
	ways := map[string]func(content string) (*Content, error){
		"bytes":    func(c string) (*Content, error) { return Bytes([]byte(c)), nil },
		"unsized":  func(c string) (*Content, error) { return n.Receive(strings.NewReader(c), -1) },
		"foreseen": func(c string) (*Content, error) { return n.now().Receive("", "a.bin", strings.NewReader(c), -1) },
		"parts":    func(c string) (*Content, error) { return n.uploaded(c).Content() },
	}
	for way, receive := range ways {
		for _, size := range []int{0, 5, 2 << 20} {
			for _, suffix := range []string{".bin", ".dat"} {
				path := fmt.Sprint("in/", way, size, suffix)
				content := (path + noiseText(1, size))[:size]
				c, err := receive(content)
				require.NoError(t, err)
				result := n.save(Change{Op: Put, Path: path, Content: c})
				require.Equal(t, n.git("rev-parse", "main:"+path), result.ID.String())
				require.False(t, n.save(Change{Op: Put, Path: path, Content: c, IfMatch: result.ID.String()}).Changed)
				c.Close()
				n.wantForm(path, content, suffix == ".bin")
			}
		}
	}
	gittest.Fsck(t, n.bare())
	require.Empty(t, n.git("fsck", "--unreachable"), "git never holds the bytes of a tracked file")
}

func TestMovesCopiesAndRestoresChangeTheForm(t *testing.T) {
	n, content := emptyRepo(t), noiseText(1, 2<<20)
	raw := n.save(create("a.bin", content), create("art/b.txt", "b")).Commit.String()
	n.save(create("c.bin", "c"), create(lfs.AttributesName, "\ufeff*.bin filter=lfs\r\nlfs/** filter=lfs\r\n"))
	n.wantForm("a.bin", content, false)
	n.wantForm("c.bin", "c", true)

	n.save(Change{Op: Restore, Path: "a.bin", Commit: raw, IfMatch: AnyVersion})
	n.wantForm("a.bin", content, true)
	tracked := n.save(Change{Op: Copy, From: "a.bin", Path: "a.dat"}, Change{Op: Move, From: "art", Path: "lfs/art"}).Commit.String()
	n.wantForm("a.dat", content, false)
	n.wantForm("lfs/art/b.txt", "b", true)

	n.save(Change{Op: Move, From: "lfs/art", Path: "t"}, Change{Op: Move, From: "t", Path: "back"})
	n.wantForm("back/b.txt", "b", false)
	events := n.events()
	require.Equal(t, "lfs/art/b.txt", events[len(events)-1].From)

	n.save(create("own/.gitattributes", "*.bin -filter\n* filter=lfs\n*.bin -filter\n"), Change{Op: Restore, From: "c.bin", Path: "own/c.bin", Commit: tracked},
		create("own/d", "d"), Change{Op: Copy, From: "own/d", Path: "d"})
	n.wantForm("own/c.bin", "c", false)
	n.wantForm("own/d", "d", true)
	n.wantForm("d", "d", false)
	n.save(Change{Op: Move, From: "own", Path: "moved"})
	n.wantForm("moved/d", "d", true)
	gittest.Fsck(t, n.bare())
	n.wantNoScratch()
}

func TestRandomChangesKeepEveryFileInItsForm(t *testing.T) {
	n, random := trackingRepo(t), rand.New(rand.NewPCG(testSeed(t), 0))
	names, files := []string{"a.bin", "b.bin", "c.txt", "d/e.bin", "d/f.txt"}, map[string]string{}
	for round := range 60 {
		var changes []Change
		for step := range 1 + random.IntN(4) {
			to, from, op := names[random.IntN(len(names))], names[random.IntN(len(names))], []Op{Put, Move, Copy}[random.IntN(3)]
			c := Change{Op: op, Path: to, From: from}
			if files[to] != "" {
				c.IfMatch = AnyVersion
			}
			if op == Put || files[from] == "" || from == to {
				files[to] = fmt.Sprint("content ", random.IntN(2+step))
				c.Op, c.Content = Put, Bytes([]byte(files[to]))
				if round%2 == 0 {
					c.Content, _ = n.uploaded(files[to]).Content()
				}
			} else if files[to] = files[from]; op == Move {
				delete(files, from)
			}
			changes = append(changes, c)
		}
		n.save(changes...)
		for path, content := range files {
			n.wantForm(path, content, strings.HasSuffix(path, ".bin"))
		}
	}
	gittest.Fsck(t, n.bare())
}

func TestPointersThatAreSavedAsText(t *testing.T) {
	n := trackingRepo(t)
	n.save(create("a.bin", "real"))
	known, unknown := string(pointerTo("real").Text()), string(pointerTo("elsewhere").Text())
	n.save(create("known.txt", known), create("unknown.txt", unknown))
	n.save(Change{Op: Move, From: "known.txt", Path: "moved.txt"}, create("b.bin", strings.ReplaceAll(known, "\n", "\r\n")))
	n.wantForm("moved.txt", known, false)
	n.wantForm("unknown.txt", unknown, false)
	n.wantForm("b.bin", "real", true)
	_, err := n.try(create("c.bin", unknown))
	require.ErrorContains(t, err, "git lfs pull")
}

func TestMissingObjectIsAClearErrorUntilItArrives(t *testing.T) {
	pointer := string(pointerTo("late").Text())
	n := clonedRepo(t, gittest.Work(t, map[string]string{lfs.AttributesName: "*.bin filter=lfs\n", "a.bin": pointer}))
	_, err := n.Create(t.Context(), Control)
	require.NoError(t, err)
	_, _, err = n.view("").Open("a.bin")
	require.ErrorContains(t, err, `"a.bin" was never uploaded`)
	_, err = n.try(Change{Op: Move, From: "a.bin", Path: "a.txt"})
	require.ErrorContains(t, err, "never uploaded")
	n.save(Change{Op: Move, From: "a.bin", Path: "b.bin"})
	report, err := Verify(t.Context(), n.root, anyRecords)
	require.NoError(t, err)
	require.Len(t, report.Problems, 1)
	require.Contains(t, report.Problems[0].What, `"b.bin" lacks its large file`)

	require.ErrorIs(t, n.now().Repo().PutLarge(pointerTo("late"), strings.NewReader("lame")), ErrInvalid)
	require.False(t, n.save(replace("b.bin", "late")).Changed)
	n.wantForm("b.bin", "late", true)
}

func TestObjectThatHasLostAnyPackIsAskedForAgain(t *testing.T) {
	n, start := trackingRepo(t), noiseText(1, 2<<20)
	n.save(create("a.bin", start))
	first, content := n.blockFiles()[0], start+noiseText(2, 1<<20)
	n.save(create("b.bin", content))
	for _, pack := range n.blockFiles() {
		if pack != first {
			require.NoError(t, os.Remove(pack))
		}
	}
	has, err := n.now().Repo().HasLarge(pointerTo(content))
	require.NoError(t, err)
	require.False(t, has)
	require.NoError(t, n.now().Repo().PutLarge(pointerTo(content), strings.NewReader(content)))
	n.wantForm("b.bin", content, true)
}

func TestCompareShowsRealText(t *testing.T) {
	n := trackingRepo(t)
	n.save(create("a.bin", "one\n"))
	id := n.save(replace("a.bin", "two\n")).ID
	parent, err := n.view("").Parent()
	require.NoError(t, err)
	files, _, err := n.view("").Compare(parent, "", "", 10)
	require.NoError(t, err)
	require.Contains(t, files[0].Patch, "-one\n+two\n")
	_, err = n.now().Repo().ReadBlob(id, 3)
	require.ErrorIs(t, err, ErrTooLarge)
	data, err := n.now().Repo().ReadBlob(id, 4)
	require.NoError(t, err)
	require.Equal(t, "two\n", string(data))
}

func TestRefusedOrBrokenSaveStoresNothing(t *testing.T) {
	n, content := trackingRepo(t), noiseText(1, 3<<20)
	_, err := n.now().Receive("", "a.bin", io.MultiReader(strings.NewReader(content), iotest.ErrReader(io.ErrUnexpectedEOF)), 4<<20)
	require.ErrorIs(t, err, ErrInvalid)
	c, err := n.now().Receive("", "a.bin", strings.NewReader(content), 3<<20)
	require.NoError(t, err)
	_, err = n.try(Change{Op: Put, Path: "a.bin", Content: c}, Change{Op: Delete, Path: "absent"})
	require.ErrorIs(t, err, ErrNotFound)
	c.Close()
	require.Empty(t, n.blockFiles())
	require.NoDirExists(t, filepath.Join(n.bare(), "cairn/lfs"))
	n.wantNoScratch()
}

func TestOfPartsSentAtOnceOneIsAdded(t *testing.T) {
	const part = 1 << 20
	n := trackingRepo(t)
	started, err := n.now().StartUpload("ana", 4*part)
	require.NoError(t, err)
	var content string
	for offset := int64(0); offset < started.Size; offset += part {
		var group errgroup.Group
		senders, added := make([]*Upload, 3), make(chan string, 3)
		for i := range senders {
			senders[i], err = openNode(t, n.root).now().Upload("ana", started.ID)
			require.NoError(t, err)
		}
		for i, u := range senders {
			group.Go(func() error {
				data := noiseText(byte(len(content)/part*3+i), part)
				err := u.Append(offset, strings.NewReader(data))
				if err == nil {
					added <- data
				}
				return err
			})
		}
		require.ErrorIs(t, group.Wait(), ErrConflict)
		require.Len(t, added, 1)
		content += <-added
	}
	require.ErrorIs(t, started.Append(0, strings.NewReader("from long ago")), ErrConflict)
	u, err := n.now().Upload("ana", started.ID)
	require.NoError(t, err)
	require.ErrorIs(t, u.Append(u.Size, strings.NewReader("x")), ErrInvalid)
	c, err := u.Content()
	require.NoError(t, err)
	n.save(Change{Op: Put, Path: "a.bin", Content: c})

	require.NoError(t, disk.Sweep(n.ScratchDir(), n.Now().Add(time.Hour)))
	_, err = n.now().Upload("ana", u.ID)
	require.ErrorIs(t, err, ErrNotFound)
	n.wantForm("a.bin", content, true)
}

func TestBackupRestoreAndVerifyCoverBlocks(t *testing.T) {
	n, content := trackingRepo(t), noiseText(1, 3<<20)
	_, err := n.Create(t.Context(), Control)
	require.NoError(t, err)
	n.save(create("a.bin", content), create("small.bin", "small"))
	require.NoError(t, n.Delete(t.Context(), loans, "ana"))
	restored := restoredNode(t, n.backup())
	trash, err := restored.Trash(t.Context(), loans.Tenant)
	require.NoError(t, err)
	_, err = restored.Restore(t.Context(), loans.Tenant, trash[0].ID, "", "ana")
	require.NoError(t, err)
	restored.wantForm("a.bin", content, true)
	restored.wantForm("small.bin", "small", true)

	pack := restored.blockFiles()[0]
	restored.save(create("b.bin", content+"more"))
	for _, path := range restored.blockFiles() {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.True(t, path == pack || info.Size() <= 1<<20, "a new version shares the restored blocks")
	}
	require.NoError(t, os.Truncate(pack, 1<<20))
	report, err := Verify(t.Context(), restored.root, anyRecords)
	require.NoError(t, err)
	require.Len(t, report.Problems, 4)
	_, err = restored.now().Repo().ReadBlob(Bytes(pointerTo(content).Text()).id, 4<<20)
	require.NoError(t, err, "it would stop the search index")
	require.Contains(t, report.Problems[0].What, filepath.Base(pack))
	require.Contains(t, report.Problems[2].What, `"a.bin" is the damaged large file`)
}
