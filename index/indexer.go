package index

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/cores"
)

// An indexer keeps one store in step with the directory.
type indexer struct {
	*Index
	store    *store
	ctx      context.Context // ends when the store fails or the index is closed
	serials  serials
	notebook notebook

	// A job's first batch, which is the whole of most, takes a quick lane. The
	// batches that follow take bulk lanes, and so hold up no small work.
	quickLanes, bulkLanes, documentLanes *semaphore.Weighted
	intake                               *semaphore.Weighted
	// All searches share these, so that slow ones leave the processor to other work.
	readLanes, termLanes, historyLanes *semaphore.Weighted

	unreadable atomic.Int64 // contents whose last job could not read them
	unvisited  atomic.Bool  // the first listing of the directory is not through

	mu       sync.Mutex
	shelves  map[string]*shelf // by repository id
	jobs     map[*job]struct{} // that have not ended
	finished int64             // contents of the jobs that have ended since there was last none
	stopped  bool
	running  sync.WaitGroup
}

// workers is how many files one job or search works on at a time.
func workers() int { return min(cores.Count, 4) }

var processStart = time.Now()

// uptime is a monotonic time that is small to keep. It is never zero.
func uptime() time.Duration { return time.Since(processStart) + 1 }

func newIndexer(x *Index, s *store) *indexer {
	ctx, cancel := context.WithCancel(x.life)
	context.AfterFunc(s.failed, cancel)
	lanes := func(n int) *semaphore.Weighted { return semaphore.NewWeighted(int64(n)) }
	ix := &indexer{
		Index: x, store: s, ctx: ctx, notebook: newNotebook(),
		quickLanes: lanes(8), bulkLanes: lanes(workers()), documentLanes: lanes(2), intake: lanes(intakeWeight),
		readLanes: lanes(workers()), termLanes: lanes(max(cores.Count/2, 1)), historyLanes: lanes(4),
		shelves: map[string]*shelf{}, jobs: map[*job]struct{}{},
	}
	ix.unvisited.Store(true)
	_ = s.eachDocument(func(id []byte) { // The store keeps its own failures.
		repoID, c := parseDocumentID(id)
		ix.shelf(repoID).contents[c.contentKey] = c
		ix.serials.mark(c.serial, true)
	})
	return ix
}

// A head is where a ref of a repository stood at one moment.
type head struct {
	name     repo.Name
	snapshot *repo.Snapshot
	repo.View
}

func (h head) repo() *repo.Repo { return h.snapshot.Repo() }

// spawn runs work that wait waits for. It reports false once that has been called.
func (ix *indexer) spawn(work func()) bool {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if !ix.stopped {
		ix.running.Go(work)
	}
	return !ix.stopped
}

// wait returns when all work has ended. The indexer's context has.
func (ix *indexer) wait() {
	ix.mu.Lock()
	ix.stopped = true
	ix.mu.Unlock()
	ix.running.Wait()
}

// A turnstile is a mutex that can be waited for with a context.
type turnstile chan struct{}

func (t turnstile) enter(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turnstile) leave() { <-t }
