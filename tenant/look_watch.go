package tenant

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

// lookWatch has those who wait for a tenant's style to change. Like the vigil, it needs no message, and rests while there are none.
type lookWatch struct {
	mu      sync.Mutex
	tenants map[string]*watchedLook
	running bool
}

type watchedLook struct {
	listeners map[*func()]struct{}
	seen      Manifest
}

// OnRestyle calls changed, which must not block, soon after a tenant's manifest has changed, until release is called.
// One who reads the manifest after this has returned misses no change.
func (a *Accounts) OnRestyle(ctx context.Context, tenant string, changed func()) (release func()) {
	w, current := &a.looks, a.latest.Load()
	now := a.styleByID(ctx, current, a.applying(current.tenants[tenant])).worn()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.running {
		w.running, w.tenants = true, map[string]*watchedLook{}
		go a.watchLooks()
	}
	if w.tenants[tenant] == nil {
		w.tenants[tenant] = &watchedLook{map[*func()]struct{}{}, now}
	}
	watched := w.tenants[tenant]
	watched.listeners[&changed] = struct{}{}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if delete(watched.listeners, &changed); len(watched.listeners) == 0 {
			delete(w.tenants, tenant)
		}
	}
}

// watched returns the tenants. If there are none, the goroutine that asks must end.
func (w *lookWatch) watched() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = len(w.tenants) > 0
	return slices.Collect(maps.Keys(w.tenants))
}

func (w *lookWatch) report(tenant string, now Manifest) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if watched := w.tenants[tenant]; watched != nil && !reflect.DeepEqual(watched.seen, now) {
		watched.seen = now
		for changed := range watched.listeners {
			(*changed)()
		}
	}
}

func (a *Accounts) watchLooks() {
	for {
		time.Sleep(vigilEvery)
		tenants := a.looks.watched()
		if len(tenants) == 0 {
			return
		}
		// Whoever listens has an open call, for which the vigil keeps the records current.
		current, byID := a.latest.Load(), map[string]Manifest{}
		ctx, cancel := context.WithTimeout(context.Background(), repo.Deadline)
		for _, name := range tenants {
			id := a.applying(current.tenants[name])
			if _, known := byID[id]; !known {
				byID[id] = a.styleByID(ctx, current, id).worn()
			}
			a.looks.report(name, byID[id])
		}
		cancel()
	}
}
