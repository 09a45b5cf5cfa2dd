package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

// A request that this cell has vouched for ends this soon after its credentials.
const recheckEvery = time.Second

var errRefused = errors.New("the other cell does not know the caller")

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
	trip := &cellTrip{cell: to.Cell, proven: p.Accounts.Cells().Trusting(), insecure: p.InsecureHTTP, silence: cellSilence, reads: p.route.access.reads}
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
		if trip.body != nil {
			p.Request().Body = io.NopCloser(takenBack{trip.body})
		}
		return p.here(p.Context) // which does not serve that tenant
	case whoAmI && p.credentials.Token == "": // so that the browser offers to sign in to a cell that works
		return p.here(p.Context)
	case trip.doubt:
		return &repo.Error{Kind: repo.ErrOutcomeUnknown, Cause: failure,
			Text: fmt.Sprintf("The cell %s stopped answering, and may or may not have made the change. Look before you repeat it.", to.Cell.Name)}
	}
	return &repo.Error{Kind: tenant.ErrCellAway, Cause: failure, Text: fmt.Sprintf("The cell %s does not answer, and nothing was changed. Try again later.", to.Cell.Name)}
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
		for repo.Sleep(ctx, recheckEvery) {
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
