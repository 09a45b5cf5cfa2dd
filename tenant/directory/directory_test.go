package directory

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cluster"
)

type broker struct {
	t   testing.TB
	url string
	js  jetstream.JetStream
	ids atomic.Int32
}

func newBroker(t testing.TB, withJetStream bool) *broker {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: -1, NoSigs: true, JetStream: withJetStream, StoreDir: t.TempDir()})
	require.NoError(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	require.True(t, s.ReadyForConnections(time.Minute))
	conn, err := nats.Connect(s.ClientURL())
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	return &broker{t: t, url: s.ClientURL(), js: js}
}

// truth stands for a cell's git directory. A "thing" is a number, and a "body" is its own name.
type truth struct {
	*broker
	name, id, secret, dir string

	mu      sync.Mutex
	version int
	things  map[string][]byte
	bodies  map[string][]byte
}

type thing struct {
	N int `json:"n"`
}

func (b *broker) cell(name string) *truth {
	return &truth{broker: b, name: name, id: fmt.Sprintf("%04x", b.ids.Add(1)), dir: b.t.TempDir(), things: map[string][]byte{}, bodies: map[string][]byte{}}
}

func (c *truth) change(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
	c.version++
}

func (c *truth) set(name string, n int) {
	c.change(func() { c.things[name] = fmt.Appendf(nil, `{"n":%d}`, n) })
}

func (c *truth) kind(name string, of map[string][]byte) Kind {
	return Kind{
		Name: name,
		Version: func(context.Context) (string, error) {
			c.mu.Lock()
			defer c.mu.Unlock()
			return strconv.Itoa(c.version), nil
		},
		Entries: func(context.Context) (map[string][]byte, error) {
			c.mu.Lock()
			defer c.mu.Unlock()
			return maps.Clone(of), nil
		},
	}
}

// node returns a directory that is not started, and what cuts it off.
func (c *truth) node() (*Directory, func()) {
	log := slog.New(slog.DiscardHandler)
	n, err := cluster.Join(cluster.Config{
		Dir: c.dir, ClusterID: c.id, Secret: make([]byte, cluster.SecretSize), Name: fmt.Sprint("n", c.ids.Add(1)),
		NATS: cluster.External{URL: c.url}, Log: log,
	})
	require.NoError(c.t, err)
	leave := func() { assert.NoError(c.t, n.Close()) }
	c.t.Cleanup(leave)
	bodies := c.kind("body", c.bodies)
	bodies.Load = func(_ context.Context, name string) ([]byte, error) { return []byte(name), nil }
	return New(Config{
		Cell: c.name, ClusterID: c.id, Secret: c.secret, Gateway: n.Gateway(), Nodes: n.Nodes, Log: log,
		Kinds: []Kind{bodies, c.kind("thing", c.things)},
	}), leave
}

func (c *truth) start() (d *Directory, kill func()) {
	d, leave := c.node()
	stop := d.Start(c.t.Context())
	kill = func() { stop(); leave() }
	c.t.Cleanup(kill)
	return d, kill
}

func eventually(t testing.TB, check func(t *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, time.Minute, 10*time.Millisecond)
}

// settle waits until each node has every cell's marker.
func settle(t testing.TB, nodes ...*Directory) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		for _, d := range nodes {
			b := d.catchUp(t.Context())
			require.NotNil(c, b)
			for _, other := range nodes {
				require.True(c, completed(b, other.ID()))
			}
		}
	})
}

func look(d *Directory, name string) map[string]int {
	found := map[string]int{}
	for _, e := range Lookup[thing](context.Background(), d, "thing", name) {
		found[e.Cell.Name] = e.Value.N
	}
	return found
}

func TestEveryLookupIsRightWhateverHappensToTheBucket(t *testing.T) {
	b := newBroker(t, true)
	eu := b.cell("eu")
	first, _ := eu.start()
	second, _ := eu.start()
	reader, _ := b.cell("us").start()
	settle(t, first, second, reader)

	names := []string{"acme", "Acme", "a.b", "a=2Eb", "a%b", "東京", "_x", "*", "a b", "completed"}
	random, model := rand.New(rand.NewPCG(9, 9)), map[string]map[string]int{}
	backAt := -1 // the step by which a deleted bucket is rebuilt, so that most steps have one
	for step := range 300 {
		if step == backAt {
			settle(t, first, second, reader)
		}
		name := names[random.IntN(len(names))]
		switch n := random.IntN(100); {
		case n < 2 && step >= backAt:
			require.NoError(t, b.js.DeleteKeyValue(t.Context(), BucketName))
			backAt = step + 10
		case n < 4 && step >= backAt:
			stream, err := b.js.Stream(t.Context(), "KV_"+BucketName)
			require.NoError(t, err)
			require.NoError(t, stream.Purge(t.Context()))
		case n < 30:
			eu.change(func() { delete(eu.things, name) })
			delete(model, name)
		default:
			eu.set(name, step)
			model[name] = map[string]int{"eu": step}
		}
		[]*Directory{first, second}[step%2].Publish(t.Context())
		for _, asked := range []string{name, names[random.IntN(len(names))]} {
			require.True(t, maps.Equal(model[asked], look(reader, asked)), "step %d: %q", step, asked)
		}
	}
	settle(t, first, second, reader)
	require.Len(t, reader.List(t.Context(), "thing", reader.Others()...)[0].Entries, len(model))
}

func TestALateWriterReplacesNothing(t *testing.T) {
	b := newBroker(t, true)
	eu := b.cell("eu")
	eu.set("kept", 1)
	eu.set("back", 1)
	prompt, _ := eu.start()
	reader, _ := b.cell("us").start()
	settle(t, prompt, reader)

	// The late one's copy of the bucket has stopped, so only the server can refuse it.
	late, _ := eu.node()
	require.NoError(t, late.open(t.Context()))
	stale := late.bucket.Load()
	stale.Close()
	eu.set("kept", 2)
	eu.set("brief", 2)
	eu.change(func() { delete(eu.things, "back") })
	steps, err := late.plan(t.Context(), stale)
	require.NoError(t, err)
	prompt.Publish(t.Context())

	eu.set("kept", 3)
	eu.set("back", 3)
	eu.change(func() { delete(eu.things, "brief") })
	prompt.Publish(t.Context())
	tried := 0
	for _, step := range steps {
		for _, w := range step {
			require.ErrorIs(t, w.do(t.Context(), stale), cluster.ErrOvertaken, w.key)
			tried++
		}
	}
	require.Equal(t, 3, tried)
	assert.Equal(t, map[string]int{"eu": 3}, look(reader, "kept"))
	assert.Equal(t, map[string]int{"eu": 3}, look(reader, "back"))
	assert.Empty(t, look(reader, "brief"))
}

func TestBodiesComeFirstAndTheMarkerLast(t *testing.T) {
	b := newBroker(t, true)
	eu := b.cell("eu")
	for i := range 200 {
		eu.set(strconv.Itoa(i), i)
		eu.bodies[strconv.Itoa(i)] = nil
	}
	writer, _ := eu.start()
	reader, _ := b.cell("us").start()
	settle(t, writer, reader)
	bucket := reader.bucket.Load()
	revisions := func(kind string) (first, last uint64) {
		first = 1 << 62
		for _, value := range bucket.Group(groupOf(eu.id, kind)) {
			first, last = min(first, value.Revision), max(last, value.Revision)
		}
		return first, last
	}
	_, lastBody := revisions("body")
	firstThing, lastThing := revisions("thing")
	assert.Less(t, lastBody, firstThing)
	assert.Less(t, lastThing, bucket.Get(keyOf(eu.id, cellKind, markerName)).Revision)

	assert.Nil(t, bucket.Get(keyOf(eu.id, "body", "7")).Data, "bodies stay out of memory")
	for name, want := range map[string]string{"7": "7", "none": ""} {
		body, err := reader.Body(t.Context(), reader.Others()[0], "body", name)
		require.NoError(t, err)
		assert.Equal(t, want, string(body))
	}
}

func TestWithTheMarkerNobodyIsAsked(t *testing.T) {
	b := newBroker(t, true)
	eu := b.cell("eu")
	eu.set("acme", 1)
	writer, kill := eu.start()
	reader, _ := b.cell("us").start()
	settle(t, writer, reader)
	var asked atomic.Int32
	writer.Handle(entryVerb, func(ctx context.Context, call Call) ([]byte, error) {
		asked.Add(1)
		return writer.answerEntry(ctx, call)
	})
	assert.Empty(t, look(reader, "nobody"))
	assert.Equal(t, map[string]int{"eu": 1}, look(reader, "acme"))
	assert.Zero(t, asked.Load())

	// What a cell that is down has said outlasts the bucket, until it is forgotten.
	require.ErrorContains(t, reader.Forget(t.Context(), eu.id), "is running")
	kill()
	require.NoError(t, b.js.DeleteKeyValue(t.Context(), BucketName))
	assert.Equal(t, map[string]int{"eu": 1}, look(reader, "acme"))
	settle(t, reader)
	assert.Equal(t, map[string]int{"eu": 1}, look(reader, "acme"))
	require.NoError(t, reader.Forget(t.Context(), eu.id))
	assert.True(t, reader.Alone())
}

func TestWithoutJetStreamCellsAskEachOther(t *testing.T) {
	b := newBroker(t, false)
	eu := b.cell("eu")
	for i := range 3000 { // more than one page
		eu.set(strings.Repeat("x", 200)+strconv.Itoa(i), i)
	}
	eu.set("acme", 1)
	eu.start()
	reader, _ := b.cell("us").start()
	eventually(t, func(t *assert.CollectT) { assert.Equal(t, map[string]int{"eu": 1}, look(reader, "acme")) })
	assert.Empty(t, look(reader, "nobody"))
	assert.Len(t, reader.List(t.Context(), "thing", reader.Others()...)[0].Entries, 3001)
}

func TestFieldsOfANewerVersionStay(t *testing.T) {
	b := newBroker(t, true)
	eu := b.cell("eu")
	eu.set("acme", 1)
	eu.set("wrong", 1)
	writer, _ := eu.start()
	reader, _ := b.cell("us").start()
	settle(t, writer, reader)
	kv, err := b.js.KeyValue(t.Context(), BucketName)
	require.NoError(t, err)
	newer, err := kv.PutString(t.Context(), keyOf(eu.id, "thing", "acme").String(), `{"colour":"red","n":1}`)
	require.NoError(t, err)
	for _, key := range []string{keyOf(eu.id, "thing", "wrong").String(), keyOf(eu.id, "thing", "ghost").String(), "someone.elses.key"} {
		_, err = kv.PutString(t.Context(), key, `{"n":2}`)
		require.NoError(t, err)
	}
	writer.Publish(t.Context())
	assert.Equal(t, map[string]int{"eu": 1}, look(reader, "acme"))
	assert.Equal(t, map[string]int{"eu": 1}, look(reader, "wrong"))
	assert.Empty(t, look(reader, "ghost"))
	assert.Equal(t, newer, reader.catchUp(t.Context()).Get(keyOf(eu.id, "thing", "acme")).Revision)
}

func TestACellActsOnlyOnWhatIsMeantForIt(t *testing.T) {
	b := newBroker(t, true)
	var nodes []*Directory
	for _, c := range [][2]string{{"eu", "shared"}, {"us", "shared"}, {"asia", "shared"}, {"stranger", "other"}, {"eu", "shared"}} {
		cell := b.cell(c[0])
		cell.secret = c[1]
		d, _ := cell.start()
		nodes = append(nodes, d)
	}
	settle(t, nodes...)
	eu, us, asia, twin := nodes[0], nodes[1], nodes[2], nodes[4]
	require.Len(t, us.Others(), 2, "neither the stranger nor the younger of two namesakes counts")
	toEU, _ := us.Cell(t.Context(), "eu")
	require.Equal(t, eu.ID(), toEU.ID)
	survey, err := us.Survey(t.Context())
	require.NoError(t, err)
	for _, s := range survey {
		assert.Equal(t, s.ID == twin.ID(), s.Ignored)
	}

	misdirected, err := json.Marshal(Call{To: asia.ID()})
	require.NoError(t, err)
	reply, err := b.js.Conn().Request("cairn-cells."+eu.ID()+"."+statusVerb, misdirected, time.Minute)
	require.NoError(t, err)
	assert.Contains(t, string(reply.Data), "not meant for this cell")

	seal, err := us.Seal(toEU, "test", thing{7})
	require.NoError(t, err)
	var got thing
	require.NoError(t, eu.Unseal(seal, "test", &got))
	assert.Equal(t, 7, got.N)
	assert.Error(t, asia.Unseal(seal, "test", &got))
	assert.Error(t, eu.Unseal(seal, "another purpose", &got))
	assert.Error(t, eu.Unseal("x"+seal, "test", &got))
}
