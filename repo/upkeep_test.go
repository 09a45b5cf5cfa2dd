package repo

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/gittest"
	"github.com/cairnrepo/cairn/repo/object"
)

func (n node) count(pattern string) int {
	names, err := filepath.Glob(filepath.Join(n.bare(), pattern))
	require.NoError(n.t, err)
	return len(names)
}

func TestUpkeepMergesPacksAndJournalAndLosesNothing(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	first := n.save(create("f", "first"))
	sleeper := openNode(t, n.root)
	require.Equal(t, "first", sleeper.read("", "f"))
	_, err := n.now().Repo().Lock(t.Context(), Claim{Path: "held", User: "bo"}, time.Hour)
	require.NoError(t, err)

	const saves = 2 * compactAfter
	for i := range saves {
		n.save(replace("f", fmt.Sprint(i)))
	}
	r := n.now().Repo()
	require.Eventually(t, func() bool {
		r.noteTurn(upkeepEvery)
		return n.count("objects/pack/*.pack") < 10 && n.count("cairn/journal/*/*") < saves/2+100
	}, time.Minute, 50*time.Millisecond)

	// One node slept through it all, and one is new.
	for _, other := range []node{sleeper, openNode(t, n.root)} {
		require.Equal(t, fmt.Sprint(saves-1), other.read("", "f"))
		require.Equal(t, "first", other.read(first.Commit.String(), "f"))
		require.Len(t, other.events(), saves+3)
		require.Len(t, other.now().Holds(AllBranches, ""), 1)
	}
	gittest.Fsck(t, n.bare())
}

func TestGitAndUpkeepNeverDeleteEachOthersPack(t *testing.T) {
	t.Parallel()
	noise := make([]byte, 6000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	n := clonedRepo(t, gittest.Work(t, map[string]string{"f": string(noise[:4000])}))
	n.git("repack", "-adq", "--no-write-bitmap-index")
	r := n.now().Repo()
	// Git will drop these objects, and so write its own pack again under the same name.
	_, err := r.CreateBranch(t.Context(), "draft", "", Actor{Name: "ana"})
	require.NoError(t, err)
	_, err = r.Commit(t.Context(), Save{Ref: "draft", Changes: []Change{create("g", string(noise[4000:]))}})
	require.NoError(t, err)
	require.NoError(t, r.DeleteBranch(t.Context(), "draft", Actor{Name: "ana"}))

	merged := make(chan error, 1)
	go func() { merged <- r.mergePacks() }()
	require.Eventually(t, func() bool { return n.count("objects/pack/*.idx") != 2 }, time.Minute, 5*time.Millisecond)
	_ = gittest.Command(n.bare(), "repack", "-adq").Run() // on a slow machine it may lose a pack, and give up
	require.NoError(t, <-merged)

	gittest.Fsck(t, n.bare())
	require.Equal(t, string(noise[:4000]), openNode(t, n.root).read("", "f"))
	require.Zero(t, n.count("objects/pack/*.keep"))
}

func TestManyEventsAreArchivedAndReadInBoundedRuns(t *testing.T) {
	t.Parallel()
	n, changes := emptyRepo(t), []Change{}
	for i := range 100 {
		changes = append(changes, create(fmt.Sprint("d/0/", i), ""))
	}
	for i := range 199 {
		changes = append(changes, Change{Op: Copy, From: "d/0", Path: fmt.Sprint("d/", i+1)})
	}
	n.save(changes...)
	before, s := n.events(), n.now()
	require.NoError(t, s.journal.Compact(s.state, n.ScratchDir()))

	other := openNode(t, n.root)
	run, err := other.now().Events(0)
	require.NoError(t, err)
	require.Less(t, len(run), len(before)/2)
	require.Equal(t, before, other.events())
}

func TestGitMakesLargePacksSmall(t *testing.T) {
	t.Parallel()
	n, noise := emptyRepo(t), make([]byte, 200<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	n.save(create("d/f", ""))
	for i := range upkeepEvery {
		n.save(replace("d/f", fmt.Sprint(string(noise), i)))
	}
	r := n.now().Repo()
	require.Eventually(t, func() bool {
		r.noteTurn(upkeepEvery)
		packs, err := r.objects.Mergeable()
		var size int64
		for _, p := range packs {
			size += p.Size
		}
		return err == nil && size < int64(8*len(noise))
	}, time.Minute, 50*time.Millisecond)
	require.Len(t, openNode(t, n.root).history("d/f", 50), upkeepEvery+1)
	gittest.Fsck(t, n.bare())
}

func TestWithoutGitAllPacksAreMergedInProcess(t *testing.T) {
	packs := []object.PackInfo{{Name: "huge", Size: 200 << 20}, {Name: "a", Size: 5 << 20}, {Name: "b", Size: 4 << 20}, {Name: "c", Size: 10}}
	merge, repack := sortPacks(packs, false)
	require.Equal(t, packs[1:], merge)
	require.Empty(t, repack)
}

func TestRacingNodesLoseNoIncrement(t *testing.T) {
	t.Parallel()
	first := emptyRepo(t)
	first.save(create("count", ""))
	var editors errgroup.Group
	const each = 15
	for _, n := range []node{first, first, openNode(t, first.root), openNode(t, first.root)} {
		editors.Go(func() error {
			for done := 0; done < each; {
				seen := n.read("", "count")
				c := create("count", seen+"x")
				c.IfMatch = Bytes([]byte(seen)).id.String()
				if _, err := n.try(c); err == nil {
					done++
				} else if Explain(err).Kind != ErrStale { //nolint:errorlint // a kind is never wrapped
					return err
				}
			}
			return nil
		})
	}
	require.NoError(t, editors.Wait())
	require.Equal(t, strings.Repeat("x", 4*each), first.git("show", "main:count"))
}
