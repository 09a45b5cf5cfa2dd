package web

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

// passedBody ends by its own count. The transport looks for the end after the
// last byte, by when the answer may have begun and the server closed the body.
type passedBody struct {
	from    io.Reader
	touched atomic.Bool

	mu     sync.Mutex // the transport may read on after it has failed
	left   int64      // negative if unknown
	passed int64
	kept   bytes.Buffer // what was passed, unless that is over freeBody
	taken  bool
}

func (b *passedBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.taken {
		return 0, io.ErrClosedPipe
	} else if b.left == 0 {
		return 0, io.EOF
	}
	b.touched.Store(true)
	n, err := b.from.Read(p)
	if b.left -= int64(n); errors.Is(err, io.EOF) {
		b.left = 0
	}
	if b.passed += int64(n); b.passed <= freeBody {
		b.kept.Write(p[:n])
	}
	return n, err
}

// takenBack is a passedBody from its start again, for this cell to answer after all.
// If too much of it has gone it fails, since the rest would pass for all of it.
type takenBack struct{ body *passedBody }

func (t takenBack) Read(p []byte) (int, error) {
	b := t.body
	b.mu.Lock()
	defer b.mu.Unlock()
	switch b.taken = true; {
	case b.passed > freeBody:
		return 0, io.ErrUnexpectedEOF
	case b.kept.Len() > 0:
		return b.kept.Read(p)
	case b.left == 0:
		return 0, io.EOF
	}
	return b.from.Read(p)
}
