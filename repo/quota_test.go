package repo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/tally"
)

const trackBins = "*.bin filter=lfs\n"

// ceilings gives every tenant the same terms.
type ceilings struct{ terms atomic.Pointer[Terms] }

func (c *ceilings) Register(context.Context) (Register, error) { return c, nil }
func (c *ceilings) LatestRegister() Register                   { return c }
func (c *ceilings) Terms(string) Terms                         { return *c.terms.Load() }
func (c *ceilings) TenantNames() []string                      { return []string{loans.Tenant} }

func (c *ceilings) set(retained int64) {
	c.terms.Store(&Terms{TenantID: "id", MaxRetainedBytes: retained, Revision: c.terms.Load().Revision + 1})
}

// limitedNodes share a directory that has the repositories loans and r0, r1 and so on.
func limitedNodes(t *testing.T, nodes, repos int, ceiling int64) ([]node, *ceilings) {
	t.Parallel()
	c := &ceilings{}
	c.terms.Store(&Terms{TenantID: "id", MaxRetainedBytes: ceiling})
	all := []node{emptyRepo(t)}
	for len(all) < nodes {
		all = append(all, openNode(t, all[0].root))
	}
	for _, n := range all {
		n.Consult(c)
	}
	for i := range repos {
		_, err := all[0].Create(t.Context(), numbered(i))
		require.NoError(t, err)
	}
	return all, c
}

func numbered(i int) Name { return Name{loans.Tenant, fmt.Sprint("r", i)} }

// sized returns content that is different for each seed.
func sized(size int, seed any) string { return fmt.Sprintf("%*v", size, seed) }

func (n node) saveIn(name Name, changes ...Change) error {
	s, err := n.Snapshot(n.t.Context(), name)
	if err == nil {
		_, err = s.Repo().Commit(n.t.Context(), Save{Actor: Actor{Name: "ana"}, Changes: changes})
	}
	return err
}

func (n node) retained() int64 {
	bytes, err := n.Retained(n.t.Context(), loans.Tenant)
	require.NoError(n.t, err)
	return bytes
}

// retainedByGit asks stock git for the blobs, and takes the large files from the pointers among them.
func (n node) retainedByGit() (total int64) {
	homes, err := n.homesOf(loans.Tenant)
	require.NoError(n.t, err)
	sizes := map[lfs.OID]int64{}
	for _, home := range homes {
		dir := filepath.Join(n.root, home)
		list := gittest.Command(dir, "cat-file", "--batch=%(objecttype) %(objectsize)")
		list.Stdin = strings.NewReader(gittest.Run(n.t, dir, "rev-list", "--all", "--objects", "--no-object-names"))
		objects, err := list.Output()
		require.NoError(n.t, err)
		for rest := string(objects); rest != ""; {
			head, body, _ := strings.Cut(rest, "\n")
			kind, digits, _ := strings.Cut(head, " ")
			size, _ := strconv.Atoi(digits)
			p, isPointer := lfs.ParsePointer([]byte(body[:size]))
			if !isPointer {
				p = pointerTo(body[:size])
			}
			if rest = body[size+1:]; kind == "blob" {
				sizes[p.OID] = p.Size
			}
		}
	}
	for _, size := range sizes {
		total += size
	}
	return total
}

func TestTheQuotaAgreesWithAModel(t *testing.T) {
	const ceiling, repos = 12_000, 3
	nodes, _ := limitedNodes(t, 2, repos, ceiling)
	random, ctx := rand.New(rand.NewPCG(testSeed(t), 0)), t.Context()
	model := make([]map[string]int64, repos)
	begin := func(n node, i int) {
		model[i] = map[string]int64{trackBins: int64(len(trackBins))}
		require.NoError(t, n.saveIn(numbered(i), create(lfs.AttributesName, trackBins)))
	}
	total := func(more map[string]int64) (bytes int64) {
		seen := map[string]bool{}
		for _, contents := range append(model[:repos:repos], more) {
			for key, size := range contents {
				if !seen[key] {
					seen[key], bytes = true, bytes+size
				}
			}
		}
		return bytes
	}
	for i := range repos {
		begin(nodes[0], i)
	}
	var refused int
	for step := range 100 {
		n, i := nodes[random.IntN(2)], random.IntN(repos)
		if random.IntN(14) == 0 {
			s, err := n.Snapshot(ctx, numbered(i))
			require.NoError(t, err)
			require.NoError(t, n.Delete(ctx, numbered(i), "ana"))
			require.Equal(t, total(nil), n.retained(), "the trash counts")
			require.NoError(t, n.Purge(ctx, loans.Tenant, s.ID(), "ana"))
			_, err = n.Create(ctx, numbered(i))
			require.NoError(t, err)
			begin(n, i)
			continue
		}
		var changes []Change
		brings := map[string]int64{}
		for file := range 1 + random.IntN(3) {
			seed, kind := random.IntN(16), []string{".txt", ".bin"}[random.IntN(2)]
			content := sized(200+seed/2*300, seed)
			if brings[content] > 0 {
				continue // a commit that brings new bytes in both forms needs room for both
			}
			changes, brings[content] = append(changes, create(fmt.Sprint(step, "-", file, kind), content)), int64(len(content))
		}
		if err := n.saveIn(numbered(i), changes...); total(brings) > ceiling {
			require.ErrorIs(t, err, ErrOverQuota, "step %d", step)
			refused++
		} else {
			require.NoError(t, err, "step %d", step)
			for key, size := range brings {
				model[i][key] = size
			}
		}
		if step%3 == 0 {
			require.Equal(t, total(nil), nodes[random.IntN(2)].retained(), "step %d", step)
		}
	}
	require.Positive(t, refused)
	require.Equal(t, total(nil), nodes[0].retainedByGit())
}

func TestRacingWritersFillTheQuotaExactly(t *testing.T) {
	for _, locks := range []string{"held", "lost"} {
		t.Run("locks "+locks, func(t *testing.T) {
			const size, fits, writers = 1000, 20, 9
			ceiling := int64(size*fits + len(trackBins))
			nodes, _ := limitedNodes(t, 3, 3, ceiling)
			for i := range 3 {
				require.NoError(t, nodes[0].saveIn(numbered(i), create(lfs.AttributesName, trackBins)))
			}
			var saved sync.Map
			var writing sync.WaitGroup
			for w := range writers {
				writing.Go(func() {
					n, name := nodes[w%3], numbered(w/3)
					for i := 0; ; i++ {
						if locks == "lost" { // whoever holds one now holds it in vain
							_, _ = os.Remove(n.quotaPath(loans.Tenant, "lock")), os.Remove(filepath.Join(n.root, name.home(), "cairn.lock"))
						}
						// Writers that are four apart bring the same contents.
						content := sized(size, fmt.Sprint(w%4, "-", i))
						err := n.saveIn(name, create(fmt.Sprint(w, "-", i, []string{".txt", ".bin"}[i%2]), content))
						if errors.Is(err, ErrOverQuota) {
							bytes, err := n.Retained(t.Context(), loans.Tenant)
							assert.NoError(t, err)
							assert.Equal(t, ceiling, bytes, "refused while there was room")
							return
						} else if !assert.NoError(t, err) {
							return
						}
						saved.Store(content, true)
					}
				})
			}
			writing.Wait()
			distinct := 0
			saved.Range(func(_, _ any) bool { distinct++; return true })
			require.Equal(t, fits, distinct)
			require.Equal(t, ceiling, nodes[0].retainedByGit())
		})
	}
}

func TestSavesUnderARoomyQuotaAddNoTurn(t *testing.T) {
	nodes, _ := limitedNodes(t, 2, 0, 1<<30)
	for i, n := range nodes {
		n.save(create(fmt.Sprint("first", i), sized(10, i)))
	}
	before := nodes[0].now().Segment()
	for i := range 10 {
		nodes[i%2].save(create(fmt.Sprint(i), sized(500, i)))
	}
	require.Equal(t, before+10, nodes[0].now().Segment())
}

func TestWithoutACeilingNothingIsCounted(t *testing.T) {
	nodes, _ := limitedNodes(t, 1, 0, 0)
	n := nodes[0]
	n.save(create(lfs.AttributesName, trackBins), create("a.bin", "large"), create("a.txt", "small"))
	_, counted := n.accounts.byTenant.Load(loans.Tenant)
	require.False(t, counted)
	require.Zero(t, n.now().state.Quota)
	require.EqualValues(t, len(trackBins)+10, n.retained())
}

func TestAChangedCeilingEndsEveryAllowance(t *testing.T) {
	nodes, ceiling := limitedNodes(t, 1, 0, 100_000)
	n := nodes[0]
	n.save(create("a", sized(1000, "a")))
	ceiling.set(0)
	n.save(create("b", sized(99_000, "b")))
	ceiling.set(100_000)
	_, err := n.try(create("c", "c"))
	require.ErrorIs(t, err, ErrOverQuota)

	ceiling.set(10)
	n.save(Change{Op: Delete, Path: "a"}, Change{Op: Copy, From: "b", Path: "copy"}, Change{Op: Mkdir, Path: "folder"})
	n.save(create("again", sized(1000, "a")), create("passing", "never stored"), Change{Op: Delete, Path: "passing"})
	_, err = n.now().Repo().objects.Size(Bytes([]byte("never stored")).id)
	require.Error(t, err)
	require.EqualValues(t, 100_000, n.retained())
}

func TestRoomThatAStoppedNodeReservedComesBack(t *testing.T) {
	nodes, _ := limitedNodes(t, 2, 1, 1000)
	var b bill
	b.add(tally.Content{Size: 1000})
	r := nodes[0].now().Repo()
	held, err := r.reserve(t.Context(), b)
	require.NoError(t, err)

	require.NoError(t, nodes[1].saveIn(numbered(0), create("a", sized(1000, "a"))))
	err = r.enqueue(t.Context(), &job{ticket: held, plan: func(t *turn) error { return t.pay(b) }})
	require.ErrorAs(t, err, &shortfall{}, "the ticket is void once the node wakes")
}

func TestWhatStockGitDoesIsCounted(t *testing.T) {
	nodes, _ := limitedNodes(t, 1, 0, 10_000)
	n, work := nodes[0], t.TempDir()
	n.save(create("a", sized(1000, "a")))
	gittest.Run(t, work, "init", "-q", "-b", "main")
	gittest.Commit(t, work, "one", map[string]string{"same": sized(1000, "a"), "b": sized(2000, "b")})
	copied := filepath.Join(n.root, numbered(0).home())
	gittest.Run(t, work, "clone", "-q", "--bare", work, copied)
	require.EqualValues(t, 3000, n.retained())

	agree := func(want int64) {
		require.EventuallyWithT(t, func(c *assert.CollectT) { assert.Equal(c, want, n.retained()) }, Deadline, maxRetryWait)
		require.Equal(t, want, n.retainedByGit())
	}
	n.save(create("c", sized(500, "c"))) // which leaves an allowance
	gittest.Commit(t, work, "two", map[string]string{"b": sized(6500, "b")})
	gittest.Run(t, work, "push", "-q", copied, "main")
	agree(10_000)
	_, err := n.try(create("d", "d"))
	require.ErrorIs(t, err, ErrOverQuota)

	gittest.Run(t, work, "push", "-qf", copied, "main~:main")
	agree(3500)
	n.save(create("d", "d"))
}

func TestTheStoredInventoryIsOnlyAShortCut(t *testing.T) {
	nodes, _ := limitedNodes(t, 1, 0, 0)
	n := nodes[0]
	var changes []Change
	for i := range minUnsaved {
		changes = append(changes, create(fmt.Sprint(i), sized(10, i)))
	}
	n.save(changes...)
	n.retained()
	n.save(create("later", "12345"))
	const want = 10*minUnsaved + 5
	require.EqualValues(t, want, n.retained())
	stored := n.loadInventory(loans.Tenant)
	defer stored.set.Close()
	require.EqualValues(t, want-5, stored.set.Total())
	require.EqualValues(t, want, openNode(t, n.root).retained())

	problems := func() (found []Problem) {
		var report Report
		require.NoError(t, n.verifyRetained(t.Context(), &report))
		require.EqualValues(t, want, report.Retained[loans.Tenant])
		return report.Problems
	}
	require.Empty(t, problems())
	stored.add(1, tally.Content{Size: 7})
	stored.unsaved = minUnsaved
	require.NoError(t, n.storeInventory(loans.Tenant, stored))
	require.Len(t, problems(), 1)

	require.NoError(t, os.WriteFile(n.quotaPath(loans.Tenant, inventoryFile), []byte("damaged"), 0o600))
	require.Empty(t, problems())
	require.EqualValues(t, want, openNode(t, n.root).retained())
}

func TestAnUploadThatCannotFitIsNotRead(t *testing.T) {
	nodes, _ := limitedNodes(t, 1, 0, 1000)
	n := nodes[0]
	n.save(create("a", sized(900, "a")))
	_, err := n.now().Receive("", "b", iotest.ErrReader(io.ErrClosedPipe), 901)
	require.ErrorIs(t, err, ErrOverQuota)
	_, err = n.now().Receive("", "b", rand.NewChaCha8([32]byte{}), -1)
	require.ErrorIs(t, err, ErrOverQuota, "an endless one is cut short")
	content, err := n.now().Receive("", "b", strings.NewReader(sized(900, "a")), 900)
	require.NoError(t, err, "it may be one that is stored")
	n.save(Change{Op: Put, Path: "b", Content: content})
}

func TestUnsavedBytesAreBounded(t *testing.T) {
	const ceiling = unsavedSlack
	nodes, _ := limitedNodes(t, 2, 0, ceiling)
	first, err := nodes[0].now().StartUpload("ana", ceiling)
	require.NoError(t, err)
	_, err = nodes[1].now().StartUpload("bob", ceiling-1000)
	require.NoError(t, err)
	draft := func(id string) error {
		return nodes[1].now().Drafts("ana").Keep(Draft{ID: id, Path: "a", Revision: 1}, strings.NewReader(sized(600, id)))
	}
	require.NoError(t, draft("one"))
	require.ErrorIs(t, draft("two"), ErrOverQuota)
	_, err = nodes[1].now().StartUpload("bob", 1000)
	require.ErrorIs(t, err, ErrOverQuota)
	require.Zero(t, nodes[0].retained())

	long := nodes[0].Now().Add(-2 * idleUpload)
	require.NoError(t, os.Chtimes(first.folder(), long, long))
	require.NoError(t, draft("two"), "an abandoned upload gives way")
}

func TestPurgingOldVersions(t *testing.T) {
	nodes, _ := limitedNodes(t, 2, 0, int64(len(trackBins))+5000)
	n, ctx := nodes[0], t.Context()
	version := func(i int) string { return sized(1000, i) }
	first := n.save(create(lfs.AttributesName, trackBins), create("a.bin", version(1)), create("d/b.bin", version(2))).Commit
	tagged := n.save(replace("a.bin", version(3)), Change{Op: Delete, Path: "d"}).Commit
	n.git("tag", "-am", "kept", "v1", tagged.String())
	n.save(replace("a.bin", version(4)))
	stray, err := n.now().Repo().receiveBlocks(strings.NewReader(version(5)))
	require.NoError(t, err)
	require.NoError(t, n.now().Repo().Keep(stray))
	_, err = n.now().Repo().Survey(ctx)
	require.NoError(t, err)
	_, err = n.try(replace("a.bin", version(6)))
	require.ErrorIs(t, err, ErrOverQuota)

	paths := func(versions []OldVersion, err error) (paths []string) {
		require.NoError(t, err)
		for _, v := range versions {
			paths = append(paths, v.Path)
		}
		return paths
	}
	before := n.now()
	require.ElementsMatch(t, []string{"a.bin", "d/b.bin", ""}, paths(before.OldVersions(ctx, Oldness{Uncommitted: true})))
	require.Equal(t, []string{"d/b.bin"}, paths(before.OldVersions(ctx, Oldness{Path: "d/"})))
	require.Empty(t, paths(before.OldVersions(ctx, Oldness{Before: n.Now().AddDate(0, 0, -1)})))

	nodes[1].save(Change{Op: Restore, Path: "d/b.bin", Commit: first.String()})
	require.Equal(t, []string{"a.bin"}, paths(before.PurgeOldVersions(ctx, Oldness{})), "one has become current meanwhile")
	require.EqualValues(t, len(trackBins)+4000, nodes[1].retained())
	require.Equal(t, version(2), n.read("", "d/b.bin"))
	require.Equal(t, version(3), n.read("v1", "a.bin"))
	_, _, err = n.view(first.String()).Open("a.bin")
	require.ErrorContains(t, err, "purged")
	_, err = nodes[1].try(Change{Op: Restore, Path: "a.bin", Commit: first.String(), IfMatch: AnyVersion})
	require.ErrorContains(t, err, "purged")

	nodes[1].save(replace("a.bin", version(1)))
	require.Equal(t, version(1), n.read(first.String(), "a.bin"), "saving the same bytes brings it back")
}
