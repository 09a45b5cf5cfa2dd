package admission

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

const (
	// A transfer takes its turn again after this many bytes. A shorter answer fits the connection's buffers.
	stride = 64 << 10
	// byteCost is what moving a byte is taken to cost, since that cannot be told from waiting for the client.
	byteCost = time.Nanosecond
	// Under a rate, a transfer moves a tenth of a second's worth at a time, but no less than this.
	leastStep = 256
)

// state is what a request is doing.
type state int

const (
	idle    state = iota // it waits for its client, or has ended
	waiting              // for the node
	working
)

// Ticket is an admitted request. Its methods may be called from any goroutine.
type Ticket struct {
	gate *Gate
	// payer is the tenant's account or, outside any, the user's.
	payer, user *account
	holds       [holdings]bool
	unbuffer    func()

	state        state
	since        time.Duration
	waits, moves int // calls of Wait, and reads and writes, that are under way
	left         bool
	moved        int // bytes since it last took its turn
	sent         int // bytes of the answer
	lane         *time.Timer
}

// accounts yields those whose rates apply.
func (t *Ticket) accounts(yield func(*account, *[flows]Limit) bool) {
	if yield(t.user, &userRates) && t.payer != t.user {
		yield(t.payer, &tenantRates)
	}
}

// spend charges the tenant and the user, and returns the longer of their waits.
func (t *Ticket) spend(now time.Duration, f flow, tokens int) (wait time.Duration, by Limit) {
	for a, limits := range t.accounts {
		if b := &a.buckets[f]; b.rate > 0 {
			b.untold += int64(tokens)
			t.gate.tell(a)
			if own := b.spend(now, float64(tokens)*t.gate.weight); own > wait {
				wait, by = own, limits[f]
			}
		}
	}
	return wait, by
}

func (t *Ticket) hold(n int64) {
	for h, held := range t.holds {
		if held {
			t.payer.gauges[h].add(n)
		}
		if t.payer.gauges[h].ceiling > 0 {
			t.gate.tell(t.payer)
		}
	}
}

// settle puts the ticket in the state that its calls under way add up to.
func (t *Ticket) settle(now time.Duration) {
	switch {
	case t.left || t.moves > 0:
		t.become(idle, now)
	case t.waits > 0:
		t.become(waiting, now)
	default:
		t.become(working, now)
	}
}

func (t *Ticket) leave(now time.Duration) {
	if !t.left {
		t.left = true
		t.hold(-1)
		t.settle(now)
		t.gate.charge(t.payer, now, requestCost)
	}
}

// Done ends the request as an operation, and may be called again. A stream or a long poll calls it
// before it begins to wait: it then holds no place, but its bytes still count.
func (t *Ticket) Done() {
	t.gate.mu.Lock()
	t.leave(t.gate.now())
	t.gate.mu.Unlock()
	t.setBuffers(nil)
}

// Wait implements fair.Worker.
func (t *Ticket) Wait() {
	t.gate.mu.Lock()
	defer t.gate.mu.Unlock()
	t.waits++
	t.settle(t.gate.now())
}

// Resume implements fair.Worker.
func (t *Ticket) Resume(spent time.Duration) {
	t.gate.mu.Lock()
	defer t.gate.mu.Unlock()
	now := t.gate.now()
	t.waits--
	t.gate.charge(t.payer, now, spent)
	t.settle(now)
}

// Buffer waits until the request may hold this many bytes in memory, in place of what it asked for before.
func (t *Ticket) Buffer(ctx context.Context, size int64) error {
	t.setBuffers(nil) // two that each kept a part could wait for each other
	patient, cancel := context.WithTimeout(ctx, repo.Deadline)
	defer cancel()
	release, err := t.gate.buffers.Acquire(patient, t.payer.Tenant+"/"+t.payer.User, size)
	t.setBuffers(release)
	if errors.Is(err, context.DeadlineExceeded) {
		t.gate.mu.Lock()
		defer t.gate.mu.Unlock()
		return t.refuse(ctx, &Refusal{Limit: Buffers})
	}
	return err
}

func (t *Ticket) setBuffers(release func()) {
	t.gate.mu.Lock()
	release, t.unbuffer = t.unbuffer, release
	t.gate.mu.Unlock()
	if release != nil {
		release()
	}
}

// Read reads some of a request's body, at the pace that the limits allow.
func (t *Ticket) Read(ctx context.Context, from io.Reader, p []byte) (int, error) {
	t.gate.mu.Lock()
	defer t.gate.mu.Unlock()
	n, err := t.move(ctx, from.Read, p[:t.step(upload, len(p))])
	if n > 0 {
		t.gate.used(t.payer).BytesIn += int64(n)
		t.pace(ctx, upload, n)
	}
	return n, err
}

// Write writes part of an answer, at the pace that the limits allow.
func (t *Ticket) Write(ctx context.Context, to io.Writer, p []byte) (written int, err error) {
	t.gate.mu.Lock()
	defer t.gate.mu.Unlock()
	for written < len(p) && err == nil {
		part := p[written:][:t.step(download, len(p)-written)]
		if t.pace(ctx, download, len(part)) && ctx.Err() != nil {
			return written, context.Cause(ctx)
		}
		var n int
		if t.sent += len(part); t.sent < stride {
			n, err = t.gate.unlocked(to.Write, part)
		} else {
			n, err = t.move(ctx, to.Write, part)
		}
		written += n
		t.gate.used(t.payer).BytesOut += int64(n)
	}
	return written, err
}

// Flush makes a call that may wait for the client to take what was written.
func (t *Ticket) Flush(flush func() error) (err error) {
	t.gate.mu.Lock()
	defer t.gate.mu.Unlock()
	t.aside(func() { _, err = t.gate.unlocked(func([]byte) (int, error) { return 0, flush() }, nil) })
	return err
}

// step is how many of some bytes may move at once.
func (t *Ticket) step(f flow, size int) int {
	for a := range t.accounts {
		if rate := a.buckets[f].rate; rate > 0 {
			size = min(size, int(min(max(rate/10, leastStep), stride)))
		}
	}
	return size
}

// pace pays for bytes, and reports whether it had to wait for them.
func (t *Ticket) pace(ctx context.Context, f flow, size int) bool {
	if t.payer.buckets[f].rate == 0 && t.user.buckets[f].rate == 0 {
		return false
	}
	wait, by := t.spend(t.gate.now(), f, size)
	if wait > 0 {
		t.gate.record(t, Delayed, by)
		t.aside(func() { t.gate.sleep(ctx, wait) })
	}
	return wait > 0
}

// aside runs something during which the request makes no demand on the node.
func (t *Ticket) aside(run func()) {
	t.moves++
	t.settle(t.gate.now())
	run()
	t.moves--
	t.settle(t.gate.now())
}

// move makes a call that may wait for the client.
func (t *Ticket) move(ctx context.Context, call func([]byte) (int, error), p []byte) (n int, err error) {
	t.aside(func() { n, err = t.gate.unlocked(call, p) })
	if t.moved += n; t.moved >= stride && !t.left {
		now, cost := t.gate.now(), time.Duration(t.moved)*byteCost
		t.moved = 0
		t.payer.add(now, cost)
		t.gate.charge(t.payer, now, cost)
		t.gate.arrive(t.payer, now)
		_ = t.awaitLane(ctx, now, false) // work that has begun goes on
	}
	return n, err
}

func (g *Gate) unlocked(call func([]byte) (int, error), p []byte) (int, error) {
	g.mu.Unlock()
	defer g.mu.Lock()
	return call(p)
}
