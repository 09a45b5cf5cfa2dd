// Package inorder does pieces of work side by side, and finishes them in the order in which they began.
package inorder

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Line is the pieces that are under way. One goroutine adds them, and must then Wait.
type Line struct {
	group  *errgroup.Group
	failed context.Context
	last   chan struct{} // closed when the latest piece has finished well
}

// New returns a line that holds up to width pieces.
func New(width int) *Line {
	l := &Line{last: make(chan struct{})}
	l.group, l.failed = errgroup.WithContext(context.Background())
	l.group.SetLimit(width)
	close(l.last)
	return l
}

// Go waits for room, and starts work. Its finish runs after those of all earlier pieces, unless
// one of them has failed. Go reports whether it is worth adding more.
func (l *Line) Go(work func(), finish func() error) bool {
	earlier, own := l.last, make(chan struct{})
	l.last = own
	l.group.Go(func() error {
		work()
		select {
		case <-earlier:
		case <-l.failed.Done():
			return nil
		}
		err := finish()
		if err == nil {
			close(own)
		}
		return err
	})
	return l.failed.Err() == nil
}

// Wait returns the failure, if there was one, once nothing runs.
func (l *Line) Wait() error { return l.group.Wait() }
