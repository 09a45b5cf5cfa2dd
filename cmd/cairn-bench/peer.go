package main

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// A peer is a server that the peers' script runs. The script takes these
// commands, and answers with KEY=value words:
//
//	start gitea|svn DIR PORT        PEER_USER, PEER_PASSWORD, PEER_TOKEN, PEER_PID, PEER_READY_MS
//	seed gitea|svn DIR NAME GITDIR  PEER_REPO_URL, PEER_STORE; for Gitea, PEER_API_URL and PEER_INDEX_MS
//	stop DIR
//	jgit GITDIR THREADS SAVES fsync saves_per_s, p50_ms, p99_ms, lost
//
// With PEER_FSYNC=1, it makes Gitea flush each save.
type peer struct {
	script, kind, dir string

	url  string
	pid  int
	said answers
}

// answers are the KEY=value words that the script printed.
type answers map[string]string

func runScript(ctx context.Context, script string, args ...string) (answers, error) {
	output, err := command(ctx, []string{"PEER_FSYNC=1"}, script, args...)
	said := answers{}
	for word := range strings.FieldsSeq(string(output)) {
		key, value, _ := strings.Cut(word, "=")
		said[key] = value
	}
	return said, err
}

func (a answers) number(key string) (float64, error) {
	n, err := strconv.ParseFloat(a[key], 64)
	if err != nil {
		return 0, fmt.Errorf("the peers' script gave no number for %s: %w", key, err)
	}
	return n, nil
}

func (a answers) millis(key string) (time.Duration, error) {
	n, err := a.number(key)
	return time.Duration(n) * time.Millisecond, err
}

// path returns the path of a URL, or one that no server has if it is malformed.
func (a answers) path(key string) string {
	u, err := url.Parse(a[key])
	if err != nil || u.Path == "" {
		return "/no-" + key
	}
	return u.Path
}

func (p *peer) name() string { return p.kind }

func (p *peer) start(ctx context.Context) (time.Duration, error) {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	p.url = "http://" + probe.Addr().String()
	port := probe.Addr().(*net.TCPAddr).Port
	if err := probe.Close(); err != nil {
		return 0, err
	}
	if p.said, err = runScript(ctx, p.script, "start", p.kind, p.dir, strconv.Itoa(port)); err != nil {
		return 0, err
	}
	pid, err := p.said.number("PEER_PID")
	if err != nil {
		return 0, err
	}
	p.pid = int(pid)
	return p.said.millis("PEER_READY_MS")
}

func (p *peer) plant(ctx context.Context, from *seed) error {
	said, err := runScript(ctx, p.script, "seed", p.kind, p.dir, repoName, from.gitDir)
	maps.Copy(p.said, said)
	return err
}

func (p *peer) urls(context.Context, int) ([]string, error) { return []string{p.url}, nil }

func (p *peer) pids() []int { return []int{p.pid} }

func (p *peer) stop() error {
	_, err := runScript(context.Background(), p.script, "stop", p.dir)
	return err
}
