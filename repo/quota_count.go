package repo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/fair"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/refs"
)

const (
	maxLoadedInventories = 32
	looksAtOnce          = 8
	// A count is taken from refs that were compared with their journal no longer ago than this.
	countedSurveyAge = time.Second
	// A tenant is looked at again while its repositories move, this many times at most.
	countTries = 20
)

// accounts are a node's, one for each tenant that it has counted or held to a ceiling.
type accounts struct {
	byTenant sync.Map // the latter
	finding  sync.Mutex
	alive    map[string]weak.Pointer[account] // all of them
	mu       sync.Mutex
	loaded   []*account // those with an inventory, the last used last
}

// account is what a node knows of one tenant's storage.
type account struct {
	dir    *Directory
	tenant string

	counting  chan struct{} // held with the inventory
	inventory *inventory
	funding   chan struct{} // the in-process half of the tenant's lock

	outside atomic.Pointer[outsideLook]
	looking sync.Mutex
	unsaved unsavedBytes
}

func (d *Directory) account(tenant string) *account {
	all := &d.accounts
	all.finding.Lock()
	defer all.finding.Unlock()
	a := all.alive[tenant].Value()
	if a == nil {
		if all.alive == nil {
			all.alive = map[string]weak.Pointer[account]{}
		}
		a = &account{dir: d, tenant: tenant, counting: make(chan struct{}, 1), funding: make(chan struct{}, 1)}
		all.alive[tenant] = weak.Make(a)
	}
	return a
}

// forgetFreed drops what is left of the accounts that were only counted, and have lost their inventories.
func (all *accounts) forgetFreed() {
	all.finding.Lock()
	defer all.finding.Unlock()
	all.alive = stillAlive(all.alive)
}

// touch frees the inventories that were used longest ago, beyond a number.
func (all *accounts) touch(used *account) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.loaded = append(slices.DeleteFunc(all.loaded, func(a *account) bool { return a == used }), used)
	all.unloadBeyond(maxLoadedInventories)
}

func (all *accounts) unloadAll() {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.unloadBeyond(0)
}

func (all *accounts) unloadBeyond(most int) {
	excess := len(all.loaded) - most
	all.loaded = slices.DeleteFunc(all.loaded, func(a *account) bool {
		if excess <= 0 {
			return false
		}
		select {
		case a.counting <- struct{}{}:
			a.unload()
			<-a.counting
			excess--
			return true
		default:
			return false
		}
	})
}

func (a *account) unload() {
	if a.inventory != nil {
		a.inventory.set.Close()
		a.inventory = nil
	}
}

// Retained returns the sum of the sizes of the distinct file contents that a tenant
// keeps: in the history and the large files of its repositories, and in its trash.
func (d *Directory) Retained(ctx context.Context, tenant string) (int64, error) {
	if !servable(tenant) {
		return 0, CheckName("tenant", tenant)
	}
	c, err := d.account(tenant).count(ctx, nil)
	return c.total, err
}

// count is a tenant's storage at one look.
type count struct {
	total   int64
	asked   int64 // the answer to a question about its contents
	outside uint64
	repos   []*Snapshot // each older than what was counted of it
}

// count brings the inventory up to date, and puts a question to it. The work goes on if the caller leaves.
func (a *account) count(ctx context.Context, ask question) (count, error) {
	defer fair.Wait(ctx)(0)
	select {
	case a.counting <- struct{}{}:
	case <-ctx.Done():
		return count{}, errCounting
	}
	var c count
	done := make(chan error, 1)
	started := a.dir.spawn(func() {
		defer func() { <-a.counting }()
		a.dir.accounts.touch(a)
		counted, err := a.recount(a.dir.closing, &c)
		if err == nil && ask != nil {
			c.asked, err = ask(a.dir.closing, reckoning{a.inventory, counted}, a.dir.LatestTerms(a.tenant).MaxRetainedBytes)
		}
		if err == nil {
			err = a.inventory.set.Err()
		}
		if done <- err; err != nil {
			a.unload()
		} else if err := a.dir.storeInventory(a.tenant, a.inventory); err != nil {
			a.dir.log.Warn("cannot store the count of a tenant's contents", "tenant", a.tenant, "error", err)
		}
	})
	if !started {
		<-a.counting
		return count{}, errCounting
	}
	select {
	case err := <-done:
		return c, err
	case <-ctx.Done():
		return count{}, errCounting
	}
}

var errCounting = Errorf(ErrBusy, "The tenant's storage is still being counted, and nothing was saved. Try again shortly.")

// recount believes only a count during which no repository came, went or moved.
func (a *account) recount(ctx context.Context, c *count) ([]holding, error) {
	for range countTries {
		if a.inventory == nil {
			a.inventory = a.dir.loadInventory(a.tenant)
		}
		began := uptime()
		homes, err := a.dir.homesOf(a.tenant)
		if err != nil {
			return nil, err
		}
		var holdings []holding
		if c.repos, err = a.dir.lookAt(ctx, homes); err == nil {
			holdings, err = holdingsOf(ctx, c.repos)
		}
		if err == nil {
			err = a.inventory.update(ctx, holdings)
		}
		if after, listErr := a.dir.homesOf(a.tenant); listErr != nil {
			return nil, listErr
		} else if !slices.Equal(homes, after) || slices.ContainsFunc(c.repos, hasLeft) {
			if err != nil || a.inventory.isPartial() {
				a.unload()
			}
			continue
		} else if err != nil {
			return nil, err
		}
		a.inventory.keepOnly(holdings)
		c.total, c.outside = a.inventory.set.Total(), a.noteOutside(began, c.repos)
		return holdings, nil
	}
	return nil, errCounting
}

func hasLeft(s *Snapshot) bool {
	select {
	case <-s.repo.gone:
		return true
	default:
		return false
	}
}

func (inv *inventory) isPartial() bool {
	for _, c := range inv.Repos {
		if !c.PartialSince.IsZero() {
			return true
		}
	}
	return false
}

// homesOf lists a tenant's repositories, and those in its trash.
func (d *Directory) homesOf(tenant string) (homes []string, _ error) {
	live, err := d.Repos(tenant)
	ids, trashErr := d.trashIDs(tenant)
	for _, name := range live {
		homes = append(homes, name.home())
	}
	for _, id := range ids {
		homes = append(homes, trashHome(tenant, id))
	}
	return homes, errors.Join(err, trashErr)
}

// lookAt returns the repositories at some homes as they are now. It leaves out folders that cannot be served.
func (d *Directory) lookAt(ctx context.Context, homes []string) ([]*Snapshot, error) {
	found := make([]*Snapshot, len(homes))
	var looks errgroup.Group
	looks.SetLimit(looksAtOnce)
	for i, home := range homes {
		looks.Go(func() (err error) {
			found[i], err = d.openAt(home, func(r *Repo) (_ *Snapshot, err error) {
				if time.Duration(uptime()-r.surveyed.Load()) > countedSurveyAge {
					_, err = r.surveyRefs(ctx)
				} else {
					err = r.Refresh(ctx)
				}
				return r.Latest(), err
			})
			if errors.Is(err, ErrNotFound) || errors.Is(err, ErrConflict) || errors.Is(err, ErrDamaged) {
				found[i], err = nil, nil
			}
			return err
		})
	}
	err := looks.Wait()
	return slices.DeleteFunc(found, func(s *Snapshot) bool { return s == nil }), err
}

func holdingsOf(ctx context.Context, repos []*Snapshot) ([]holding, error) {
	holdings := make([]holding, len(repos))
	var listings errgroup.Group
	listings.SetLimit(looksAtOnce)
	for i, s := range repos {
		holdings[i] = holding{repo: s.repo, id: s.ID(), version: fmt.Sprint(s.Epoch(), "/", s.Segment()), tips: s.keptTips}
		listings.Go(func() (err error) {
			holdings[i].large, err = s.repo.shelf().Kept(ctx)
			return err
		})
	}
	return holdings, listings.Wait()
}

// keptTips returns those of the branches and tags, and of the other refs in packed-refs, such as former tips.
func (s *Snapshot) keptTips() (tips []ObjectID, err error) {
	s.state.Refs.Scan(func(_ string, ref journal.Ref) bool {
		tips = append(tips, ObjectID(ref.ID))
		return true
	})
	return withUnlisted(s.repo.refs, tips)
}

func withUnlisted(folder refs.Folder, tips []ObjectID) ([]ObjectID, error) {
	packed, err := folder.PackedUnder("refs/")
	for name, id := range packed {
		if !isBranchOrTag(name) {
			tips = append(tips, id)
		}
	}
	return tips, err
}

// Stock git and an operator's copy add content without asking. Allowances were worked out
// without it, so a node that spends them keeps looking for it, and finds it within 5 s.
const (
	lookOutsideEvery = 2 * time.Second
	outsideLookLife  = 4 * time.Second
	// In a tenant with more repositories, a save after a pause does not wait for the look.
	maxAwaitedLooks = 32
)

// outsideLook is when a tenant's repositories were last disturbed, as of an uptime.
type outsideLook struct {
	hash  uint64
	at    int64
	repos int
}

func (l *outsideLook) age() time.Duration { return time.Duration(uptime() - l.at) }

func (a *account) noteOutside(began int64, repos []*Snapshot) (hash uint64) {
	for _, s := range repos {
		if at := s.state.Quota.Disturbed; at != 0 {
			hash += xxh3.HashStringSeed(s.ID(), at)
		}
	}
	if last := a.outside.Load(); last == nil || last.at < began {
		a.outside.Store(&outsideLook{hash, began, len(repos)})
	}
	return hash
}

// lookOutside is for the holder of a.looking, and releases that.
func (a *account) lookOutside(ctx context.Context, since int64) error {
	defer a.looking.Unlock()
	if last := a.outside.Load(); last != nil && last.at >= since {
		return nil
	}
	began := uptime()
	homes, err := a.dir.homesOf(a.tenant)
	if err != nil {
		return err
	}
	repos, err := a.dir.lookAt(ctx, homes)
	if err == nil {
		a.noteOutside(began, repos)
	}
	return err
}

// spendable returns what a repository may add without asking. It does not wait.
func (a *account) spendable(allowance journal.Allowance, terms Terms) int64 {
	last := a.outside.Load()
	if last == nil || last.age() > outsideLookLife && last.repos <= maxAwaitedLooks {
		return 0
	}
	if last.age() > lookOutsideEvery && a.looking.TryLock() {
		if !a.dir.spawn(func() { _ = a.lookOutside(a.dir.closing, uptime()) }) { // the next save tries again
			a.looking.Unlock()
		}
	}
	if allowance.Basis != (journal.Basis{Revision: terms.Revision, Outside: last.hash}) {
		return 0
	}
	return allowance.Left
}
