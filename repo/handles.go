package repo

import (
	"maps"
	"weak"
)

// keptHandles is how many a node keeps however long they go unused.
const keptHandles = 256

// held returns the handle on a home, if the node has one.
func (d *Directory) held(home string) *Repo {
	d.mu.RLock()
	r := d.repos[home]
	_, resting := d.resting[home]
	d.mu.RUnlock()
	if resting {
		d.mu.Lock()
		r = d.wake(home)
		d.mu.Unlock()
	}
	if r != nil && !r.wanted.Load() {
		r.wanted.Store(true)
	}
	return r
}

// wake is held for the holder of the mutex.
func (d *Directory) wake(home string) *Repo {
	if r := d.resting[home].Value(); r != nil {
		d.repos[home] = r
	}
	delete(d.resting, home)
	return d.repos[home]
}

// restHandles lets go of the handles that are dormant, and that nothing has asked
// for since the last call. It returns how many. One that is still referred to, as by a
// stream, stays the only handle on its repository; the others are garbage.
func (d *Directory) restHandles() int {
	var rested []*Repo
	d.mu.Lock()
	d.resting = stillAlive(d.resting)
	if len(d.repos) > keptHandles {
		for home, r := range d.repos {
			if !r.wanted.Swap(false) && r.Idle() > DormantAfter && r.name != Control {
				d.resting[home], rested = weak.Make(r), append(rested, r)
				delete(d.repos, home)
			}
		}
	}
	if len(rested) > keptHandles {
		d.repos = maps.Collect(maps.All(d.repos))
	}
	d.mu.Unlock()
	d.accounts.forgetFreed()
	for _, r := range rested {
		r.objects.Close()
	}
	return len(rested)
}

// stillAlive drops the pointers to what has been freed. After many it returns another map, since a map never shrinks.
func stillAlive[T any](all map[string]weak.Pointer[T]) map[string]weak.Pointer[T] {
	before := len(all)
	maps.DeleteFunc(all, func(_ string, p weak.Pointer[T]) bool { return p.Value() == nil })
	if before-len(all) > keptHandles {
		return maps.Collect(maps.All(all))
	}
	return all
}

// Doze makes a repository dormant until its next use, of which the observer then hears.
func (r *Repo) Doze() { r.used.Store(0) }

// Resting reports whether many handles have been let go that may not be freed yet.
func (d *Directory) Resting() bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return len(d.resting) > keptHandles/4
}
