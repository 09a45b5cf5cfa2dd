// Package directory lets the cells on one NATS find each other's entries.
//
// A Cell is one git directory with its nodes. It has entries of several Kinds,
// all derived from that directory, and keeps a copy of them in a key-value bucket
// of JetStream. The bucket is only a cache. A cell writes its marker last, and a
// reader that finds none asks the cell, so losing the bucket changes no answer.
//
// Nothing in an entry is secret, and a value only ever gains fields.
package directory

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cairnrepo/cairn/cluster"
)

// BucketName is the bucket that all cells share.
const BucketName = "cairn-directory"

const (
	// Round is how often a node compares its cell's entries with the bucket. A change that it makes itself does not wait for that.
	Round = time.Second
	// shortestRound holds however often a node is woken.
	shortestRound = 20 * time.Millisecond
	// patience is how long a request waits for the bucket, or for another cell's answer.
	patience = time.Second
)

// A cell's keys are <cluster id>-<kind>.<name>, and these two have the kind "cell".
const (
	cellKind   = "cell"
	cardName   = "card"
	markerName = "completed"
)

func groupOf(clusterID, kind string) string { return clusterID + "-" + kind }

func keyOf(clusterID, kind, name string) cluster.Key {
	return cluster.Key{Group: groupOf(clusterID, kind), Name: name}
}

func splitGroup(group string) (clusterID, kind string) {
	clusterID, kind, _ = strings.Cut(group, "-")
	return clusterID, kind
}

// Kind is one sort of entry. Kinds are published in the order of Config.Kinds,
// and their old entries removed in reverse, so an entry may name one of an earlier kind.
type Kind struct {
	// Name is a word other than "cell".
	Name string
	// Version changes whenever the entries may have. It is asked every Round, so it must be cheap.
	Version func(ctx context.Context) (string, error)
	// Entries returns all of this cell's, by name, no older than the last Version. Each is
	// a JSON object that leaves out no field, since an absent one is taken for a newer Cairn's.
	Entries func(ctx context.Context) (map[string][]byte, error)
	// Load, if set, makes the kind one of bodies: any bytes, up to MaxBody, that never change under
	// their name. Entries then gives the names alone, and no node keeps other cells' bodies in memory.
	Load func(ctx context.Context, name string) ([]byte, error)
}

// MaxBody is the size of the largest entry. It fits into the 1 MiB that NATS allows by default.
const MaxBody = 1000 << 10

// Config says which cell a node belongs to.
type Config struct {
	Cell, ClusterID string
	// Secret, if set, is shared by all cells. Those that lack it are ignored.
	Secret string
	// Gateway is nil without an external NATS. The cell is then alone.
	Gateway *cluster.Gateway
	// Nodes lists the cell's own. Work on a git directory outside any node has none.
	Nodes func() ([]cluster.Member, error)
	Kinds []Kind
	Log   *slog.Logger
}

// Directory is a node's view of all cells.
type Directory struct {
	cfg     Config
	sources []*source
	calls   sync.Map // Handler, by verb

	// bucket is the last one that was opened, and former holds the entries of cells that have not filled that yet.
	bucket   atomic.Pointer[cluster.Bucket]
	former   sync.Map    // *cluster.Bucket, by cluster id
	live     atomic.Bool // bucket is being followed
	unusable atomic.Bool // the last two tries to open one have failed

	// informedAt is when the other cells will have made themselves known, after a start without NATS.
	informedAt atomic.Pointer[time.Time]

	cells     roster
	listeners atomic.Pointer[[]func(kind, name string)]

	ownChanges atomic.Uint64 // to this cell's keys in the bucket
	publishing chan struct{} // one publication at a time; guards published
	published  publication

	wake chan struct{}
}

// New returns a directory that knows no other cell until it is started.
func New(cfg Config) *Directory {
	d := &Directory{cfg: cfg, publishing: make(chan struct{}, 1), wake: make(chan struct{}, 1)}
	if d.cells.ownName = cfg.Cell; cfg.Nodes == nil {
		d.cfg.Nodes = func() ([]cluster.Member, error) { return nil, nil }
	}
	d.listeners.Store(new([]func(kind, name string)))
	for _, kind := range cfg.Kinds {
		d.sources = append(d.sources, &source{Kind: kind})
	}
	d.Handle(entryVerb, d.answerEntry)
	d.Handle(listVerb, d.answerList)
	d.Handle(statusVerb, d.answerStatus)
	return d
}

// Name is that of this node's cell.
func (d *Directory) Name() string { return d.cfg.Cell }

// ID is that of this node's cluster.
func (d *Directory) ID() string { return d.cfg.ClusterID }

// Connected reports whether there can be other cells at all.
func (d *Directory) Connected() bool { return d.cfg.Gateway != nil }

// Uninformed reports whether there may be cells that this node has never had the chance to hear of.
func (d *Directory) Uninformed() bool {
	at := d.informedAt.Load()
	return d.Connected() && (at == nil || time.Now().Before(*at))
}

// OnChange calls fn, which must not block, when another cell's entry changes in the bucket. Call it before Start.
func (d *Directory) OnChange(fn func(kind, name string)) {
	d.listeners.Store(new(append(*d.listeners.Load(), fn)))
}

// Start publishes and follows until its result is called. It returns when the
// cells know of each other, or after a second if NATS does not say.
func (d *Directory) Start(ctx context.Context) (stop func()) {
	if !d.Connected() {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	introduced := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() { d.cfg.Gateway.ServeCells(ctx, d.answer, d.hear) })
	running.Go(func() { d.run(ctx, sync.OnceFunc(func() { close(introduced) })) })
	select {
	case <-introduced:
	case <-time.After(patience):
	}
	return func() {
		cancel()
		running.Wait()
	}
}

func (d *Directory) hurry() {
	select {
	case d.wake <- struct{}{}:
	default:
	}
}

func (d *Directory) run(ctx context.Context, introduced func()) {
	var reported string
	var failedBefore bool
	for rounds := 0; ctx.Err() == nil; rounds++ {
		err := d.round(ctx, introduced)
		d.unusable.Store(failedBefore && !d.live.Load())
		if failedBefore = !d.live.Load(); err != nil && ctx.Err() == nil {
			d.greet(rounds == 0)
			if !d.Alone() && err.Error() != reported {
				reported = err.Error()
				d.cfg.Log.Warn("cannot use the tenant directory; cells ask each other until it works", "error", err)
			}
		} else {
			reported = ""
		}
		if d.informedAt.Load() == nil && d.cfg.Gateway.Connected() {
			d.informedAt.Store(new(time.Now().Add(time.Duration(min(rounds, 3)) * Round)))
		}
		introduced()
		next := time.After(Round)
		time.Sleep(shortestRound)
		select {
		case <-ctx.Done():
		case <-d.wake:
		case <-next:
		}
	}
}

func (d *Directory) round(ctx context.Context, introduced func()) error {
	if b := d.bucket.Load(); b != nil && d.live.Load() && b.CatchUp(ctx) != nil {
		d.live.Store(false)
		b.Close()
	}
	if !d.live.Load() {
		if err := d.open(ctx); err != nil {
			return err
		}
	}
	b := d.bucket.Load()
	d.former.Range(func(id, _ any) bool {
		if completed(b, id.(string)) {
			d.former.Delete(id)
		}
		return true
	})
	if err := d.publishCard(ctx, b); err != nil {
		return err
	}
	introduced()
	return d.publish(ctx, b)
}

func (d *Directory) open(ctx context.Context) error {
	b, err := d.cfg.Gateway.OpenBucket(ctx, BucketName, cluster.BucketOptions{Bulky: d.bulky, Changed: d.changed})
	if err != nil {
		return err
	}
	if old := d.bucket.Load(); old != nil {
		for _, cell := range d.Others() {
			d.former.LoadOrStore(cell.ID, old)
		}
	}
	d.bucket.Store(b)
	d.live.Store(true)
	return nil
}

// bulky is also true of the kinds of a newer Cairn, which this one never reads.
func (d *Directory) bulky(group string) bool {
	_, kind := splitGroup(group)
	s := d.source(kind)
	return kind != cellKind && (s == nil || s.Load != nil)
}

func (d *Directory) changed(key cluster.Key, value cluster.Value) {
	switch id, kind := splitGroup(key.Group); {
	case id == d.cfg.ClusterID:
		d.ownChanges.Add(1)
	case kind == cellKind && key.Name == cardName && value.Present:
		d.meet(id, value.Data)
	case kind == cellKind && key.Name == cardName:
		d.cells.drop(id)
		d.former.Delete(id)
	case kind != cellKind:
		for _, fn := range *d.listeners.Load() {
			fn(kind, key.Name)
		}
	}
}

// catchUp returns the bucket if its copy is up to date, and otherwise nil.
func (d *Directory) catchUp(ctx context.Context) *cluster.Bucket {
	if !d.live.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	b := d.bucket.Load()
	if b.CatchUp(ctx) != nil {
		d.hurry()
		return nil
	}
	return b
}
