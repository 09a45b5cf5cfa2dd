package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/watch"
)

const (
	// Proxies cut a connection that is silent for a minute.
	heartbeatEvery = 15 * time.Second
	maxStreamRepos = 100
	flushAbove     = 64 << 10
)

// eventStream is a response of server-sent events.
type eventStream struct {
	*request
	out    bytes.Buffer
	filter watch.Filter
	// shared is set if it carries several repositories. Its events then have no
	// ids, and it outlives any one of them.
	shared bool
	// whole is set if it carries a tenant, or the cluster, and checks that the caller still may have that.
	whole     func() error
	watcher   *watch.Watcher
	runs      chan []watch.Event  // of a whole stream
	audiences chan watch.Audience // of a shared stream
}

// delivery is a run of one repository's events, or why there are no more.
type delivery struct {
	name     repo.Name
	events   []watch.Event
	err      error
	audience *watch.Audience // in place of events
}

func streamRepo(r *request) error {
	s := r.snapshot
	after := s.Sequence()
	if resume := cmp.Or(r.Request().Header.Get("Last-Event-ID"), r.query.Get("after")); resume != "" {
		var err error
		if after, err = strconv.ParseUint(resume, 10, 64); err != nil {
			return invalid("after and Last-Event-ID take the sequence number of an event, or 0 for the start.")
		}
	}
	if epoch := r.query.Get("epoch"); after > s.Sequence() || epoch != "" && epoch != s.Epoch() {
		return repo.Errorf(errGone, "The repository is at event %d of epoch %s, so that position is not in it. Read its files again, and go on from there.", s.Sequence(), s.Epoch())
	}
	stream, stop, err := newEventStream(r, false)
	if err != nil {
		return err
	}
	defer stop()
	stream.watcher.Add(s.Repo(), after)
	return stream.run()
}

// streamRepos lets all the tabs of a browser share one connection.
func streamRepos(r *request) error {
	wanted := slices.Compact(slices.Sorted(slices.Values(r.query["repo"])))
	if len(wanted) == 0 || len(wanted) > maxStreamRepos {
		return invalid("Name 1 to %d repositories, each as repo=TENANT/REPOSITORY.", maxStreamRepos)
	}
	stream, stop, err := newEventStream(r, true)
	if err != nil {
		return err
	}
	defer stop()
	stream.audiences = make(chan watch.Audience, 32)
	for _, full := range wanted {
		name, err := parseRepoName(full)
		if err != nil {
			return err
		}
		s, err := r.readable(name)
		if err != nil {
			if err = stream.lose(name, err); err != nil {
				return err
			}
			continue
		}
		stream.frame("event: ready\n", object{"tenant": name.Tenant, "repo": name.Repo, "epoch": s.Epoch(), "sequence": s.Sequence()})
		stream.watcher.Add(s.Repo(), s.Sequence())
		context.AfterFunc(r.ctx, r.Hub.Presence.Listen(name, stream.audiences))
	}
	return stream.run()
}

func streamTenant(r *request) error  { return streamWhole(r, r.tenant.Name) }
func streamCluster(r *request) error { return streamWhole(r, watch.Everything) }

func streamWhole(r *request, of string) error {
	stream, stop, err := newEventStream(r, true)
	if err != nil {
		return err
	}
	defer stop()
	stream.whole = func() error { return r.Topics.MayFollow(r.ctx, r.caller, of) }
	if err := stream.whole(); err != nil {
		return err
	}
	present, err := r.Hub.Present(r.ctx, of)
	if err != nil {
		return err
	}
	stream.runs = make(chan []watch.Event)
	go func() {
		// A journal that cannot be read is tried again, and does not hold up the others.
		for run := range r.Hub.Follow(r.ctx, of, present) {
			if len(run.Events) == 0 {
				continue
			}
			select {
			case stream.runs <- run.Events:
			case <-r.ctx.Done():
			}
		}
	}()
	return stream.run()
}

func newEventStream(r *request, shared bool) (_ *eventStream, stop func(), _ error) {
	filter, err := watch.ParseFilter(r.query["topic"]...)
	if err != nil {
		return nil, nil, err
	}
	s := &eventStream{request: r, filter: filter, shared: shared, watcher: r.Hub.NewWatcher()}
	var cancel context.CancelFunc
	r.ctx, cancel = context.WithCancel(r.ctx)
	return s, func() { cancel(); s.watcher.Close() }, nil
}

func (s *eventStream) frame(head string, data any) {
	s.out.WriteString(head)
	s.out.WriteString("data: ")
	_ = json.NewEncoder(&s.out).Encode(data) // events always encode
	s.out.WriteByte('\n')
}

// lose returns nil if the stream can go on without a repository.
func (s *eventStream) lose(name repo.Name, err error) error {
	if !s.shared || !errors.Is(err, repo.ErrNotFound) {
		return err
	}
	s.frame("event: gone\n", object{"tenant": name.Tenant, "repo": name.Repo})
	return nil
}

// flush reports whether the client has taken what was written.
func (s *eventStream) flush() bool {
	control := http.NewResponseController(s.Response().Writer)
	_ = control.SetWriteDeadline(time.Now().Add(stallTimeout)) // every server connection supports it
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	_, err := s.out.WriteTo(s.Response())
	return err == nil && control.Flush() == nil
}

func (s *eventStream) run() error {
	response := s.Response()
	response.Header().Set("Content-Type", "text/event-stream")
	response.Header().Set("Cache-Control", "no-store, no-transform")
	response.Header().Set("X-Accel-Buffering", "no")
	response.WriteHeader(http.StatusOK)
	heartbeat, opened, lost := time.NewTicker(heartbeatEvery), s.Dir.Now(), map[repo.Name]bool{}
	defer heartbeat.Stop()
	s.Metrics.streams.Add(1)
	defer s.Metrics.streams.Add(-1)
	for s.Request().Method != http.MethodHead && s.flush() {
		s.out, s.caller = bytes.Buffer{}, nil // an idle stream keeps neither a buffer nor old accounts
		var next delivery
		select {
		case <-s.ctx.Done():
			return nil
		case <-s.Hub.Done():
			return nil
		case <-heartbeat.C:
			s.out.WriteString(":\n\n")
		case <-s.watcher.Ready():
			if next.name, next.events, next.err = s.watcher.Next(); next.name == (repo.Name{}) {
				continue
			}
		case next.events = <-s.runs:
		case audience := <-s.audiences:
			next = delivery{name: repo.Name{Tenant: audience.Tenant, Repo: audience.Repo}, audience: &audience}
		}
		if err := s.admitAgain(&next); err != nil {
			return err
		}
		var err error
		switch {
		case lost[next.name]:
		case next.err != nil:
			lost[next.name], err = true, s.lose(next.name, next.err)
		case next.audience != nil:
			s.frame("event: presence\n", next.audience)
		case len(next.events) > 0:
			if made := next.events[0].Time; made.After(opened) {
				s.Metrics.event(s.Dir.Now().Sub(made))
			}
			err = s.send(next.events)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// admitAgain runs before each write, so nothing is sent that happened after access ended.
func (s *eventStream) admitAgain(next *delivery) (err error) {
	if s.caller, err = s.Accounts.Authenticate(s.ctx, s.credentials); err != nil {
		return err
	}
	if s.whole != nil {
		return s.whole()
	}
	if next.err == nil && next.name != (repo.Name{}) {
		_, next.err = s.caller.Enter(s.ctx, next.name.Tenant, tenant.Viewer)
	}
	return nil
}

func (s *eventStream) send(events []watch.Event) error {
	events, err := s.Topics.Readable(s.ctx, s.caller, s.filter, events)
	for i := range events {
		head := ""
		if !s.shared {
			head = "id: " + strconv.FormatUint(events[i].Sequence, 10) + "\n"
		}
		if s.frame(head, &events[i]); s.out.Len() > flushAbove && !s.flush() {
			break // the next flush fails too, and ends the stream
		}
	}
	return err
}
