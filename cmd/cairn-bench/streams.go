package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

const (
	// So many commits that upkeep archives most of them, as in a repository of some age.
	historyCommits = 300
	historyBranch  = "many-events"
	stalledStreams = 20
	fanOuts        = 20
)

const peakMemory = "peak memory of the node"

// stream opens the repository's events on a client that is used for nothing else.
func (s *cairn) stream(c *client, query string) (*bufio.Reader, error) {
	return openStream(c, cairnRepo+"/events"+query, s.auth)
}

func openStream(c *client, target, auth string) (*bufio.Reader, error) {
	response, err := c.send(http.MethodGet, target, nil, auth) //nolint:bodyclose // closing the client does
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("open a stream: %s", response.Status)
	}
	return bufio.NewReader(response.Body), nil
}

// manyStreams holds streams open on one node, and sees each get the events of saves on another.
func manyStreams(ctx context.Context, t *trial) error {
	clients, disconnect, err := t.connect(ctx, 1, 2)
	if err != nil {
		return err
	}
	defer disconnect()
	editors, err := t.hire(clients)
	if err == nil {
		err = t.rest(ctx)
	}
	if err != nil {
		return err
	}
	s, streams := t.system.(*cairn), make([]*bufio.Reader, t.streams)
	peak := watchMemory(s.nodes[1].PID())
	for i := range streams {
		c := newClient(s.nodes[1].URL)
		defer c.close()
		if streams[i], err = s.stream(c, ""); err != nil {
			return err
		}
	}
	var waits []time.Duration
	for range fanOuts {
		commit, err := editors[0].commit()
		for _, stream := range streams {
			for line := []byte(nil); err == nil && !bytes.Contains(line, []byte(commit)); {
				line, err = stream.ReadSlice('\n')
			}
		}
		if err != nil {
			return err
		}
		waits = append(waits, time.Since(clients[0].answered))
	}
	t.recordPeak(peakMemory, peak)
	t.record(measure{Name: "until all have a save's event, p50", Unit: "ms", Better: lower}, millis(percentile(waits, 50)))
	t.note("The workload event-streams held %d streams open.", t.streams)
	return nil
}

// commit is edit on Cairn, with the commit's id.
func (e *editor) commit() (string, error) {
	var answer struct{ Commit string }
	err := e.edit()
	if err == nil {
		err = json.Unmarshal(e.client.body.Bytes(), &answer)
	}
	return answer.Commit, err
}

// fillJournal gives the repository enough events, on a branch of their own, and returns how many it has.
func (t *trial) fillJournal(ctx context.Context, c *client) (int, error) {
	s := t.system.(*cairn)
	count := func() (int, error) {
		var repo struct{ Sequence int }
		answer, err := c.do(http.MethodGet, cairnRepo, nil, s.auth)
		if err == nil {
			err = json.Unmarshal(answer, &repo)
		}
		return repo.Sequence, err
	}
	if have, err := count(); err != nil || have >= t.replayEvents {
		return have, err
	}
	if _, err := c.do(http.MethodPost, cairnRepo+"/branches", []byte(`{"name":"`+historyBranch+`"}`), s.auth); err != nil {
		return 0, err
	}
	changes := make([]map[string]string, (t.replayEvents+historyCommits-1)/historyCommits)
	for round := range historyCommits {
		for i := range changes {
			changes[i] = map[string]string{"op": "put", "path": fmt.Sprintf("many-events/%d/rate-%d.drl", i/100, i), "content": strconv.Itoa(round)}
			if round > 0 {
				changes[i]["if_match"] = "*"
			}
		}
		body, _ := json.Marshal(map[string]any{"changes": changes}) // strings always encode
		if _, err := c.do(http.MethodPost, cairnRepo+"/commits?ref="+historyBranch, body, s.auth); err != nil {
			return 0, err
		}
	}
	t.settle(ctx)
	return count()
}

// replays reads a repository's events from the first, on a node that did not write them, and checks their numbers.
func replays(ctx context.Context, t *trial) error {
	clients, disconnect, err := t.connect(ctx, 2, 2)
	if err != nil {
		return err
	}
	defer disconnect()
	total, err := t.fillJournal(ctx, clients[0])
	if err != nil {
		return err
	}
	began := time.Now()
	if err := replay(clients[1], cairnRepo, t.system.(*cairn).auth, total); err != nil {
		return err
	}
	t.record(rate, float64(total)/time.Since(began).Seconds())
	t.note("The workload event-replay read %d events.", total)
	return t.pullAll(clients[0], total)
}

func replay(c *client, repo, auth string, total int) error {
	stream, err := openStream(c, repo+"/events?after=0", auth)
	if err != nil {
		return err
	}
	return checkNumbers(stream, total)
}

func checkNumbers(stream *bufio.Reader, total int) (err error) {
	for next := 1; err == nil && next <= total; {
		var line []byte
		line, err = stream.ReadSlice('\n')
		if id, ok := bytes.CutPrefix(line, []byte("id: ")); ok && err == nil {
			if n, _ := strconv.Atoi(string(bytes.TrimSpace(id))); n != next {
				return fmt.Errorf("event %d came in place of %d", n, next)
			}
			next++
		}
	}
	return err
}

// pullAll reads the same through a durable subscription, which also gets the tenant's other events.
func (t *trial) pullAll(c *client, least int) error {
	const subscription = "/api/v1/tenants/default/subscriptions/replay"
	auth := t.system.(*cairn).auth
	_, err := c.do(http.MethodPut, subscription, []byte(`{"topics":["cairn.>"]}`), auth)
	if err == nil {
		_, err = c.do(http.MethodPost, subscription+"/rewind", []byte(`{"to":"start"}`), auth)
	}
	began, pulled := time.Now(), 0
	for err == nil {
		var n int
		if n, err = c.count(`"sequence":`, http.MethodGet, subscription+"/messages?limit=10000", nil, auth); err != nil || n == 0 {
			break
		}
		_, rest, _ := bytes.Cut(c.body.Bytes(), []byte(`"cursor":"`))
		cursor, _, _ := bytes.Cut(rest, []byte(`"`))
		_, err = c.do(http.MethodPost, subscription+"/ack", fmt.Appendf(nil, `{"cursor":"%s"}`, cursor), auth)
		pulled += n
	}
	if err != nil {
		return err
	}
	if pulled < least {
		return fmt.Errorf("a subscription gave %d of %d events", pulled, least)
	}
	t.record(measure{Name: "rate of a subscription, with its acknowledgements", Unit: "/s", Better: higher}, float64(pulled)/time.Since(began).Seconds())
	return nil
}

// eventsBesideStalled is events while subscribers on both nodes have asked for the whole history, and read none of it.
func eventsBesideStalled(ctx context.Context, t *trial) error {
	clients, disconnect, err := t.connect(ctx, stalledStreams, 2)
	if err != nil {
		return err
	}
	defer disconnect()
	if _, err := t.fillJournal(ctx, clients[0]); err != nil {
		return err
	}
	s := t.system.(*cairn)
	defer t.recordPeak(peakMemory, watchMemory(s.nodes[1].PID()))
	for _, c := range clients {
		if _, err := s.stream(c, "?after=0"); err != nil {
			return err
		}
	}
	return events(ctx, t)
}
