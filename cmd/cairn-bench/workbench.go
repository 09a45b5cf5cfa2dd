package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

const (
	workbenchRepo  = "/api/v1/repos/default/workbench"
	workbenchPage  = "/ui/default/workbench/"
	workbenchUser  = `{"name":"reader","password":"only for the benchmark"}`
	crowdedFiles   = 10_000
	ruleFiles      = 1_000
	ruleVersions   = 50
	longTextBytes  = 5 << 20
	settlingPeriod = 500 * time.Millisecond // for a page to fetch what it needs after it is drawn
)

// What the page shows when each step is done.
const (
	showsHome     = `document.querySelector('main a[href*="workbench"]')`
	showsTop      = `document.querySelector('.folder-entry a[href*="long.txt"]')`
	showsCrowd    = `document.querySelector('.folder-entry a[href*="file-00000"]')`
	showsText     = `document.querySelector('.cm-content[contenteditable=true]')?.textContent.startsWith('0000000 ')`
	showsLocked   = `document.querySelector('.folder-entry .badge')?.textContent.includes('Locked by admin')`
	showsRule     = `document.querySelector('.cm-content[contenteditable=true]')?.textContent.includes('mortgage')`
	showsHeld     = `document.querySelector('.editor-status')?.textContent.includes('you hold the lock')`
	showsSaved    = `document.querySelector('.editor-status')?.textContent === 'Saved'`
	showsVersions = `document.querySelector('.history-version')`
	showsResults  = `document.querySelector('[aria-label=Results] mark')`
	showsChanges  = `document.querySelector('.text-diff ins')`
)

// requestSizes are the numbers of files that the change requests change, in the order of their ids.
var requestSizes = []int{100, ruleFiles}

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
	if !repo.Sleep(ctx, settlingPeriod) {
		return ctx.Err()
	}
	open := func(page, condition string) func() (time.Duration, error) {
		return func() (time.Duration, error) { return b.open(urls[0]+page, condition) }
	}
	for _, step := range []struct {
		name string
		do   func() (time.Duration, error)
	}{
		{"lock on another node's screen", func() (time.Duration, error) { return timeLock(b, other, s.auth) }},
		{"open a folder of 10,000 files", open(workbenchPage+"crowded", showsCrowd)},
		{"open a 5 MB text file", open(workbenchPage+"long.txt", showsText)},
		{"open a small text file", open(workbenchPage+"rule.txt", showsRule)},
		{"save a small text file", func() (time.Duration, error) { return timeSave(b) }},
		{"open a file's history", open(workbenchPage+"rule.txt?view=history", showsVersions)},
		{"open a search", open("/search?q=mortgage", showsResults)},
		{"open a change request of 100 files", open(workbenchPage+"?view=requests&id=1&tab=files", showsChanges)},
		{"open a change request of 1,000 files", open(workbenchPage+"?view=requests&id=2&tab=files", showsChanges)},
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
	type call struct {
		method, path string
		body         any
	}
	commit := func(branch string, changes ...map[string]string) call {
		return call{http.MethodPost, workbenchRepo + "/commits?ref=" + branch, map[string]any{"message": "Fill the workbench", "changes": changes}}
	}
	calls := []call{
		{http.MethodPost, "/api/v1/users", json.RawMessage(workbenchUser)},
		{http.MethodPut, "/api/v1/tenants/default/members/reader", map[string]string{"role": "editor"}},
		{http.MethodPost, "/api/v1/repos/default", map[string]string{"name": "workbench"}},
		commit("main", slices.Concat(changes, putRules(ruleFiles, 0))...),
	}
	for version := range ruleVersions {
		calls = append(calls, commit("main", putRule("rule.txt", version)))
	}
	for _, files := range requestSizes {
		branch := fmt.Sprint("change-", files)
		calls = append(calls,
			call{http.MethodPost, workbenchRepo + "/branches", map[string]string{"name": branch, "from": "main"}},
			commit(branch, putRules(files, 1)...),
			call{http.MethodPost, workbenchRepo + "/requests", map[string]string{"title": branch, "source": branch, "target": "main"}})
	}
	for _, call := range calls {
		body, err := json.Marshal(call.body)
		if err == nil {
			_, err = c.do(call.method, call.path, body, auth, jsonType)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// putRule creates a text of 41 lines at version 0. Each later version changes one line of it.
func putRule(path string, version int) map[string]string {
	half := strings.Repeat("The mortgage in "+path+" is checked again.\n", 20)
	change := map[string]string{"op": "put", "path": path, "content": fmt.Sprintf("%srate %d\n%s", half, version, half)}
	if version > 0 {
		change["if_match"] = "*"
	}
	return change
}

func putRules(count, version int) []map[string]string {
	changes := make([]map[string]string, count)
	for i := range changes {
		changes[i] = putRule(fmt.Sprintf("rules/rule-%04d.txt", i), version)
	}
	return changes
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
	if !repo.Sleep(ctx, settlingPeriod) {
		return ctx.Err()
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

// timeSave types into the open file, and returns the time from Ctrl+S until the page says that it is saved.
func timeSave(b *browser) (time.Duration, error) {
	if _, err := b.act(`document.execCommand('insertText', false, 'x')`, showsHeld); err != nil {
		return 0, err
	}
	return b.act(`dispatchEvent(new KeyboardEvent('keydown', {key: 's', ctrlKey: true}))`, showsSaved)
}
