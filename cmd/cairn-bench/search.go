package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

const (
	findTimeout = 30 * time.Second
	findEvery   = 5 * time.Millisecond
)

// searchAfterSave saves a new word on one node, and times the wait from the
// save's answer until a search finds it on another, if the system has two.
func searchAfterSave(ctx context.Context, t *trial) error {
	clients, disconnect, err := t.connect(ctx, 2, 2)
	if err != nil {
		return err
	}
	defer disconnect()
	saver, seeker := clients[0], clients[1]
	path, old := "found-"+rand.Text()+".txt", []byte(nil)
	t.runLoad(ctx, []worker{{seeker, func() error {
		word := fmt.Sprintf("w%x", rand.Text()[:8])
		content := []byte("A word that is new: " + word + "\n")
		if err := t.system.save(saver, path, old, content); err != nil {
			return err
		}
		for old = content; time.Since(saver.answered) < findTimeout; {
			if n, err := t.system.(searcher).search(seeker, word); err != nil || n > 0 {
				seeker.waited = seeker.answered.Sub(saver.answered)
				return err
			}
			if !repo.Sleep(ctx, findEvery) {
				return ctx.Err()
			}
		}
		return fmt.Errorf("a saved word was not found within %s", findTimeout)
	}}}, nil)
	return nil
}

// onBranch is Cairn as those see it who work on a branch.
type onBranch struct {
	*cairn
	branch string
}

func (s onBranch) read(c *client, path string) ([]byte, error) {
	return c.do(http.MethodGet, cairnRepo+"/files/"+escapePath(path)+"?ref="+url.QueryEscape(s.branch), nil, s.auth)
}

func (s onBranch) save(c *client, path string, old, content []byte) error {
	target := cairnRepo + "/files/" + escapePath(path) + "?message=save&ref=" + url.QueryEscape(s.branch)
	_, err := c.do(http.MethodPut, target, content, s.auth, `If-Match: "`+s.digest(old)+`"`)
	return err
}

// savesBesideIndexing compares the rate of saves that are indexed, and of saves
// during a rebuild, with that on a branch that is not indexed because nobody
// searches it. The three take turns, so that a drift of the machine hits all.
func savesBesideIndexing(ctx context.Context, t *trial) error {
	const editors, rounds = 16, 3
	s := t.system.(*cairn)
	clients, disconnect, err := t.connect(ctx, editors, 1)
	if err != nil {
		return err
	}
	defer disconnect()
	post := func(target, body string) error {
		_, err := clients[0].do(http.MethodPost, target, []byte(body), s.auth, jsonType)
		return err
	}
	unsearched := *t
	unsearched.system = onBranch{s, "unsearched"}
	if err := post(cairnRepo+"/branches", `{"name":"unsearched"}`); err != nil {
		return err
	}
	var rates [3]float64
	for turn := range rounds * len(rates) {
		kind := turn % len(rates)
		hired, err := []*trial{&unsearched, t, t}[kind].hire(clients)
		if err != nil {
			return err
		}
		var workers []worker
		for _, e := range hired {
			workers = append(workers, worker{e.client, e.edit})
		}
		if err := s.awaitIndex(ctx, s.nodes[0]); err != nil {
			return err
		}
		t.settle(ctx)
		drive(ctx, workers, t.duration/warmUpShare)
		if kind == 2 {
			if err := post("/api/v1/search/rebuild?node="+nodeName(0), ""); err != nil {
				return err
			}
		}
		o := drive(ctx, workers, t.duration)
		if o.failure != nil {
			return o.failure
		}
		rates[kind] += float64(len(o.latencies)) / o.elapsed.Seconds() / rounds
	}
	t.record(measure{Name: "not indexed", Unit: "/s"}, rates[0])
	t.record(measure{Name: "slower when indexed", Unit: "%"}, 100*(1-rates[1]/rates[0]))
	t.record(measure{Name: "slower during a rebuild", Unit: "%"}, 100*(1-rates[2]/rates[0]))
	return nil
}
