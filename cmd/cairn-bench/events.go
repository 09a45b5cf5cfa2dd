package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	api "github.com/cairnrepo/cairn/web/client"
)

const eventTimeout = 10 * time.Second

// An arrival is a commit's event, and when it came.
type arrival struct {
	Commit string
	at     time.Time
}

// events saves on one node and times the wait from each save's answer to its
// event on another. An event that overtakes the answer counts as no wait.
func events(ctx context.Context, t *trial) error {
	clients, disconnect, err := t.connect(ctx, 2, 2)
	if err != nil {
		return err
	}
	defer disconnect()
	saver, listener := clients[0], clients[1]
	editors, err := t.hire(clients[:1])
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	arrivals, err := t.system.(*cairn).listen(ctx, "http://"+listener.host)
	if err != nil {
		return err
	}

	workers := []worker{{saver, func() error {
		commit, err := editors[0].commit()
		if err != nil {
			return err
		}
		at, err := awaitCommit(arrivals, commit)
		saver.waited = max(at.Sub(saver.answered), 0)
		return err
	}}}
	o := t.runLoad(ctx, workers, nil)
	t.record(rate, float64(len(o.latencies))/o.elapsed.Seconds())
	return nil
}

// listen follows the repository's events on a node until ctx ends.
func (s *cairn) listen(ctx context.Context, url string) (<-chan arrival, error) {
	c, err := api.New(url, api.Options{Token: s.token})
	if err != nil {
		return nil, err
	}
	repo := c.Repo("default", repoName)
	now, err := repo.Describe(ctx)
	if err != nil {
		return nil, err
	}
	arrivals := make(chan arrival, 16)
	go func() {
		defer close(arrivals)
		for event, err := range repo.Watch(ctx, now.Position) {
			if err != nil {
				return
			}
			select {
			case arrivals <- arrival{event.Commit, time.Now()}:
			case <-ctx.Done():
			}
		}
	}()
	return arrivals, nil
}

func awaitCommit(arrivals <-chan arrival, commit string) (time.Time, error) {
	expired := time.After(eventTimeout)
	for {
		select {
		case event, open := <-arrivals:
			if !open {
				return time.Time{}, errors.New("the event stream has ended")
			}
			if event.Commit == commit {
				return event.at, nil
			}
		case <-expired:
			return time.Time{}, fmt.Errorf("no event came for commit %s within %s", commit, eventTimeout)
		}
	}
}
