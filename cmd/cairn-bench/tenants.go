package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	tenantMakers = 8
	tenantFile   = "/files/rates.txt"
	jsonBody     = "Content-Type: application/json"
)

// manyTenants measures a node with one tenant, and again with --tenants. Each
// has a repository with a file of its own. The caller is a member of the first alone.
func manyTenants(ctx context.Context, t *trial) error {
	return t.alone(ctx, func(t *trial, s *cairn) error {
		c := newClient(s.nodes[0].URL)
		defer c.close()
		member, err := s.firstTenant(c)
		if err != nil {
			return err
		}
		if err := t.measureTenants(ctx, s, member, "1 tenant"); err != nil {
			return err
		}
		if err := s.addTenants(ctx, t.tenants-1); err != nil {
			return err
		}
		t.settle(ctx) // until all are indexed
		return t.measureTenants(ctx, s, member, fmt.Sprint(t.tenants, " tenants"))
	})
}

// firstTenant fills the tenant that a cluster starts with, and returns the credentials of an editor there.
func (s *cairn) firstTenant(c *client) (auth string, err error) {
	if _, err := c.do(http.MethodPost, "/api/v1/users", []byte(`{"name":"ana"}`), s.auth, jsonBody); err != nil {
		return "", err
	}
	if _, err := c.do(http.MethodPut, "/api/v1/tenants/default/members/ana", []byte(`{"role":"editor"}`), s.auth, jsonBody); err != nil {
		return "", err
	}
	if err := s.fillTenant(c, "default"); err != nil {
		return "", err
	}
	var made struct{ Token string }
	body, err := c.do(http.MethodPost, "/api/v1/users/ana/tokens", []byte(`{"name":"bench"}`), s.auth, jsonBody)
	if err == nil {
		err = json.Unmarshal(body, &made)
	}
	return "Authorization: Bearer " + made.Token, err
}

func (s *cairn) fillTenant(c *client, tenant string) error {
	_, err := c.do(http.MethodPost, "/api/v1/repos/"+tenant, fmt.Appendf(nil, `{"name":%q}`, repoName), s.auth, jsonBody)
	if err == nil {
		_, err = c.do(http.MethodPut, "/api/v1/repos/"+tenant+"/"+repoName+tenantFile, []byte("rates of "+tenant), s.auth)
	}
	return err
}

func (s *cairn) addTenants(ctx context.Context, n int) error {
	makers, ctx := errgroup.WithContext(ctx)
	var made atomic.Int64
	for range tenantMakers {
		makers.Go(func() error {
			c := newClient(s.nodes[0].URL)
			defer c.close()
			for i := made.Add(1); i <= int64(n) && ctx.Err() == nil; i = made.Add(1) {
				name := fmt.Sprint("tenant-", i)
				if _, err := c.do(http.MethodPost, "/api/v1/tenants", fmt.Appendf(nil, `{"name":%q}`, name), s.auth, jsonBody); err != nil {
					return err
				}
				if err := s.fillTenant(c, name); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return makers.Wait()
}

// measureTenants starts the node again, lets it rest, and then calls it.
func (t *trial) measureTenants(ctx context.Context, s *cairn, member, with string) error {
	record := func(name, unit string, value float64) {
		t.record(measure{Name: name + ", " + with, Unit: unit, Better: lower}, value)
	}
	if err := s.stop(); err != nil {
		return err
	}
	s.nodes = nil
	ready, err := s.start(ctx)
	if err != nil {
		return err
	}
	record("until ready", "ms", millis(ready))
	t.settle(ctx)
	if err := t.rest(ctx); err != nil {
		return err
	}
	before, _ := usageOf(s.pids()) // the second call says why not
	began := time.Now()
	if err := t.rest(ctx); err != nil {
		return err
	}
	if used, err := usageOf(s.pids()); err != nil {
		t.note("Memory was not measured: %v.", err)
	} else {
		record("idle memory", "MB", float64(used.resident)/1e6)
		record("idle processor", "%", 100*(used.cpu-before.cpu).Seconds()/time.Since(began).Seconds())
	}

	c, round := newClient(s.nodes[0].URL), 0
	defer c.close()
	for _, call := range []struct{ name, auth, method, target, body, wanted string }{
		{"read", member, http.MethodGet, cairnRepo + tenantFile, "", "rates of default"},
		{"search", member, http.MethodGet, "/api/v1/search?q=rates", "", `"total":1,`},
		{"list own tenants", member, http.MethodGet, "/api/v1/users/ana/tenants", "", `"default"`},
		{"save", member, http.MethodPut, cairnRepo + tenantFile, "rates of default %d, " + with, `"commit"`},
		{"change a policy", s.auth, http.MethodPatch, "/api/v1/tenants/default", `{"max_file_bytes":1000%d}`, `"revision"`},
	} {
		o := drive(ctx, []worker{{c, func() error {
			var body []byte
			if round++; call.body != "" {
				body = fmt.Appendf(nil, call.body, round)
			}
			answer, err := c.do(call.method, call.target, body, call.auth, jsonBody, "If-Match: *")
			if err == nil && !bytes.Contains(answer, []byte(call.wanted)) {
				err = fmt.Errorf("%s answered %.200q", call.target, answer)
			}
			return err
		}}}, t.duration)
		if o.failure != nil {
			return o.failure
		}
		record(call.name+" p50", "ms", millis(percentile(o.latencies, 50)))
	}
	return nil
}
