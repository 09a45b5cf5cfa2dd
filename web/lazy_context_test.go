package web

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALazyContextEndsLikeAnyOther(t *testing.T) {
	t.Parallel()
	left := errors.New("the client has left")
	for _, want := range []error{left, context.Canceled} {
		for _, awaited := range []bool{false, true} {
			parent, leave := context.WithCancelCause(t.Context())
			defer leave(nil)
			lazy := &lazyContext{Context: parent}
			var ctx context.Context = lazy
			if awaited {
				child, stop := context.WithCancel(lazy)
				defer stop()
				ctx = child
			}
			require.NoError(t, ctx.Err())
			require.Equal(t, awaited, lazy.made.Load())

			if errors.Is(want, left) {
				leave(left)
			} else {
				lazy.cancel()
				require.NoError(t, parent.Err())
			}
			require.ErrorIs(t, ctx.Err(), context.Canceled)
			require.ErrorIs(t, context.Cause(ctx), want)
			<-ctx.Done()
		}
	}
}
