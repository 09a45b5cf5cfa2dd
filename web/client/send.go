package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

var errStalled = errors.New("no byte has moved for too long")

// send makes one attempt, and returns an answer that is a success. The caller closes its body.
func (c *Client) send(outer context.Context, k call) (*http.Response, error) {
	var connected atomic.Bool
	ctx, cancel := context.WithCancelCause(outer)
	stall := time.AfterFunc(c.patience, func() { cancel(errStalled) })
	defer stall.Stop()
	request, err := c.request(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) {
			if connected.Store(true); !k.harmless() {
				stall.Stop() // a large commit takes its time, and giving up would only hide its outcome
			}
		},
	}), k)
	if err != nil {
		cancel(nil)
		return nil, err
	}
	if k.body != nil && k.body.Size() > 0 {
		k.attach(request, func() {
			if stall.Stop() {
				stall.Reset(c.patience)
			}
		})
	}
	response, err := c.http.Do(request)
	if err != nil {
		defer cancel(nil)
		if outer.Err() != nil {
			return nil, outer.Err()
		}
		if local, ok := errors.AsType[*sourceError](err); ok {
			return nil, local.error
		}
		return nil, c.unanswered(errors.Unwrap(err), k.harmless() || !connected.Load())
	}
	response.Body = &patientBody{response.Body, c, outer, cancel, k.harmless()}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		return nil, c.refusal(response, k.harmless())
	}
	return response, nil
}

// attach gives a request the call's body, and calls moved as it is sent.
func (k call) attach(request *http.Request, moved func()) {
	request.ContentLength = k.body.Size()
	request.GetBody = func() (io.ReadCloser, error) {
		return io.NopCloser(&countedReader{from: io.NewSectionReader(k.body, 0, k.body.Size()), report: func(n int64) {
			if moved(); k.sent != nil {
				k.sent(n)
			}
		}}), nil
	}
	request.Body, _ = request.GetBody()
	if request.ContentLength > 1<<20 && !k.repeatable {
		request.Header.Set("Expect", "100-continue") // or else a refusal can be lost with the connection
	}
}

// sourceError is a failure to read what was to be sent, which no retry will mend.
type sourceError struct{ error }

type countedReader struct {
	from   *io.SectionReader
	count  int64
	report func(int64)
}

func (r *countedReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	r.count += int64(n)
	r.report(r.count)
	if errors.Is(err, io.EOF) && r.count < r.from.Size() {
		err = errors.New("the content ended before its stated size")
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = &sourceError{err}
	}
	return n, err
}

// patientBody is an answer that may take any time, as long as it keeps coming.
type patientBody struct {
	io.ReadCloser
	client   *Client
	outer    context.Context
	cancel   context.CancelCauseFunc
	harmless bool
}

func (b *patientBody) Read(p []byte) (int, error) {
	defer time.AfterFunc(b.client.patience, func() { b.cancel(errStalled) }).Stop()
	n, err := b.ReadCloser.Read(p)
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return n, err
	case b.outer.Err() != nil:
		return n, b.outer.Err()
	}
	return n, b.client.unanswered(err, b.harmless)
}

func (b *patientBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}
