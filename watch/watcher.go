package watch

import (
	"context"
	"slices"
	"sync"

	"github.com/cairnrepo/cairn/repo"
)

const maxRun = 512

// Watcher reads the events of some repositories, each one's in order, whichever
// node made them. It has no goroutine, so a node can hold many thousands. One that
// falls behind is served from the journal, and never delays a save or another watcher.
type Watcher struct {
	hub     *Hub
	ready   chan struct{}
	cursors []*cursor // the one that was served longest ago comes first
}

type cursor struct {
	*follower
	after  uint64
	unsent []repo.Event
}

// NewWatcher returns one of no repository yet. It is for one goroutine, which must close it.
func (h *Hub) NewWatcher() *Watcher { return &Watcher{hub: h, ready: make(chan struct{}, 1)} }

// Add watches the events of a repository that follow a sequence number.
func (w *Watcher) Add(r *repo.Repo, after uint64) {
	f := w.hub.follow(r, 1)
	f.watchers.add(f, w)
	w.cursors = append(w.cursors, &cursor{follower: f, after: after})
	signal(f.noticed) // a notice may have passed while there was no stream
	if r.Latest().Sequence() > after || isGone(r) {
		signal(w.ready)
	}
}

// Ready has a value whenever Next may have something new.
func (w *Watcher) Ready() <-chan struct{} { return w.ready }

// Next returns a run of one repository's events, or nothing if there is none. After an
// error, which is repo.ErrNotFound once it has left its name, that repository is watched no more.
func (w *Watcher) Next() (repo.Name, []Event, error) {
	at := slices.IndexFunc(w.cursors, (*cursor).due)
	if at < 0 {
		return repo.Name{}, nil, nil
	}
	c := w.cursors[at]
	events, err := c.next()
	if w.cursors = slices.Delete(w.cursors, at, at+1); err == nil {
		w.cursors = append(w.cursors, c)
	} else {
		w.leave(c.follower)
	}
	if slices.ContainsFunc(w.cursors, (*cursor).due) {
		signal(w.ready)
	}
	return c.repo.Name(), events, err
}

// Close ends the watching.
func (w *Watcher) Close() {
	for _, c := range w.cursors {
		w.leave(c.follower)
	}
}

func (w *Watcher) leave(f *follower) {
	f.watchers.remove(w)
	w.hub.mu.Lock()
	defer w.hub.mu.Unlock()
	f.streams--
}

func isGone(r *repo.Repo) bool {
	select {
	case <-r.Gone():
		return true
	default:
		return false
	}
}

func (c *cursor) due() bool { return c.repo.Latest().Sequence() > c.after || isGone(c.repo) }

func (c *cursor) next() (_ []Event, err error) {
	s := c.repo.Latest()
	if len(c.unsent) == 0 {
		if c.unsent, err = s.Events(c.after); err != nil {
			return nil, err
		} else if len(c.unsent) == 0 {
			return nil, repo.Errorf(repo.ErrNotFound, "The repository was renamed or deleted.")
		}
	}
	run := c.unsent[:min(len(c.unsent), maxRun)]
	if c.after, c.unsent = c.after+uint64(len(run)), c.unsent[len(run):]; len(c.unsent) == 0 {
		c.unsent = nil
	}
	return Place(s, run), nil
}

// watchers are those of one repository. While there are any, one goroutine wakes them all.
type watchers struct {
	mu   sync.Mutex
	all  map[*Watcher]bool
	stop context.CancelFunc
}

func (ws *watchers) add(f *follower, w *Watcher) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if len(ws.all) == 0 {
		var ctx context.Context
		ctx, ws.stop = context.WithCancel(f.hub.ctx)
		ws.all = map[*Watcher]bool{}
		go ws.keepWaking(ctx, f.repo, f.repo.Latest())
	}
	ws.all[w] = true
}

func (ws *watchers) remove(w *Watcher) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if delete(ws.all, w); len(ws.all) == 0 {
		ws.stop()
	}
}

func (ws *watchers) keepWaking(ctx context.Context, r *repo.Repo, seen *repo.Snapshot) {
	for gone := false; !gone; {
		select {
		case <-ctx.Done():
			return
		case <-r.Gone():
			gone = true
		case <-seen.Superseded():
			seen = r.Latest()
		}
		ws.mu.Lock()
		for w := range ws.all {
			signal(w.ready)
		}
		ws.mu.Unlock()
	}
}
