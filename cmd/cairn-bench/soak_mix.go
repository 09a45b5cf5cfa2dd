package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

const (
	soakNodes    = 3
	pushedBranch = "pushed"
)

// A chore is one kind of work, which one client does at a steady pace.
type chore struct {
	worker
	kind  string
	every time.Duration
}

// repeat does not make up for the time that a slow step has lost.
func (c chore) repeat(ctx context.Context, length time.Duration) outcome {
	ticker := time.NewTicker(c.every)
	defer ticker.Stop()
	return drive(ctx, []worker{{c.client, func() error {
		err := c.step()
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
		return err
	}}}, length)
}

// A mix is the load of a soak.
type mix struct {
	*trial
	cairn   *cairn
	chores  []chore
	editors []*editor
	tree    workTree
}

func (m *mix) close() {
	for _, c := range m.chores {
		c.client.close()
	}
}

func (m *mix) prepare(ctx context.Context) error {
	urls, err := m.cairn.urls(ctx, soakNodes)
	if err != nil {
		return err
	}
	if m.tree, err = m.workTree(ctx); err == nil {
		err = m.tree.clone(ctx)
	}
	for _, args := range [][]string{{"branch", "-m", pushedBranch}, {"reset", "-q"}} {
		if err == nil {
			_, err = m.tree.git(ctx, args...)
		}
	}
	if err != nil {
		return err
	}
	type door struct {
		kind, url string
		every     time.Duration
		system    system
	}
	doors := []door{{"push", urls[0], 3 * time.Second, pusher{m.cairn, ctx, m.tree}}}
	for _, url := range urls {
		doors = append(doors,
			door{"save", url, 200 * time.Millisecond, m.cairn},
			door{"WebDAV save", url, time.Second, overDAV{m.cairn, basicAuth("admin", m.cairn.token)}},
			door{"change request", url, 5 * time.Second, proposer{m.cairn}})
	}
	// Each editor has files of its own. The other files are read, and locked by one node each.
	shares := make([][]file, len(doors)+len(urls))
	if len(m.seed.files) < len(shares) || len(m.seed.folders) == 0 || len(m.seed.words) == 0 {
		return fmt.Errorf("the seed needs %d small text files, a folder and a rare word", len(shares))
	}
	for i, f := range m.seed.files {
		shares[i%len(shares)] = append(shares[i%len(shares)], f)
	}
	// The work must be the same early and late. So each editor goes through its files within the first
	// window, and the first of those who save through so few that their pages of history are full by then.
	const oftenSaved = 1
	for i, d := range doors {
		turns := int(m.soak / soakWindows / d.every)
		if i == oftenSaved {
			turns /= 2 * historyPage
		}
		shares[i] = shares[i][:min(len(shares[i]), max(turns, 1))]
		e, err := newEditor(d.system, newClient(d.url), shares[i])
		if err != nil {
			return err
		}
		m.editors, m.chores = append(m.editors, e), append(m.chores, chore{worker{e.client, e.edit}, d.kind, d.every})
	}
	for i, url := range urls {
		m.addQueries(url, shares[len(doors)+i], shares[oftenSaved])
	}
	return nil
}

// addQueries adds one node's chores that save nothing.
func (m *mix) addQueries(url string, unedited, oftenSaved []file) {
	add := func(kind string, every time.Duration, step func(c *client, round int) error) {
		c, round := newClient(url), 0
		m.chores = append(m.chores, chore{worker{c, func() error { round++; return step(c, round) }}, kind, every})
	}
	s, dav := m.cairn, overDAV{m.cairn, basicAuth("admin", m.cairn.token)}
	add("read", 20*time.Millisecond, func(c *client, i int) error { return m.readBack(c, nth(unedited, i)) })
	add("list", 100*time.Millisecond, func(c *client, i int) error { return some(s.list(c, nth(m.seed.folders, i).path)) })
	add("history", 200*time.Millisecond, func(c *client, i int) error { return some(s.history(c, nth(oftenSaved, i).path, historyPage)) })
	add("lock and unlock", 500*time.Millisecond, func(c *client, i int) error { return s.lockAndUnlock(c, nth(unedited, i).path) })
	add("search", time.Second, func(c *client, i int) error { return some(s.search(c, nth(m.seed.words, i))) })
	add("WebDAV list", 500*time.Millisecond, func(c *client, i int) error {
		return some(c.count("href>", "PROPFIND", cairnDAV+escapePath(nth(m.seed.folders, i).path), nil, dav.basic, "Depth: 1"))
	})
	// A stream stays open until the next one replaces it, and is never read to its end.
	add("open a stream", 250*time.Millisecond, func(c *client, _ int) error {
		c.close()
		began := time.Now()
		_, err := s.stream(c, "")
		c.waited = time.Since(began)
		return err
	})
}

func nth[T any](items []T, i int) T { return items[i%len(items)] }

func some(n int, err error) error {
	if err == nil && n == 0 {
		return errors.New("the answer is empty")
	}
	return err
}

// proposer is Cairn as it is saved to by a change request, which is merged at once.
type proposer struct{ *cairn }

func (p proposer) save(c *client, path string, old, content []byte) error {
	change := map[string]any{"op": "put", "path": path, "content_base64": content, "if_match": p.digest(old)}
	body, err := json.Marshal(map[string]any{"title": "Change", "changes": []any{change}})
	if err == nil {
		body, err = c.do(http.MethodPost, cairnRepo+"/proposals", body, p.auth, jsonType)
	}
	var made struct {
		ID     int
		Commit string
	}
	if err == nil {
		err = json.Unmarshal(body, &made)
	}
	if err == nil {
		body = fmt.Appendf(nil, `{"method":"merge","commit":%q,"delete_branch":true}`, made.Commit)
		_, err = c.do(http.MethodPost, fmt.Sprintf("%s/requests/%d/merge", cairnRepo, made.ID), body, p.auth, jsonType)
	}
	return err
}

// mergePushes brings what was pushed into the default branch, where all saves are looked for.
func (m *mix) mergePushes(ctx context.Context) error {
	commit, err := m.tree.git(ctx, "rev-parse", "HEAD")
	if err != nil {
		return err
	}
	c := newClient(m.cairn.nodes[0].URL)
	defer c.close()
	address, err := m.cairn.request(ctx, c, pushedBranch)
	if err != nil {
		return err
	}
	return m.cairn.merge(ctx, c, address, string(bytes.TrimSpace(commit)))
}
