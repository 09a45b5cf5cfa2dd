// Package gather sends an answer's header and body in one system call.
//
// net/http buffers 4 KiB, so a longer answer costs two writes, two packets and
// two wake-ups of the client. Only plain TCP is gathered, which means HTTP/1.
package gather

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strconv"
	"sync"
)

// A smaller body fits net/http's buffer with its header. A larger one costs more to copy than to write.
const smallest, largest = 3 << 10, 64 << 10

// Serve is server.Serve with connections that Write can gather on.
func Serve(server *http.Server, l net.Listener) error {
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, connKey{}, c) }
	return server.Serve(listener{l})
}

// Write writes to the answer of the request that ctx is from. If p is the whole
// body, as Content-Length declares it, then it leaves together with the header.
func Write(ctx context.Context, w http.ResponseWriter, p []byte) (int, error) {
	if len(p) < smallest || len(p) > largest || w.Header().Get("Content-Length") != strconv.Itoa(len(p)) {
		return w.Write(p)
	}
	c, ok := ctx.Value(connKey{}).(*conn)
	flusher, flushes := w.(http.Flusher)
	if !ok || !flushes || !c.hold() {
		return w.Write(p)
	}
	n, err := w.Write(p)
	flusher.Flush()
	return n, errors.Join(err, c.release())
}

type connKey struct{}

type listener struct{ net.Listener }

func (l listener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	if tcp, ok := c.(*net.TCPConn); ok {
		return &conn{TCPConn: tcp}, err
	}
	return c, err
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

type conn struct {
	*net.TCPConn

	mu   sync.Mutex
	held *[]byte // what was written since hold
}

func (c *conn) hold() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held != nil {
		return false
	}
	c.held = buffers.Get().(*[]byte)
	return true
}

func (c *conn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held == nil {
		return c.TCPConn.Write(p)
	}
	*c.held = append(*c.held, p...)
	return len(p), nil
}

func (c *conn) release() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.TCPConn.Write(*c.held)
	if err != nil {
		_ = c.Close() // net/http believes that all was sent, and would send the next answer after a part
	}
	*c.held = (*c.held)[:0]
	buffers.Put(c.held)
	c.held = nil
	return err
}
