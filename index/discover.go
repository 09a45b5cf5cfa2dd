package index

import (
	"maps"
	"sync"
	"time"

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

// A census knows which repository each name in the directory stands for.
type census struct {
	*indexer
	idsMu sync.Mutex
	ids   map[repo.Name]string // "" for one that cannot be read
}

// watch keeps the default branches indexed until the indexer stops. Other refs
// are indexed when they are searched.
func (ix *indexer) watch() {
	c := census{indexer: ix, ids: map[repo.Name]string{}}
	listing := time.NewTicker(ix.timing.listing)
	defer listing.Stop()
	var memory memoryKeeper
	ix.notices.take() // The first listing visits every repository.
	ix.spawn(c.followNotices)
	c.list()
	ix.unvisited.Store(false)
	for {
		select {
		case <-ix.ctx.Done():
			return
		case <-listing.C:
			c.list()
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
		if !sleep(c.ctx, c.timing.coalesce) {
			return
		}
		for name := range c.notices.take() {
			if c.busy(name) {
				c.notices.add(name) // Versions that are replaced meanwhile are then never read.
				continue
			}
			endTurn := c.pacer.turn(c.ctx, nil)
			c.visit(name)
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
func (c *census) visit(name repo.Name) {
	scopes, err := c.scopes(c.ctx, name, []string{""})
	c.idsMu.Lock()
	defer c.idsMu.Unlock()
	switch id, known := c.ids[name]; {
	case err == nil && len(scopes) > 0:
		c.ids[name] = scopes[0].shelf.id
	case err == nil:
		delete(c.ids, name)
	case c.ctx.Err() == nil && (!known || id != ""):
		c.ids[name] = ""
		c.log.Warn("cannot index a repository", "repo", name.String(), "error", err)
	}
}

// list visits the repositories that are new or were unreadable, and sweeps.
func (c *census) list() {
	listed, complete := c.names()
	c.idsMu.Lock()
	known := maps.Clone(c.ids)
	c.idsMu.Unlock()
	for name := range listed {
		if known[name] == "" && c.ctx.Err() == nil {
			c.visit(name)
		}
	}
	if !complete || c.ctx.Err() != nil {
		return
	}
	present := make(map[string]bool, len(listed))
	c.idsMu.Lock()
	maps.DeleteFunc(c.ids, func(name repo.Name, _ string) bool { return !listed[name] })
	for _, id := range c.ids {
		present[id] = true
	}
	c.idsMu.Unlock()
	c.sweep(present)
}

// names lists the directory. If part of it could not be read, nothing can be
// concluded from a name's absence.
func (c *census) names() (listed map[repo.Name]bool, complete bool) {
	tenants, err := c.dir.Tenants()
	listed, complete = map[repo.Name]bool{}, err == nil
	for _, tenant := range tenants {
		names, err := c.dir.Repos(tenant)
		complete = complete && err == nil
		for _, name := range names {
			listed[name] = true
		}
	}
	return listed, complete
}
