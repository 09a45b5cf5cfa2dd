package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"net/http"
	"strconv"
	"time"
)

// Position is a place in a repository's events. The zero one is before the first.
type Position struct {
	// Epoch changes if the numbering starts again, as after a restore.
	Epoch    string `json:"epoch,omitempty"`
	Sequence uint64 `json:"sequence,omitempty"`
}

// Event is one change. [Client.Topics] lists the topics.
type Event struct {
	Position
	Topic  string    `json:"topic"`
	Tenant string    `json:"tenant"`
	Repo   string    `json:"repo"`
	Ref    string    `json:"ref,omitempty"`
	Path   string    `json:"path,omitempty"`
	From   string    `json:"from,omitempty"`
	Commit string    `json:"commit,omitempty"`
	ID     string    `json:"id,omitempty"`
	Owner  string    `json:"owner,omitempty"`
	Actor  string    `json:"actor"`
	Time   time.Time `json:"time"`
	// Request is the id of the change request that it is about.
	Request int `json:"request,omitempty"`
	// Last is set on a commit's last event.
	Last bool `json:"last,omitempty"`
	// Data is what an event is about if it is of no repository.
	Data json.RawMessage `json:"data,omitempty"`
	// Raw is the event as it came, with the fields of every topic.
	Raw json.RawMessage `json:"-"`
}

// Watch yields the events of all branches that follow a position, each once and in
// order. [Repo.Describe] gives the present one. It reconnects for as long as it takes,
// and ends with an error when ctx ends, access ends or the position is gone.
func (r Repo) Watch(ctx context.Context, after Position) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		at := after
		err := errEnded
		for errors.Is(err, errEnded) {
			err = retry(ctx, math.MaxInt64, func() error { return r.follow(ctx, &at, yield) })
		}
		if err != nil {
			yield(Event{}, err)
		}
	}
}

var errEnded = errors.New("the stream ended")

// follow reads one stream. It returns nil only if yield wants no more, and errEnded if the stream was of use.
func (r Repo) follow(ctx context.Context, at *Position, yield func(Event, error) bool) error {
	start := *at
	query := params{"after": strconv.FormatUint(at.Sequence, 10), "epoch": at.Epoch}
	response, err := r.client.send(ctx, r.to(http.MethodGet, "events").asking(query))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var wrong error
	err = r.client.readEvents(response.Body, func(e Event) bool {
		if e.Sequence != at.Sequence+1 {
			wrong = &Error{Code: Unexpected, Detail: fmt.Sprintf("%s sent something else in place of event %d.", r.client.address, at.Sequence+1)}
			return false
		}
		*at = e.Position
		return yield(e, nil)
	})
	if err != nil && *at != start {
		return errEnded
	}
	return cmp.Or(err, wrong)
}
