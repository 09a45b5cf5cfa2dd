package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

// loadTimeout bounds the first reading of a whole bucket.
const loadTimeout = time.Minute

var (
	// ErrBucketLost means that a bucket was deleted or purged since it was opened.
	ErrBucketLost = errors.New("the bucket was deleted or emptied")
	// ErrOvertaken means that a key has changed since the revision that a write named. Nothing was stored.
	ErrOvertaken = errors.New("another writer has changed the key")
)

// Key names a value of a bucket. Its parts may be any text.
type Key struct{ Group, Name string }

// epochKey is written once, so its revision changes only with a purge.
var epochKey = Key{"bucket", "epoch"}

func (k Key) String() string {
	return strings.ReplaceAll(Escape(k.Group)+"."+Escape(k.Name), "%", "=")
}

func parseKey(text string) Key {
	group, name, _ := strings.Cut(strings.ReplaceAll(text, "=", "%"), ".")
	return Key{Unescape(group), Unescape(name)}
}

// Value is what a bucket has under a key. A key that was removed keeps a revision.
type Value struct {
	Data     []byte
	Revision uint64
	Present  bool
}

// BucketOptions say how to follow a bucket.
type BucketOptions struct {
	// Bulky names the groups whose data stays out of memory, and is read with Fetch.
	Bulky func(group string) bool
	// Changed is called after each change, and for each key that is there at first. It must not block.
	Changed func(Key, Value)
}

// Bucket is a key-value bucket of JetStream, with a copy in memory that follows it.
// Reads come from the copy. Every write names the revision that it replaces.
type Bucket struct {
	// ID tells it from earlier buckets of its name, and from itself before a purge.
	ID string

	created time.Time
	js      jetstream.JetStream
	kv      jetstream.KeyValue
	options BucketOptions
	stop    context.CancelFunc

	asking  chan struct{} // one question to the server at a time; guards askedAt
	askedAt time.Time

	mu       sync.RWMutex
	groups   map[string]map[string]Value
	keys     uint64
	seen     uint64
	advanced chan struct{}
	lost     bool
}

// OpenBucket makes a bucket if there is none, and reads all of it. It is followed until Close, or until ctx ends.
func (g *Gateway) OpenBucket(ctx context.Context, name string, options BucketOptions) (*Bucket, error) {
	js, err := g.jetStream()
	if err != nil {
		return nil, err
	}
	b := &Bucket{js: js, options: options, asking: make(chan struct{}, 1), groups: map[string]map[string]Value{}, advanced: make(chan struct{})}
	ctx, b.stop = context.WithCancel(ctx)
	if b.kv, err = findOrMake(ctx, g, name, js.KeyValue, b.create); err == nil {
		err = b.open(ctx)
	}
	if err == nil {
		err = b.load(ctx)
	}
	epoch := b.Get(epochKey).Revision
	if b.ID = fmt.Sprintf("%d-%d", b.created.UnixNano(), epoch); err == nil && epoch == 0 {
		err = ErrBucketLost
	}
	if err != nil {
		b.stop()
		return nil, fmt.Errorf("open the bucket %s: %w", name, err)
	}
	return b, nil
}

func (b *Bucket) create(ctx context.Context, name string) (jetstream.KeyValue, error) {
	config := jetstream.KeyValueConfig{Bucket: name, Replicas: 3}
	kv, err := b.js.CreateKeyValue(ctx, config)
	if refusal(err) == jetstream.ErrorCode(server.JSStreamReplicasNotSupportedErr) {
		config.Replicas = 1
		return b.js.CreateKeyValue(ctx, config)
	}
	return kv, err
}

func (b *Bucket) open(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, streamTimeout)
	defer cancel()
	if _, err := b.Put(ctx, epochKey, nil, 0); err != nil && !errors.Is(err, ErrOvertaken) {
		return err
	}
	info, err := b.info(ctx)
	if err == nil {
		b.created, b.seen = info.Created, info.State.LastSeq
	}
	return err
}

func (b *Bucket) info(ctx context.Context) (*jetstream.StreamInfo, error) {
	stream, err := b.js.Stream(ctx, "KV_"+b.kv.Bucket())
	if err != nil {
		return nil, err
	}
	return stream.CachedInfo(), nil
}

func (b *Bucket) load(ctx context.Context) error {
	// The library would wait for ever for the last keys of a bucket that is deleted meanwhile.
	stalled, began := time.AfterFunc(streamTimeout, b.stop), time.Now()
	defer stalled.Stop()
	watcher, err := b.kv.WatchAll(ctx)
	if err != nil {
		return err
	}
	loaded := make(chan struct{})
	go func() {
		loading := true
		for entry := range watcher.Updates() {
			if entry != nil {
				b.take(entry)
			} else if loading {
				loading = false
				close(loaded)
			}
			if loading && time.Since(began) < loadTimeout {
				stalled.Reset(streamTimeout)
			}
		}
		b.lose()
	}()
	select {
	case <-loaded:
		return nil
	case <-ctx.Done():
		return errors.New("its keys have stopped coming")
	}
}

func (b *Bucket) take(entry jetstream.KeyValueEntry) {
	key, value := parseKey(entry.Key()), Value{Revision: entry.Revision(), Present: entry.Operation() == jetstream.KeyValuePut}
	if key.String() != entry.Key() { // someone else's, which must count as a key all the same
		key = Key{Name: entry.Key()}
	}
	if value.Present && !b.options.Bulky(key.Group) {
		value.Data = entry.Value()
	}
	b.mu.Lock()
	if b.groups[key.Group] == nil {
		b.groups[key.Group] = map[string]Value{}
	}
	if b.groups[key.Group][key.Name].Revision == 0 {
		b.keys++
	}
	b.groups[key.Group][key.Name] = value
	b.mu.Unlock()
	b.options.Changed(key, value)

	b.mu.Lock()
	defer b.mu.Unlock()
	b.seen = max(b.seen, value.Revision)
	close(b.advanced)
	b.advanced = make(chan struct{})
}

func (b *Bucket) lose() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lost = true
	close(b.advanced)
	b.advanced = make(chan struct{})
}

// Close stops following. The copy can still be read.
func (b *Bucket) Close() {
	b.lose()
	b.stop()
}

// CatchUp returns once the copy has every write that had answered before the call.
// That takes one round trip, which the calls that wait for it share.
func (b *Bucket) CatchUp(ctx context.Context) error {
	arrived := time.Now()
	ctx, cancel := context.WithTimeout(ctx, streamTimeout)
	defer cancel()
	select {
	case b.asking <- struct{}{}:
		defer func() { <-b.asking }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if b.askedAt.After(arrived) {
		return nil
	}
	if !b.js.Conn().IsConnected() {
		return errNoConnection
	}
	began := time.Now()
	b.mu.RLock()
	seenBefore := b.seen
	b.mu.RUnlock()
	info, err := b.info(ctx)
	if errors.Is(err, jetstream.ErrStreamNotFound) || err == nil && (!info.Created.Equal(b.created) || info.State.LastSeq < seenBefore) {
		b.Close()
		return ErrBucketLost
	}
	if err == nil {
		err = b.reach(ctx, info.State)
	}
	if err == nil {
		b.askedAt = began
	}
	return err
}

func (b *Bucket) reach(ctx context.Context, state jetstream.StreamState) error {
	for {
		b.mu.RLock()
		seen, keys, lost, advanced := b.seen, b.keys, b.lost, b.advanced
		b.mu.RUnlock()
		if lost || seen == state.LastSeq && keys != state.NumSubjects { // a purge tells no watcher
			b.Close()
			return ErrBucketLost
		}
		if seen >= state.LastSeq {
			return nil
		}
		select {
		case <-advanced:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Get reads a key from the copy. The caller must not change the data.
func (b *Bucket) Get(key Key) Value {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.groups[key.Group][key.Name]
}

// Group reads a whole group from the copy, by name.
func (b *Bucket) Group(group string) map[string]Value {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return maps.Clone(b.groups[group])
}

// Groups lists the groups of the copy that begin with a prefix.
func (b *Bucket) Groups(prefix string) (groups []string) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for group := range b.groups {
		if strings.HasPrefix(group, prefix) {
			groups = append(groups, group)
		}
	}
	return groups
}

// Fetch reads a key's data from the server.
func (b *Bucket) Fetch(ctx context.Context, key Key) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, streamTimeout)
	defer cancel()
	entry, err := b.kv.Get(ctx, key.String())
	if err != nil {
		return nil, err
	}
	return entry.Value(), nil
}

// Put stores data under a key that is still at a revision, which is 0 if it never had one. It returns the new revision.
func (b *Bucket) Put(ctx context.Context, key Key, data []byte, revision uint64) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, streamTimeout)
	defer cancel()
	revision, err := b.kv.Update(ctx, key.String(), data, revision)
	return revision, overtaken(err)
}

// Remove deletes a key that is still at a revision.
func (b *Bucket) Remove(ctx context.Context, key Key, revision uint64) error {
	ctx, cancel := context.WithTimeout(ctx, streamTimeout)
	defer cancel()
	return overtaken(b.kv.Delete(ctx, key.String(), jetstream.LastRevision(revision)))
}

func overtaken(err error) error {
	if errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
		return ErrOvertaken
	}
	return err
}
