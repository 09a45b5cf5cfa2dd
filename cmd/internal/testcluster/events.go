package testcluster

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Event is a server-sent event.
type Event struct {
	// Type, ID and Data are the frame's fields. The rest is decoded from Data.
	Type, ID, Data string `json:"-"`

	Sequence                              int
	Version, Epoch, Topic, Tenant, Repo   string
	Ref, Path, From, Commit, Actor, Owner string
	Node                                  string
	Time                                  time.Time
	Last                                  bool
}

// Stream is an open response of server-sent events.
type Stream struct {
	// Close hangs up. The end of the test does so too.
	Close func()

	frames chan Event
}

// Events opens a stream, and returns once its headers have come.
func (c Client) Events(t testing.TB, path string) *Stream {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer time.AfterFunc(Patience(), cancel).Stop()
	response, err := c.Open(ctx, http.MethodGet, path, nil) //nolint:bodyclose // cancelling ctx closes it
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, path)
	require.Equal(t, "text/event-stream", response.Header.Get("Content-Type"))
	s := &Stream{Close: cancel, frames: make(chan Event)}
	go s.read(ctx, response.Body)
	return s
}

func (s *Stream) read(ctx context.Context, body io.Reader) {
	defer close(s.frames)
	var e Event
	for lines := bufio.NewScanner(body); lines.Scan(); {
		switch field, value, _ := strings.Cut(lines.Text(), ": "); {
		case field == "event":
			e.Type = value
		case field == "id":
			e.ID = value
		case field == "data":
			e.Data = value
		case field == "" && e.Data != "":
			select {
			case s.frames <- e:
				e = Event{}
			case <-ctx.Done():
				return
			}
		}
	}
}

// Next waits for one event.
func (s *Stream) Next(t T) Event {
	t.Helper()
	e, open := s.receive(t)
	require.True(t, open, "the stream ended")
	return e
}

// Take waits for n events.
func (s *Stream) Take(t T, n int) []Event {
	t.Helper()
	events := make([]Event, n)
	for i := range events {
		events[i] = s.Next(t)
	}
	return events
}

// Rest waits for the node to end the stream, and returns what it sent until then.
func (s *Stream) Rest(t T) (events []Event) {
	t.Helper()
	for e, open := s.receive(t); open; e, open = s.receive(t) {
		events = append(events, e)
	}
	return events
}

func (s *Stream) receive(t T) (e Event, open bool) {
	t.Helper()
	select {
	case e, open = <-s.frames:
	case <-time.After(Patience()):
		require.FailNow(t, "the stream stayed silent")
	}
	if open {
		require.NoError(t, json.Unmarshal([]byte(e.Data), &e))
	}
	return e, open
}
