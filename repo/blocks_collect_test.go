package repo

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/lfs"
)

// domainTerms is a Registrar whose domains a test changes.
type domainTerms struct {
	sync.Map // of Terms, by tenant
	// onLook, if set, is called at each look at all tenants.
	onLook func()
}

func (r *domainTerms) Register(context.Context) (Register, error) { return r, nil }
func (r *domainTerms) LatestRegister() Register                   { return r }

func (r *domainTerms) Terms(tenant string) Terms {
	terms, _ := r.LoadOrStore(tenant, Terms{TenantID: tenant})
	return terms.(Terms)
}

func (r *domainTerms) TenantNames() []string {
	if r.onLook != nil {
		r.onLook()
	}
	return []string{"acme", "rival"}
}

func (r *domainTerms) join(tenant, domain string) {
	r.Store(tenant, Terms{TenantID: tenant, Domain: domain})
}

// sharingNode has the tenants acme and rival in the domain pool.
func sharingNode(t *testing.T) (node, *domainTerms) {
	t.Parallel()
	n, terms := trackingRepo(t), &domainTerms{}
	n.blocks.Share = true
	terms.join("acme", "pool")
	terms.join("rival", "pool")
	n.Consult(terms)
	return n, terms
}

// ended waits for the end of a step.
func (n node) ended(r Receipt, err error) Receipt {
	n.t.Helper()
	for ; err == nil && r.busy(); time.Sleep(10 * time.Millisecond) {
		r, err = n.Receipt(n.t.Context(), r.ID)
	}
	require.NoError(n.t, err)
	return r
}

func (n node) collect() Receipt        { return n.ended(n.Collect(n.t.Context(), "", 0, "op")) }
func (n node) purge(r Receipt) Receipt { return n.ended(n.PurgeBlocks(n.t.Context(), r.ID, "op")) }

// repoWith makes a repository that has some objects, and returns what deletes and then purges it.
func (n node) repoWith(name Name, contents ...string) (r *Repo, purge func()) {
	ctx := n.t.Context()
	s, err := n.Create(ctx, name)
	require.NoError(n.t, err)
	for _, content := range contents {
		require.NoError(n.t, s.Repo().PutLarge(pointerTo(content), strings.NewReader(content)))
	}
	return s.Repo(), func() {
		require.NoError(n.t, n.Delete(ctx, name, "ana"))
		require.NoError(n.t, n.Purge(ctx, name.Tenant, s.ID(), "ana"))
	}
}

func wantLarge(t *testing.T, r *Repo, content string) {
	t.Helper()
	got, err := r.readLarge(pointerTo(content), MaxFileSize)
	require.NoError(t, err)
	require.True(t, content == string(got))
}

var oldRepo = Name{"rival", "old"}

func TestCollectFreesOnlyWhatNoMemberNeedsAndOnlyAfterTheWindow(t *testing.T) {
	n, _ := sharingNode(t)
	ctx, shared, own := t.Context(), noiseText(1, 1<<20), noiseText(2, 1<<20)
	old, _ := n.repoWith(oldRepo, shared, own)
	n.save(create("a.bin", shared))
	require.Len(t, n.blockFiles(), 2)
	require.NoError(t, n.Delete(ctx, oldRepo, "ana"))
	require.Equal(t, stateEmpty, n.collect().State, "the trash can be restored")
	require.NoError(t, n.Purge(ctx, "rival", old.Latest().ID(), "ana"))

	one := lfs.Tally{Packs: 1, Bytes: 1 << 20}
	r := n.ended(n.Collect(ctx, "shared-pool", time.Hour, "op"))
	require.Equal(t, []CollectedDomain{{"shared-pool", []string{"acme", "rival"}, one}}, r.Domains)
	require.Equal(t, stateEmpty, n.collect().State, "another collection leaves its packs alone")
	_, err := n.PurgeBlocks(ctx, r.ID, "op")
	require.ErrorContains(t, err, "restore window")
	domains, _, err := n.Domains(ctx, "RIV", "", 10)
	require.NoError(t, err)
	require.Equal(t, []Domain{{"shared-pool", true, []string{"acme", "rival"}, one, one, false}}, domains)
	require.Equal(t, one, n.ended(n.RestoreBlocks(ctx, r.ID, "op")).Restored)
	require.Len(t, n.blockFiles(), 2)

	r = n.purge(n.collect())
	require.Equal(t, []any{statePurged, one, "op"}, []any{r.State, r.Deleted, r.ClosedBy})
	_, err = n.RestoreBlocks(ctx, r.ID, "op")
	require.ErrorIs(t, err, ErrConflict)
	require.Len(t, n.blockFiles(), 1)
	n.wantForm("a.bin", shared, true)
	n.save(create("b.bin", own), create("c.bin", own+"."))
	n.wantForm("c.bin", own+".", true)
}

func TestADomainIsFrozenWhileItIsCollected(t *testing.T) {
	n, terms := sharingNode(t)
	_, purge := n.repoWith(oldRepo, noiseText(1, 1<<20))
	purge()
	in, out, other := terms.Terms("acme"), Terms{TenantID: "acme"}, Terms{TenantID: "acme", Domain: "other"}
	var looks int
	var during []error
	terms.onLook = func() {
		if looks++; looks == 2 { // the first is before the freeze
			_, second := n.Collect(t.Context(), "", 0, "op")
			during = []error{n.CheckUnfrozen(t.Context(), in, out), n.CheckUnfrozen(t.Context(), out, in), second, n.CheckUnfrozen(t.Context(), out, other)}
		} else if looks == 3 {
			terms.join("acme", "")
		}
	}
	r := n.ended(n.Collect(t.Context(), "shared-pool", 0, "op"))
	for _, err := range during[:3] {
		require.ErrorIs(t, err, ErrConflict)
	}
	require.NoError(t, during[3])
	require.Equal(t, stateFailed, r.State)
	require.Contains(t, r.Error, "members of shared-pool changed")
	require.Len(t, n.blockFiles(), 1)
	require.NoError(t, n.CheckUnfrozen(t.Context(), in, out))
}

func TestCollectSparesCopiesImportsAndLateArrivals(t *testing.T) {
	t.Parallel()
	n, content := trackingRepo(t), noiseText(1, 1<<20)
	_, err := n.Create(t.Context(), Control)
	require.NoError(t, err)
	n.save(create("a.bin", content))
	at := n.bare()
	moveTo := func(path string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.Rename(at, path))
		at = path
	}
	for _, path := range []string{filepath.Join(n.root, "other", "loans.git"), n.scratchPath()} {
		moveTo(path)
		require.Equal(t, stateEmpty, n.collect().State, path)
	}
	moveTo(filepath.Join(t.TempDir(), "away"))
	r := n.collect()
	require.Empty(t, n.blockFiles())
	moveTo(n.bare())
	n.wantForm("a.bin", content, true)
	restoredNode(t, n.backup()).wantForm("a.bin", content, true)

	records, err := filepath.Glob(filepath.Join(n.bare(), "cairn/lfs/*/*"))
	require.NoError(t, err)
	sound, err := os.ReadFile(records[0])
	require.NoError(t, err)
	require.NoError(t, os.Truncate(records[0], 50))
	r = n.purge(r)
	require.Equal(t, stateQuarantined, r.State)
	require.Contains(t, r.Error, "cairn verify")
	require.NoError(t, os.WriteFile(records[0], sound, 0o600))
	r = n.purge(r)
	require.Equal(t, []any{statePurged, 1, 0, ""}, []any{r.State, r.Restored.Packs, r.Deleted.Packs, r.Error})
	require.Len(t, n.blockFiles(), 1)
}

func TestPacksInQuarantineWithoutAReceiptGetOne(t *testing.T) {
	n, _ := sharingNode(t)
	_, purge := n.repoWith(oldRepo, noiseText(1, 1<<20))
	purge()
	packs, err := n.stores().Stored(t.Context(), "shared-pool")
	require.NoError(t, err)
	require.NoError(t, n.stores().Quarantine(t.Context(), packs, "lost"))
	require.Equal(t, 1, n.purge(n.collect()).Deleted.Packs)
}

func TestUploadThatSharesCollectedBlocksIsWholeOrRefused(t *testing.T) {
	n, _ := sharingNode(t)
	early, late, parted := noiseText(1, 1<<20), noiseText(2, 1<<20), noiseText(3, 1<<20)
	_, purge := n.repoWith(oldRepo, early, late, parted)
	receive := func(content string) *Content {
		c, err := n.now().Repo().ReceiveLarge(pointerTo(content), strings.NewReader(content))
		require.NoError(t, err)
		return c
	}
	first, second, parts := receive(early), receive(late), n.uploaded(parted)
	purge()
	r := n.collect()
	require.Equal(t, 2, r.Quarantined.Packs, "an upload in parts keeps what it shares")
	n.save(Change{Op: Put, Path: "a.bin", Content: first})
	require.Equal(t, 1, n.purge(r).Deleted.Packs)
	n.wantForm("a.bin", early, true)
	require.ErrorIs(t, n.now().Repo().Keep(second), errCollected)
	_, _, err := n.now().Repo().shelf().Open(pointerTo(late).OID)
	require.ErrorIs(t, err, lfs.ErrMissing)
	third, err := parts.Content()
	require.NoError(t, err)
	n.save(Change{Op: Put, Path: "b.bin", Content: third})
	n.wantForm("b.bin", parted, true)
}

func TestCollectingBesideSavesLosesNoneThatWasAnswered(t *testing.T) {
	n, _ := sharingNode(t)
	var contents []string
	for i := range 12 {
		contents = append(contents, noiseText(byte(i), 300_000))
	}
	_, purge := n.repoWith(oldRepo, contents[:6]...)
	purge()
	var saves errgroup.Group
	done := make(chan struct{})
	saves.Go(func() (err error) {
		defer close(done)
		for i := 0; i < len(contents) && err == nil; i++ {
			if _, err = n.try(create(fmt.Sprint(i, ".bin"), contents[i])); err == errCollected { //nolint:errorlint // it is that very one
				i, err = i-1, nil
			}
		}
		return err
	})
	for saving := true; saving; {
		select {
		case <-done:
			saving = false
		default:
		}
		if r := n.collect(); r.open() {
			require.Equal(t, statePurged, n.purge(r).State)
		}
	}
	require.NoError(t, saves.Wait())
	for i, content := range contents {
		n.wantForm(fmt.Sprint(i, ".bin"), content, true)
	}
}

func TestAnyOrderOfUploadsMovesAndCollectionsKeepsEveryObjectAndLeavesNothing(t *testing.T) {
	n, terms := sharingNode(t)
	type holder struct {
		repo    *Repo
		content string
		purge   func()
	}
	random, holders, open := rand.New(rand.NewPCG(testSeed(t), 0)), map[int]holder{}, []Receipt{}
	for i := range 60 {
		tenant := terms.TenantNames()[random.IntN(2)]
		switch op := random.IntN(8); {
		case op < 2:
			h := holder{content: noiseText(byte(random.IntN(3)), 300_000)}
			h.repo, h.purge = n.repoWith(Name{tenant, fmt.Sprint("r", i)}, h.content)
			holders[i] = h
		case op < 4 && len(holders) > 0:
			key := slices.Sorted(maps.Keys(holders))[random.IntN(len(holders))]
			holders[key].purge()
			delete(holders, key)
		case op == 4:
			terms.join(tenant, []string{"", "pool", "other"}[random.IntN(3)])
		case op == 5 || len(open) == 0:
			if r := n.collect(); r.open() {
				open = append(open, r)
			}
		case op == 6:
			require.Empty(t, n.purge(open[0]).Error)
			open = open[1:]
		default:
			require.Empty(t, n.ended(n.RestoreBlocks(t.Context(), open[0].ID, "op")).Error)
			open = open[1:]
		}
		for _, h := range holders {
			wantLarge(t, h.repo, h.content)
		}
	}
	for _, h := range holders {
		h.purge()
	}
	for _, r := range append(open, n.collect()) {
		if r.open() {
			n.purge(r)
		}
	}
	left, err := filepath.Glob(n.StatePath("blocks/*/*/*/*"))
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestErasingATenantTakesItsPacksOutOfEveryDomain(t *testing.T) {
	n, terms := sharingNode(t)
	shared, pooled, private, spare := noiseText(1, 1<<20), noiseText(2, 1<<20), noiseText(3, 1<<20), noiseText(4, 1<<20)
	n.repoWith(oldRepo, shared, pooled)
	n.save(create("a.bin", shared))
	_, purge := n.repoWith(Name{"acme", "purged"}, spare)
	purge()
	terms.join("rival", "")
	fresh, _ := n.repoWith(Name{"rival", "new"}, private)
	unfinished, err := fresh.Latest().StartUpload("ana", 1<<20)
	require.NoError(t, err)
	require.NoError(t, unfinished.Append(0, strings.NewReader(private)))
	for range 2 {
		require.NoError(t, n.EraseBlocks(t.Context(), "rival", "rival", func() error { return os.RemoveAll(filepath.Join(n.root, "rival")) }))
		require.Len(t, n.blockFiles(), 2, "another tenant's spare pack waits for an operator")
		require.NoDirExists(t, n.StatePath("blocks/tenant-rival"))
	}
	n.wantForm("a.bin", shared, true)
}

func TestCarryingARepositoryTakesNoBlockOfAnother(t *testing.T) {
	n, _ := sharingNode(t)
	secret := noiseText(1, 4<<20)
	part := secret[:2<<20]
	n.repoWith(oldRepo, secret)
	n.save(create("a.bin", part), create("small.bin", "small"))
	there := openNode(t, t.TempDir())
	require.NoError(t, os.CopyFS(there.bare(), os.DirFS(n.bare())))
	for range 2 {
		require.NoError(t, CarryBlocks(t.Context(), n.root, there.root, there.bare(), "id"))
		packs, err := there.stores().Stored(t.Context(), "tenant-id")
		require.NoError(t, err)
		var stored lfs.Tally
		stored.Add(packs...)
		require.EqualValues(t, len(part), stored.Bytes)
	}
	there.wantForm("a.bin", part, true)
	there.wantForm("small.bin", "small", true)
}
