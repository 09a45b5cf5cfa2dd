package index

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	bleveapi "github.com/blevesearch/bleve_index_api"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/cairnrepo/cairn/index/extract"
	"github.com/cairnrepo/cairn/repo"
)

// A batch is full when it weighs this much. A term weighs one; fileWeight and
// bytesPerWeight count the other costs of a file in terms.
const (
	quickBatchWeight = 30_000
	bulkWeight       = 200_000 // of all the bulk lanes together
	fileWeight       = 20
	bytesPerWeight   = 64

	// One file can make a batch twice as heavy as was meant, and bleve needs most
	// memory while it takes a batch in. It is given this much at a time.
	intakeWeight = 250_000

	// A batch of documents is also full after this long, so that each is found soon after it is read.
	documentBatchTime = 200 * time.Millisecond
)

// A job indexes some contents of one repository.
type job struct {
	*indexer
	shelf     *shelf
	repo      *repo.Repo
	documents bool

	work          []placed
	size          int64
	taken, stored atomic.Int64 // how much of the work batches have claimed, and finished

	wasted atomic.Int64 // the time spent on files that could not be read

	asked   time.Duration
	urgent  context.Context // ends when a search starts to wait
	hurry   func()
	awaited atomic.Int64 // the uptime at which one first did

	done  chan struct{}
	ended time.Duration // set before done is closed, like err
	err   error         // about the first file that could not be read
	once  sync.Once
}

func newJob(s *shelf, h head, documents bool) *job {
	j := &job{indexer: s.ix, shelf: s, repo: h.repo(), documents: documents, asked: uptime(), done: make(chan struct{})}
	j.urgent, j.hurry = context.WithCancel(context.Background())
	return j
}

func (j *job) over() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// worthRepeating reports whether to try again what the job could not read.
// A few LFS objects that are missing are looked for by every search, and
// thousands take no more than a twentieth of the time.
func (j *job) worthRepeating(h head) bool {
	if !j.over() {
		return false
	}
	rest := j.timing.retry
	if j.err == nil {
		rest = 20 * (time.Duration(j.wasted.Load()) - j.timing.trifle)
	}
	return uptime()-j.ended >= rest || j.repo != h.repo()
}

// await hurries jobs, and reports whether they have indexed all. Every search
// of a long job would wait in vain, so they share one patience, and those that
// come after it wait only a little.
func (ix *indexer) await(ctx context.Context, jobs []*job) bool {
	now := uptime()
	for _, j := range jobs {
		j.hurry()
		j.awaited.CompareAndSwap(0, int64(now))
	}
	all := true
	for _, j := range jobs {
		until := max(time.Duration(j.awaited.Load())+ix.timing.patience, now+ix.timing.patience/10)
		select {
		case <-j.done:
		case <-time.After(until - uptime()):
		case <-ctx.Done():
		}
		all = all && j.over() && j.err == nil
	}
	return all
}

func (j *job) start() {
	j.size = int64(len(j.work))
	j.mu.Lock()
	j.jobs[j] = struct{}{}
	j.mu.Unlock()
	if !j.spawn(func() { j.end(j.run()) }) {
		j.end(ErrClosed)
	}
}

func (j *job) end(err error) {
	if err != nil {
		j.err = err
	}
	if j.err != nil && j.ctx.Err() == nil {
		j.log.Warn("cannot index all of a repository", "repo", j.repo.Name().String(), "error", j.err)
	}
	j.mu.Lock()
	j.finished += j.size
	if delete(j.jobs, j); len(j.jobs) == 0 {
		j.finished = 0
	}
	j.mu.Unlock()
	j.work, j.ended = nil, uptime()
	close(j.done)
}

func (j *job) remaining() bool { return j.taken.Load() < j.size }

func (j *job) run() error {
	if j.size >= hugeJob {
		defer saveMemory()()
	}
	if j.documents {
		return j.writeRest(j.documentLanes, 1)
	}
	if err := j.writeBatch(j.quickLanes, quickBatchWeight); err != nil || !j.remaining() {
		return err
	}
	// A huge job would only fill memory with segments, and then need the merges all the same.
	if j.size < hugeJob {
		j.store.bulkJobs.Add(1)
		defer j.store.bulkJobs.Add(-1)
	}
	return j.writeRest(j.bulkLanes, workers())
}

func (j *job) writeRest(lanes *semaphore.Weighted, atOnce int) error {
	var group errgroup.Group
	for range atOnce {
		group.Go(func() (err error) {
			for err == nil && j.remaining() {
				err = j.writeBatch(lanes, bulkWeight/max(workers(), 2))
			}
			return err
		})
	}
	return group.Wait()
}

func (j *job) writeBatch(lanes *semaphore.Weighted, weight int) error {
	// Documents are read by a process of low priority, and one may take so long as to hold up all turns.
	if !j.documents {
		hurry := j.urgent.Done()
		if awaited := time.Duration(j.awaited.Load()); awaited != 0 && uptime()-awaited > j.timing.patience {
			hurry = nil // Searches have stopped waiting for it.
		}
		defer j.pacer.turn(j.ctx, hurry)()
	}
	if err := lanes.Acquire(j.ctx, 1); err != nil {
		return err
	}
	defer lanes.Release(1)
	batch, contents, weight := j.fill(weight)
	if len(contents) == 0 || j.ctx.Err() != nil {
		return j.ctx.Err()
	}
	intake := int64(min(weight, intakeWeight-quickBatchWeight))
	if err := j.intake.Acquire(j.ctx, intake); err != nil {
		return err
	}
	flushed, err := j.store.write(batch)
	j.intake.Release(intake)
	if err != nil {
		return err
	}
	for _, c := range contents {
		c.indexed.Store(true)
		c.job.Store(nil)
	}
	if j.stored.Add(int64(len(contents))); !j.remaining() {
		return nil
	}
	if j.size >= hugeJob {
		j.store.releaseSegments()
	}
	// Waiting for the disk keeps batches from piling up in memory.
	select {
	case <-flushed:
		return nil
	case <-j.ctx.Done():
		return j.ctx.Err()
	}
}

// fill claims contents until they make a batch that is full.
func (j *job) fill(full int) (batch *bleveapi.Batch, contents []*content, weight int) {
	batch = bleveapi.NewBatch()
	var a analyzer
	for began := time.Now(); weight < full && j.ctx.Err() == nil && (!j.documents || time.Since(began) < documentBatchTime); {
		i := j.taken.Add(1) - 1
		if i >= j.size {
			break
		}
		p, reading := j.work[i], uptime()
		err := j.texts.read(j.ctx, j.repo, p, func(text extract.Text) {
			doc, terms := a.document(p.documentID(j.shelf.id), text, p.format != extract.Plain)
			batch.Update(doc)
			contents = append(contents, p.content)
			weight += fileWeight + terms + len(text.Body)/bytesPerWeight
		})
		if err != nil {
			j.unreadable.Add(1)
			j.wasted.Add(int64(uptime() - reading))
		}
		if err != nil && !errors.Is(err, errNotUploaded) {
			j.once.Do(func() { j.err = fmt.Errorf("read %q: %w", p.path, err) })
		}
	}
	return batch, contents, weight
}
