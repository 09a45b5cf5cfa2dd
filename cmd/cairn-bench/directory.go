package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/cmd/internal/nodeproc"
	"github.com/cairnrepo/cairn/cmd/internal/testnats"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/directory"
)

// cellPair is a cell with --tenants, a second that has none, and their NATS.
type cellPair struct {
	owner, front *cairn
	broker       *testnats.Server
	dir          string
}

func withCells(work func(context.Context, *trial, cellPair) error) func(context.Context, *trial) error {
	return func(ctx context.Context, t *trial) (err error) {
		p, binary := cellPair{dir: filepath.Join(t.scratch, t.workload)}, t.system.(*cairn).binary
		defer func() { err = errors.Join(err, os.RemoveAll(p.dir)) }()
		if p.broker, err = testnats.Start(filepath.Join(p.dir, "nats")); err != nil {
			return err
		}
		defer p.broker.Stop()
		p.owner, p.front = newCairn(binary, filepath.Join(p.dir, "owner")), newCairn(binary, filepath.Join(p.dir, "front"))
		defer func() { err = errors.Join(err, p.owner.stop(), p.front.stop()) }()
		if err := p.start(ctx, p.owner, tenant.DefaultName); err != nil {
			return err
		}
		c := newClient(p.owner.nodes[0].URL)
		defer c.close()
		err = p.owner.fillTenant(c, tenant.DefaultName)
		for i := 1; i < t.tenants && err == nil; i++ {
			_, err = c.do(http.MethodPost, "/api/v1/tenants", fmt.Appendf(nil, `{"name":"tenant-%d"}`, i), p.owner.auth, jsonType)
			err = cmp.Or(err, ctx.Err())
		}
		if err == nil {
			err = p.start(ctx, p.front, "front")
		}
		if err != nil {
			return err
		}
		own, watching := *t, *t.bench
		watching.running, own.bench = []system{p.owner, p.front}, &watching
		own.settle(ctx)
		return work(ctx, t, p)
	}
}

func (p cellPair) start(ctx context.Context, s *cairn, cell string) error {
	node, err := nodeproc.Start(ctx, nodeproc.Options{
		Binary: s.binary, AdminToken: s.token, GitDir: filepath.Join(s.dir, "git"), CacheDir: filepath.Join(s.dir, "cache"),
		Args: []string{"--cell", cell, "--nats-url", p.broker.URL},
	})
	if err == nil {
		s.nodes = append(s.nodes, node)
	}
	return err
}

// reader joins the cells from this process, so that a lookup is timed without HTTP. It returns once the owner has its marker.
func (p cellPair) reader(ctx context.Context) (*directory.Directory, func(), error) {
	log := slog.New(slog.DiscardHandler)
	node, err := cluster.Join(cluster.Config{
		Dir: filepath.Join(p.dir, "reader"), ClusterID: "00", Secret: make([]byte, cluster.SecretSize), Name: "reader",
		NATS: cluster.External{URL: p.broker.URL}, Log: log,
	})
	if err != nil {
		return nil, nil, err
	}
	d := directory.New(directory.Config{Cell: "reader", ClusterID: "00", Gateway: node.Gateway(), Log: log, Kinds: []directory.Kind{{
		Name:    tenant.TenantKind,
		Version: func(context.Context) (string, error) { return "", nil },
		Entries: func(context.Context) (map[string][]byte, error) { return nil, nil },
	}}})
	stop := d.Start(ctx)
	leave := func() { stop(); _ = node.Close() } // its folder is about to go
	if err := awaitCompleted(ctx, d); err != nil {
		leave()
		return nil, nil, err
	}
	return d, leave, nil
}

// awaitCompleted returns once the owner has its marker.
func awaitCompleted(ctx context.Context, d *directory.Directory) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for {
		cells, err := d.Survey(ctx)
		if err != nil || slices.ContainsFunc(cells, func(s directory.Status) bool { return s.Name == tenant.DefaultName && s.Completed }) {
			return err
		}
		if !repo.Sleep(ctx, 20*time.Millisecond) {
			return fmt.Errorf("wait for the marker: %w", ctx.Err())
		}
	}
}

// lookups times the directory, and what passing a request on to another cell adds.
func lookups(ctx context.Context, t *trial, p cellPair) error {
	d, leave, err := p.reader(ctx)
	if err != nil {
		return err
	}
	defer leave()

	owner, _ := d.Cell(ctx, tenant.DefaultName)
	for began := time.Now(); len(d.List(ctx, tenant.TenantKind, owner)[0].Entries) < t.tenants && time.Since(began) < requestTimeout; {
		if !repo.Sleep(ctx, 20*time.Millisecond) { // a cell that was alone publishes in the background
			return ctx.Err()
		}
	}

	round := 0
	some := func() string { round++; return fmt.Sprint("tenant-", 1+round%(t.tenants-1)) }
	want := func(n int, found []directory.Entry[tenant.Entry]) error {
		if len(found) != n {
			return fmt.Errorf("the directory has %d entries under a name, and should have %d", len(found), n)
		}
		return nil
	}
	direct, front := newClient(p.owner.nodes[0].URL), newClient(p.front.nodes[0].URL)
	defer direct.close()
	defer front.close()
	read := func(c *client) func() error {
		return func() error {
			_, err := c.do(http.MethodGet, cairnRepo+tenantFile, nil, p.owner.auth)
			return err
		}
	}
	for _, call := range []struct {
		name string
		step func() error
	}{
		{"a known tenant", func() error { return want(1, directory.Known[tenant.Entry](d, tenant.TenantKind, some())) }},
		{"an unknown name", func() error {
			return want(0, directory.Lookup[tenant.Entry](ctx, d, tenant.TenantKind, rand.Text()))
		}},
		{"a read in the tenant's cell", read(direct)},
		{"a read through another cell", read(front)},
	} {
		var latencies []time.Duration
		for began := time.Now(); time.Since(began) < t.duration; {
			asked := time.Now()
			if err := cmp.Or(call.step(), ctx.Err()); err != nil {
				return err
			}
			latencies = append(latencies, time.Since(asked))
		}
		for _, rank := range []float64{50, 99} {
			t.record(measure{Name: fmt.Sprint(call.name, " p", rank), Unit: "ms", Better: lower}, millis(percentile(latencies, rank)))
		}
	}
	return nil
}

// rebuilds deletes the bucket, and times how long it is until a reader has all of it again.
func rebuilds(ctx context.Context, t *trial, p cellPair) error {
	d, leave, err := p.reader(ctx)
	if err != nil {
		return err
	}
	defer leave()
	began := time.Now()
	if err := p.broker.DeleteBucket(directory.BucketName); err != nil {
		return err
	}
	if err := awaitCompleted(ctx, d); err != nil {
		return err
	}
	t.record(measure{Name: fmt.Sprint(t.tenants, " tenants"), Unit: "s", Better: lower}, time.Since(began).Seconds())
	owner, _ := d.Cell(ctx, tenant.DefaultName)
	if n := len(d.List(ctx, tenant.TenantKind, owner)[0].Entries); n != t.tenants {
		return fmt.Errorf("the rebuilt directory has %d tenants, and should have %d", n, t.tenants)
	}
	return nil
}
