package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const (
	workbenchRepo  = "/api/v1/repos/default/workbench"
	workbenchPage  = "/ui/default/workbench/"
	workbenchUser  = `{"name":"reader","password":"only for the benchmark"}`
	crowdedFiles   = 10_000
	longTextBytes  = 5 << 20
	settlingPeriod = 500 * time.Millisecond // for a page to fetch what it needs after it is drawn
)

// What the page shows when each step is done.
const (
	showsHome   = `document.querySelector('main a[href*="workbench"]')`
	showsTop    = `document.querySelector('.folder-entry a[href*="long.txt"]')`
	showsCrowd  = `document.querySelector('.folder-entry a[href*="file-00000"]')`
	showsText   = `document.querySelector('.cm-content[contenteditable=true]')?.textContent.startsWith('0000000 ')`
	showsLocked = `document.querySelector('.folder-entry .badge')?.textContent.includes('Locked by admin')`
)

// workbench measures the web UI in Chromium. The browser uses one node, and locks are taken on another.
func workbench(ctx context.Context, t *trial) error {
	s := t.system.(*cairn)
	urls, err := s.urls(ctx, 2)
	if err != nil {
		return err
	}
	other := newClient(urls[1])
	defer other.close()
	if err := fillWorkbench(other, s.auth); err != nil {
		return err
	}
	t.settle(ctx)
	if err := weighPage(ctx, t, urls[0], "/", showsHome, "first page"); err != nil {
		return err
	}
	if err := weighPage(ctx, t, urls[0], workbenchPage, showsTop, "first page, if it is a folder"); err != nil {
		return err
	}

	b, err := signedInBrowser(ctx, urls[0])
	if err != nil {
		return err
	}
	defer b.close()
	if _, err := b.open(urls[0]+workbenchPage, showsTop); err != nil {
		return err
	}
	if err := sleep(ctx, settlingPeriod); err != nil {
		return err
	}
	for _, step := range []struct {
		name string
		do   func() (time.Duration, error)
	}{
		{"lock on another node's screen", func() (time.Duration, error) { return timeLock(b, other, s.auth) }},
		{"open a folder of 10,000 files", func() (time.Duration, error) { return b.open(urls[0]+workbenchPage+"crowded", showsCrowd) }},
		{"open a 5 MB text file", func() (time.Duration, error) { return b.open(urls[0]+workbenchPage+"long.txt", showsText) }},
	} {
		var times []time.Duration
		for began := time.Now(); len(times) == 0 || time.Since(began) < t.duration; {
			took, err := step.do()
			if err != nil {
				return fmt.Errorf("%s: %w", step.name, err)
			}
			times = append(times, took)
		}
		t.record(measure{Name: step.name + ", p50", Unit: "ms", Better: lower}, millis(percentile(times, 50)))
		t.record(measure{Name: step.name + ", slowest", Unit: "ms", Better: lower}, millis(percentile(times, 100)))
	}
	return nil
}

func fillWorkbench(c *client, auth string) error {
	var text strings.Builder
	for line := 0; text.Len() < longTextBytes; line++ {
		fmt.Fprintf(&text, "%07d A loan of %d over %d months costs more than it did last year.\n", line, line*37%50_000, line%84)
	}
	changes := []map[string]string{{"op": "put", "path": "long.txt", "content": text.String()}}
	for i := range crowdedFiles {
		changes = append(changes, map[string]string{"op": "put", "path": fmt.Sprintf("crowded/file-%05d.txt", i), "content": fmt.Sprintln(i)})
	}
	commit, err := json.Marshal(map[string]any{"message": "Fill the workbench", "changes": changes})
	if err != nil {
		return err
	}
	for _, call := range [][3]string{
		{http.MethodPost, "/api/v1/users", workbenchUser},
		{http.MethodPut, "/api/v1/tenants/default/members/reader", `{"role":"editor"}`},
		{http.MethodPost, "/api/v1/repos/default", `{"name":"workbench"}`},
		{http.MethodPost, workbenchRepo + "/commits", string(commit)},
	} {
		if _, err := c.do(call[0], call[1], []byte(call[2]), auth, "Content-Type: application/json"); err != nil {
			return err
		}
	}
	return nil
}

// signedInBrowser has a session, and nothing of the UI in its cache.
func signedInBrowser(ctx context.Context, node string) (*browser, error) {
	b, err := startBrowser(ctx)
	if err != nil {
		return nil, err
	}
	if err = b.visit(node + "/readyz"); err == nil {
		_, err = b.evaluate(`fetch('/api/v1/session', {method: 'POST', headers: {'Content-Type': 'application/json'}, body: '` +
			workbenchUser + `'}).then(({ok, status}) => ok ? status : Promise.reject(new Error('signing in gave ' + status)))`)
	}
	if err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

// weighPage records all that a new browser fetches for a page: code, styles, workers and API answers.
func weighPage(ctx context.Context, t *trial, node, page, condition, name string) error {
	m, err := newMeter(node)
	if err != nil {
		return err
	}
	defer m.Close()
	b, err := signedInBrowser(ctx, node) // a cookie is good for every port of its host
	if err != nil {
		return err
	}
	defer b.close()
	if _, err := b.open(m.URL+page, condition); err != nil {
		return err
	}
	if err := sleep(ctx, settlingPeriod); err != nil {
		return err
	}
	t.record(measure{Name: name, Unit: "KB", Better: lower}, float64(m.bytes.Load())/1000)
	return nil
}

// timeLock returns the time from sending a lock's request until the browser has painted it, and frees the lock.
func timeLock(b *browser, c *client, auth string) (time.Duration, error) {
	const lock = workbenchRepo + "/locks/long.txt"
	if _, err := b.evaluate("window.painted = " + whenPainted(showsLocked, "Date.now()") + "; 0"); err != nil {
		return 0, err
	}
	sent := time.Now()
	if _, err := c.do(http.MethodPut, lock, nil, auth); err != nil {
		return 0, err
	}
	painted, err := b.evaluate("window.painted")
	if err != nil {
		return 0, err
	}
	if _, err := c.do(http.MethodDelete, lock, nil, auth); err != nil {
		return 0, err
	}
	_, err = b.evaluate(whenPainted("!"+showsLocked, "0"))
	return time.UnixMilli(int64(painted)).Sub(sent), err
}
