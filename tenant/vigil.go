package tenant

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/disk"
)

const (
	// While any call is open, a node looks this often for access that has ended. It needs no message from another.
	vigilEvery = 400 * time.Millisecond
	// A file server may give changes that lie this close together the same time.
	timeGrain = 2 * time.Second
)

// vigil has a node's open calls. One look at the directory serves them all, and none is made while there are none.
type vigil struct {
	mu      sync.Mutex
	calls   map[*openCall]struct{}
	running bool
}

// openCall has what its caller's access was last checked against. Once it is kept, only the vigil's goroutine uses it.
type openCall struct {
	doubt       func()
	commit      repo.ObjectID
	expires     time.Time
	session     string // its secret
	sessionFile string // set at the first look
}

// OnDoubt calls doubt whenever the caller may have lost access, until release is called or just after.
// It must not block, and is to have their access checked again. The session is the secret of their sign-in or link, if any.
func (c *Caller) OnDoubt(session string, doubt func()) (release func()) {
	call, v := &openCall{doubt: doubt, commit: c.records.commit, session: session}, &c.accounts.vigil
	if l := c.user.limit; l != nil {
		call.expires = l.Expires
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.running {
		v.running, v.calls = true, map[*openCall]struct{}{}
		go c.accounts.keepVigil()
	}
	v.calls[call] = struct{}{}
	return func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		delete(v.calls, call)
	}
}

// open returns the calls. If there are none, the goroutine that asks must end.
func (v *vigil) open() []*openCall {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.running = len(v.calls) > 0
	return slices.AppendSeq(make([]*openCall, 0, len(v.calls)), maps.Keys(v.calls))
}

func (a *Accounts) keepVigil() {
	var sessionsAt time.Time
	for {
		time.Sleep(vigilEvery)
		calls := a.vigil.open()
		if len(calls) == 0 {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), repo.Deadline)
		current, _, err := a.records(ctx)
		if cancel(); err != nil {
			continue // no node can change anyone's access either
		}
		var remaining map[string]bool
		if slices.ContainsFunc(calls, func(call *openCall) bool { return call.session != "" }) {
			remaining = a.sessions.listIfChanged(&sessionsAt)
		}
		now := a.dir.Now()
		for _, call := range calls {
			if call.inDoubt(current.commit, now, remaining) {
				call.doubt()
			}
		}
	}
}

// inDoubt takes the sessions that remain, or nil if none has ended.
func (call *openCall) inDoubt(commit repo.ObjectID, now time.Time, remaining map[string]bool) (doubt bool) {
	doubt, call.commit = call.commit != commit, commit
	switch {
	case !call.expires.IsZero() && !now.Before(call.expires):
		return true
	case call.session == "":
		return doubt
	case call.sessionFile == "": // it may have ended before the vigil knew of the call
		call.sessionFile = hashSecret(call.session)
		return true
	}
	return doubt || remaining != nil && !remaining[call.sessionFile]
}

// listIfChanged returns the names of the sessions' files, or nil if they are as they were at a time, which it advances.
func (s *sessions) listIfChanged(seen *time.Time) map[string]bool {
	folder, err := disk.Open(s.path) // which makes an NFS client ask the server
	if err != nil {
		return nil
	}
	defer folder.Close()
	info, err := folder.Stat()
	if err != nil || info.ModTime().Equal(*seen) {
		return nil
	}
	settled := s.dir.Now().Sub(info.ModTime()).Abs() > timeGrain
	names, err := folder.Readdirnames(-1)
	if err != nil {
		return nil
	}
	if settled {
		*seen = info.ModTime()
	}
	remaining := make(map[string]bool, len(names))
	for _, name := range names {
		remaining[name] = true
	}
	return remaining
}
