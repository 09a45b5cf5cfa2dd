package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/watch"
)

const (
	// Proxies cut a connection that is silent for a minute.
	heartbeatEvery = 15 * time.Second
	flushAbove     = 64 << 10
)

// eventStream is a response of server-sent events. It can outlive its request, and so keeps no part of that.
type eventStream struct {
	*Server
	ctx         context.Context
	cancel      context.CancelFunc
	credentials tenant.Credentials
	filter      watch.Filter
	// doubts has a value when the caller may have lost access.
	doubts chan struct{}
	// numbered is set if it carries one repository. Its events then have ids, and it ends with that.
	numbered bool

	watcher   *watch.Watcher
	repos     map[repo.Name]string // the ids of the watcher's
	audiences chan watch.Audience
	styles    []*followedStyle
	// A stream of a tenant, or of the cluster, has runs of the events of whole.
	runs  chan []watch.Event
	whole string

	out bytes.Buffer
	to  sink
}

// sink sends what is written to it at once.
type sink interface {
	io.Writer
	SetWriteDeadline(time.Time) error
}

type flushed struct {
	*http.ResponseController
	to io.Writer
}

func (f flushed) Write(p []byte) (int, error) {
	n, err := f.to.Write(p)
	return n, errors.Join(err, f.Flush())
}

// delivery is a run of events, or why a repository has no more.
type delivery struct {
	name     repo.Name
	events   []watch.Event
	err      error
	audience *watch.Audience // in place of events
}

// stream answers with the events of the sources that fill adds.
func (r *request) stream(fill func(s *eventStream) error) error {
	filter, err := watch.ParseFilter(r.query["topic"]...)
	if err != nil {
		return err
	}
	s := &eventStream{Server: r.Server, credentials: r.credentials, filter: filter, watcher: r.Hub.NewWatcher(), repos: map[repo.Name]string{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.doubts = make(chan struct{}, 1)
	context.AfterFunc(s.ctx, r.caller.OnDoubt(r.credentials.Session, s.doubt))
	r.Metrics.streams.Add(1)
	if err := fill(s); err != nil {
		s.close()
		return err
	}
	response := r.Response()
	response.Header().Set("Content-Type", "text/event-stream")
	response.Header().Set("Cache-Control", "no-store, no-transform")
	response.Header().Set("X-Accel-Buffering", "no")
	if r.Request().Method == http.MethodHead {
		s.close()
		return r.NoContent(http.StatusOK)
	}
	if r.Request().ProtoMajor == 1 {
		response.Header().Set("Transfer-Encoding", "identity") // to net/http: no chunks, and end by closing
	}
	response.WriteHeader(http.StatusOK)
	control := http.NewResponseController(response.Writer)
	_ = control.Flush() // the first write finds a failure again
	// On its own, an HTTP/1 connection needs neither the server's buffers nor a handler's deep stack.
	conn, _, err := control.Hijack()
	if err != nil {
		defer context.AfterFunc(r.ctx, s.cancel)()
		s.serve(flushed{control, response})
		return nil
	}
	go func() {
		_, _ = conn.Read(make([]byte, 1)) // a client has nothing more to say, but to hang up
		s.cancel()
	}()
	go func() {
		defer conn.Close()
		s.serve(conn)
	}()
	return nil
}

func (s *eventStream) add(from *repo.Snapshot, after uint64) {
	s.repos[from.Repo().Name()] = from.ID()
	s.watcher.Add(from.Repo(), after)
}

func (s *eventStream) doubt() {
	select {
	case s.doubts <- struct{}{}:
	default:
	}
}

func (s *eventStream) close() {
	s.cancel()
	s.watcher.Close()
	s.Metrics.streams.Add(-1)
}

func (s *eventStream) serve(to sink) {
	defer s.close()
	s.to = to
	if err := s.run(); err != nil && s.ctx.Err() == nil && !s.draining.Load() {
		if explained := repo.Explain(err); problems[explained.Kind].Status >= http.StatusInternalServerError {
			s.Log.Error("an event stream failed", "error", explained.Text, "cause", explained.Cause)
		}
	}
}

func (s *eventStream) frame(head string, data any) {
	s.out.WriteString(head)
	s.out.WriteString("data: ")
	_ = json.NewEncoder(&s.out).Encode(data) // events always encode
	s.out.WriteByte('\n')
}

// flush ends the stream unless the client takes what was written.
func (s *eventStream) flush() {
	_ = s.to.SetWriteDeadline(time.Now().Add(stallTimeout)) // every server connection supports it
	if _, err := s.out.WriteTo(s.to); err != nil {
		s.cancel()
	}
	_ = s.to.SetWriteDeadline(time.Time{})
}

// lose returns nil if the stream can go on without a repository.
func (s *eventStream) lose(name repo.Name, err error) error {
	if s.numbered || !errors.Is(err, repo.ErrNotFound) && !errors.Is(err, tenant.ErrSuspended) && !errors.Is(err, tenant.ErrWrongCell) {
		return err
	}
	delete(s.repos, name)
	s.frame("event: gone\n", object{"tenant": name.Tenant, "repo": name.Repo})
	return nil
}

func (s *eventStream) run() error {
	heartbeat, opened := time.NewTicker(heartbeatEvery), s.Dir.Now()
	defer heartbeat.Stop()
	for s.flush(); s.ctx.Err() == nil; s.flush() {
		s.out = bytes.Buffer{} // an idle stream keeps no buffer
		var next delivery
		select {
		case <-s.ctx.Done():
			return nil
		case <-s.Hub.Done():
			return nil
		case <-heartbeat.C:
			s.out.WriteString(":\n\n")
		case <-s.doubts:
		case <-s.watcher.Ready():
			if next.name, next.events, next.err = s.watcher.Next(); next.name == (repo.Name{}) {
				continue
			}
		case next.events = <-s.runs:
		case audience := <-s.audiences:
			next = delivery{name: repo.Name{Tenant: audience.Tenant, Repo: audience.Repo}, audience: &audience}
		}
		caller, err := s.admit(&next)
		if err == nil {
			s.sendStyles(caller)
		}
		switch {
		case err != nil:
		case next.name != (repo.Name{}) && s.repos[next.name] == "": // it is lost already
		case next.err != nil:
			err = s.lose(next.name, next.err)
		case next.audience != nil:
			s.frame("event: presence\n", next.audience)
		case len(next.events) > 0:
			if made := next.events[0].Time; made.After(opened) {
				s.Metrics.event(s.Dir.Now().Sub(made))
			}
			err = s.send(caller, next.events)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// admit runs before each delivery, so nothing is sent that happened after access ended. Without one, it checks all sources.
func (s *eventStream) admit(next *delivery) (*tenant.Caller, error) {
	caller, err := s.Accounts.Authenticate(s.ctx, s.credentials)
	switch {
	case err != nil:
	case s.runs != nil:
		err = s.Topics.MayFollow(s.ctx, caller, s.whole)
	case next.name == (repo.Name{}):
		for name, id := range s.repos {
			if _, lost := caller.EnterRepo(name, id, tenant.Viewer); lost != nil && err == nil {
				err = s.lose(name, lost)
			}
		}
	case next.err == nil:
		_, next.err = caller.EnterRepo(next.name, s.repos[next.name], tenant.Viewer)
	}
	return caller, err
}

func (s *eventStream) send(caller *tenant.Caller, events []watch.Event) error {
	events, err := s.Topics.Readable(s.ctx, caller, s.filter, events)
	for i := 0; i < len(events) && s.ctx.Err() == nil; i++ {
		head := ""
		if s.numbered {
			head = "id: " + strconv.FormatUint(events[i].Sequence, 10) + "\n"
		}
		if s.frame(head, &events[i]); s.out.Len() > flushAbove {
			s.flush()
		}
	}
	return err
}
