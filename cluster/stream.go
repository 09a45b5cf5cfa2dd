package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	streamTimeout = 3 * time.Second
	// maxBatch is half of what a server takes by default.
	maxBatch = 500
	// ownHeaders is room for those that Append adds.
	ownHeaders = 256
	// deletionTime is far more than a server needs to finish deleting a stream.
	deletionTime = time.Second
)

// After either of these errors, nothing was stored.
var (
	ErrStreamMoved = errors.New("the stream does not end where it was expected to")
	ErrRefused     = errors.New("the stream refuses the message")
)

// Stream is a JetStream stream that is only appended to, by writers who know where it ends.
// Its fields are as of the call of OpenStream.
type Stream struct {
	// Created tells it from earlier streams of its name.
	Created time.Time
	// First is the sequence number of the oldest message that is kept, and Last of the newest that ever was.
	First, Last uint64
	// MaxBatch is the most messages for one Append. It is 1 unless the stream allows atomic batches.
	MaxBatch int

	maxSize int
	whole   bool // no message between First and Last was removed
	js      jetstream.JetStream
	stream  jetstream.Stream
}

func (g *Gateway) jetStream() (jetstream.JetStream, error) {
	conn, err := g.live()
	if err != nil {
		return nil, err
	}
	return jetstream.New(conn)
}

// HasJetStream reports whether JetStream answers this node now.
func (g *Gateway) HasJetStream(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, streamTimeout)
	defer cancel()
	js, err := g.jetStream()
	if err == nil {
		_, err = js.AccountInfo(ctx)
	}
	return err == nil
}

// findOrMake returns a stream or a bucket.
//
// A standalone server forgets a stream before it removes its folder. One that is made in between gets that
// folder, loses it, and never takes a message. So a node waits before it replaces one that it has had.
func findOrMake[T any](ctx context.Context, g *Gateway, name string, find, create func(context.Context, string) (T, error)) (T, error) {
	try := func(call func(context.Context, string) (T, error)) (T, error) {
		ctx, cancel := context.WithTimeout(ctx, streamTimeout)
		defer cancel()
		return call(ctx, name)
	}
	found, err := try(find)
	if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrBucketNotFound) {
		if _, had := g.opened.Load(name); had {
			pause(ctx, deletionTime)
			g.opened.Delete(name)
			return findOrMake(ctx, g, name, find, create)
		}
		found, err = try(create)
	}
	if err == nil {
		g.opened.Store(name, true)
	}
	return found, err
}

// OpenStream makes a stream if there is none. One that someone else made is left as it is, and must take the subjects.
func (g *Gateway) OpenStream(ctx context.Context, name string, subjects []string) (*Stream, error) {
	js, err := g.jetStream()
	if err != nil {
		return nil, err
	}
	stream, err := findOrMake(ctx, g, name, js.Stream, func(ctx context.Context, name string) (jetstream.Stream, error) {
		return createStream(ctx, js, name, subjects)
	})
	if err != nil {
		return nil, fmt.Errorf("open the stream %s: %w", name, err)
	}
	info := stream.CachedInfo()
	if err := checkStream(info, subjects); err != nil {
		return nil, fmt.Errorf("the stream %s %w", name, err)
	}
	info.Config.AllowDirect = false // so the client reads from the leader, and not from a replica that lags
	s := &Stream{
		Created: info.Created, First: info.State.FirstSeq, Last: info.State.LastSeq, MaxBatch: 1,
		maxSize: int(js.Conn().MaxPayload()), whole: info.State.NumDeleted == 0, js: js, stream: stream,
	}
	if info.Config.AllowAtomicPublish {
		s.MaxBatch = maxBatch
	}
	if limit := int(info.Config.MaxMsgSize); limit > 0 {
		s.maxSize = min(s.maxSize, limit)
	}
	return s, nil
}

func createStream(ctx context.Context, js jetstream.JetStream, name string, subjects []string) (jetstream.Stream, error) {
	config := jetstream.StreamConfig{Name: name, Subjects: subjects, Replicas: 3, AllowAtomicPublish: true}
	stream, err := js.CreateStream(ctx, config)
	if refusal(err) == jetstream.ErrorCode(server.JSStreamReplicasNotSupportedErr) { // a standalone server
		config.Replicas = 1
		stream, err = js.CreateStream(ctx, config)
	}
	if refusal(err) != 0 {
		err = fmt.Errorf("%w; make the stream yourself, with settings that this NATS allows", err)
	}
	return stream, err
}

func checkStream(info *jetstream.StreamInfo, subjects []string) error {
	for _, subject := range subjects {
		if !slices.ContainsFunc(info.Config.Subjects, func(taken string) bool { return server.SubjectMatchesFilter(subject, taken) }) {
			return fmt.Errorf("does not take the subjects %s; add them", subject)
		}
	}
	switch {
	case info.Config.Retention != jetstream.LimitsPolicy:
		return errors.New("forgets messages once they are consumed, so nobody can tell which have landed; make it again with the retention limits")
	case info.Config.NoAck:
		return errors.New("acknowledges nothing; switch no_ack off")
	case info.Cluster != nil && info.Config.Replicas > 1 && info.Cluster.Leader == "":
		return errors.New("has no leader; most of its servers must be up")
	}
	return nil
}

// refusal returns JetStream's reason for an error, or 0 if it gave none.
func refusal(err error) jetstream.ErrorCode {
	if refused, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refused.ErrorCode
	}
	return 0
}

// Fits reports whether a message is within the size limits of the server and the stream.
func (s *Stream) Fits(m Message) bool { return m.nats().Size()+ownHeaders <= s.maxSize }

// Append stores all the messages directly after a sequence number, or none. After
// an error other than ErrStreamMoved and ErrRefused they may yet be stored there.
//
// To send messages without waiting, each with the number that it expects, would not do:
// if another writer took the place of the first, the second would be let in without it.
func (s *Stream) Append(ctx context.Context, after uint64, messages []Message) error {
	ctx, cancel := context.WithTimeout(ctx, streamTimeout)
	defer cancel()
	batch := rand.Text()
	var err error
	for i := 0; i < len(messages) && err == nil; i++ {
		msg := messages[i].nats()
		msg.Header = maps.Clone(msg.Header)
		if i == 0 {
			msg.Header.Set(server.JSExpectedLastSeq, strconv.FormatUint(after, 10))
		}
		if len(messages) > 1 {
			msg.Header.Set(server.JSBatchId, batch)
			msg.Header.Set(server.JSBatchSeq, strconv.Itoa(i+1))
		}
		if i < len(messages)-1 {
			err = s.js.Conn().PublishMsg(msg)
			continue
		}
		if i > 0 {
			msg.Header.Set(server.JSBatchCommit, "1")
		}
		_, err = s.js.PublishMsg(ctx, msg, jetstream.WithRetryAttempts(0))
	}
	switch refusal(err) {
	case 0:
		return err
	case jetstream.JSErrCodeStreamWrongLastSequence, jetstream.JSErrCodeStreamWrongLastSequenceConstant:
		return ErrStreamMoved
	}
	return fmt.Errorf("%w: %w", ErrRefused, err)
}

// Read returns n messages from a sequence number on, up to Last at most. One that was removed is nil.
func (s *Stream) Read(ctx context.Context, from uint64, n int) ([]*Message, error) {
	ctx, cancel := context.WithTimeout(ctx, streamTimeout)
	defer cancel()
	messages, errs := make([]*Message, n), make([]error, n)
	var reading sync.WaitGroup
	for i := range n {
		if sequence := from + uint64(i); sequence >= s.First {
			reading.Go(func() { messages[i], errs[i] = s.read(ctx, sequence) })
		}
	}
	reading.Wait()
	for _, err := range errs {
		if err != nil {
			return nil, fmt.Errorf("read the stream back: %w", err)
		}
	}
	return messages, nil
}

func (s *Stream) read(ctx context.Context, sequence uint64) (*Message, error) {
	msg, err := s.stream.GetMsg(ctx, sequence)
	switch {
	case err == nil:
		return &Message{msg.Subject, msg.Header, msg.Data}, nil
	case !errors.Is(err, jetstream.ErrMsgNotFound):
		return nil, err
	case s.whole: // it went a moment ago, or the server that says so is no longer the leader
		return nil, ErrStreamMoved
	}
	return nil, nil
}
