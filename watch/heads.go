package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo"
)

// Everything stands in place of a tenant for every tenant and the events of none.
const Everything = "/"

const (
	// A feed looks at all its journals this often, for what no notice told it of.
	sweepEvery = 5 * time.Second
	// A feed is forgotten when nobody has read it for this long.
	feedLife      = time.Minute
	parallelLooks = 8
)

// Heads are the ends of all of a tenant's journals. They never change.
type Heads struct {
	// Journals has Cairn's own first, so that a repository's creation precedes its events.
	Journals []*repo.Snapshot
	// Err says which could not be read since the last sweep. Those are missing or old.
	Err error

	swept, due time.Time // when the last sweep began, and the next must
	changed    <-chan struct{}
}

// Position is the one after all their events.
func (hs Heads) Position() Position {
	at := make(Position, len(hs.Journals))
	for _, s := range hs.Journals {
		at[s.ID()] = max(at[s.ID()], s.Sequence())
	}
	return at
}

// feed keeps a tenant's heads for all its readers on this node, so that a
// change costs one look at one journal however many there are of either.
type feed struct {
	turn  chan struct{} // held to use heads
	heads Heads

	// The hub's mutex guards the rest.
	dirty   map[repo.Name]bool
	changed chan struct{} // closed while any is dirty
	expiry  *time.Timer
}

func (f *feed) notice(name repo.Name) {
	if len(f.dirty) == 0 {
		close(f.changed)
	}
	f.dirty[name] = true
}

func (h *Hub) noticeFeeds(name repo.Name) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, tenant := range []string{name.Owner(), Everything} {
		if f := h.feeds[tenant]; f != nil {
			f.notice(name)
		}
	}
}

func (h *Hub) feed(tenant string) *feed {
	h.mu.Lock()
	defer h.mu.Unlock()
	if f := h.feeds[tenant]; f != nil && f.expiry.Reset(feedLife) {
		return f
	}
	f := &feed{turn: make(chan struct{}, 1), dirty: map[repo.Name]bool{}, changed: make(chan struct{})}
	f.expiry = time.AfterFunc(feedLife, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.feeds[tenant] == f {
			delete(h.feeds, tenant)
		}
	})
	h.feeds[tenant] = f
	return f
}

// takeNotices also returns the channel that the next one closes.
func (h *Hub) takeNotices(f *feed) ([]repo.Name, <-chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	names := slices.Collect(maps.Keys(f.dirty))
	if len(names) > 0 {
		f.dirty, f.changed = map[repo.Name]bool{}, make(chan struct{})
	}
	return names, f.changed
}

// Heads returns a tenant's journals with every change made before a time on this
// node's clock, and every one that the node has heard of. With the zero time it
// reads only what has changed, and one whose notice was lost shows some seconds late.
// It fails only when ctx ends.
func (h *Hub) Heads(ctx context.Context, tenant string, asOf time.Time) (Heads, error) {
	f := h.feed(tenant)
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-ctx.Done():
		return Heads{}, context.Cause(ctx)
	}
	next, began := f.heads, time.Now()
	var noticed []repo.Name
	if noticed, next.changed = h.takeNotices(f); next.swept.Before(asOf) || !began.Before(next.due) {
		next.Journals, next.Err = h.sweep(ctx, tenant)
		next.swept, next.due = began, time.Now().Add(max(sweepEvery, min(4*time.Since(began), feedLife/2)))
	} else if len(noticed) > 0 {
		var err error
		next.Journals, err = h.look(ctx, slices.Clone(next.Journals), noticed)
		next.Err = cmp.Or(next.Err, err)
	}
	if ctx.Err() != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, name := range noticed {
			f.notice(name)
		}
		return Heads{}, context.Cause(ctx)
	}
	f.heads = next
	return next, nil
}

// Await waits until there may be later heads. It reports false if ctx or the hub has ended.
func (h *Hub) Await(ctx context.Context, hs Heads) bool {
	due := time.NewTimer(time.Until(hs.due))
	defer due.Stop()
	select {
	case <-hs.changed:
	case <-due.C:
	case <-ctx.Done():
	case <-h.ctx.Done():
	}
	return ctx.Err() == nil && h.ctx.Err() == nil
}

// sweep lists the journals until it finds no new name, so that one which moves meanwhile is not missed.
func (h *Hub) sweep(ctx context.Context, tenant string) (all []*repo.Snapshot, err error) {
	for read := map[repo.Name]bool{}; ; {
		names, listErr := h.journals(tenant)
		if names = slices.DeleteFunc(names, func(name repo.Name) bool { return read[name] }); len(names) == 0 {
			return all, errors.Join(err, listErr)
		}
		for _, name := range names {
			read[name] = true
		}
		var lookErr error
		all, lookErr = h.look(ctx, all, names)
		err = errors.Join(err, listErr, lookErr)
	}
}

func (h *Hub) journals(tenant string) (names []repo.Name, err error) {
	tenants := []string{tenant}
	if tenant == Everything {
		tenants, err = h.dir.Tenants()
		tenants = append([]string{repo.NoTenant}, tenants...)
	}
	for _, tenant := range tenants {
		more, listErr := h.dir.Journals(tenant)
		names, err = append(names, more...), errors.Join(err, listErr)
	}
	return names, err
}

// look brings the named ones among sorted journals up to date.
func (h *Hub) look(ctx context.Context, all []*repo.Snapshot, names []repo.Name) ([]*repo.Snapshot, error) {
	found, errs := make([]*repo.Snapshot, len(names)), make([]error, len(names))
	var looks errgroup.Group
	looks.SetLimit(parallelLooks)
	for i, name := range names {
		looks.Go(func() error {
			if errs[i] = ctx.Err(); errs[i] == nil {
				found[i], errs[i] = h.dir.Peek(ctx, name)
			}
			return nil
		})
	}
	_ = looks.Wait() // each has its own error
	for i, name := range names {
		at, known := slices.BinarySearchFunc(all, name, func(s *repo.Snapshot, name repo.Name) int { return ownFirst(s.Repo().Name(), name) })
		switch err := errs[i]; {
		case errors.Is(err, repo.ErrNotFound), errors.Is(err, repo.ErrConflict): // gone, or no repository that Cairn serves
			if errs[i] = nil; known {
				all = slices.Delete(all, at, at+1)
			}
		case err == nil && known:
			all[at] = found[i]
		case err == nil:
			all = slices.Insert(all, at, found[i])
		default:
			errs[i] = fmt.Errorf("%s: %w", name, err)
		}
	}
	return all, errors.Join(errs...)
}

func ownFirst(a, b repo.Name) int {
	switch {
	case a.Own() == b.Own():
		return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Repo, b.Repo))
	case a.Own():
		return -1
	}
	return 1
}
