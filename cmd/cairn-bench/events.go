package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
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
	arrivals, err := t.system.(*cairn).listen(ctx, listener)
	if err != nil {
		return err
	}

	workers := []worker{{saver, func() error {
		if err := editors[0].edit(); err != nil {
			return err
		}
		var answer struct{ Commit string }
		if err := json.Unmarshal(saver.body.Bytes(), &answer); err != nil {
			return err
		}
		at, err := awaitCommit(arrivals, answer.Commit)
		saver.waited = max(at.Sub(saver.answered), 0)
		return err
	}}}
	t.runLoad(ctx, workers, nil)
	return nil
}

// listen follows the repository's events until ctx ends or the client is closed.
func (s *cairn) listen(ctx context.Context, c *client) (<-chan arrival, error) {
	response, err := c.send(http.MethodGet, cairnRepo+"/events", nil, s.auth)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("open the event stream: %s", response.Status)
	}
	arrivals := make(chan arrival, 16)
	go readEvents(ctx, response.Body, arrivals)
	return arrivals, c.conn.SetDeadline(time.Time{})
}

func readEvents(ctx context.Context, stream io.Reader, arrivals chan<- arrival) {
	defer close(arrivals)
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		event := arrival{at: time.Now()}
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); !ok || json.Unmarshal(data, &event) != nil {
			continue
		}
		select {
		case arrivals <- event:
		case <-ctx.Done():
			return
		}
	}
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
