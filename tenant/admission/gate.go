// Package admission keeps one tenant from spoiling a node for the others.
//
// Every request of a known user takes a Ticket from the node's Gate. The gate holds the ceilings of the
// tenant's policy and the rates of each user, together with the other nodes. It shares out the memory that
// requests buffer, and makes a tenant that floods the node wait while a lighter one is at work. Limits are
// checked when a request begins: one that has begun may be slowed, but is never ended.
//
// All state is in memory, and nothing here touches the git directory on a request's path.
package admission

import (
	"cmp"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/repo/cores"
	"github.com/cairnrepo/cairn/repo/fair"
)

// The defaults of Settings.
const (
	DefaultBufferBytes = 1 << 30
	DefaultFloodShare  = 5
)

// Settings are a node's own limits.
type Settings struct {
	// BufferBytes bounds the memory that requests buffer. A tenant may have three quarters.
	BufferBytes int64
	// FloodShare is the percentage of the processors' time that flooding tenants get while a lighter one
	// is at work. At 100 nobody is held back.
	FloodShare int
	// Processors is cores.Count unless set.
	Processors int
	// ProcessorTime is how much of their time the node has used so far. Without it, all time by the clock is taken to be theirs.
	ProcessorTime func() time.Duration
	// What one user may do in a second, in the whole cluster. Zero is no limit.
	UserRequests, UserUploadBytes, UserDownloadBytes int64
}

// Ceilings are a tenant's limits in the whole cluster. Zero is no limit.
type Ceilings struct {
	Concurrent, Transfers int64 // at one time
	Requests, EgressBytes int64 // in a second
}

// Usage is what a tenant has asked of one node. Requests include those that were refused.
type Usage struct{ Requests, BytesIn, BytesOut, Refusals int64 }

// Gate is a node's admission.
type Gate struct {
	settings Settings
	born     time.Time
	buffers  *fair.Pool

	mu       sync.Mutex
	accounts map[key]*account
	unused   []account
	usage    map[*account]struct{} // those with something to drain
	lanes
	peers
	history
}

// key names a tenant by its id, or a user.
type key struct {
	Tenant string `json:"tenant,omitempty"`
	User   string `json:"user,omitempty"`
}

// account is what the gate knows of a tenant or a user. A user's also bears their requests outside any tenant.
type account struct {
	key
	name     string // of the tenant
	usage    Usage
	buckets  [flows]bucket
	gauges   [holdings]gauge
	refusals bucket
	demand
}

// New returns a gate that knows of no other node until Share is called.
func New(s Settings) *Gate {
	s.BufferBytes, s.FloodShare = cmp.Or(s.BufferBytes, DefaultBufferBytes), cmp.Or(s.FloodShare, DefaultFloodShare)
	s.Processors = cmp.Or(s.Processors, cores.Count)
	return &Gate{
		settings: s, born: time.Now(), buffers: fair.NewPool(s.BufferBytes, s.BufferBytes-s.BufferBytes/4),
		accounts: map[key]*account{}, usage: map[*account]struct{}{},
		lanes: newLanes(s), peers: newPeers(), history: history{latest: map[Decision]*Decision{}},
	}
}

// now is a reading of the monotonic clock.
func (g *Gate) now() time.Duration { return time.Since(g.born) }

// Accounts last, and one that lay among a request's garbage would keep that page from the system.
const accountsAtOnce = 128

func (g *Gate) account(k key) *account {
	a := g.accounts[k]
	if a == nil {
		if len(g.unused) == 0 {
			g.unused = make([]account, accountsAtOnce)
		}
		a, g.unused = &g.unused[0], g.unused[1:]
		a.key, a.refusals = k, bucket{rate: promptRefusals}
		if k.User != "" {
			s := g.settings
			a.buckets = [flows]bucket{requests: {rate: s.UserRequests}, upload: {rate: s.UserUploadBytes}, download: {rate: s.UserDownloadBytes}}
		}
		g.accounts[k] = a
	}
	return a
}

// used returns the counters of an account, for adding to.
func (g *Gate) used(a *account) *Usage {
	if a.usage == (Usage{}) && a.Tenant != "" {
		g.usage[a] = struct{}{}
	}
	return &a.usage
}

// Drain returns what each tenant, by its id, has used since the last call. Idle tenants are absent and cost nothing.
func (g *Gate) Drain() map[string]Usage {
	g.mu.Lock()
	defer g.mu.Unlock()
	drained := make(map[string]Usage, len(g.usage))
	for a := range g.usage {
		drained[a.Tenant], a.usage = a.usage, Usage{}
	}
	clear(g.usage)
	return drained
}

// Buffered is the part of Settings.BufferBytes that requests hold now.
func (g *Gate) Buffered() int64 { return g.settings.BufferBytes - g.buffers.Free() }
