package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"
)

const (
	noisyRepo = "/api/v1/repos/noisy/" + repoName
	// The flooding tenant has this many of the seed's files, and one large one.
	noisyFiles     = 200
	noisyLargeSize = 8 << 20
)

// floods measures one client's reads in the seed's tenant, alone and while another tenant floods the
// same node. Neither has a ceiling, and the node has its default settings.
func floods(ctx context.Context, t *trial) error {
	s := t.system.(*cairn)
	clients, disconnect, err := t.connect(ctx, 1+t.floodClients, 1)
	if err != nil {
		return err
	}
	defer disconnect()
	files := spread(t.seed.files, noisyFiles)
	if len(files) == 0 || len(t.seed.words) == 0 {
		return errors.New("the seed has nothing that suits this workload")
	}
	if err := s.addNoisyTenant(clients[0], files); err != nil {
		return err
	}
	var count atomic.Int64
	send := func(c *client, method, target string, body []byte) error {
		_, err := c.do(method, target, body, s.auth)
		return err
	}
	kinds := []struct {
		name string
		step func(c *client, n int) error
	}{
		{"reads", func(c *client, n int) error {
			return send(c, http.MethodGet, noisyRepo+"/files/"+escapePath(files[n%len(files)].path), nil)
		}},
		{"searches", func(c *client, n int) error {
			return send(c, http.MethodGet, "/api/v1/search?repo=noisy/"+repoName+"&q="+url.QueryEscape(t.seed.words[n%len(t.seed.words)]), nil)
		}},
		{"downloads", func(c *client, _ int) error { return c.discard(noisyRepo+"/files/large.bin", s.auth) }},
		{"saves", func(c *client, n int) error {
			return send(c, http.MethodPut, fmt.Sprintf("%s/files/new/%d/%d.txt", noisyRepo, n/100, n), []byte("save "+strconv.Itoa(n)))
		}},
	}
	next := 0
	quiet := []worker{{clients[0], func() error {
		next++
		return t.readBack(clients[0], files[next%len(files)])
	}}}
	for _, kind := range kinds {
		var noisy []worker
		for _, c := range clients[1:] {
			noisy = append(noisy, worker{c, func() error { return kind.step(c, int(count.Add(1))) }})
		}
		t.settle(ctx)
		drive(ctx, quiet, t.duration/warmUpShare)
		alone := drive(ctx, quiet, t.duration)
		beside, flood := driveBeside(ctx, quiet, noisy, t.duration)
		if err := errors.Join(alone.failure, beside.failure, flood.failure); err != nil {
			return err
		}
		before, after := millis(percentile(alone.latencies, 99)), millis(percentile(beside.latencies, 99))
		t.record(measure{Name: kind.name + ": p99 alone", Unit: "ms"}, before)
		t.record(measure{Name: kind.name + ": p99 beside the flood", Unit: "ms"}, after)
		t.record(measure{Name: kind.name + ": of p99 alone", Unit: "%"}, 100*after/before)
		t.record(measure{Name: kind.name + ": the flood's rate", Unit: "/s"}, float64(len(flood.latencies))/flood.elapsed.Seconds())
	}
	return nil
}

// driveBeside measures quiet workers from a little after a flood begins, which lasts until they are done.
func driveBeside(ctx context.Context, quiet, noisy []worker, duration time.Duration) (beside, flood outcome) {
	flooding, stop := context.WithCancel(ctx)
	ended := make(chan outcome)
	go func() { ended <- drive(flooding, noisy, time.Hour) }()
	drive(ctx, quiet, duration/warmUpShare)
	beside = drive(ctx, quiet, duration)
	stop()
	return beside, <-ended
}

func (s *cairn) addNoisyTenant(c *client, files []file) error {
	_, err := c.do(http.MethodPost, "/api/v1/tenants", []byte(`{"name":"noisy"}`), s.auth)
	if err == nil {
		_, err = c.do(http.MethodPost, "/api/v1/repos/noisy", []byte(`{"name":"`+repoName+`"}`), s.auth)
	}
	large := file{path: "large.bin", content: make([]byte, noisyLargeSize)}
	_, _ = rand.Read(large.content) // it never fails
	for _, f := range append([]file{large}, files...) {
		if err == nil {
			_, err = c.do(http.MethodPut, noisyRepo+"/files/"+escapePath(f.path), f.content, s.auth)
		}
	}
	return err
}

// discard downloads something without keeping it.
func (c *client) discard(target string, headers ...string) error {
	response, err := c.send(http.MethodGet, target, nil, headers...)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s", target, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
