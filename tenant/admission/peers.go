package admission

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
)

const (
	reportTopic = "admission"
	reportEvery = 100 * time.Millisecond
	// hearing is how long it takes until the nodes know what each has taken.
	hearing = reportEvery * 3 / 2
	// The places of a node that has died or been cut off are free after this long.
	reportLife = time.Second
	// countEvery is how often a node that enforces a limit looks which others it cannot hear.
	countEvery     = time.Second
	entriesAtATime = 1000
)

// Cluster is the other nodes, and messages to them that may be lost.
type Cluster interface {
	Publish(topic string, data []byte)
	Subscribe(topic string, fn func(data []byte)) error
	Nodes() ([]cluster.Member, error)
}

// peers make limits hold across nodes. Every node has a copy of each bucket, and takes from it what the others report.
type peers struct {
	untold map[*account]struct{}
	news   chan struct{}
	// theirs are the places that other nodes hold, by node.
	theirs map[*account]map[string]claim
	// weight is what a token or a place counts for: the nodes that are up, over those that hear each other.
	// So each part of a split cluster keeps to its part of a limit.
	weight float64
	nodes  int64 // that are up
}

type claim struct {
	held, peak [holdings]int64
	until      time.Duration
}

type report struct {
	From    string  `json:"from"`
	Entries []entry `json:"entries"`
}

type entry struct {
	key
	// Rates lets a node that has not met the tenant yet keep its buckets.
	Rates [flows]int64    `json:"rates"`
	Spent [flows]int64    `json:"spent"`
	Held  [holdings]int64 `json:"held"`
	Peak  [holdings]int64 `json:"peak"`
}

func newPeers() peers {
	return peers{untold: map[*account]struct{}{}, news: make(chan struct{}, 1), theirs: map[*account]map[string]claim{}, weight: 1, nodes: 1}
}

// Share makes limits hold across a cluster until ctx ends. While no limit is in use, it does nothing.
func (g *Gate) Share(ctx context.Context, c Cluster) error {
	self := rand.Text()
	err := c.Subscribe(reportTopic, func(data []byte) {
		if r := (report{}); json.Unmarshal(data, &r) == nil && r.From != self {
			g.hear(r)
		}
	})
	if err != nil {
		return err
	}
	g.mu.Lock()
	g.nodes = 2 // until they are counted, there may be another
	g.mu.Unlock()
	recount := make(chan struct{}, 1)
	go whenWoken(ctx, recount, countEvery, func() { g.count(c) }) // on its own, since the directory may hang
	go whenWoken(ctx, g.news, reportEvery, func() {
		wake(recount)
		for entries := range slices.Chunk(g.gather(), entriesAtATime) {
			data, _ := json.Marshal(report{self, entries}) // strings and numbers always encode
			c.Publish(reportTopic, data)
		}
	})
	return nil
}

func wake(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// whenWoken runs a chore each time that it is woken, with a pause after each.
func whenWoken(ctx context.Context, woken <-chan struct{}, pause time.Duration, chore func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-woken:
		}
		chore()
		repo.Sleep(ctx, pause)
	}
}

// tell has the account in the next report.
func (g *Gate) tell(a *account) {
	g.untold[a] = struct{}{}
	wake(g.news)
}

func (g *Gate) gather() (entries []entry) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for a := range g.untold {
		e := entry{key: a.key}
		for f := range flows {
			b := &a.buckets[f]
			e.Rates[f], e.Spent[f], b.untold = b.rate, b.untold, 0
		}
		delete(g.untold, a)
		for h := range holdings {
			own := &a.gauges[h]
			if own.ceiling > 0 && own.peak > 0 {
				e.Held[h], e.Peak[h] = own.steady, own.peak
				defer g.tell(a) // a claim lasts only while it is repeated, and its end is told too
			}
			if own.peak*g.nodes < own.ceiling {
				own.heardAt = 0
			}
			own.steady, own.peak = own.here, own.here
		}
		entries = append(entries, e)
	}
	return entries
}

func (g *Gate) hear(r report) {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := g.now()
	for _, e := range r.Entries {
		a := g.account(e.key)
		for f, spent := range e.Spent {
			if spent == 0 {
				continue
			}
			// A request brings the tenant's true rate, which then stands.
			if b := &a.buckets[f]; a.Tenant != "" && (a.active == 0 && now-a.arrived > presence || b.rate == 0) {
				b.setRate(e.Rates[f])
			}
			a.buckets[f].spend(now, float64(spent)*g.weight)
		}
		claims := g.theirs[a]
		if claims == nil {
			claims = map[string]claim{}
			g.theirs[a] = claims
		}
		claims[r.From] = claim{e.Held, e.Peak, now + reportLife}
		maps.DeleteFunc(claims, func(_ string, c claim) bool { return c.until < now || c.peak == [holdings]int64{} })
		if len(claims) == 0 {
			delete(g.theirs, a)
		}
	}
}

// hasPlace reports whether this node may give an account one more place under its ceiling. It gives more
// than an equal part only once it has heard the others, which may be taking theirs at the same moment.
func (g *Gate) hasPlace(a *account, h holding, now time.Duration) bool {
	own, users := &a.gauges[h], 1.0
	if g.nodes > 1 && own.here*g.nodes >= own.ceiling {
		if own.heardAt == 0 {
			own.heardAt = now + hearing
		}
		if now < own.heardAt {
			return false
		}
	}
	for _, c := range g.theirs[a] {
		if c.until >= now && c.peak[h] > 0 {
			users++
		}
	}
	room, taken := float64(own.ceiling)/g.weight, float64(own.here)
	for _, c := range g.theirs[a] {
		if c.until >= now {
			taken += max(float64(c.held[h]), min(float64(c.peak[h]), room/users))
		}
	}
	return taken < room-1e-9 // parts such as thirds do not add up exactly
}

// count sets the weight from the heartbeats in the directory, which do not depend on NATS.
func (g *Gate) count(c Cluster) {
	members, err := c.Nodes()
	if err != nil {
		return // the last weight stands
	}
	up, heard := 1.0, 1.0
	for _, m := range members {
		if m.Up && !m.Self {
			if up++; m.Linked {
				heard++
			}
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.weight, g.nodes = up/heard, int64(up)
}
