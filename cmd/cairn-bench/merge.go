package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

// Each round merges one branch. The target has changed another line in every tenth of that branch's files.
const (
	mergeRounds = 7
	mergedFiles = 100
	bothEvery   = 10
)

// A reviewHost is a system with change requests.
type reviewHost interface {
	gitHost
	// request opens one from a branch, and returns the address that merges it.
	request(ctx context.Context, c *client, branch string) (string, error)
	// merge makes a merge commit. Only the time of that is left in c.waited.
	merge(ctx context.Context, c *client, address, commit string) error
}

// numbered posts JSON, and returns the address that merges the request in the answer.
func numbered(c *client, target, auth, body string) (string, error) {
	var made struct{ ID, Number int }
	answer, err := c.do(http.MethodPost, target, []byte(body), auth, jsonType)
	if err == nil {
		err = json.Unmarshal(answer, &made)
	}
	return fmt.Sprintf("%s/%d/merge", target, cmp.Or(made.Number, made.ID)), err
}

func (s *cairn) request(_ context.Context, c *client, branch string) (string, error) {
	return numbered(c, cairnRepo+"/requests", s.auth, fmt.Sprintf(`{"title":"Change","source":%q,"target":"main"}`, branch))
}

func (s *cairn) merge(_ context.Context, c *client, address, commit string) error {
	c.waited = 0
	_, err := c.do(http.MethodPost, address, fmt.Appendf(nil, `{"method":"merge","commit":%q}`, commit), s.auth)
	return err
}

// whileRefused repeats a call that Gitea refuses with a status until its background work is done.
func whileRefused(ctx context.Context, status string, call func() error) error {
	for began := time.Now(); ; {
		err := call()
		if err == nil || !strings.Contains(err.Error(), status) || time.Since(began) > requestTimeout {
			return err
		}
		if !repo.Sleep(ctx, 100*time.Millisecond) {
			return ctx.Err()
		}
	}
}

func (s *gitea) request(ctx context.Context, c *client, branch string) (address string, err error) {
	if _, err := c.do(http.MethodPatch, s.api, []byte(`{"has_pull_requests":true,"allow_merge_commits":true}`), s.auth, jsonType); err != nil {
		return "", err
	}
	err = whileRefused(ctx, "404 Not Found", func() (err error) {
		address, err = numbered(c, s.api+"/pulls", s.auth, fmt.Sprintf(`{"title":"Change","head":%q,"base":"main"}`, branch))
		return err
	})
	return address, err
}

func (s *gitea) merge(ctx context.Context, c *client, address, commit string) error {
	return whileRefused(ctx, "405 Method Not Allowed", func() error {
		c.waited = 0
		_, err := c.do(http.MethodPost, address, fmt.Appendf(nil, `{"Do":"merge","head_commit_id":%q}`, commit), s.auth, jsonType)
		return err
	})
}

// A mergePlan spreads the files of all rounds evenly over a repository.
type mergePlan struct{ shape }

func (p mergePlan) file(round, i int) int {
	return (i*mergeRounds + round) * p.files / (mergeRounds * mergedFiles)
}

// text returns a file with the source's change, to its last line, or the target's, to its first, or both.
func (mergePlan) text(file int, bySource, byTarget bool) string {
	text := ruleText(file, 0)
	if bySource {
		text = ruleText(file, 1)
	}
	if byTarget {
		text = "changed " + text
	}
	return text
}

// branch adds the rounds' branches to the generated repository, and then one commit to main.
func (p mergePlan) branch(ctx context.Context, gitDir string) error {
	var stream bytes.Buffer
	commit := func(branch string) {
		fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter Bench <bench@example.com> 1700000000 +0000\ndata 5\nsave\nfrom refs/heads/main^0\n", branch)
	}
	put := func(file int, bySource bool) {
		text := p.text(file, bySource, !bySource)
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s", p.path(file), len(text), text)
	}
	for round := range mergeRounds {
		commit(fmt.Sprint("change-", round))
		for i := range mergedFiles {
			put(p.file(round, i), true)
		}
	}
	commit("main")
	for round := range mergeRounds {
		for i := 0; i < mergedFiles; i += bothEvery {
			put(p.file(round, i), false)
		}
	}
	load := exec.CommandContext(ctx, "git", "--git-dir="+gitDir, "fast-import", "--quiet")
	load.Stdin, load.Stderr = &stream, os.Stderr
	return load.Run()
}

// merges times the merge of change requests in a repository of --scale files, on a server of its own.
func merges(ctx context.Context, t *trial) error {
	plan := mergePlan{shape{files: max(t.scale, mergeRounds*mergedFiles), commits: 1}}
	return t.apart(ctx, func(t *trial, dir string) error {
		generated := &seed{gitDir: dir + ".git"}
		defer func() { _ = os.RemoveAll(generated.gitDir) }() // or else it goes with the run's folder
		if err := errors.Join(plan.generate(ctx, generated.gitDir), plan.branch(ctx, generated.gitDir)); err != nil {
			return err
		}
		if _, err := t.system.load(ctx, generated); err != nil {
			return err
		}
		url, auth, err := t.remote(ctx)
		if err != nil {
			return err
		}
		if _, err := (workTree{generated.gitDir, url, auth}).git(ctx, "push", "--quiet", "--all", url); err != nil {
			return err
		}
		var times []time.Duration
		for round := range mergeRounds {
			took, err := t.mergeRound(ctx, plan, generated.gitDir, round)
			if times = append(times, took); err != nil {
				return err
			}
		}
		t.record(p50, millis(percentile(times, 50)))
		t.record(measure{Name: "slowest", Unit: "ms", Better: lower}, millis(percentile(times, 100)))
		return nil
	})
}

func (t *trial) mergeRound(ctx context.Context, plan mergePlan, gitDir string, round int) (time.Duration, error) {
	host, branch := t.system.(reviewHost), fmt.Sprint("change-", round)
	commit, err := git(ctx, gitDir, "rev-parse", branch)
	if err != nil {
		return 0, err
	}
	clients, hangUp, err := t.connect(ctx, 1, 1)
	if err != nil {
		return 0, err
	}
	defer hangUp()
	c := clients[0]
	address, err := host.request(ctx, c, branch)
	if err != nil {
		return 0, err
	}
	t.settle(ctx)
	if err := host.merge(ctx, c, address, string(bytes.TrimSpace(commit))); err != nil {
		return 0, err
	}
	took := c.waited
	for _, i := range []int{0, 1, mergedFiles - bothEvery, mergedFiles - 1} {
		file := plan.file(round, i)
		if got, err := t.system.read(c, plan.path(file)); err != nil || string(got) != plan.text(file, true, i%bothEvery == 0) {
			return 0, errors.Join(err, fmt.Errorf("%s is not as the merge should have left it", plan.path(file)))
		}
	}
	return took, nil
}
