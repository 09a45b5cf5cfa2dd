package faults

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// follower is a subscriber that stays with one node. Like a browser, it
// reconnects with the last event that it has seen.
type follower struct {
	node *member

	mu     sync.Mutex
	events []testcluster.Event
	err    error
}

func (r *rig) follow(m *member) *follower {
	f, ctx := &follower{node: m}, r.t.Context()
	go func() {
		for ctx.Err() == nil {
			if address := m.url(); address != "" {
				f.listen(ctx, r.users["ana"].Via(address), r.repo.Path+"/events")
			}
			time.Sleep(testcluster.Stretch(20 * time.Millisecond))
		}
	}()
	return f
}

func (f *follower) listen(ctx context.Context, client testcluster.Client, path string) {
	last := 0
	if events, _ := f.seen(); len(events) > 0 {
		last = events[len(events)-1].Sequence
	}
	response, err := client.With("Last-Event-ID", strconv.Itoa(last)).Open(ctx, http.MethodGet, path, nil)
	if err != nil {
		return
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusGone {
		f.add(testcluster.Event{}, fmt.Errorf("event %d is gone", last))
	}
	for lines := bufio.NewReader(response.Body); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			e := testcluster.Event{Data: data}
			err := json.Unmarshal([]byte(data), &e)
			f.add(e, err)
		}
	}
}

func (f *follower) add(e testcluster.Event, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil {
		f.err = err
	} else {
		f.events = append(f.events, e)
	}
}

func (f *follower) seen() ([]testcluster.Event, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.events, f.err
}

// until waits for a commit's last event, and returns all up to it.
func (f *follower) until(commit string) ([]testcluster.Event, error) {
	for began := time.Now(); time.Since(began) < testcluster.Patience(); time.Sleep(5 * time.Millisecond) {
		events, err := f.seen()
		at := slices.IndexFunc(events, func(e testcluster.Event) bool { return e.Commit == commit && e.Last })
		if err != nil || at >= 0 {
			return events[:at+1], err
		}
	}
	return nil, fmt.Errorf("no event came for commit %s", commit)
}
