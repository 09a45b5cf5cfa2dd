package index

import (
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/btree"

	"github.com/cairnrepo/cairn/repo"
)

// notices are the repositories that have changed since they were last taken.
type notices struct {
	mu      sync.Mutex
	names   map[repo.Name]bool
	arrived chan struct{}
}

func (n *notices) add(name repo.Name) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.names == nil {
		n.names = map[repo.Name]bool{}
		select {
		case n.arrived <- struct{}{}:
		default:
		}
	}
	n.names[name] = true
}

func (n *notices) take() map[repo.Name]bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	names := n.names
	n.names = nil
	return names
}

// Notices tell of all that Cairn does, and a search indexes what it lacks. Listing is only
// to have a repository that was copied in ready sooner, so its cost is bounded: a tenant counts
// once more for each reposPerTenant that it has.
const (
	tenantsPerList = 8
	reposPerTenant = 16
	listsPerSweep  = 10
)

// A census knows which repository each name in the directory stands for.
type census struct {
	*indexer
	idsMu sync.Mutex
	ids   btree.Map[string, string] // by tenant/repository; "" for one that cannot be read

	round   []string        // the tenants that are still to be listed
	unread  map[string]bool // those whose last listing failed
	rounded bool            // there has been a whole round
	lists   int
	owed    int // what earlier lists cost beyond their share
}

// watch keeps the default branches indexed until the indexer stops. Other refs
// are indexed when they are searched.
func (ix *indexer) watch() {
	c := census{indexer: ix, unread: map[string]bool{}}
	listing := time.NewTicker(ix.timing.listing)
	defer listing.Stop()
	var memory memoryKeeper
	ix.notices.take() // The first listing visits every repository.
	ix.spawn(c.followNotices)
	c.list(math.MaxInt, ix.dir.Peek) // which is no use of them, so none is watched for it
	ix.unvisited.Store(false)
	ix.store.releaseSegments() // which were read for the ids of their documents
	for {
		select {
		case <-ix.ctx.Done():
			return
		case <-listing.C:
			c.list(tenantsPerList, ix.dir.Snapshot)
			ix.store.compact()
			memory.tick(ix.store, ix.texts.bytesRead.Swap(0))
		}
	}
}

func (c *census) followNotices() {
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-c.notices.arrived:
		}
		if !repo.Sleep(c.ctx, c.timing.coalesce) {
			return
		}
		for name := range c.notices.take() {
			if c.busy(name) {
				c.notices.add(name) // Versions that are replaced meanwhile are then never read.
				continue
			}
			endTurn := c.pacer.turn(c.ctx, nil)
			c.visit(name, c.dir.Snapshot)
			endTurn()
		}
	}
}

// busy reports whether plain files of a repository are being indexed.
func (ix *indexer) busy(name repo.Name) bool {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	for j := range ix.jobs {
		if !j.documents && j.repo.Name() == name {
			return true
		}
	}
	return false
}

// visit learns a repository's id, and has its default branch indexed.
func (c *census) visit(name repo.Name, open opener) {
	scopes, err := c.scopesBy(c.ctx, open, name, []string{""})
	c.idsMu.Lock()
	defer c.idsMu.Unlock()
	key := name.Tenant + "/" + name.Repo
	switch id, known := c.ids.Get(key); {
	case err == nil && len(scopes) > 0:
		c.ids.Set(key, scopes[0].shelf.id)
	case err == nil:
		c.ids.Delete(key)
	case c.ctx.Err() == nil && (!known || id != ""):
		c.ids.Set(key, "")
		c.log.Warn("cannot index a repository", "repo", name.String(), "error", err)
	}
}

// list goes on through the tenants, by so many on average, and sweeps now and then.
func (c *census) list(share int, open opener) {
	left := share - c.owed
	listing := left > 0
	if listing && len(c.round) == 0 {
		tenants, err := c.dir.Tenants()
		if err != nil {
			return
		}
		gone := func(tenant string) bool { _, found := slices.BinarySearch(tenants, tenant); return !found }
		maps.DeleteFunc(c.unread, func(tenant string, _ bool) bool { return gone(tenant) })
		c.forget("", func(key string) bool { tenant, _, _ := strings.Cut(key, "/"); return gone(tenant) })
		c.round = tenants
	}
	for ; left > 0 && len(c.round) > 0 && c.ctx.Err() == nil; c.round = c.round[1:] {
		left -= 1 + c.listTenant(c.round[0], open)/reposPerTenant
	}
	c.owed = max(-left, 0)
	ended := listing && len(c.round) == 0
	// Nothing can be concluded from a repository's absence before all have been listed.
	c.rounded = c.rounded || ended
	if c.lists++; !c.rounded || len(c.unread) > 0 || c.ctx.Err() != nil || !ended && c.lists%listsPerSweep != 0 {
		return
	}
	present := map[string]bool{}
	c.idsMu.Lock()
	for _, id := range c.ids.Values() {
		present[id] = true
	}
	c.idsMu.Unlock()
	c.sweep(present)
}

// listTenant visits the repositories that are new or were unreadable, and forgets those that are gone.
// It returns how many there are.
func (c *census) listTenant(tenant string, open opener) int {
	names, err := c.dir.Repos(tenant)
	if delete(c.unread, tenant); err != nil {
		c.unread[tenant] = true
		return 0
	}
	listed := make(map[string]bool, len(names))
	for _, name := range names {
		listed[name.Repo] = true
	}
	c.forget(tenant+"/", func(name string) bool { return !listed[name] })
	c.idsMu.Lock()
	names = slices.DeleteFunc(names, func(name repo.Name) bool { id, _ := c.ids.Get(tenant + "/" + name.Repo); return id != "" })
	c.idsMu.Unlock()
	for _, name := range names {
		if c.ctx.Err() == nil {
			c.visit(name, open)
		}
	}
	return len(listed)
}

// forget drops the ids whose keys have a prefix and are gone, judged by what follows it.
func (c *census) forget(prefix string, gone func(rest string) bool) {
	c.idsMu.Lock()
	defer c.idsMu.Unlock()
	var dropped []string
	c.ids.Ascend(prefix, func(key, _ string) bool {
		rest, within := strings.CutPrefix(key, prefix)
		if within && gone(rest) {
			dropped = append(dropped, key)
		}
		return within
	})
	for _, key := range dropped {
		c.ids.Delete(key)
	}
}
