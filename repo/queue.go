package repo

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/fair"
	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/refs"
)

// Deadline is how long a change waits for its turn and for the storage.
const Deadline = 15 * time.Second

const (
	maxWaiting    = 10_000
	maxBatchJobs  = 512
	maxGatherWait = 10 * time.Millisecond
	maxRetryWait  = 100 * time.Millisecond
	// A turn writes this many files side by side. Each is taken to work for up to flushCost, and then to wait for the storage.
	flushedAtOnce = 4
	flushCost     = 2 * time.Millisecond
)

// job is one change on its way through the queue.
type job struct {
	// plan checks the change against the turn and, only if all is well, records
	// it there. It may run again in a later turn. Without one, the job only
	// brings the journal up to date with the refs and the clock.
	plan func(t *turn) error
	// finally runs under the lock once the turn is on disk. It ends the batch.
	finally func() error
	// last ends the batch, and needs nothing after it.
	last bool
	// whileFrozen lets it into a repository that takes no other change.
	whileFrozen bool
	// converted holds files in the form that an earlier plan found their names to need.
	converted map[placed]*Content
	brought   map[*lfs.Staged]bool // those of their objects that the last plan needs, and the repository lacks
	purged    uint64               // the repository's last purge before those were asked for
	ticket    *ticket              // if the repository's allowance did not cover the job

	outcome error
	landing *landing        // set by plan if the job moves a ref
	doubt   *landing        // the same, from a turn that failed part-way
	blocked *refs.BusyError // why the job is still waiting
	early   bool            // it met a hold that ends in the same turn, so a failure is not final
	done    chan error
	left    bool // the caller has gone
}

// queue holds the jobs that wait for this node's next turn. Its mutex is the
// in-process half of the lock: one goroutine at a time contends for the file.
type queue struct {
	mu      sync.Mutex
	waiting []*job
	running bool

	expected int // the number of waiting jobs at which to close gathered
	gathered chan struct{}

	lastTurn time.Duration // how long it took; only for the goroutine that runs
	jobCost  atomic.Int64  // the last turn's nanoseconds of work for each of its jobs
}

// decide submits a job that has a result.
func decide[T any](ctx context.Context, r *Repo, plan func(t *turn) (T, error)) (none T, _ error) {
	result := new(T)
	err := r.submit(ctx, &job{plan: func(t *turn) (err error) {
		*result, err = plan(t)
		return err
	}})
	if err != nil {
		return none, err // the job may still be running
	}
	return *result, nil
}

// enqueue is one try of submit.
func (r *Repo) enqueue(ctx context.Context, j *job) error {
	resume := fair.Wait(ctx)
	defer func() { resume(time.Duration(r.jobCost.Load())) }()
	j.done = make(chan error, 1)
	r.mu.Lock()
	if !r.running {
		r.running = r.dir.spawn(r.run)
	}
	accepted := r.running && len(r.waiting) < maxWaiting
	if accepted {
		if r.waiting = append(r.waiting, j); len(r.waiting) == r.expected {
			close(r.gathered)
			r.expected = 0
		}
	}
	r.mu.Unlock()
	if !accepted {
		return Errorf(ErrBusy, "This node is stopping or has too many changes waiting. Nothing was saved; try again.")
	}
	deadline := time.NewTimer(Deadline)
	defer deadline.Stop()
	select {
	case err := <-j.done:
		return err
	case <-ctx.Done():
	case <-deadline.C:
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	j.left = true
	at := slices.Index(r.waiting, j)
	if at >= 0 {
		r.waiting = slices.Delete(r.waiting, at, at+1)
	}
	switch {
	case len(j.done) > 0:
		return <-j.done
	case at < 0 || j.doubt != nil:
		return outcomeUnknown(context.DeadlineExceeded)
	case j.blocked != nil:
		return errBlocked(j.blocked)
	}
	return Errorf(ErrBusy, "Nothing was saved, because another node has held the repository for too long. Try again.")
}

func errBlocked(by *refs.BusyError) error {
	return Errorf(ErrBusy, "Nothing was saved, because %v. Try again: a lock that a killed git left is removed after %s.", by, refs.AbandonedAfter)
}

// run takes turns until no job waits.
func (r *Repo) run() {
	var retryWait time.Duration
	for r.keepRunning() {
		began, taken, again := r.lockedTurn()
		r.lastTurn = time.Since(began)
		r.requeue(again)
		if len(again) > 0 {
			time.Sleep(retryWait)
			retryWait = min(2*retryWait+time.Millisecond, maxRetryWait)
		} else {
			retryWait = 0
			r.gather(taken, min(r.lastTurn/2, maxGatherWait))
		}
	}
}

func (r *Repo) keepRunning() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running = len(r.waiting) > 0
	return r.running
}

// gather waits a moment, between two turns of a busy repository, for as many
// jobs as were just answered: a turn costs much the same however many it has.
// The pause also lets other nodes in, since a file lock has no queue.
func (r *Repo) gather(answered int, patience time.Duration) {
	r.mu.Lock()
	gathered := make(chan struct{})
	r.expected, r.gathered = len(r.waiting)+answered, gathered
	busy := r.expected > 1
	r.mu.Unlock()
	if busy {
		select {
		case <-gathered:
		case <-time.After(patience):
		}
	}
}

// lockedTurn takes the file lock and one turn, and returns the jobs that need another.
func (r *Repo) lockedTurn() (began time.Time, taken int, again []*job) {
	asked := time.Now()
	lock, err := r.takeLock()
	began = time.Now()
	defer r.release(lock)
	jobs := r.take()
	if disk.Gone(err) {
		r.dir.forget(r)
		err = noRepo(r.name)
	}
	if err != nil {
		fail(jobs, err)
		return began, len(jobs), nil
	}
	return began, len(jobs), r.takeTurn(jobs, began.Sub(asked))
}

func (r *Repo) take() []*job {
	r.mu.Lock()
	defer r.mu.Unlock()
	n := min(len(r.waiting), maxBatchJobs)
	if last := slices.IndexFunc(r.waiting[:n], func(j *job) bool { return j.last || j.finally != nil }); last >= 0 {
		n = last + 1
	}
	jobs := slices.Clone(r.waiting[:n])
	r.waiting = slices.Delete(r.waiting, 0, n)
	return jobs
}

func (r *Repo) requeue(jobs []*job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = slices.Insert(r.waiting, 0, slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.left })...)
}

func fail(jobs []*job, err error) {
	for _, j := range jobs {
		if j.doubt != nil && !errors.Is(err, ErrOutcomeUnknown) {
			j.done <- outcomeUnknown(err)
		} else {
			j.done <- err
		}
	}
}
