package web

import (
	"context"
	"sync"
	"sync/atomic"
)

// lazyContext is context.WithCancel, put off until someone waits for it or cancels it. Most reads do neither.
type lazyContext struct {
	context.Context // the parent

	once sync.Once
	made atomic.Bool
	own  context.Context
	stop context.CancelFunc
}

func (c *lazyContext) force() {
	c.once.Do(func() {
		c.own, c.stop = context.WithCancel(c.Context)
		c.made.Store(true)
	})
}

func (c *lazyContext) current() context.Context {
	if c.made.Load() {
		return c.own
	}
	return c.Context
}

func (c *lazyContext) cancel() {
	c.force()
	c.stop()
}

func (c *lazyContext) Done() <-chan struct{} {
	c.force()
	return c.own.Done()
}

func (c *lazyContext) Err() error { return c.current().Err() }

func (c *lazyContext) Value(key any) any { return c.current().Value(key) }
