package admission

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

const (
	// A request that finds all its tenant's places taken waits this long for one. The last holder's client
	// may have its answer already, or another node may not have reported its end yet.
	placeGrace = 3 * reportEvery
	placePoll  = 5 * time.Millisecond
	// Past this many refusals a second each is answered late, or a client that ignores Retry-After would
	// cost as much as one that is served.
	promptRefusals = 100
	lateRefusal    = 250 * time.Millisecond
)

// Limit names what refused or delayed a request.
type Limit string

// The limits.
const (
	TenantRequests   Limit = "tenant_requests"
	TenantEgress     Limit = "tenant_egress"
	TenantConcurrent Limit = "tenant_concurrent"
	TenantTransfers  Limit = "tenant_transfers"
	UserRequests     Limit = "user_requests"
	UserUpload       Limit = "user_upload"
	UserDownload     Limit = "user_download"
	FairShare        Limit = "fair_share"
	Buffers          Limit = "buffers"
)

var (
	tenantRates = [flows]Limit{requests: TenantRequests, download: TenantEgress}
	userRates   = [flows]Limit{UserRequests, UserUpload, UserDownload}
	places      = [holdings]Limit{TenantConcurrent, TenantTransfers}

	explanations = map[Limit]string{
		TenantRequests:   "The tenant is over its ceiling for requests a second.",
		TenantEgress:     "The tenant is over its ceiling for bytes sent a second.",
		TenantConcurrent: "The tenant is at its ceiling for operations at one time.",
		TenantTransfers:  "The tenant is at its ceiling for transfers at one time.",
		UserRequests:     "You are over the rate of requests that one user may make.",
		UserUpload:       "You are over the rate at which one user may upload.",
		UserDownload:     "You are over the rate at which one user may download.",
		FairShare:        "Too many requests are waiting for your share of this node.",
		Buffers:          "This node has no memory to spare for another of your transfers.",
	}
)

// ErrRefused is what every Refusal is.
var ErrRefused = errors.New("over a limit")

// Refusal says which limit a request met before it changed anything, and when to try again.
type Refusal struct {
	Limit Limit
	Wait  time.Duration // a second or more
}

func (r *Refusal) Unwrap() error { return &repo.Error{Kind: ErrRefused, Text: r.Error()} }

func (r *Refusal) Error() string {
	return fmt.Sprintf("%s Nothing was changed. Try again in %.0f s, or ask an operator for more.", explanations[r.Limit], math.Ceil(r.Wait.Seconds()))
}

// Request is what the gate must know of a call.
type Request struct {
	// TenantID, Tenant and Ceilings are zero for a call outside any tenant.
	TenantID, Tenant string
	Ceilings         Ceilings
	User             string
	// Transfer is set if the call carries the content of files, either way.
	Transfer bool
	// Uploads is set if it has a body.
	Uploads bool
	// Age is how long the node has had the request.
	Age time.Duration
}

// Admit waits for the request's turn, and returns a ticket that the caller must end with Done.
// The error is a *Refusal, or that of ctx.
func (g *Gate) Admit(ctx context.Context, r Request) (*Ticket, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := g.now()
	queued := g.queueUp(now)
	now += queued
	t := &Ticket{gate: g, user: g.account(key{User: r.User}), holds: [holdings]bool{true, r.Transfer}}
	if t.payer = t.user; r.TenantID != "" {
		t.payer = g.account(key{Tenant: r.TenantID})
		if t.payer.name != r.Tenant {
			t.payer.name = strings.Clone(r.Tenant) // and not the request that it is part of
		}
		t.payer.adopt(r.Ceilings)
	}
	g.used(t.payer).Requests++
	refusal := t.overRate(now, r.Uploads)
	if _, full := t.full(now); full && refusal == nil {
		refusal = t.awaitPlace(ctx, now+placeGrace)
		if now = g.now(); refusal == nil {
			refusal = t.overRate(now, r.Uploads)
		}
	}
	if refusal != nil {
		return nil, t.refuse(ctx, refusal)
	}
	t.spend(now, requests, 1)
	t.hold(1)
	t.payer.add(now, r.Age+queued)
	g.arrive(t.payer, now)
	t.become(working, now)
	if err := t.awaitLane(ctx, now, true); err != nil {
		t.leave(g.now())
		if refusal, ok := errors.AsType[*Refusal](err); ok {
			return nil, t.refuse(ctx, refusal)
		}
		return nil, err
	}
	return t, nil
}

func (a *account) adopt(c Ceilings) {
	a.buckets[requests].setRate(c.Requests)
	a.buckets[download].setRate(c.EgressBytes)
	a.gauges[operations].ceiling, a.gauges[transfers].ceiling = c.Concurrent, c.Transfers
}

// overRate returns the refusal of a request whose tenant or user has spent too much.
func (t *Ticket) overRate(now time.Duration, uploads bool) *Refusal {
	for a, limits := range t.accounts {
		if wait := a.buckets[requests].wait(now, t.gate.weight); wait > 0 {
			return &Refusal{limits[requests], wait}
		}
		if wait := a.buckets[upload].wait(now, 0); uploads && wait > maxBacklog {
			return &Refusal{limits[upload], wait}
		}
		if wait := a.buckets[download].wait(now, 0); wait > maxBacklog {
			return &Refusal{limits[download], wait}
		}
	}
	return nil
}

// full returns a holding that the ticket needs and that has no room.
func (t *Ticket) full(now time.Duration) (holding, bool) {
	for h := range holdings {
		if t.holds[h] && t.payer.gauges[h].ceiling > 0 && !t.gate.hasPlace(t.payer, h, now) {
			return h, true
		}
	}
	return 0, false
}

// awaitPlace lets as many requests wait as the ceiling lets run.
func (t *Ticket) awaitPlace(ctx context.Context, until time.Duration) *Refusal {
	for {
		now := t.gate.now()
		h, full := t.full(now)
		if !full {
			return nil
		}
		own := &t.payer.gauges[h]
		own.peak = max(own.peak, own.here+own.waiting+1)
		t.gate.tell(t.payer)
		if own.waiting >= own.ceiling || now >= until || ctx.Err() != nil {
			return &Refusal{Limit: places[h]}
		}
		own.waiting++
		t.gate.sleep(ctx, placePoll)
		own.waiting--
	}
}

func (t *Ticket) refuse(ctx context.Context, r *Refusal) error {
	r.Wait = max(r.Wait, time.Second)
	t.gate.record(t, Refused, r.Limit)
	t.gate.countRefusal(ctx, t.payer)
	return r
}

// TurnAway counts a request of a tenant that is not served, and returns when it may be told so.
func (g *Gate) TurnAway(ctx context.Context, tenantID string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	a := g.account(key{Tenant: tenantID})
	g.used(a).Requests++
	g.countRefusal(ctx, a)
}

func (g *Gate) countRefusal(ctx context.Context, a *account) {
	g.used(a).Refusals++
	if now := g.now(); a.refusals.wait(now, 1) > 0 {
		g.sleep(ctx, lateRefusal)
	} else {
		a.refusals.spend(now, 1)
	}
}

// sleep gives the gate's lock up for a time, or until ctx ends.
func (g *Gate) sleep(ctx context.Context, d time.Duration) {
	g.mu.Unlock()
	defer g.mu.Lock()
	repo.Sleep(ctx, d)
}
