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
)

// eventStream is a response of server-sent events.
type eventStream struct {
	*request
	out bytes.Buffer
	// shared is set if it carries several repositories. Its events then have no
	// ids, and it outlives any one of them.
	shared     bool
	deliveries chan delivery
	audiences  chan watch.Audience // of a shared stream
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
	stream, stop := newEventStream(r, false)
	defer stop()
	stream.follow(s.Repo(), after)
	return stream.run()
}

// streamRepos lets all the tabs of a browser share one connection.
func streamRepos(r *request) error {
	wanted := slices.Compact(slices.Sorted(slices.Values(r.query["repo"])))
	if len(wanted) == 0 || len(wanted) > maxStreamRepos {
		return invalid("Name 1 to %d repositories, each as repo=TENANT/REPOSITORY.", maxStreamRepos)
	}
	stream, stop := newEventStream(r, true)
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
		stream.follow(s.Repo(), s.Sequence())
		context.AfterFunc(r.ctx, r.Hub.Presence.Listen(name, stream.audiences))
	}
	return stream.run()
}

func newEventStream(r *request, shared bool) (_ *eventStream, stop context.CancelFunc) {
	r.ctx, stop = context.WithCancel(r.ctx)
	return &eventStream{request: r, shared: shared, deliveries: make(chan delivery)}, stop
}

func (s *eventStream) follow(from *repo.Repo, after uint64) {
	go func() {
		for events, err := range s.Hub.Watch(s.ctx, from, after) {
			select {
			case s.deliveries <- delivery{name: from.Name(), events: events, err: err}:
			case <-s.ctx.Done():
			}
		}
	}()
}

func (s *eventStream) frame(head string, data any) {
	s.out.WriteString(head + "data: ")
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

func (s *eventStream) run() (err error) {
	response := s.Response()
	response.Header().Set("Content-Type", "text/event-stream")
	response.Header().Set("Cache-Control", "no-store, no-transform")
	response.Header().Set("X-Accel-Buffering", "no")
	response.WriteHeader(http.StatusOK)
	control, heartbeat, lost := http.NewResponseController(response.Writer), time.NewTicker(heartbeatEvery), map[repo.Name]bool{}
	defer heartbeat.Stop()
	opened := s.Dir.Now()
	s.Metrics.streams.Add(1)
	defer s.Metrics.streams.Add(-1)
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	for s.Request().Method != http.MethodHead {
		_ = control.SetWriteDeadline(time.Now().Add(stallTimeout)) // every server connection supports it
		if _, err := s.out.WriteTo(response); err != nil || control.Flush() != nil {
			break
		}
		s.out = bytes.Buffer{}
		var next delivery
		select {
		case <-s.ctx.Done():
			return nil
		case <-s.Hub.Done():
			return nil
		case <-heartbeat.C:
			s.out.WriteString(":\n\n")
		case next = <-s.deliveries:
		case audience := <-s.audiences:
			next = delivery{name: repo.Name{Tenant: audience.Tenant, Repo: audience.Repo}, audience: &audience}
		}
		// Access is checked again each time, so nothing is sent that happened after it ended.
		if s.caller, err = s.Accounts.Authenticate(s.ctx, s.credentials); err != nil {
			return err
		}
		if next.name == (repo.Name{}) || lost[next.name] {
			continue
		}
		if next.err == nil {
			_, next.err = s.caller.Enter(s.ctx, next.name.Tenant, tenant.Viewer)
		}
		if lost[next.name] = next.err != nil; next.err != nil {
			if err := s.lose(next.name, next.err); err != nil {
				return err
			}
			continue
		}
		if next.audience != nil {
			s.frame("event: presence\n", next.audience)
			continue
		}
		if made := next.events[0].Time; made.After(opened) {
			s.Metrics.event(s.Dir.Now().Sub(made))
		}
		for _, e := range next.events {
			if s.shared {
				s.frame("", e)
			} else {
				s.frame("id: "+strconv.FormatUint(e.Sequence, 10)+"\n", e)
			}
		}
	}
	return nil
}
