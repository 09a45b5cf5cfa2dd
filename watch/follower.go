package watch

import (
	"errors"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/disk"
)

const (
	pollEvery = 2 * time.Second
	// Cairn's own saves trip fsnotify too, so a burst of its events leads to one look.
	// On NFS a look costs many round trips, so the burst is given longer.
	localSettle, remoteSettle = 200 * time.Millisecond, time.Second
	restFactor                = 20
	// A request looks for itself, so the repositories with no stream and no lock that will expire share this many looks a second.
	spareLooks = 32
)

// settleFor is longer where the last look took long, as one does among thousands of branches.
func settleFor(lastLook time.Duration) time.Duration {
	settle := localSettle
	if disk.Remote.Load() {
		settle = remoteSettle
	}
	return max(settle, min(restFactor*lastLook, pollEvery))
}

// follower keeps one repository's journal read, and in step with stock git.
type follower struct {
	hub       *Hub
	repo      *repo.Repo
	noticed   chan struct{} // another node has written
	touched   chan struct{} // a ref file has changed on this host
	dismissed chan struct{}
	streams   int // guarded by the hub's mutex

	watchers watchers
}

func (f *follower) run() {
	h := f.hub
	var watched []string
	var lastLook time.Duration
	defer func() { h.files.replace(watched, nil, f.touched) }()
	poll, touched, seen := time.NewTimer(0), f.touched, f.repo.Latest().Sequence()
	defer poll.Stop()
	for failing := false; ; {
		var err error
		select {
		case <-h.ctx.Done():
			return
		case <-f.dismissed:
			return
		case <-f.repo.Gone():
			h.retire(f, true)
			h.changed(f.repo.Name())
			return
		case <-f.noticed:
			err = f.repo.Refresh(h.ctx)
		case <-touched:
			touched = nil
			poll.Reset(settleFor(lastLook))
			// Until the look, more events would only cost time.
			h.files.replace(watched, nil, f.touched)
			watched = nil
		case <-poll.C:
			if h.retire(f, false) {
				return
			}
			if touched == nil || failing || h.mayPoll(f) {
				var dirs []string
				began := time.Now()
				if dirs, err = f.repo.Survey(h.ctx); err == nil {
					h.files.replace(watched, dirs, f.touched)
					watched, lastLook = dirs, time.Since(began)
				}
			}
			if err == nil {
				f.repo.Introduce()
			}
			if now := f.repo.Latest().Sequence(); now != seen {
				seen = now
				h.changed(f.repo.Name())
			}
			touched = f.touched
			poll.Reset(f.untilNextLook())
		}
		if err != nil && !failing && h.ctx.Err() == nil && !errors.Is(err, repo.ErrNotFound) {
			h.log.Warn("cannot follow a repository", "repo", f.repo.Name(), "error", err)
		}
		failing = err != nil
	}
}

// untilNextLook is shorter than the poll's interval if a lock expires sooner.
func (f *follower) untilNextLook() time.Duration {
	if left := f.repo.Latest().NextExpiry().Sub(f.hub.dir.Now()); left > 0 {
		return min(left+time.Millisecond, pollEvery)
	}
	return pollEvery
}
