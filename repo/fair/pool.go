// Package fair shares a node's scarce things among tenants, so that none can take them all.
package fair

import (
	"context"
	"slices"
	"sync"
)

// Pool is a semaphore whose units are held by parties. No party holds more than a set part of it, and
// what comes free goes to the waiting party that holds least. A party's own requests are served in order.
type Pool struct {
	each int64

	mu      sync.Mutex
	free    int64
	held    map[string]int64
	waiting []*line // in the order in which they were last served
}

type line struct {
	party string
	wants []*want
}

type want struct {
	units   int64
	granted chan struct{}
}

// NewPool returns a pool of total units, of which a party may hold each.
func NewPool(total, each int64) *Pool {
	return &Pool{each: each, free: total, held: map[string]int64{}}
}

// Acquire waits for units, or for all that a party may hold if that is less. It fails only when ctx ends.
func (p *Pool) Acquire(ctx context.Context, party string, units int64) (release func(), err error) {
	w := &want{min(units, p.each), make(chan struct{})}
	release = func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.move(party, -w.units)
		p.serve()
	}
	p.mu.Lock()
	at := slices.IndexFunc(p.waiting, func(l *line) bool { return l.party == party })
	if at < 0 {
		at, p.waiting = len(p.waiting), append(p.waiting, &line{party: party})
	}
	own := p.waiting[at]
	own.wants = append(own.wants, w)
	p.serve()
	p.mu.Unlock()
	select {
	case <-w.granted:
		return release, nil
	default:
	}
	defer Wait(ctx)(0)
	select {
	case <-w.granted:
		return release, nil
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	at = slices.Index(own.wants, w)
	if at < 0 { // it was granted meanwhile
		return release, nil
	}
	own.wants = slices.Delete(own.wants, at, at+1)
	p.serve()
	return nil, context.Cause(ctx)
}

// Free is the number of units that nobody holds.
func (p *Pool) Free() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.free
}

func (p *Pool) move(party string, units int64) {
	p.free -= units
	if p.held[party] += units; p.held[party] == 0 {
		delete(p.held, party)
	}
}

// serve grants until the party whose turn it is finds too little free. Others then wait behind it, or it might starve.
func (p *Pool) serve() {
	for {
		p.waiting = slices.DeleteFunc(p.waiting, func(l *line) bool { return len(l.wants) == 0 })
		next, least := -1, p.each+1
		for i, l := range p.waiting {
			if after := p.held[l.party] + l.wants[0].units; after < least {
				next, least = i, after
			}
		}
		if next < 0 || p.waiting[next].wants[0].units > p.free {
			return
		}
		l := p.waiting[next]
		p.move(l.party, l.wants[0].units)
		close(l.wants[0].granted)
		l.wants, p.waiting = l.wants[1:], append(slices.Delete(p.waiting, next, next+1), l)
	}
}
