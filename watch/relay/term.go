package relay

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/watch"
)

const (
	readAhead     = 1024
	maxBatchBytes = 2 << 20
	longestRest   = 50 * time.Millisecond
)

// term is one node's time with the lease.
type term struct {
	*Relay
	sender
	*progress
	lease  repo.Lease
	stream *cluster.Stream // nil until it has been read back once
	window int             // the size of batch that the stream is thought to take
}

func (r *Relay) serve(ctx context.Context, lease repo.Lease) error {
	ledger, err := r.Dir.Ledger(ctx, repo.NoTenant)
	if err != nil {
		return err
	}
	t := &term{Relay: r, sender: sender{r.Cell, r.Dir.ClusterID(), ledger.Epoch()}, lease: lease, window: readAhead}
	if t.progress, err = loadProgress(ledger.Entries()); err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookEvery)
		defer cancel()
		_ = t.save(ctx, r.Dir, lease) // or else the next holder reads more of the stream back
	}()
	for {
		if err = t.align(ctx); err == nil {
			err = t.follow(ctx)
		}
		if !errors.Is(err, errRewound) {
			return err
		}
	}
}

// follow relays from the marks on, until something fails.
func (t *term) follow(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	entries, unreadable := make(chan entry, readAhead), make(chan error)
	go read(ctx, t.Hub, t.position(), entries, unreadable)
	look := time.NewTicker(lookEvery)
	defer look.Stop()
	for {
		var err error
		select {
		case e := <-entries:
			queue := []entry{e}
			for range len(entries) {
				queue = append(queue, <-entries)
			}
			if queue, err = t.dropInherited(ctx, queue); err == nil {
				err = t.send(ctx, queue)
			}
		case cause := <-unreadable:
			t.complain("cannot read a journal; its events reach JetStream later", cause)
		case <-look.C:
			if err = t.align(ctx); err == nil {
				t.working()
				err = t.save(ctx, t.Dir, t.lease)
			}
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
}

func read(ctx context.Context, hub *watch.Hub, from watch.Position, entries chan<- entry, unreadable chan<- error) {
	for run, err := range hub.Follow(ctx, watch.Everything, from) {
		if err != nil {
			hand(ctx, unreadable, err)
		}
		for i := range run.Events {
			hand(ctx, entries, entry{run.Journal, &run.Events[i]})
		}
	}
}

func hand[T any](ctx context.Context, to chan<- T, value T) {
	select {
	case to <- value:
	case <-ctx.Done():
	}
}

// send returns nil once the stream has all of a queue.
func (t *term) send(ctx context.Context, queue []entry) error {
	began, vain := time.Now(), 0
	for queue = slices.DeleteFunc(queue, t.pass); len(queue) > 0; {
		batch, err := t.batch(queue)
		if err != nil {
			return err
		}
		switch err = t.stream.Append(ctx, t.Seen, batch); {
		case err == nil:
			for _, e := range queue[:len(batch)] {
				t.sent(e)
			}
			queue, t.window = queue[len(batch):], min(t.window+t.window/8+1, readAhead)
		case errors.Is(err, cluster.ErrStreamMoved) && vain < patience:
			expected := t.Seen
			if err := t.align(ctx); err != nil {
				return err
			}
			if vain++; t.Seen != expected {
				vain = 0
			}
			repo.Sleep(ctx, time.Duration(vain)*time.Millisecond) // another's batch may be on its way to the replicas
			queue = slices.DeleteFunc(queue, t.pass)
		case errors.Is(err, cluster.ErrRefused) && len(batch) > 1: // there may be room for fewer
			t.window = len(batch) / 2
		default:
			return err
		}
	}
	// A writer that never rested would keep other clusters out of the stream.
	repo.Sleep(ctx, rand.N(min(time.Since(began), longestRest)+1))
	return nil
}

func (t *term) batch(queue []entry) (batch []cluster.Message, err error) {
	size := 0
	for _, e := range queue[:min(len(queue), t.window, t.stream.MaxBatch)] {
		m, err := t.message(e, t.stream.Fits)
		if err != nil {
			return nil, err
		}
		if batch, size = append(batch, m), size+len(m.Data); size > maxBatchBytes {
			break
		}
	}
	return batch, nil
}
