package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/directory"
)

const (
	// cellDial is how long a node of another cell has to take a connection, and cellAnswer to begin its answer.
	cellDial, cellAnswer = 2 * time.Second, 2 * time.Minute
	// A node that is silent for this long is asked whether it is alive, and has as long again to say so.
	cellSilence = 5 * time.Second
	// A node that has failed is tried last for this long.
	shunned = 10 * time.Second
)

var cellTransport = &http.Transport{
	DialContext:         (&net.Dialer{Timeout: cellDial}).DialContext,
	TLSHandshakeTimeout: cellDial, ResponseHeaderTimeout: cellAnswer, ExpectContinueTimeout: cellDial,
	MaxIdleConnsPerHost: 256, IdleConnTimeout: time.Minute, DisableCompression: true,
}

// failedNodes has the time of each node's last failure, by its URL.
var failedNodes sync.Map

// cellTrip sends one request to the first node of a cell that takes it.
type cellTrip struct {
	cell directory.Cell
	// proven is set if the cell has shown, by the secret, that these are its addresses.
	proven   bool
	insecure bool
	silence  time.Duration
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
	if err == nil {
		err = t.mayUse(base)
	}
	if err != nil {
		return nil, false, err
	}
	ctx, answered := t.whileAlive(req.Context(), address)
	defer answered()
	attempt := req.WithContext(ctx)
	attempt.URL = new(*req.URL)
	attempt.URL.Scheme, attempt.URL.Host = base.Scheme, base.Host
	answer, err := cellTransport.RoundTrip(attempt)
	if err != nil {
		return nil, !neverSent(err), err
	}
	if other := answer.Header.Get(viaHeader); other != "" {
		return nil, false, cmp.Or(answer.Body.Close(), fmt.Errorf("%s belongs to the cluster %s now", address, other))
	}
	return answer, true, nil
}

// mayUse refuses an address at which others could get the credentials, or answer in this server's name.
func (t *cellTrip) mayUse(address *url.URL) error {
	switch host := address.Hostname(); {
	case t.insecure || host == "localhost" || isLoopback(host):
	case !t.proven:
		return fmt.Errorf("no request is sent to %s, which anyone on NATS may have named: give all cells one --cell-secret", address)
	case address.Scheme != "https":
		return fmt.Errorf("credentials are not sent to %s over plain HTTP: give that node an https --cell-url, or this one --insecure-http", address)
	}
	return nil
}

// whileAlive returns a context that ends if a node hangs before answered is called. One that is only slow may take its time.
func (t *cellTrip) whileAlive(parent context.Context, address string) (_ context.Context, answered func()) {
	ctx, end := context.WithCancelCause(parent)
	waiting, stopWaiting := context.WithCancel(ctx)
	timer := time.AfterFunc(t.silence, func() {
		for pause := time.Duration(0); repo.Sleep(waiting, pause); pause = t.silence {
			if t.hangs(waiting, address) {
				end(fmt.Errorf("%s hangs", address))
			}
		}
	})
	return ctx, func() {
		timer.Stop()
		stopWaiting()
	}
}

// hangs is false of a node that refuses connections, since one that drains still finishes its requests.
func (t *cellTrip) hangs(ctx context.Context, address string) bool {
	probe, err := http.NewRequestWithContext(ctx, get, address+"/healthz", nil)
	if err != nil {
		return false
	}
	answer, err := (&http.Client{Transport: cellTransport, Timeout: t.silence}).Do(probe)
	if err == nil {
		_ = answer.Body.Close() // it was only read
	}
	return os.IsTimeout(err)
}

func neverSent(err error) bool {
	failed, isNetwork := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || isNetwork && failed.Op == "dial"
}
