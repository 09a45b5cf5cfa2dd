package index

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/cairnrepo/cairn/repo"
)

// An indexer keeps one store in step with the directory.
type indexer struct {
	*Index
	store *store
	ctx   context.Context // ends when the store fails or the index is closed

	pacer pacer
	// A catch-up's first step, which is the whole of most, takes a quick lane.
	// The batches that follow take bulk lanes, and so hold up no small work.
	quickLanes, bulkLanes *semaphore.Weighted

	mu        sync.Mutex
	followers map[string]*follower // by repository id
	stopped   bool
	running   sync.WaitGroup
}

// workers is how many files one catch-up or search works on at a time.
func workers() int { return min(runtime.GOMAXPROCS(0), 4) }

func newIndexer(x *Index, s *store) *indexer {
	ctx, cancel := context.WithCancel(x.life)
	context.AfterFunc(s.failed, cancel)
	return &indexer{
		Index: x, store: s, ctx: ctx,
		pacer:      make(pacer, 1),
		quickLanes: semaphore.NewWeighted(8),
		bulkLanes:  semaphore.NewWeighted(int64(workers())),
		followers:  map[string]*follower{},
	}
}

// A head is where a repository's default branch stood at one moment.
type head struct {
	name   repo.Name
	id     string
	branch string
	commit repo.ObjectID
	repo   *repo.Repo
}

func (x *Index) head(ctx context.Context, name repo.Name) (head, error) {
	snapshot, err := x.dir.Snapshot(ctx, name)
	if err != nil {
		return head{}, err
	}
	view, err := snapshot.At("")
	if err != nil {
		return head{}, err
	}
	return head{name, snapshot.ID(), snapshot.DefaultBranch(), view.Commit, snapshot.Repo()}, nil
}

// A follower is the only writer of one repository's documents. It does one
// run at a time, and all who ask meanwhile share the next.
type follower struct {
	name          repo.Name // where the repository was last seen
	current, next *run
}

// A run brings a repository's documents up to a moment after it was asked for.
type run struct {
	asked  time.Time
	urgent context.Context // ends when a search starts to wait
	hurry  func()
	done   chan struct{}
	err    error // set before done is closed
}

// follow returns the run that will bring a repository up to h or later, or
// nil if it is there.
func (ix *indexer) follow(h head, urgent bool) *run {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	f := ix.follower(h.id)
	f.name = h.name
	// A run that is under way may be about to leave this position.
	if f.current == nil {
		if at, known, err := ix.store.position(h.id); err == nil && known && at == h.commit {
			return nil
		}
	}
	next := ix.schedule(h.id, f)
	if urgent {
		next.hurry()
		if f.current != nil {
			f.current.hurry()
		}
	}
	return next
}

// dropAllBut removes the documents of repositories that are not present. Each
// one's run looks for it once more, in case it has only just arrived.
func (ix *indexer) dropAllBut(present map[string]bool) {
	stored, err := ix.store.repositories()
	if err != nil {
		return
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	for _, id := range stored {
		if !present[id] {
			ix.schedule(id, ix.follower(id))
		}
	}
	for id, f := range ix.followers {
		if !present[id] && f.current == nil {
			delete(ix.followers, id)
		}
	}
}

func (ix *indexer) follower(id string) *follower {
	if ix.followers[id] == nil {
		ix.followers[id] = &follower{}
	}
	return ix.followers[id]
}

// schedule returns a run that has not yet looked at the repository. The caller holds mu.
func (ix *indexer) schedule(id string, f *follower) *run {
	if f.next != nil {
		return f.next
	}
	r := &run{asked: time.Now(), done: make(chan struct{})}
	r.urgent, r.hurry = context.WithCancel(context.Background())
	switch {
	case ix.stopped:
		r.err = ErrClosed
		close(r.done)
	case f.current != nil:
		f.next = r
	default:
		f.current = r
		ix.running.Go(func() { ix.work(id, f, r) })
	}
	return r
}

func (ix *indexer) work(id string, f *follower, r *run) {
	for r != nil {
		c := &catchUp{indexer: ix, run: r, id: id}
		r.err = c.perform(func() (head, error) { return ix.locate(id, f) })
		if r.err != nil && ix.ctx.Err() == nil {
			ix.log.Warn("cannot index a repository", "repo", c.target.name.String(), "error", r.err)
		}
		finished := r
		ix.mu.Lock()
		r = f.next
		f.current, f.next = r, nil
		ix.mu.Unlock()
		close(finished.done)
	}
}

// locate returns a repository's present head, which has no id if it is gone.
func (ix *indexer) locate(id string, f *follower) (head, error) {
	ix.mu.Lock()
	name := f.name
	ix.mu.Unlock()
	if name == (repo.Name{}) {
		return head{}, nil
	}
	h, err := ix.head(ix.ctx, name)
	if errors.Is(err, repo.ErrNotFound) || err == nil && h.id != id {
		return head{name: name}, nil
	}
	h.name = name
	return h, err
}

// Lag is the age of the oldest indexing work that is not done.
func (x *Index) Lag() (lag time.Duration) {
	ix := x.current.Load().indexer
	if ix == nil {
		return 0
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	for _, f := range ix.followers {
		if f.current != nil {
			lag = max(lag, time.Since(f.current.asked))
		}
	}
	return lag
}

// wait returns when every run has ended. The indexer's context has.
func (ix *indexer) wait() {
	ix.mu.Lock()
	ix.stopped = true
	ix.mu.Unlock()
	ix.running.Wait()
}
