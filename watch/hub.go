// Package watch gives subscribers one stream of a repository's changes,
// wherever they were made.
//
// The journal is the only source of events, so their order is the same on
// every node and none can be lost. All else only says when to read it: a
// notice over NATS from the node that wrote, fsnotify for stock git on this
// host, and a poll for whatever those two miss.
package watch

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/cairnrepo/cairn/repo"
)

const noticeTopic = "changed"

// Of more followers, some would retire before they had one of the spare looks.
const maxFollowers = spareLooks * int(repo.DormantAfter/time.Second)

// Bus carries messages to the other nodes, at most once.
type Bus interface {
	Publish(topic string, data []byte)
	Subscribe(topic string, fn func(data []byte)) error
}

// notice says that a repository's journal has reached a segment. With none, the repository has left that name.
type notice struct {
	Tenant  string `json:"tenant"`
	Repo    string `json:"repo"`
	Segment uint64 `json:"segment,omitempty"`
}

// Hub follows the repositories that are in use on this node.
type Hub struct {
	Presence *Presence

	dir      *repo.Directory
	bus      Bus
	log      *slog.Logger
	onChange func(repo.Name)
	files    *fileWatcher
	spare    *rate.Limiter // the looks at repositories that have no stream

	ctx  context.Context
	stop context.CancelFunc

	mu        sync.Mutex
	followers map[repo.Name]*follower
	feeds     map[string]*feed // by tenant
}

// Start returns a running hub. It calls onChange, which must not block, when a
// repository has changed on any node.
func Start(dir *repo.Directory, bus Bus, log *slog.Logger, onChange func(repo.Name)) (*Hub, error) {
	h := &Hub{dir: dir, bus: bus, log: log, onChange: onChange, files: watchFiles(log), followers: map[repo.Name]*follower{}, feeds: map[string]*feed{}}
	h.spare = rate.NewLimiter(spareLooks, spareLooks*int(pollEvery.Seconds()))
	h.ctx, h.stop = context.WithCancel(context.Background())
	var err error
	if h.Presence, err = startPresence(bus); err == nil {
		err = bus.Subscribe(noticeTopic, h.heard)
	}
	if err != nil {
		h.Close()
		return nil, err
	}
	dir.Observe(h)
	return h, nil
}

// Close ends every stream.
func (h *Hub) Close() {
	h.stop()
	h.files.close()
}

// Changed implements repo.Observer: it tells the other nodes.
func (h *Hub) Changed(name repo.Name, segment uint64) {
	data, _ := json.Marshal(notice{name.Tenant, name.Repo, segment}) // strings and a number always encode
	h.bus.Publish(noticeTopic, data)
	h.changed(name)
}

func (h *Hub) changed(name repo.Name) {
	if name != repo.Control {
		h.noticeFeeds(name)
	}
	if !name.Own() {
		h.onChange(name)
	}
}

func (h *Hub) heard(data []byte) {
	var n notice
	if err := json.Unmarshal(data, &n); err != nil {
		h.log.Warn("cannot read a notice from another node", "error", err)
		return
	}
	name := repo.Name{Tenant: n.Tenant, Repo: n.Repo}
	h.changed(name)
	h.mu.Lock()
	defer h.mu.Unlock()
	// Without a subscriber there is no hurry: the next request reads the journal anyway.
	if f := h.followers[name]; f != nil && f.streams > 0 && (n.Segment == 0 || n.Segment > f.repo.Latest().Segment()) {
		signal(f.noticed)
	}
}

// Opened implements repo.Observer: it follows the repository while it is in use.
func (h *Hub) Opened(r *repo.Repo) { h.follow(r, 0) }

// follow makes sure that a repository has a follower, and adds to its number of streams.
func (h *Hub) follow(r *repo.Repo, streams int) *follower {
	h.mu.Lock()
	defer h.mu.Unlock()
	f := h.followers[r.Name()]
	if f == nil || f.repo != r {
		h.makeRoom()
		f = &follower{hub: h, repo: r, dismissed: make(chan struct{}), noticed: make(chan struct{}, 1), touched: make(chan struct{}, 1)}
		h.followers[r.Name()] = f
		go f.run()
	}
	f.streams += streams
	return f
}

// makeRoom dismisses some follower that has no stream, if there are too many. The caller holds the mutex.
func (h *Hub) makeRoom() {
	if len(h.followers) < maxFollowers {
		return
	}
	tries := 16
	for name, f := range h.followers {
		if f.streams == 0 {
			delete(h.followers, name)
			f.repo.Doze()
			close(f.dismissed)
			return
		} else if tries--; tries == 0 {
			return
		}
	}
}

// retire reports whether a follower's work is over, and if so forgets it.
func (h *Hub) retire(f *follower, gone bool) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	over := gone || f.streams == 0 && f.repo.Idle() > repo.DormantAfter
	if over && h.followers[f.repo.Name()] == f {
		delete(h.followers, f.repo.Name())
	}
	return over
}

// mayPoll reports whether a follower gets its routine look.
func (h *Hub) mayPoll(f *follower) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return f.streams > 0 || !f.repo.Latest().NextExpiry().IsZero() || h.spare.Allow()
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
