package index

import (
	"context"
	"fmt"
	"maps"
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/quick"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/gittest"
)

// manyBatches returns files that do not fit in a catch-up's first batch.
func manyBatches(word string) files {
	content := files{}
	for i := range 6 {
		content[fmt.Sprintf("big/%d", i)] = fmt.Sprint(word, " ", i) + strings.Repeat(" ", quickBatchWeight*bytesPerWeight/2)
	}
	return content
}

// stall takes the bulk lanes, so that catch-ups stop after their first batch.
func (n *node) stall() (resume func()) {
	lanes := n.indexer().bulkLanes
	require.NoError(n, lanes.Acquire(n.Context(), int64(workers())))
	return func() { lanes.Release(int64(workers())) }
}

// interrupt saves many batches and stops the node when it has indexed the first.
func (n *node) interrupt(name repo.Name, content files) {
	n.stall()
	before := n.documents(n.idOf(name))
	n.put(name, content)
	n.Notify(name)
	n.eventually(func() bool { return n.documents(n.idOf(name)) > before })
	n.awaitFlush()
	n.stop()
}

func TestBackgroundIndexing(t *testing.T) {
	t.Parallel()
	n := newNode(t, func(t *timing) { t.grace = 50 * time.Millisecond })
	r := n.create("r", files{"a": "word"})
	id := n.idOf(r)
	n.Notify(r)
	n.awaitDocuments(id, 1)

	n.put(r, manyBatches("word"))
	n.Notify(r)
	n.awaitDocuments(id, 7)

	n.commit(r, repo.Change{Op: repo.Delete, Path: "big"})
	n.Notify(r)
	n.awaitDocuments(id, 1)
	n.put(r, files{"b": "other"}) // It gets a serial that was in use before.
	n.finds(r, "word", "a")

	require.NoError(t, os.Rename(n.folder(r), filepath.Join(t.TempDir(), "gone.git")))
	n.awaitDocuments(id, 0)
	n.finds(r, "word", "")
}

func TestALongFirstListingSweepsNothingThatIsThere(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("r", files{"a": "word"})
	n.timing.grace, n.timing.listing = 0, time.Hour
	n.restart()
	n.eventually(func() bool { return n.Progress().State == "current" })
	require.EqualValues(t, 1, n.Progress().Files)
	require.Equal(t, 1, n.documents(n.idOf(r)))
}

func TestASmallRepositoryDoesNotWaitForALargeOne(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	resume := n.stall()
	large := n.create("large", manyBatches("word"))
	n.Notify(large)
	n.awaitDocuments(n.idOf(large), 2)
	n.finds(n.create("small", files{"a": "word"}), "word", "a")

	impatient, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, behind := n.indexer().freshen(impatient, []repo.Name{large}, []string{""})
	require.True(t, behind)
	progress := n.Progress()
	require.Equal(t, "indexing", progress.State)
	require.EqualValues(t, 4, progress.Pending)

	resume()
	require.Len(t, n.hits("word", large), 6)
	n.eventually(func() bool { return n.Progress().State == "current" })
	require.EqualValues(t, 7, n.Progress().Files)
}

func TestASearchDoesNotWaitForTheBackgroundsTurn(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("r", files{"a": "word"})
	n.finds(r, "word", "a")
	n.pacer.saved.Store(int64(uptime() + time.Hour))
	require.NoError(t, n.pacer.turns.enter(t.Context()))
	n.put(r, files{"b": "another word"})
	n.finds(r, "word", "a b")
}

func TestAnInterruptedCatchUpLeavesNoGhosts(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("r", files{"big/0": "old", "kept": "old"})
	n.finds(r, "old", "big/0 kept")
	before := n.headOf(r).Commit

	// The branch goes back to the very commit that was last indexed in full.
	n.interrupt(r, manyBatches("new"))
	gittest.Run(t, n.folder(r), "update-ref", "refs/heads/main", before.String())
	n.start()
	n.finds(r, "new", "")
	n.finds(r, "old", "big/0 kept")

	n.interrupt(r, manyBatches("newer"))
	n.start()
	require.Len(t, n.hits("newer", r), 6)
	n.finds(r, "old", "kept")
}

// copyIn makes a repository with stock git, and returns its work tree.
func (n *node) copyIn(name repo.Name, content files) string {
	work := gittest.Work(n, content)
	gittest.Run(n, work, "branch", "--move", "trunk")
	require.NoError(n, os.Symlink("word", filepath.Join(work, "link")))
	gittest.Run(n, work, "add", ".")
	gittest.Run(n, work, "commit", "--amend", "-m", "First")
	n.adopt(name, work)
	return work
}

func (n *node) adopt(name repo.Name, work string) {
	bare := filepath.Join(n.TempDir(), "bare.git")
	gittest.Run(n, work, "clone", "--bare", ".", bare)
	require.NoError(n, os.Rename(bare, n.folder(name)))
}

func TestAForcePushThatPrunesTheIndexedCommit(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := named("copied")
	work := n.copyIn(r, files{"a": "word", "b": "word"})
	n.awaitDocuments(n.idOf(r), 1)
	require.Equal(t, "trunk", n.hits("link", r)[0].Ref)
	n.finds(r, "word", "a b")
	n.awaitFlush()
	n.stop()

	gittest.Run(t, work, "mv", "a", "c")
	gittest.Run(t, work, "commit", "--amend", "-m", "Second")
	gittest.Run(t, work, "push", "--force", n.folder(r), "trunk")
	gittest.Run(t, n.folder(r), "gc", "--prune=now")
	n.start()
	n.finds(r, "word", "b c")
}

func TestWhatCannotBeReadStopsNothing(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	n.timing.listing = time.Hour
	n.restart()
	n.finds(n.create("first", files{"a": "word"}), "word", "a")

	r, broken := named("holed"), named("broken")
	work := n.copyIn(r, files{"a": "word", "lost": "word too"})
	blob := gittest.Run(t, work, "rev-parse", "HEAD:lost")
	require.NoError(t, os.Remove(filepath.Join(n.folder(r), "objects", blob[:2], blob[2:])))
	n.copyIn(broken, files{"b": "word"})
	require.NoError(t, os.RemoveAll(filepath.Join(n.folder(broken), "objects")))

	for query, want := range map[string]string{"word": "a", "lost": "lost"} {
		result, err := n.Search(t.Context(), Query{Text: query, Repos: []repo.Name{broken, r}})
		require.NoError(t, err)
		require.True(t, result.Behind)
		require.Equal(t, []string{want}, pathsOf(result.Hits))
	}

	gittest.Run(t, n.folder(r), "hash-object", "-w", filepath.Join(work, "lost"))
	n.finds(r, "word", "a lost")
}

func TestARepositoryThatIsNotServedLeavesNoSearchBehind(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r, other := n.create("r", files{"a": "word"}), named("other")
	made := filepath.Join(t.TempDir(), "other.git")
	gittest.Run(t, filepath.Dir(made), "init", "--bare", "--object-format=sha256", made)
	require.NoError(t, os.Rename(made, n.folder(other)))
	require.Len(t, n.hits("word", r, other), 1)
}

func TestMergesWaitForBulkWork(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	resume, s := n.stall(), n.indexer().store
	r := n.create("r", manyBatches("word"))
	n.Notify(r)
	n.eventually(s.mergeCanWait)
	small := n.create("small", nil)
	for i := range 30 {
		n.put(small, files{fmt.Sprint(i): fmt.Sprint("saved w", i)})
		n.finds(small, fmt.Sprint("w", i), fmt.Sprint(i))
		n.awaitFlush()
	}
	segments := func() uint64 { return atomic.LoadUint64(&s.stats().TotFileSegmentsAtRoot) }
	require.GreaterOrEqual(t, segments(), uint64(30))
	resume()
	n.eventually(func() bool { return segments() < 15 })
}

func TestTheRoomOfDeletedFilesIsGivenBack(t *testing.T) {
	t.Parallel()
	n := newNode(t, func(t *timing) { t.grace = 200 * time.Millisecond })
	content := files{"kept": "word"}
	for i := range 120 { // Every segment keeps a third of its files.
		content[fmt.Sprintf("%03d", i)] = distinctWords(i*1000, 1000)
	}
	r := n.create("r", content)
	n.finds(r, "word", "kept")
	n.awaitFlush()
	full := n.Progress().Bytes
	var deletes []repo.Change
	for i := range 120 {
		if i%3 != 0 {
			deletes = append(deletes, repo.Change{Op: repo.Delete, Path: fmt.Sprintf("%03d", i), IfMatch: "*"})
		}
	}
	n.commit(r, deletes...)
	n.finds(r, "word", "kept")
	n.awaitDocuments(n.idOf(r), 41)
	// If bleve has merged all into one segment, that is rewritten only once a save adds another.
	n.put(r, files{"later": "save"})
	n.finds(r, "save", "later")
	n.eventually(func() bool {
		var onDisk int64
		segments, _ := filepath.Glob(filepath.Join(n.indexer().store.folder, "*.zap"))
		for _, segment := range segments {
			if info, err := os.Stat(segment); err == nil {
				onDisk += info.Size()
			}
		}
		return onDisk < full*4/5 // A third lives, and at most as much again is dead.
	})
	n.finds(r, "w7 OR w1007", "000")
}

func TestARepositoryIsFollowedByItsID(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r, moved := n.create("r", files{"a": "word"}), named("moved")
	n.finds(r, "word", "a")

	require.NoError(t, os.Rename(n.folder(r), n.folder(moved)))
	n.finds(r, "word", "")
	n.create("r", files{"b": "word"})
	n.finds(r, "word", "b")
	n.finds(moved, "word", "a")
	require.Equal(t, "acme/moved", n.hits("word", moved)[0].Repo)
}

func TestACopyOfARepositoryIsAnotherOne(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r, twin := n.create("r", files{"a": "word"}), named("twin")
	n.finds(r, "word", "a")
	staged := filepath.Join(t.TempDir(), "twin.git")
	require.NoError(t, os.CopyFS(staged, os.DirFS(n.folder(r))))
	require.NoError(t, os.Rename(staged, n.folder(twin)))

	n.put(twin, files{"b": "word"})
	n.finds(twin, "word", "a b")
	n.finds(r, "word", "a")
	require.Len(t, n.hits("word", r, twin), 3)
}

func TestConcurrentSavesAreFoundAtOnce(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("r", nil)
	var editors sync.WaitGroup
	for editor := range 4 {
		editors.Go(func() {
			t.Run(fmt.Sprint(editor), func(t *testing.T) {
				n := &node{TB: t, Index: n.Index, dir: n.dir}
				for version := range 10 {
					path := fmt.Sprintf("f%d", editor)
					n.put(r, files{path: fmt.Sprintf("e%dv%d", editor, version)})
					n.Notify(r)
					n.finds(r, fmt.Sprintf("e%dv%d", editor, version), path)
					n.finds(r, fmt.Sprintf("e%dv%d", editor, version-1), "")
				}
			})
		})
	}
	editors.Wait()
}

func TestHitsMatchAModel(t *testing.T) {
	t.Parallel()
	vocabulary := []string{"ant", "bee", "cat", "dog"}
	agrees := func(seed int64) bool {
		random := rand.New(rand.NewSource(seed))
		word := func() string { return vocabulary[random.Intn(len(vocabulary))] }
		n := newNode(t)
		r, model := n.create("r", nil), files{}
		for range 50 {
			path := fmt.Sprintf("d%d/f%d", random.Intn(2), random.Intn(4))
			other := fmt.Sprintf("d%d/f%d", random.Intn(2), random.Intn(4))
			switch op := random.Intn(10); {
			case op == 0:
				n.restart()
			case op < 3 && model[path] != "":
				n.commit(r, repo.Change{Op: repo.Delete, Path: path})
				delete(model, path)
			case op < 6 && model[path] != "" && model[other] == "":
				n.commit(r, repo.Change{Op: repo.Move, From: path, Path: other})
				model[other] = model[path]
				delete(model, path)
			default:
				model[path] = word() + " " + word() + " " + word()
				n.put(r, files{path: model[path]})
			}
			if random.Intn(2) == 0 {
				n.Notify(r)
				continue
			}
			for _, phrase := range []string{word(), word() + " " + word()} {
				want := slices.DeleteFunc(slices.Collect(maps.Keys(model)), func(path string) bool {
					return !strings.Contains(model[path], phrase)
				})
				n.finds(r, `"`+phrase+`"`, strings.Join(want, " "))
			}
			either, or, not := word()+" "+word(), word(), word()+" "+word()
			want := slices.DeleteFunc(slices.Collect(maps.Keys(model)), func(path string) bool {
				has := func(phrase string) bool { return strings.Contains(model[path], phrase) }
				return !has(either) && !has(or) || has(not)
			})
			n.finds(r, fmt.Sprintf(`%q OR %s* -%q`, either, or[:2], not), strings.Join(want, " "))
		}
		return !strings.Contains(n.logged.String(), rebuilding)
	}
	require.NoError(t, quick.Check(agrees, &quick.Config{MaxCount: 5, Rand: rand.New(rand.NewSource(1))}))
}
