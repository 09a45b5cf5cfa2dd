package repo

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/journal"
)

const (
	// A look at the journal that takes this long means that the mount hangs.
	stallAfter = 8 * time.Second
	// A look that is quicker than this went over no network.
	localLook = 40 * time.Microsecond
)

// looks lets one goroutine at a time read the journal. Every request begins
// with a look, so a hung mount ties up one thread and not one for each request.
type looks struct {
	checking chan struct{} // held for one look
	begun    atomic.Uint64 // looks so far
	began    atomic.Int64  // the uptime at which the running one did, or zero

	checked atomic.Uint64 // the last look that succeeded
	local   bool          // whether the last one was quick
	calm    disk.Calm     // the journal's folder, just before it was last read

	// settled is calm, while the last look found it unchanged and was quick. Then a look needs no turn.
	settled atomic.Pointer[disk.Calm]
}

func stalled() error {
	return Errorf(ErrUnavailable, "The git directory does not answer. Try again shortly, or through another node.")
}

// Refresh reads what other nodes have added to the journal. Callers that
// arrive before a look begins share it.
func (r *Repo) Refresh(ctx context.Context) error {
	err := r.look(ctx)
	if errors.Is(err, errNotAdopted) {
		return r.submit(ctx, &job{})
	}
	return err
}

func (r *Repo) look(ctx context.Context) error {
	if calm := r.settled.Load(); calm != nil && r.dir.device.Still(*calm, string(r.Latest().journal)) && !r.forgotten() {
		return nil
	}
	ticket := r.begun.Load()
	if r.dir.device == 0 {
		// On a busy node, this lets all the requests that are ready arrive before the next look.
		// On a local disk that would cost more than the look.
		runtime.Gosched()
		if r.checked.Load() > ticket {
			return nil
		}
	}
	select {
	case r.checking <- struct{}{}:
	default:
		patience := stallAfter
		if began := r.began.Load(); began != 0 {
			patience -= time.Duration(uptime() - began)
		}
		select {
		case r.checking <- struct{}{}:
		case <-time.After(patience):
			return stalled()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	if r.checked.Load() > ticket {
		<-r.checking
		return nil
	}
	if r.local {
		return r.lookNow()
	}
	// A system call on a hung mount cannot be interrupted, so the caller stays out of it.
	done := make(chan error, 1)
	go func() { done <- r.lookNow() }()
	select {
	case err := <-done:
		return err
	case <-time.After(stallAfter):
		return stalled()
	}
}

func (r *Repo) lookNow() error {
	number := r.begun.Add(1)
	r.began.Store(uptime())
	unchanged, err := r.advanceIfChanged()
	if err == nil {
		r.checked.Store(number)
	}
	r.local = time.Duration(uptime()-r.began.Swap(0)) < localLook
	if unchanged && r.local {
		r.settled.Store(new(r.calm))
	} else {
		r.settled.Store(nil)
	}
	<-r.checking
	return err
}

// advanceIfChanged spares a journal on a local disk the look for its next segment, while its folder stays as it is.
func (r *Repo) advanceIfChanged() (unchanged bool, err error) {
	from := r.Latest()
	if from == nil || r.forgotten() {
		return false, r.advance()
	}
	calm, unchanged := r.dir.device.Since(r.calm, string(from.journal))
	if unchanged {
		return true, nil
	}
	if err = r.advance(); err == nil {
		r.calm = calm
	}
	return false, err
}

func (r *Repo) forgotten() bool {
	select {
	case <-r.gone:
		return true
	default:
		return false
	}
}

// replaced reports whether another folder has taken the repository's place. A newer copy
// has the same id and epoch, and its segments need not carry on from those that were read.
func (r *Repo) replaced() bool {
	now := disk.Inode(r.path)
	return now != r.inode && now != 0
}

var errNotAdopted = errors.New("the repository has no journal of its own yet")

func (r *Repo) advance() error {
	if r.forgotten() {
		return noRepo(r.name)
	}
	from := r.Latest()
	if from == nil {
		j, state, err := r.findJournal()
		if err != nil {
			return err
		}
		if state == nil || !r.owns(state) {
			return errNotAdopted
		}
		r.install(j, state, nil)
		return nil
	}
	var events []Event
	state, err := from.journal.Advance(from.state, func(record *journal.Record) {
		for _, pack := range record.Packs {
			r.objects.Expect(pack)
		}
		events = append(events, record.Events...)
	})
	if errors.Is(err, journal.ErrGone) || err == nil && (!r.owns(state) || state.Segment < from.state.Segment || r.replaced()) {
		r.dir.forget(r)
		return noRepo(r.name)
	}
	if err == nil && state != from.state {
		r.install(from.journal, state, events)
	}
	return err
}
