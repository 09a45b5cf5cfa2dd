package web

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/watch"
)

const (
	eventsPath     = api + "/events"
	maxStreamRepos = 100
)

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
	return r.stream(func(stream *eventStream) error {
		stream.numbered = true
		stream.add(s, after)
		return nil
	})
}

// streamRepos lets all the tabs of a browser share one connection.
func streamRepos(r *request) error {
	wanted := slices.Compact(slices.Sorted(slices.Values(r.query["repo"])))
	if len(wanted) == 0 || len(wanted) > maxStreamRepos {
		return invalid("Name 1 to %d repositories, each as repo=TENANT/REPOSITORY.", maxStreamRepos)
	}
	var entered []repo.Name
	for _, full := range wanted {
		if name, err := parseRepoName(full); err == nil && name.Repo != "" {
			if _, err := r.caller.Enter(r.ctx, name.Tenant, tenant.Guest); err == nil {
				entered = append(entered, name)
			}
		}
	}
	if err := r.takeTicket(payerFor(entered)); err != nil {
		return err
	}
	return r.stream(func(stream *eventStream) error {
		stream.audiences = make(chan watch.Audience, 32)
		for _, full := range wanted {
			if of, rest, cut := strings.Cut(full, "/"); cut && of != "" && rest == "" {
				r.followStyle(stream, of)
				continue
			}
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
			stream.add(s, s.Sequence())
			context.AfterFunc(stream.ctx, r.Hub.Presence.Listen(name, stream.audiences))
		}
		return nil
	})
}

func streamTenant(r *request) error  { return streamWhole(r, r.tenant.Name) }
func streamCluster(r *request) error { return streamWhole(r, watch.Everything) }

func streamWhole(r *request, of string) error {
	if err := r.Topics.MayFollow(r.ctx, r.caller, of); err != nil {
		return err
	}
	return r.stream(func(stream *eventStream) error {
		present, unreadable := r.Hub.Present(r.ctx, of)
		var since time.Time
		if unreadable != nil { // a journal without a position is read from its start once it is mended
			since = r.Dir.Now()
		}
		stream.whole, stream.runs = of, make(chan []watch.Event)
		go stream.follow(present, since)
		return r.ctx.Err()
	})
}

// follow passes over errors: a journal that cannot be read is tried again, and does not hold up the others.
func (s *eventStream) follow(from watch.Position, since time.Time) {
	for run, err := range s.Hub.Follow(s.ctx, s.whole, from) {
		if _, known := from[run.Journal]; !known {
			run.Events = slices.DeleteFunc(run.Events, func(e watch.Event) bool { return e.Time.Before(since) })
		}
		if err != nil || len(run.Events) == 0 {
			continue
		}
		select {
		case s.runs <- run.Events:
		case <-s.ctx.Done():
		}
	}
}
