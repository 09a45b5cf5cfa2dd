package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Most of a clone is the client's own work, so systems differ by less than single rounds do.
const cloneRounds = 9

// A gitHost is a system that stock git and Git LFS can talk to.
type gitHost interface {
	// remote returns the path of the seed's clone address, and the header that signs in there.
	remote() (path, auth string)
	// storage is the folder that holds all that is stored.
	storage() string
}

func (s *cairn) remote() (path, auth string) {
	return "/git/default/" + repoName + ".git", basicAuth("admin", s.token)
}

func (s *cairn) storage() string { return filepath.Join(s.dir, "git") }

func (s *gitea) remote() (path, auth string) { return s.repo + ".git", s.lfsAuth }

func (s *gitea) storage() string { return s.dir }

// remote returns the seed's clone address on one node, once that is at rest.
func (t *trial) remote(ctx context.Context) (url, auth string, err error) {
	urls, err := t.system.urls(ctx, 1)
	if err != nil {
		return "", "", err
	}
	t.settle(ctx)
	path, auth := t.system.(gitHost).remote()
	if bare, ok := t.system.(bareGit); ok {
		return "file://" + string(bare.gitArchive), auth, nil
	}
	return urls[0] + path, auth, nil
}

// A workTree is a clone in the scratch folder.
type workTree struct{ dir, url, auth string }

func (t *trial) workTree(ctx context.Context) (w workTree, err error) {
	if w.url, w.auth, err = t.remote(ctx); err == nil {
		w.dir, err = os.MkdirTemp(t.scratch, "clone-")
	}
	return w, err
}

// git signs in with its first request, which spares every system the same round trip.
func (w workTree) git(ctx context.Context, args ...string) ([]byte, error) {
	env := append(plainGit(), "GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "no_proxy=127.0.0.1",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0="+w.auth)
	settings := []string{"-C", w.dir, "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "maintenance.auto=false"}
	return command(ctx, env, "git", append(settings, args...)...)
}

// clone leaves out the checkout, in which the server has no part.
func (w workTree) clone(ctx context.Context) error {
	_, err := w.git(ctx, "clone", "-q", "--no-checkout", w.url, ".")
	return err
}

// clones times stock git's clone, which checks every object that it gets.
func clones(ctx context.Context, t *trial) error {
	tip, err := t.system.tip(ctx)
	if err != nil {
		return err
	}
	var times []time.Duration
	for range cloneRounds {
		w, err := t.workTree(ctx)
		if err != nil {
			return err
		}
		began := time.Now()
		if err := w.clone(ctx); err != nil {
			return err
		}
		times = append(times, time.Since(began))
		head, err := w.git(ctx, "rev-parse", "HEAD")
		if err := errors.Join(err, os.RemoveAll(w.dir)); err != nil {
			return err
		}
		if head = bytes.TrimSpace(head); string(head) != tip {
			return fmt.Errorf("the clone is at %s, and the repository at %s", head, tip)
		}
	}
	t.record(p50, millis(percentile(times, 50)))
	return nil
}

// pusher is a system that is saved to by a commit and a push. Only the push is timed.
type pusher struct {
	system
	ctx  context.Context
	tree workTree
}

func (p pusher) save(c *client, path string, _, content []byte) error {
	if err := writeUnder(p.tree.dir, path, content); err != nil {
		return err
	}
	if _, err := p.tree.git(p.ctx, "commit", "-q", "-m", "save", "--", path); err != nil {
		return err
	}
	began := time.Now()
	_, err := p.tree.git(p.ctx, "push", "-q", "origin", "HEAD")
	c.waited += time.Since(began)
	return err
}

// pushes has one editor push one-line edits with stock git.
func pushes(ctx context.Context, t *trial) error {
	w, err := t.workTree(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(w.dir) }() // or else it goes with the scratch folder
	if err := w.clone(ctx); err != nil {
		return err
	}
	if _, err := w.git(ctx, "reset", "-q"); err != nil {
		return err
	}
	// The rate is left out, since most of it is git's own commit.
	part, err := t.aside(ctx, pusher{t.system, ctx, w}, saves(1, 1))
	for _, m := range []measure{p50, p99, failed, lost} {
		if value, ok := part[m]; ok {
			t.record(m, value)
		}
	}
	return err
}
