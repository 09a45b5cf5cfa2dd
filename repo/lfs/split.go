package lfs

import (
	"bytes"
	"context"
	"errors"
	"hash"
	"io"
	"sync"

	chunkers "github.com/PlakarKorp/go-cdc-chunkers"
	"github.com/PlakarKorp/go-cdc-chunkers/chunkers/fastcdc"
	"golang.org/x/sync/errgroup"
)

// A block ends at the first mark after minBlock, and marks are markEvery apart on average.
// Other values lose nothing, but new blocks would no longer match stored ones.
const (
	minBlock  = 256 << 10
	markEvery = 128 << 10
	maxBlock  = 1 << 20
)

const (
	spanBytes     = 2 * maxBlock
	spansInFlight = 4
)

var cutOptions = &chunkers.ChunkerOpts{MinSize: minBlock, NormalSize: markEvery, MaxSize: maxBlock}

// The algorithm is used without the library's reader, which would copy every byte once more.
var cutter = func() *fastcdc.FastCDC {
	c := new(fastcdc.FastCDC)
	_ = c.Setup(cutOptions) // only a key can fail
	return c
}()

// span is a stretch of a stream on its way through split.
type span struct {
	buffer [spanBytes]byte
	fresh  []byte // the part that no earlier span had
	blocks [][]byte
}

var spans = sync.Pool{New: func() any { return new(span) }}

// fill reads on after the bytes that the last span left, and returns those that this one leaves.
func (s *span) fill(from io.Reader, left []byte) (rest []byte, err error) {
	start := copy(s.buffer[:], left)
	end := start
	for end < len(s.buffer) && err == nil {
		var n int
		n, err = from.Read(s.buffer[end:])
		end += n
	}
	s.fresh, s.blocks, rest = s.buffer[start:end], s.blocks[:0], s.buffer[:end]
	for {
		n := cutter.Algorithm(cutOptions, rest, len(rest))
		if n == len(rest) && n < maxBlock { // the bytes ran out before a mark
			return rest, err
		}
		s.blocks, rest = append(s.blocks, rest[:n]), rest[n:]
	}
}

// split cuts left and then a stream into blocks, and returns the bytes after the last cut.
// The stream also goes into sum. Reading, hashing and add run side by side.
func split(from io.Reader, left []byte, sum hash.Hash, add func(block []byte) error) ([]byte, error) {
	read, hashed, free := make(chan *span, spansInFlight), make(chan *span, spansInFlight), make(chan *span, spansInFlight)
	group, failed := errgroup.WithContext(context.Background())
	group.Go(func() error {
		defer close(hashed)
		for s := range read {
			sum.Write(s.fresh)
			hashed <- s
		}
		return nil
	})
	group.Go(func() error {
		for s := range hashed {
			for _, b := range s.blocks {
				if err := add(b); err != nil {
					return err
				}
			}
			free <- s
		}
		return nil
	})
	var taken []*span
	var err error
	for err == nil && failed.Err() == nil {
		if len(free) == 0 && len(taken) < spansInFlight {
			taken = append(taken, spans.Get().(*span))
			free <- taken[len(taken)-1]
		}
		select {
		case s := <-free:
			left, err = s.fill(from, left)
			read <- s
		case <-failed.Done():
		}
	}
	if close(read); err == io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		err = nil
	}
	left, err = bytes.Clone(left), errors.Join(err, group.Wait())
	for _, s := range taken {
		spans.Put(s)
	}
	return left, err
}
