package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/directory"
)

const (
	// cellDial is how long a node of another cell has to take a connection, and cellAnswer to begin its answer.
	cellDial, cellAnswer = 2 * time.Second, 2 * time.Minute
	// A node that has failed is tried last for this long.
	shunned = 10 * time.Second
	// A request that this cell has vouched for ends this soon after its credentials.
	recheckEvery = time.Second
)

var (
	errCellAway = errors.New("cell does not answer")
	errRefused  = errors.New("the other cell does not know the caller")
)

var cellTransport = &http.Transport{
	DialContext:         (&net.Dialer{Timeout: cellDial}).DialContext,
	TLSHandshakeTimeout: cellDial, ResponseHeaderTimeout: cellAnswer, ExpectContinueTimeout: cellDial,
	MaxIdleConnsPerHost: 256, IdleConnTimeout: time.Minute, DisableCompression: true,
}

// failedNodes has the time of each node's last failure, by its URL.
var failedNodes sync.Map

// proxyBuffers lends a proxy those of downloads.
type proxyBuffers struct{}

func (proxyBuffers) Get() []byte       { return copyBuffers.Get().(*[128 << 10]byte)[:] }
func (proxyBuffers) Put(buffer []byte) { copyBuffers.Put((*[128 << 10]byte)(buffer)) }

// pass has another cell answer the request. It does not redirect, at which git would drop its credentials.
func (p *passage) pass(to *tenant.Destination) error {
	if err := p.checkTransport(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(p.ctx)
	defer cancel()
	if to.Voucher != "" {
		p.whileVerified(ctx, cancel)
	}
	trip := &cellTrip{cell: to.Cell, insecure: p.InsecureHTTP, reads: p.route.access.reads}
	var failure error
	proxy := httputil.ReverseProxy{
		Transport: trip, BufferPool: proxyBuffers{}, ErrorLog: slog.NewLogLogger(p.Log.Handler(), slog.LevelDebug),
		Rewrite:        func(pr *httputil.ProxyRequest) { p.rewrite(pr, to, trip) },
		ModifyResponse: func(answer *http.Response) error { return p.receive(ctx, cancel, answer, to) },
		ErrorHandler:   func(_ http.ResponseWriter, _ *http.Request, err error) { failure = err },
	}
	proxy.ServeHTTP(finalOnly{p.Response()}, p.Request().WithContext(ctx))
	switch whoAmI := p.route.path == api+"/session" && p.route.method == get; {
	case failure == nil:
		return nil
	case errors.Is(failure, errRefused) && p.Request().Header.Get(cellHeader) != "":
		return repo.Errorf(repo.ErrNotFound, "There is no cell %.80q that you have an account in.", to.Cell.Name)
	case errors.Is(failure, errRefused), to.Stranger:
		return p.here(p.Context) // which knows no such tenant
	case whoAmI && p.credentials.Token == "": // so that the browser offers to sign in to a cell that works
		return p.here(p.Context)
	case trip.doubt:
		return &repo.Error{Kind: repo.ErrOutcomeUnknown, Cause: failure,
			Text: fmt.Sprintf("The cell %s stopped answering, and may or may not have made the change. Look before you repeat it.", to.Cell.Name)}
	}
	return &repo.Error{Kind: errCellAway, Cause: failure, Text: fmt.Sprintf("The cell %s does not answer, and nothing was changed. Try again later.", to.Cell.Name)}
}

// finalOnly drops interim answers, which echo would take for the last one. Reading the body sends 100 Continue.
type finalOnly struct{ http.ResponseWriter }

func (w finalOnly) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w finalOnly) WriteHeader(status int) {
	if status >= http.StatusOK {
		w.ResponseWriter.WriteHeader(status)
	}
}

// whileVerified calls end once the credentials no longer hold, unless ctx ends first.
func (p *passage) whileVerified(ctx context.Context, end func()) {
	accounts, credentials := p.Accounts, p.credentials
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(recheckEvery):
			}
			if _, err := accounts.Authenticate(ctx, credentials); errors.Is(err, tenant.ErrUnauthenticated) {
				end()
			}
		}
	}()
}

func (p *passage) rewrite(pr *httputil.ProxyRequest, to *tenant.Destination, trip *cellTrip) {
	out := pr.Out
	out.Host, out.URL.RawQuery = "", pr.In.URL.RawQuery // the other cell judges a malformed query
	out.Header.Set(viaHeader, fmt.Sprint(to.Cell.ID, " ", p.hops+1))
	out.Header.Set(requestIDHeader, p.Response().Header().Get(requestIDHeader))
	out.Header.Set("X-Forwarded-For", p.RealIP())
	out.Header.Set("X-Forwarded-Host", pr.In.Host)
	out.Header.Set("X-Forwarded-Proto", p.Scheme())
	if out.Header.Del(voucherHeader); to.Voucher != "" {
		out.Header.Set(voucherHeader, to.Voucher)
		out.Header.Del("Authorization")
	}
	// Of this cell's cookie, the other learns only that there is one.
	out.Header.Del("Cookie")
	for _, cookie := range pr.In.Cookies() {
		if strings.HasPrefix(cookie.Name, "cairn_") && to.Voucher == "" {
			if cookie.Name != sessionCookie(to.Cell.Name, to.Cell.ID) && p.route.path != signOnCallback || cookie.Name == p.cookieName() {
				cookie.Value = ""
			}
			out.AddCookie(cookie)
		}
	}
	if out.Body != nil {
		trip.body = &passedBody{from: p.body(), left: out.ContentLength}
		out.Body = io.NopCloser(trip.body)
	}
}

func (p *passage) receive(ctx context.Context, end func(), answer *http.Response, to *tenant.Destination) error {
	if answer.StatusCode == http.StatusUnauthorized && to.Verified {
		return errRefused
	}
	for name := range answer.Header {
		if name != "Set-Cookie" {
			delete(p.Response().Header(), name)
		}
	}
	if answer.Header.Get("Content-Type") == "text/event-stream" { // it must not keep this node from stopping
		stopping := p.Hub.Done()
		go func() {
			select {
			case <-stopping:
				end()
			case <-ctx.Done():
			}
		}()
	}
	answer.Body = impatient{answer.Body, http.NewResponseController(p.Response().Writer)}
	return nil
}

// impatient is an answer's body that gives the client a time to take each piece.
type impatient struct {
	io.ReadCloser
	control *http.ResponseController
}

func (b impatient) Read(p []byte) (int, error) {
	_ = b.control.SetWriteDeadline(time.Time{}) // every server connection supports it
	n, err := b.ReadCloser.Read(p)
	_ = b.control.SetWriteDeadline(time.Now().Add(stallTimeout))
	return n, err
}

// passedBody ends by its own count. The transport looks for the end after the
// last byte, by when the answer may have begun and the server closed the body.
type passedBody struct {
	from    io.Reader
	left    int64 // negative if unknown
	touched atomic.Bool
}

func (b *passedBody) Read(p []byte) (int, error) {
	if b.left == 0 {
		return 0, io.EOF
	}
	b.touched.Store(true)
	n, err := b.from.Read(p)
	if b.left -= int64(n); errors.Is(err, io.EOF) {
		b.left = 0
	}
	return n, err
}

// cellTrip sends one request to the first node of a cell that takes it.
type cellTrip struct {
	cell     directory.Cell
	insecure bool
	reads    bool
	body     *passedBody
	// doubt is set if a change may have arrived, and no answer has.
	doubt bool
}

// addresses lists the cell's nodes from a random one on, those that have failed of late last.
func (t *cellTrip) addresses() []string {
	var good, bad []string
	for _, i := range rand.Perm(len(t.cell.Nodes)) {
		address := t.cell.Nodes[i].URL
		if at, failed := failedNodes.Load(address); failed && time.Since(at.(time.Time)) < shunned {
			bad = append(bad, address)
		} else {
			good = append(good, address)
		}
	}
	return append(good, bad...)
}

func (t *cellTrip) RoundTrip(req *http.Request) (*http.Response, error) {
	failure := errors.New("it has no node that is up")
	changes := !t.reads && req.Method != http.MethodGet && req.Method != http.MethodHead
	for _, address := range t.addresses() {
		answer, sent, err := t.try(req, address)
		if err == nil {
			return answer, nil
		}
		if failure, t.doubt = err, sent && changes; req.Context().Err() != nil {
			break
		}
		failedNodes.Store(address, time.Now())
		if t.doubt || t.body != nil && (sent || t.body.touched.Load()) {
			break
		}
	}
	return nil, failure
}

// try reports whether a request that failed may have reached the cell.
func (t *cellTrip) try(req *http.Request, address string) (_ *http.Response, sent bool, _ error) {
	base, err := url.Parse(address)
	if err != nil {
		return nil, false, err
	}
	if host := base.Hostname(); base.Scheme != "https" && !t.insecure && host != "localhost" && !isLoopback(host) {
		return nil, false, fmt.Errorf("credentials are not sent to %s over plain HTTP: give that node an https --cell-url, or this one --insecure-http", address)
	}
	attempt := *req
	attempt.URL = new(*req.URL)
	attempt.URL.Scheme, attempt.URL.Host = base.Scheme, base.Host
	answer, err := cellTransport.RoundTrip(&attempt)
	if err != nil {
		return nil, !neverSent(err), err
	}
	if other := answer.Header.Get(viaHeader); other != "" {
		return nil, false, cmp.Or(answer.Body.Close(), fmt.Errorf("%s belongs to the cluster %s now", address, other))
	}
	return answer, true, nil
}

func neverSent(err error) bool {
	failed, isNetwork := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || isNetwork && failed.Op == "dial"
}
