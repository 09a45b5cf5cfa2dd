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
	maps.DeleteFunc(d.resting, func(_ string, p weak.Pointer[Repo]) bool { return p.Value() == nil })
	if len(d.repos) > keptHandles {
		for home, r := range d.repos {
			if !r.wanted.Swap(false) && r.Idle() > DormantAfter && r.name != Control {
				d.resting[home], rested = weak.Make(r), append(rested, r)
				delete(d.repos, home)
			}
		}
	}
	d.mu.Unlock()
	for _, r := range rested {
		r.objects.Close()
	}
	return len(rested)
}

// Resting reports whether many handles have been let go that may not be freed yet.
func (d *Directory) Resting() bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return len(d.resting) > keptHandles/4
}
