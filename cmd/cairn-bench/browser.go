package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"sync/atomic"
	"time"

	"github.com/chromedp/chromedp"
)

// A browser is a headless Chromium with one tab and a new profile.
type browser struct {
	tab   context.Context
	close context.CancelFunc
}

func startBrowser(ctx context.Context) (*browser, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1440, 900), chromedp.Flag("no-proxy-server", true))
	if path := os.Getenv("CAIRN_CHROMIUM"); path != "" {
		options = append(options, chromedp.ExecPath(path))
	}
	ctx, release := chromedp.NewExecAllocator(ctx, options...)
	tab, closeTab := chromedp.NewContext(ctx)
	b := &browser{tab, func() { closeTab(); release() }}
	if err := chromedp.Do(tab); err != nil {
		b.close()
		return nil, fmt.Errorf("start Chromium, which must be on PATH or in CAIRN_CHROMIUM: %w", err)
	}
	return b, nil
}

func (b *browser) visit(address string) error {
	return chromedp.Do(b.tab, chromedp.Navigate(address))
}

// evaluate returns the number that a script gives or promises.
func (b *browser) evaluate(script string) (float64, error) {
	return chromedp.Run(b.tab, chromedp.Evaluate[float64](script, chromedp.EvalAwaitPromise))
}

// whenPainted is a script that promises what clock reads once condition holds and a frame has shown it.
func whenPainted(condition, clock string) string {
	return `new Promise((resolve, reject) => {
		const limit = setTimeout(() => reject(new Error(` + fmt.Sprintf("%q", "the page never showed "+condition) + `)), 30000);
		const changes = new MutationObserver(check);
		function check() {
			if (!(` + condition + `)) return;
			changes.disconnect();
			clearTimeout(limit);
			requestAnimationFrame(() => setTimeout(() => resolve(` + clock + `)));
		}
		changes.observe(document, {subtree: true, childList: true, attributes: true, characterData: true});
		check();
	})`
}

// open loads a page, and returns the time from the start of its request until condition is on the screen.
func (b *browser) open(address, condition string) (time.Duration, error) {
	if err := b.visit(address); err != nil {
		return 0, err
	}
	return b.elapsed(whenPainted(condition, "performance.now()"))
}

// act runs a script in the open page, and returns the time from its start until condition is on the screen.
func (b *browser) act(script, condition string) (time.Duration, error) {
	return b.elapsed("{ const began = performance.now(); " + script + "; " + whenPainted(condition, "performance.now() - began") + " }")
}

// elapsed returns the milliseconds that a script promises.
func (b *browser) elapsed(script string) (time.Duration, error) {
	elapsed, err := b.evaluate(script)
	return time.Duration(elapsed * float64(time.Millisecond)), err
}

// A meter stands before a node and counts the bytes of its answers' bodies, as they are sent.
type meter struct {
	*httptest.Server
	bytes atomic.Int64
}

func newMeter(node string) (*meter, error) {
	target, err := url.Parse(node)
	if err != nil {
		return nil, err
	}
	m, proxy := &meter{}, httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		proxy.ServeHTTP(meteredWriter{w, m}, r)
	}))
	return m, nil
}

type meteredWriter struct {
	http.ResponseWriter
	meter *meter
}

func (w meteredWriter) Write(p []byte) (int, error) {
	w.meter.bytes.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

func (w meteredWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
