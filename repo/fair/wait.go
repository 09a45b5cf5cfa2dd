package fair

import (
	"context"
	"time"
)

// Worker is a request whose use of the node's time is measured.
type Worker interface {
	// Wait says that the request uses no processor until Resume.
	Wait()
	// Resume ends a Wait, during which others spent some time on the request's behalf.
	Resume(spent time.Duration)
}

type workerKey struct{}

// WithWorker returns a context whose waits are told to w.
func WithWorker(ctx context.Context, w Worker) context.Context {
	return context.WithValue(ctx, workerKey{}, w)
}

// Wait tells the context's Worker, if it has one, of a wait that lasts until resume is called.
func Wait(ctx context.Context) (resume func(spent time.Duration)) {
	w, ok := ctx.Value(workerKey{}).(Worker)
	if !ok {
		return func(time.Duration) {}
	}
	w.Wait()
	return w.Resume
}
