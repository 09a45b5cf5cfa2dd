package relay

import (
	"context"
	"errors"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
)

const (
	readBack = 64 // messages asked for at once
	// patience is how often in a row the stream may differ from what it has just said of itself.
	patience = 50
)

// errRewound means that marks have moved back, so the journals must be read from those.
var errRewound = errors.New("the stream lacks events that it had")

// align makes the marks true of the stream as it is now. After it, a batch may be appended after Seen.
func (t *term) align(ctx context.Context) error {
	stream, err := t.open(ctx)
	for try := 0; err == nil; try++ {
		// A stream at its limits drops messages while they are being read.
		if err = t.catchUp(ctx, stream); !errors.Is(err, cluster.ErrStreamMoved) || try == patience {
			break
		}
		stream, err = t.open(ctx)
	}
	if err != nil {
		return err
	}
	// This comes last: whoever takes the lease later finds the stream to end at Seen or beyond.
	ledger, err := t.Dir.Ledger(ctx, repo.NoTenant)
	if err == nil && ledger.Entries().Lease(leaseName).Claim != t.lease.Claim {
		return repo.ErrLeaseLost
	}
	return err
}

func (t *term) open(ctx context.Context) (*cluster.Stream, error) {
	stream, err := t.Gateway.OpenStream(ctx, StreamName, t.subjects())
	if err != nil {
		return nil, err
	}
	if created := stream.Created.UnixNano(); created != t.Created {
		t.Log.Info("the stream is new, and gets every event from the start", "stream", StreamName)
		t.forget(created, 0)
		t.stream = nil
		return nil, errRewound
	}
	return stream, nil
}

func (t *term) catchUp(ctx context.Context, stream *cluster.Stream) error {
	if t.stream != nil && stream.Last == t.Seen {
		t.stream = stream
		return nil
	}
	if err := t.checkEnd(ctx, stream); err != nil {
		return err
	}
	// Another sender's message right after Seen ends every run of batches that an earlier holder
	// of the lease could go on with, and settles ours. So nothing after it needs reading.
	if t.stream != nil {
		next, err := stream.Read(ctx, t.Seen+1, 1)
		if err != nil {
			return err
		}
		if _, ours := t.parse(next[0], t.source); next[0] != nil && !ours {
			if stream, err = t.open(ctx); err == nil { // it has probably grown meanwhile
				t.stream, t.Seen = stream, stream.Last
			}
			return err
		}
	}
	source := t.source
	if t.Source != source {
		source = "" // what was sent before a restore counts too
	}
	for t.Seen = max(t.Seen+1, stream.First) - 1; t.Seen < stream.Last; {
		messages, err := stream.Read(ctx, t.Seen+1, int(min(stream.Last-t.Seen, readBack)))
		if err != nil {
			return err
		}
		for _, m := range messages {
			t.Seen++
			if e, ours := t.parse(m, source); ours {
				t.found(e, t.Seen)
			}
		}
	}
	t.stream, t.Source = stream, t.source
	return nil
}

// checkEnd notices a broker that has lost what it acknowledged, as it can in a power cut.
func (t *term) checkEnd(ctx context.Context, stream *cluster.Stream) error {
	intact := stream.Last >= t.Seen
	if intact && t.Newest.At > 0 {
		newest, err := stream.Read(ctx, t.Newest.At, 1)
		if err != nil {
			return err
		}
		e, ours := t.parse(newest[0], "")
		intact = newest[0] == nil || ours && e.journal == t.Newest.Journal && e.Sequence == t.Newest.Sequence
	}
	if intact {
		return nil
	}
	t.Log.Warn("the stream has lost its newest messages; sending them again", "stream", StreamName, "had", t.Seen, "has", stream.Last)
	if err := t.disinherit(ctx, stream); err != nil {
		return err
	}
	t.forget(t.Created, stream.First)
	t.stream = nil
	return errRewound
}
