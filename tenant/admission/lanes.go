package admission

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"
)

const (
	// loadMemory is the time over which a tenant's load is averaged.
	loadMemory = 100 * time.Millisecond
	// A tenant is at work for this long after a request.
	presence = time.Second
	// It is steadily so after a few requests, until it makes a longer pause.
	steadyAfter = 3
	steadyPause = 200 * time.Millisecond
	// At least this part of a request's time is taken to be spent on a processor. That of a child process shows only when it ends.
	leastUse = 0.1
	// requestCost stands for the work outside the gate: parsing, authenticating and flushing.
	requestCost = 25 * time.Microsecond
	// A request that works this long gives its lane up, in case it waits for something without saying so.
	laneLease = 250 * time.Millisecond
	// A rest may be made up for by this much, since timers are no finer, and is never longer than maxRest.
	restSlack = time.Millisecond
	maxRest   = time.Second

	maxHeld      = 1024 // requests of one tenant
	heldPatience = 10 * time.Second
)

// lanes hold a flooding tenant back while a lighter one is at work. Its requests then run in a few
// lanes, which leave half of the processors free, and it rests in proportion to the time that they took.
// A tenant that is alone, or no heavier than the others, never comes here.
type lanes struct {
	// A tenant floods if it has more requests than this in progress, on average.
	flood float64
	// capacity is the number of processors that flooding tenants get beside a light and steady one.
	capacity    float64
	width, busy int

	last        *account      // the tenant that arrived last
	sharedUntil time.Duration // two tenants are at work

	light   [2]*account // the last two that arrived without flooding
	heavy   []*account
	waiting []*account // with requests in held
	alarm   *time.Timer
	sample
}

// sample tells requests that keep processors busy from those that wait for the storage.
type sample struct {
	sampledAt, burnt time.Duration // when the processors' time was last read, and what it was
	booked           time.Duration // the time of all requests since then, by the clock
	use              float64       // the part of such time that processors spent before then
}

// demand is what an account asks of the node's time.
type demand struct {
	active   int     // requests that work, or wait for the node
	load     float64 // the average of active
	loadAt   time.Duration
	arrived  time.Duration
	seen     time.Duration // when a request last began, ended or changed its state
	streak   int
	flooding bool // it is among the heavy

	held   []*turn
	restTo time.Duration
}

type turn struct {
	ticket *Ticket
	come   chan struct{}
}

func newLanes(s Settings) lanes {
	capacity := float64(s.Processors*s.FloodShare) / 100
	return lanes{flood: max(1.5, 0.75*float64(s.Processors)), capacity: capacity, width: max(1, s.Processors/2, int(capacity)), sample: sample{use: 1}}
}

func (d *demand) paused(now time.Duration) bool { return d.active == 0 && now-d.seen > steadyPause }

// loadNow brings the average up to date.
func (d *demand) loadNow(now time.Duration) float64 {
	if passed := now - d.loadAt; passed > 0 {
		d.load += (float64(d.active) - d.load) * min(1, float64(passed)/float64(loadMemory))
		d.loadAt = now
	}
	return d.load
}

// add counts time that was spent on a request while it was not active.
func (d *demand) add(now, spent time.Duration) {
	d.load = d.loadNow(now) + min(1, float64(spent)/float64(loadMemory))
}

// arrive notes that a tenant is at work. Calls outside any tenant hold nobody back.
func (g *Gate) arrive(a *account, now time.Duration) {
	if a.Tenant == "" {
		return
	}
	if g.last != a && g.last != nil && now-g.last.arrived <= presence {
		g.sharedUntil = now + presence
	}
	if g.last = a; a.paused(now) {
		a.streak = 0
	}
	a.arrived, a.streak = now, a.streak+1
	switch light := a.loadNow(now) <= g.flood; {
	case light && g.light[0] != a:
		g.light = [2]*account{a, g.light[0]}
	case !light && !a.flooding:
		g.heavy = slices.DeleteFunc(g.heavy, func(b *account) bool {
			b.flooding = now-b.arrived <= presence && b.loadNow(now) > g.flood
			return !b.flooding
		})
		a.flooding, g.heavy = true, append(g.heavy, a)
	}
}

// queueUp sends a request to the back of the processors' queue while tenants share the node, and
// returns how long that took. A flood of cheap calls waits there, and would otherwise not show.
func (g *Gate) queueUp(now time.Duration) time.Duration {
	if now >= g.sharedUntil {
		return 0
	}
	g.mu.Unlock()
	runtime.Gosched()
	g.mu.Lock()
	return g.now() - now
}

// allowance is the number of processors that an account may keep busy, or zero if it is not held back.
func (g *Gate) allowance(a *account, now time.Duration) (processors float64) {
	load := a.loadNow(now)
	if load <= g.flood || g.settings.FloodShare >= 100 {
		return 0
	}
	for _, others := range [][]*account{g.light[:], g.heavy} {
		for _, b := range others {
			if b == nil || b == a || now-b.arrived > presence || 2*b.loadNow(now) > load {
				continue
			}
			if b.load <= g.flood && b.streak >= steadyAfter && !b.paused(now) {
				return g.capacity
			}
			processors = float64(g.width)
		}
	}
	return processors
}

// charge makes an account that is held back rest for time that was just spent on it.
func (g *Gate) charge(a *account, now, spent time.Duration) {
	g.booked += spent
	if processors := g.allowance(a, now); processors > 0 {
		rest := time.Duration(float64(spent) * g.useNow(now) * float64(max(1, len(g.waiting))) / processors)
		a.restTo = min(max(a.restTo, now-spent-restSlack)+rest, now+maxRest)
	}
}

// useNow brings the sample up to date. Only a node that holds someone back takes one.
func (g *Gate) useNow(now time.Duration) float64 {
	if passed := now - g.sampledAt; passed >= loadMemory && g.settings.ProcessorTime != nil {
		next := sample{sampledAt: now, burnt: g.settings.ProcessorTime(), use: 1}
		if passed < 2*maxRest && g.booked > 0 {
			next.use = min(max(float64(next.burnt-g.burnt)/float64(g.booked), leastUse), 1)
		}
		g.sample = next
	}
	return g.use
}

// become books the time that the ticket spent in its last state. It keeps a lane only while it works.
func (t *Ticket) become(next state, now time.Duration) {
	if next == t.state {
		return
	}
	a, last, since := t.payer, t.state, t.since
	a.loadNow(now)
	t.state, t.since, a.seen = next, now, now
	switch {
	case last == idle:
		a.active++
	case next == idle:
		a.active--
	}
	if last == working {
		t.gate.charge(a, now, now-since)
		t.leaveLane(now)
	}
}

func (t *Ticket) leaveLane(now time.Duration) {
	if t.lane != nil {
		t.lane.Stop()
		t.lane = nil
		t.gate.busy--
		t.gate.dispatch(now)
	}
}

// awaitLane returns at once unless the ticket's account is held back. Only a new request can be refused.
func (t *Ticket) awaitLane(ctx context.Context, now time.Duration, isNew bool) (err error) {
	g, a := t.gate, t.payer
	if g.allowance(a, now) == 0 {
		return nil
	}
	if isNew && len(a.held) >= maxHeld {
		return &Refusal{Limit: FairShare}
	}
	t.waits++
	t.settle(now)
	own := &turn{t, make(chan struct{})}
	if a.held = append(a.held, own); !slices.Contains(g.waiting, a) {
		g.waiting = append(g.waiting, a)
	}
	if g.dispatch(now); len(a.held) > 0 {
		g.record(t, Delayed, FairShare)
		g.mu.Unlock()
		select {
		case <-own.come:
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-time.After(heldPatience):
			err = &Refusal{Limit: FairShare}
		}
		g.mu.Lock()
	}
	if err != nil {
		a.held = slices.DeleteFunc(a.held, func(other *turn) bool { return other == own })
	}
	t.waits--
	t.settle(g.now())
	return err
}

// dispatch starts the requests whose turn has come, first those of the account that has rested longest.
func (g *Gate) dispatch(now time.Duration) {
	for {
		g.waiting = slices.DeleteFunc(g.waiting, func(a *account) bool {
			if g.allowance(a, now) == 0 {
				for _, next := range a.held {
					close(next.come)
				}
				a.held = nil
			}
			return len(a.held) == 0
		})
		if len(g.waiting) == 0 || g.busy >= g.width {
			return
		}
		a := slices.MinFunc(g.waiting, func(a, b *account) int { return cmp.Compare(a.restTo, b.restTo) })
		if a.restTo > now {
			g.wakeIn(a.restTo - now)
			return
		}
		next := a.held[0]
		a.held = a.held[1:]
		next.ticket.takeLane()
		close(next.come)
	}
}

func (t *Ticket) takeLane() {
	if t.lane != nil { // a request may read and write at once
		return
	}
	g := t.gate
	var lease *time.Timer
	lease = time.AfterFunc(laneLease, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if now := g.now(); t.lane == lease {
			g.charge(t.payer, now, now-t.since)
			t.since = now
			t.leaveLane(now)
		}
	})
	t.lane = lease
	g.busy++
}

func (g *Gate) wakeIn(d time.Duration) {
	if g.alarm != nil {
		g.alarm.Reset(d)
		return
	}
	g.alarm = time.AfterFunc(d, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.dispatch(g.now())
	})
}
