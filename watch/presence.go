package watch

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

const (
	presenceTopic = "presence"
	// PresenceLife is how long a tab is believed to be where it last said.
	PresenceLife = 40 * time.Second
	maxTabs      = 200 // of one user
)

// Spot is a path on a branch.
type Spot struct {
	Tenant string `json:"tenant"`
	Repo   string `json:"repo"`
	Ref    string `json:"ref"`
	Path   string `json:"path"`
}

// Visit says that one of a user's tabs is at a spot or, with none, has left.
type Visit struct {
	User, Tab string
	Spot      Spot
	// Time orders one tab's visits, which may come through different nodes.
	Time time.Time
}

// Audience is who has a spot open.
type Audience struct {
	Spot
	Users []string `json:"users"`
}

// Presence knows who has which file open. It is kept in memory only, so a
// node that starts or is cut off learns it from the tabs' next visits.
type Presence struct {
	bus Bus

	mu        sync.Mutex
	tabs      map[string]map[string]*tab // by user and tab
	spots     map[Spot]map[string]int    // each user's number of tabs
	listeners map[repo.Name]map[chan<- Audience]bool
}

type tab struct {
	Visit
	expiry *time.Timer
}

func startPresence(bus Bus) (*Presence, error) {
	p := &Presence{bus: bus, tabs: map[string]map[string]*tab{}, spots: map[Spot]map[string]int{}, listeners: map[repo.Name]map[chan<- Audience]bool{}}
	return p, bus.Subscribe(presenceTopic, func(data []byte) {
		var v Visit
		if json.Unmarshal(data, &v) == nil {
			p.note(v)
		}
	})
}

// Announce tells every node of a visit, and returns who is at its spot.
func (p *Presence) Announce(v Visit) []string {
	data, _ := json.Marshal(v) // strings and a time always encode
	p.bus.Publish(presenceTopic, data)
	return p.note(v)
}

func (p *Presence) note(v Visit) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	old := p.tabs[v.User][v.Tab]
	if old == nil && len(p.tabs[v.User]) >= maxTabs || old != nil && v.Time.Before(old.Time) {
		return p.users(v.Spot)
	}
	next := &tab{Visit: v}
	next.expiry = time.AfterFunc(PresenceLife, func() { p.expire(next) })
	set(p.tabs, v.User, v.Tab, next)
	if p.count(v, 1); old != nil {
		old.expiry.Stop()
		p.count(old.Visit, -1)
	}
	return p.users(v.Spot)
}

func (p *Presence) expire(t *tab) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tabs[t.User][t.Tab] == t {
		set(p.tabs, t.User, t.Tab, nil)
		p.count(t.Visit, -1)
	}
}

// set changes a map of maps. A zero value is not kept, and neither is an empty map.
func set[A, B, V comparable](in map[A]map[B]V, a A, b B, value V) {
	if in[a] == nil {
		in[a] = map[B]V{}
	}
	var zero V
	if in[a][b] = value; value == zero {
		if delete(in[a], b); len(in[a]) == 0 {
			delete(in, a)
		}
	}
}

func (p *Presence) count(v Visit, tabs int) {
	if v.Spot == (Spot{}) {
		return
	}
	before := p.spots[v.Spot][v.User]
	if set(p.spots, v.Spot, v.User, before+tabs); before > 0 && before+tabs > 0 {
		return
	}
	audience := Audience{v.Spot, p.users(v.Spot)}
	for listener := range p.listeners[repo.Name{Tenant: v.Spot.Tenant, Repo: v.Spot.Repo}] {
		select {
		case listener <- audience:
		default: // its tabs hear the truth in answer to their next visit
		}
	}
}

func (p *Presence) users(at Spot) []string {
	users := slices.AppendSeq([]string{}, maps.Keys(p.spots[at]))
	slices.Sort(users)
	return users
}

// Listen sends each change of who is where in a repository, unless the channel is full.
func (p *Presence) Listen(name repo.Name, changes chan<- Audience) (stop func()) {
	listen := func(on bool) {
		p.mu.Lock()
		defer p.mu.Unlock()
		set(p.listeners, name, changes, on)
	}
	listen(true)
	return func() { listen(false) }
}
