package web

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/tenant"
)

// resumeAfter is the pause before a cell's part of a stream is asked for again.
const resumeAfter = time.Second

// streamParts splits the repositories of a stream by the cell that each goes to from here.
func (p *passage) streamParts(errand tenant.Errand, repos []string) [][]string {
	if len(repos) > maxStreamRepos || p.hops >= maxHops {
		return nil
	}
	byCell := map[string][]string{}
	for _, name := range repos {
		var cell string
		if errand.Tenant, _, _ = strings.Cut(name, "/"); errand.Tenant == name {
			return nil // which the stream refuses
		}
		if to, _ := p.Accounts.Route(p.ctx, errand); to != nil { // this cell then says that it has no such repository
			cell = to.Cell.ID
		}
		byCell[cell] = append(byCell[cell], name)
	}
	return slices.Collect(maps.Values(byCell))
}

// mergedStream is the one connection on which a browser's tabs follow repositories of several cells.
type mergedStream struct {
	mu  sync.Mutex
	to  sink
	end func()
}

func (m *mergedStream) send(frames []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	_ = m.to.SetWriteDeadline(time.Now().Add(stallTimeout)) // every server connection supports it
	_, err := m.to.Write(frames)
	if _ = m.to.SetWriteDeadline(time.Time{}); err != nil {
		m.end()
	}
	return err
}

// mergeStreams serves each part as a request of its own. A cell that is away holds up only its part.
func (p *passage) mergeStreams(parts [][]string) error {
	if err := p.checkTransport(); err != nil {
		return err
	}
	if _, err := p.Accounts.Authenticate(p.ctx, p.credentials); err != nil {
		return err
	}
	response := p.Response()
	response.Header().Set("Content-Type", "text/event-stream")
	response.Header().Set("Cache-Control", "no-store, no-transform")
	response.Header().Set("X-Accel-Buffering", "no")
	if response.WriteHeader(http.StatusOK); p.Request().Method == http.MethodHead {
		return nil
	}
	response.Flush()
	ctx, cancel := context.WithCancel(p.ctx)
	defer cancel()
	merged := &mergedStream{to: flushed{http.NewResponseController(response.Writer), response}, end: cancel}
	var serving sync.WaitGroup
	for _, repos := range parts {
		req := p.Request().Clone(ctx)
		query := req.URL.Query()
		query["repo"] = repos
		req.URL.RawQuery = query.Encode()
		serving.Go(func() {
			defer cancel()
			for p.servePart(merged, req) {
				select {
				case <-ctx.Done():
					return
				case <-p.Hub.Done():
					return
				case <-time.After(resumeAfter):
				}
			}
		})
	}
	serving.Wait()
	return nil
}

// servePart reports whether a part is worth asking for again. If it has run, the client
// is better served by a new connection, which tells it that it may have missed events.
func (p *passage) servePart(merged *mergedStream, req *http.Request) (again bool) {
	part := &streamPart{merged: merged, header: http.Header{}}
	defer func() {
		if broken := recover(); broken != nil && broken != http.ErrAbortHandler { //nolint:errorlint // the server compares it likewise
			panic(broken)
		}
		again = part.status >= http.StatusInternalServerError || part.status == http.StatusTooManyRequests
	}()
	p.echo.ServeHTTP(part, req)
	return
}

// streamPart is the response to one part. It passes whole frames on.
type streamPart struct {
	merged  *mergedStream
	header  http.Header
	status  int
	pending []byte
}

func (s *streamPart) Header() http.Header    { return s.header }
func (s *streamPart) WriteHeader(status int) { s.status = status }
func (s *streamPart) Flush()                 {}

func (s *streamPart) Write(data []byte) (int, error) {
	if s.status != http.StatusOK {
		return len(data), nil
	}
	s.pending = append(s.pending, data...)
	end := bytes.LastIndex(s.pending, []byte("\n\n"))
	if end < 0 {
		return len(data), nil
	}
	frames := s.pending[:end+2]
	s.pending = bytes.Clone(s.pending[end+2:])
	return len(data), s.merged.send(frames)
}
