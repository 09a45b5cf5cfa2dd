package inorder

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPiecesFinishInOrderUntilOneFails(t *testing.T) {
	const width = 4
	line, failure := New(width), errors.New("full")
	var finished []int
	var worked [width + 1]chan struct{}
	for i := range worked {
		worked[i] = make(chan struct{})
	}
	close(worked[width])
	for i := range width {
		line.Go(func() { // the last is done first
			<-worked[i+1]
			close(worked[i])
		}, func() error {
			if finished = append(finished, i); i == 2 {
				return failure
			}
			return nil
		})
	}

	require.ErrorIs(t, line.Wait(), failure)
	require.Equal(t, []int{0, 1, 2}, finished)
}
