package index

import (
	"errors"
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
	ids        map[repo.Name]string
	unreadable map[repo.Name]bool // so that each is logged once
}

// watch starts catch-ups in the background until the indexer stops.
func (ix *indexer) watch() {
	c := census{indexer: ix, ids: map[repo.Name]string{}, unreadable: map[repo.Name]bool{}}
	listing := time.NewTicker(ix.timing.listing)
	defer listing.Stop()
	var memory memoryKeeper
	ix.notices.take() // The first listing visits every repository.
	c.list()
	for {
		select {
		case <-ix.ctx.Done():
			return
		case <-ix.notices.arrived:
			if !sleep(ix.ctx, ix.timing.coalesce) {
				return
			}
			for name := range ix.notices.take() {
				c.visit(name)
			}
		case <-listing.C:
			c.list()
			memory.tick(ix.store, ix.texts.bytesRead.Swap(0))
		}
	}
}

// visit learns a repository's id, and starts its catch-up if it needs one.
func (c *census) visit(name repo.Name) {
	h, err := c.head(c.ctx, name)
	switch {
	case err == nil:
		c.ids[name] = h.id
		delete(c.unreadable, name)
		c.follow(h, false)
	case errors.Is(err, repo.ErrNotFound):
		delete(c.ids, name)
	case c.ctx.Err() == nil && !c.unreadable[name]:
		c.unreadable[name] = true
		c.log.Warn("cannot index a repository", "repo", name.String(), "error", err)
	}
}

// list visits the repositories that are new or were unreadable, and drops the
// documents of those that are gone.
func (c *census) list() {
	listed, complete := c.names()
	for name := range listed {
		if _, known := c.ids[name]; (!known || c.unreadable[name]) && c.ctx.Err() == nil {
			c.visit(name)
		}
	}
	if !complete {
		return
	}
	maps.DeleteFunc(c.ids, func(name repo.Name, _ string) bool { return !listed[name] })
	maps.DeleteFunc(c.unreadable, func(name repo.Name, _ bool) bool { return !listed[name] })
	present := make(map[string]bool, len(c.ids))
	for _, id := range c.ids {
		present[id] = true
	}
	c.dropAllBut(present)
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
