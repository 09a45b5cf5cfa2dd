package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

// idles restarts a node on --idle-repos repositories of one tenant, and watches it do nothing.
func idles(ctx context.Context, t *trial) error {
	return t.alone(ctx, func(t *trial, s *cairn) error {
		err := s.sideBySide(ctx, t.idleRepos, func(c *client, i int) error {
			return s.createRepo(c, fmt.Sprint("repo-", i), []map[string]any{{"op": "put", "path": "rates.txt", "content_base64": fmt.Append(nil, "rates ", i)}})
		})
		if err != nil {
			return err
		}
		t.settle(ctx) // until all are indexed
		with := fmt.Sprint(t.idleRepos, " repositories")
		if err := t.measureRestart(ctx, s, with); err != nil {
			return err
		}
		if calls, err := fileCallsAMinute(ctx, s.nodes[0].PID(), 4*t.duration, filepath.Join(s.dir, "calls")); err != nil {
			t.note("Calls on the file system were not counted, which takes strace: %v.", err)
		} else {
			t.record(measure{Name: "calls on the file system, " + with, Unit: "/min", Better: lower}, calls)
		}
		return t.measureCopy(s)
	})
}

// measureRestart starts the node again, and lets it rest.
func (t *trial) measureRestart(ctx context.Context, s *cairn, with string) error {
	if err := s.stop(); err != nil {
		return err
	}
	s.nodes = nil
	ready, err := s.start(ctx)
	if err != nil {
		return err
	}
	t.record(measure{Name: "until ready, " + with, Unit: "ms", Better: lower}, millis(ready))
	if err := s.awaitFirstVisit(ctx); err != nil {
		return err
	}
	return t.measureIdle(ctx, s, with)
}

// awaitFirstVisit returns when the node has looked at every repository, as it does once after its start.
func (s *cairn) awaitFirstVisit(ctx context.Context) error {
	c := newClient(s.nodes[0].URL)
	defer c.close()
	for {
		if n, err := c.count(`"state":"current"`, http.MethodGet, "/api/v1/search/nodes", nil, s.auth); err != nil || n > 0 {
			return err
		}
		if !repo.Sleep(ctx, 100*time.Millisecond) {
			return ctx.Err()
		}
	}
}

func (t *trial) measureIdle(ctx context.Context, s *cairn, with string) error {
	t.settle(ctx)
	if !repo.Sleep(ctx, 3*t.duration) {
		return ctx.Err()
	}
	before, _ := usageOf(s.pids()) // the second call says why not
	began := time.Now()
	if !repo.Sleep(ctx, 4*t.duration) {
		return ctx.Err()
	}
	if used, err := usageOf(s.pids()); err != nil {
		t.note("Memory was not measured: %v.", err)
	} else {
		t.record(measure{Name: "idle memory, " + with, Unit: "MB", Better: lower}, float64(used.resident)/1e6)
		t.record(measure{Name: "idle processor, " + with, Unit: "%", Better: lower}, 100*(used.cpu-before.cpu).Seconds()/time.Since(began).Seconds())
	}
	return nil
}

// fileCallsAMinute traces a process for a while, and counts the calls that take a path, list a folder or ask about an open file.
func fileCallsAMinute(ctx context.Context, pid int, while time.Duration, traceFile string) (float64, error) {
	tracing, cancel := context.WithTimeout(ctx, while)
	defer cancel()
	_, err := command(tracing, nil, "strace", "-fqq", "-e", "trace=%file,%fstat,getdents64", "-e", "signal=none", "-o", traceFile, "-p", fmt.Sprint(pid))
	if tracing.Err() == nil || errors.Is(err, exec.ErrNotFound) {
		return 0, errors.Join(errors.New("it did not run"), err)
	}
	trace, err := os.ReadFile(traceFile)
	return float64(bytes.Count(trace, []byte(" = "))) / while.Minutes(), err
}

// measureCopy moves a repository into the directory, as an admin may, and at once reads and searches it.
func (t *trial) measureCopy(s *cairn) error {
	staged, tenant := filepath.Join(s.dir, "staged.git"), filepath.Dir(string(s.gitArchive))
	if err := os.CopyFS(staged, os.DirFS(filepath.Join(tenant, "repo-1.git"))); err != nil {
		return err
	}
	if err := os.Rename(staged, string(s.gitArchive)); err != nil {
		return err
	}
	c := newClient(s.nodes[0].URL)
	defer c.close()
	if err := t.readBack(c, file{"rates.txt", []byte("rates 1")}); err != nil {
		return err
	}
	if err := some(c.count(`"path":`, http.MethodGet, cairnSearch+"rates", nil, s.auth)); err != nil {
		return fmt.Errorf("search the copy: %w", err)
	}
	t.record(measure{Name: "read and search one that is copied in", Unit: "ms", Better: lower}, millis(c.waited))
	return nil
}
