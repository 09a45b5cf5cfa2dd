package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo"
)

const (
	setUpClients  = 48
	adoptedAtOnce = 500
	tenantFile    = "/files/rates.txt"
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
		began := time.Now()
		if err := s.addTenants(ctx, t.tenants-1); err != nil {
			return err
		}
		t.settle(ctx) // until all are indexed
		t.log.Printf("made the tenants in %s", time.Since(began).Round(time.Second))
		if err := t.measureTenants(ctx, s, member, fmt.Sprint(t.tenants, " tenants")); err != nil {
			return err
		}
		return t.measureAfterUse(ctx, s)
	})
}

// firstTenant fills the tenant that a cluster starts with, and returns the credentials of an editor there.
func (s *cairn) firstTenant(c *client) (auth string, err error) {
	if _, err := c.do(http.MethodPost, "/api/v1/users", []byte(`{"name":"ana"}`), s.auth, jsonType); err != nil {
		return "", err
	}
	if _, err := c.do(http.MethodPut, "/api/v1/tenants/default/members/ana", []byte(`{"role":"editor"}`), s.auth, jsonType); err != nil {
		return "", err
	}
	if err := s.fillTenant(c, "default"); err != nil {
		return "", err
	}
	var made struct{ Token string }
	body, err := c.do(http.MethodPost, "/api/v1/users/ana/tokens", []byte(`{"name":"bench"}`), s.auth, jsonType)
	if err == nil {
		err = json.Unmarshal(body, &made)
	}
	return "Authorization: Bearer " + made.Token, err
}

func (s *cairn) fillTenant(c *client, tenant string) error {
	_, err := c.do(http.MethodPost, "/api/v1/repos/"+tenant, fmt.Appendf(nil, `{"name":%q}`, repoName), s.auth, jsonType)
	if err == nil {
		_, err = c.do(http.MethodPut, "/api/v1/repos/"+tenant+"/"+repoName+tenantFile, []byte("rates of "+tenant), s.auth)
	}
	return err
}

func tenantName(i int) string { return fmt.Sprint("tenant-", i) }

// addTenants makes folders, which an operator's listing turns into tenants in one commit.
func (s *cairn) addTenants(ctx context.Context, n int) error {
	c := newClient(s.nodes[0].URL)
	defer c.close()
	for i := 1; i <= n; i++ {
		if err := os.Mkdir(filepath.Join(s.dir, "git", tenantName(i)), 0o700); err != nil {
			return err
		}
		if i%adoptedAtOnce == 0 || i == n {
			if _, err := c.do(http.MethodGet, "/api/v1/tenants?limit=1", nil, s.auth); err != nil {
				return err
			}
		}
	}
	return s.sideBySide(ctx, n, func(c *client, i int) error { return s.fillTenant(c, tenantName(i)) })
}

// sideBySide does work for 1 to n on the first node, with so many clients that they share flushes.
func (s *cairn) sideBySide(ctx context.Context, n int, work func(c *client, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var begun atomic.Int64
	for range min(n, setUpClients) {
		group.Go(func() error {
			c := newClient(s.nodes[0].URL)
			defer c.close()
			for i := int(begun.Add(1)); i <= n && ctx.Err() == nil; i = int(begun.Add(1)) {
				if err := work(c, i); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// measureAfterUse reads every tenant's file, and measures once the node has stored their usage and let go of them.
func (t *trial) measureAfterUse(ctx context.Context, s *cairn) error {
	err := s.sideBySide(ctx, t.tenants-1, func(c *client, i int) error {
		_, err := c.do(http.MethodGet, "/api/v1/repos/"+tenantName(i)+"/"+repoName+tenantFile, nil, s.auth)
		return err
	})
	if err == nil {
		repo.Sleep(ctx, 20*t.duration) // by default, for as long as a node watches a repository after its use
		err = ctx.Err()
	}
	if err != nil {
		return err
	}
	return t.measureIdle(ctx, s, "after all were used")
}

// measureTenants starts the node again, lets it rest, and then calls it.
func (t *trial) measureTenants(ctx context.Context, s *cairn, member, with string) error {
	if err := t.measureRestart(ctx, s, with); err != nil {
		return err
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
			answer, err := c.do(call.method, call.target, body, call.auth, jsonType, "If-Match: *")
			if err == nil && !bytes.Contains(answer, []byte(call.wanted)) {
				err = fmt.Errorf("%s answered %.200q", call.target, answer)
			}
			return err
		}}}, t.duration/3)
		if o.failure != nil {
			return o.failure
		}
		t.record(measure{Name: call.name + " p50, " + with, Unit: "ms", Better: lower}, millis(percentile(o.latencies, 50)))
	}
	return nil
}
