package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/cairnrepo/cairn/cmd/internal/nodeproc"
	"github.com/cairnrepo/cairn/repo"
	api "github.com/cairnrepo/cairn/web/client"
)

const (
	cairnRepo    = "/api/v1/repos/default/" + repoName
	cairnSearch  = "/api/v1/search?repo=default/" + repoName + "&q="
	indexTimeout = 30 * time.Minute
)

// cairn is a cluster of real nodes on one git directory.
type cairn struct {
	gitArchive
	binary, dir string
	args        []string // further flags of each node
	token, auth string
	nodes       []*nodeproc.Process
}

func newCairn(binary, dir string) *cairn {
	token := rand.Text()
	return &cairn{
		gitArchive: gitArchive(filepath.Join(dir, "git", "default", repoName+".git")),
		binary:     binary, dir: dir,
		token: token, auth: "Authorization: Bearer " + token,
	}
}

func (*cairn) name() string { return cairnName }

func nodeName(i int) string { return string(rune('a' + i)) }

func (s *cairn) start(ctx context.Context) (time.Duration, error) {
	name := nodeName(len(s.nodes))
	node, err := nodeproc.Start(ctx, nodeproc.Options{
		Binary: s.binary, Name: name, AdminToken: s.token, Args: s.args,
		GitDir: filepath.Join(s.dir, "git"), CacheDir: filepath.Join(s.dir, "cache-"+name),
	})
	if err != nil {
		return 0, err
	}
	s.nodes = append(s.nodes, node)
	return node.StartTime, nil
}

func (s *cairn) load(ctx context.Context, from *seed) (time.Duration, error) {
	staged := filepath.Join(s.dir, "staged.git")
	if err := os.CopyFS(staged, os.DirFS(from.gitDir)); err != nil {
		return 0, err
	}
	if err := os.MkdirAll(filepath.Dir(string(s.gitArchive)), 0o700); err != nil {
		return 0, err
	}
	began := time.Now()
	if err := os.Rename(staged, string(s.gitArchive)); err != nil {
		return 0, err
	}
	err := s.awaitIndex(ctx, s.nodes[0])
	return time.Since(began), err
}

func (s *cairn) client(node *nodeproc.Process) (*api.Client, error) {
	return api.New(node.URL, api.Options{Token: s.token})
}

// awaitIndex returns when a node has found the repository and indexed all of it.
func (s *cairn) awaitIndex(ctx context.Context, node *nodeproc.Process) error {
	ctx, cancel := context.WithTimeout(ctx, indexTimeout)
	defer cancel()
	c, err := s.client(node)
	if err != nil {
		return err
	}
	for began := time.Now(); ; {
		answer, err := c.Search(ctx, api.Query{Text: "indexed", Repo: "default/" + repoName})
		if looking := api.Code(err) == api.NotFound && time.Since(began) < time.Minute; !looking && !answer.Behind {
			return err
		}
		if !repo.Sleep(ctx, 20*time.Millisecond) {
			return fmt.Errorf("wait for the index: %w", ctx.Err())
		}
	}
}

func (s *cairn) urls(ctx context.Context, n int) ([]string, error) {
	for len(s.nodes) < n {
		if _, err := s.start(ctx); err != nil {
			return nil, err
		}
	}
	var urls []string
	for _, node := range s.nodes[:n] {
		if err := s.awaitIndex(ctx, node); err != nil {
			return nil, err
		}
		urls = append(urls, node.URL)
	}
	return urls, nil
}

func (s *cairn) pids() []int {
	var pids []int
	for _, node := range s.nodes {
		pids = append(pids, node.PID())
	}
	return pids
}

func (s *cairn) stop() error {
	var err error
	for _, node := range s.nodes {
		err = errors.Join(err, node.Stop())
	}
	return err
}

func (s *cairn) read(c *client, path string) ([]byte, error) {
	return c.do(http.MethodGet, cairnRepo+"/files/"+escapePath(path), nil, s.auth)
}

func (s *cairn) save(c *client, path string, old, content []byte) error {
	headers := []string{s.auth}
	if old != nil {
		headers = append(headers, `If-Match: "`+s.digest(old)+`"`)
	}
	_, err := c.do(http.MethodPut, cairnRepo+"/files/"+escapePath(path)+"?message=save", content, headers...)
	return err
}

func (s *cairn) list(c *client, folder string) (int, error) {
	return c.count(`"type":`, http.MethodGet, cairnRepo+"/tree/"+escapePath(folder), nil, s.auth)
}

func (s *cairn) history(c *client, path string, limit int) (int, error) {
	target := fmt.Sprintf("%s/history/%s?limit=%d", cairnRepo, escapePath(path), limit)
	return c.count(`"author":`, http.MethodGet, target, nil, s.auth)
}

func (s *cairn) lockAndUnlock(c *client, path string) error {
	target := cairnRepo + "/locks/" + escapePath(path)
	if _, err := c.do(http.MethodPut, target, nil, s.auth); err != nil {
		return err
	}
	_, err := c.do(http.MethodDelete, target, nil, s.auth)
	return err
}

func (s *cairn) search(c *client, word string) (int, error) {
	return c.count(`"path":`, http.MethodGet, cairnSearch+url.QueryEscape(word), nil, s.auth)
}
