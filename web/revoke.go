package web

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/tenant"
)

// A read whose access has ended has this long to say so. Then its connection is cut.
const cutAfter = 200 * time.Millisecond

var longAgo = time.Unix(1, 0)

// lifeline ends a request that outlasts its caller's access. A read is
// cancelled. A change only gets no more of its body: once it has all, it has
// been admitted again, and may itself be what ended the access.
type lifeline struct {
	release func()
	reads   bool
	ctx     lazyContext // of a read
	writer  http.ResponseWriter

	mu       sync.Mutex
	reason   error // why access has ended
	felt     bool  // the request has been disturbed for it
	finished bool
}

// tie has check repeated whenever the caller's access is in doubt, in place of any earlier check.
// It runs beside the handler, and so must not use the request.
func (r *request) tie(session string, reads bool, check func(context.Context) error) {
	l := r.lifeline
	if l == nil {
		l = &lifeline{reads: reads, writer: r.Response().Writer}
		if r.lifeline = l; reads {
			l.ctx.Context, r.ctx = r.ctx, &l.ctx
		}
	} else {
		l.release()
	}
	ctx := r.ctx
	l.release = r.caller.OnDoubt(session, func() {
		go func() {
			if err := check(ctx); err != nil && ctx.Err() == nil {
				l.end(err)
			}
		}()
	})
}

// tieToRoute ties a request to what its route asks of the caller, in the repository that it has opened by now.
func (r *request) tieToRoute() {
	if r.caller == nil {
		return
	}
	accounts, credentials, snapshot, need, of, was := r.Accounts, r.credentials, r.snapshot, r.access, r.param("tenant"), r.caller
	method := r.Request().Method
	r.tie(credentials.Session, need.reads || method == get || method == http.MethodHead, func(ctx context.Context) error {
		caller, err := accounts.Authenticate(ctx, credentials)
		switch {
		case err != nil:
		case snapshot != nil && need.role != "":
			_, err = caller.EnterRepo(snapshot.Origin(), snapshot.ID(), need.role)
		case need.opens:
		case need.manages:
			_, err = caller.Manage(ctx, of, need.role)
		case need.role != "":
			_, err = caller.Enter(ctx, of, need.role)
		case was.RoleIn(of, "") != "": // its handler has checked the role
			_, err = caller.Enter(ctx, of, tenant.Viewer)
		case was.User().Operator:
			err = caller.MustOperate()
		}
		return err
	})
}

func (l *lifeline) end(reason error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.reason != nil || l.finished {
		return
	}
	if l.reason = reason; l.reads {
		l.felt = true
		l.ctx.cancel()
		time.AfterFunc(cutAfter, l.keepCutting)
	}
}

// keepCutting goes on until the handler returns, since that may set deadlines of its own.
func (l *lifeline) keepCutting() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.finished {
		l.cut()
		time.AfterFunc(cutAfter, l.keepCutting)
	}
}

func (l *lifeline) cut() {
	_ = http.NewResponseController(l.writer).SetWriteDeadline(longAgo) // every server connection supports it
}

// broken returns why access has ended, if it has, to one who will then give up.
func (l *lifeline) broken() error {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.felt = l.reason != nil
	return l.reason
}

// untie turns the failure of a request that was ended into the reason for that.
func (r *request) untie(err *error) {
	l := r.lifeline
	if l == nil {
		return
	}
	l.release()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.finished = true; !l.felt {
		return
	}
	if !l.reads { // or else the server would wait for more of the body before it answers
		_ = http.NewResponseController(l.writer).SetReadDeadline(longAgo) // every server connection supports it
	} else if r.Response().Committed {
		l.cut() // so that a part does not pass for the whole
	}
	if *err != nil {
		*err = l.reason
	}
}
