package directory

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/cluster"
)

// writesAtOnce hides the round trips of a rebuild.
const writesAtOnce = 64

// marker says that all of a cell's entries are in a bucket. It names the bucket,
// or one that was on its way while the bucket was replaced would vouch for an empty one.
func marker(b *cluster.Bucket) []byte { return fmt.Appendf(nil, `{"bucket":%q}`, b.ID) }

func completed(b *cluster.Bucket, clusterID string) bool {
	return covers(b.Get(keyOf(clusterID, cellKind, markerName)).Data, marker(b))
}

// source is a kind, with its entries as of the last version that was asked for.
type source struct {
	Kind

	mu      sync.Mutex
	version string
	entries map[string][]byte
}

func (d *Directory) source(kind string) *source {
	for _, s := range d.sources {
		if s.Name == kind {
			return s
		}
	}
	return nil
}

// current returns the entries as they are now. Nobody changes the map.
func (s *source) current(ctx context.Context) (map[string][]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	version, err := s.Version(ctx)
	if err != nil || s.entries != nil && version == s.version {
		return s.entries, err
	}
	entries, err := s.Entries(ctx)
	if err == nil {
		s.version, s.entries = version, entries
	}
	return entries, err
}

// publication is a state in which the bucket was found to agree with the cell.
type publication struct {
	bucket   *cluster.Bucket
	changes  uint64
	versions string
}

// Publish brings the bucket up to date after a change, so that the next request to
// any cell sees that. If it cannot do so soon, the next round does.
func (d *Directory) Publish(ctx context.Context) {
	if d.Alone() { // the next round does it, and meeting a cell brings that on
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*patience)
	defer cancel()
	// Another node may have marked a new bucket as complete before this one has opened it.
	for ctx.Err() == nil && !d.unusable.Load() {
		if b := d.catchUp(ctx); b != nil && d.publish(ctx, b) == nil {
			return
		}
		d.hurry()
		time.Sleep(shortestRound)
	}
}

// publish writes until the bucket agrees with the cell, and then the marker. Any number of nodes may do so at once.
func (d *Directory) publish(ctx context.Context, b *cluster.Bucket) error {
	select {
	case d.publishing <- struct{}{}:
		defer func() { <-d.publishing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for {
		now := publication{bucket: b, changes: d.ownChanges.Load()}
		for _, s := range d.sources {
			version, err := s.Version(ctx)
			if err != nil {
				return err
			}
			now.versions += version + "\n"
		}
		if now == d.published {
			return nil
		}
		steps, err := d.plan(ctx, b)
		if err != nil {
			return err
		}
		if len(steps) == 0 {
			if err := d.mark(ctx, b); err != nil {
				return err
			}
			d.published = now
			return nil
		}
		if err = d.apply(ctx, b, steps); err == nil {
			err = b.CatchUp(ctx)
		}
		if err != nil {
			return err
		}
	}
}

func (d *Directory) mark(ctx context.Context, b *cluster.Bucket) error {
	key := keyOf(d.cfg.ClusterID, cellKind, markerName)
	if stored := b.Get(key); !covers(stored.Data, marker(b)) {
		if _, err := b.Put(ctx, key, marker(b), stored.Revision); !errors.Is(err, cluster.ErrOvertaken) {
			return err
		}
	}
	return nil
}

// write replaces the value that a key has at a revision.
type write struct {
	key      cluster.Key
	revision uint64
	data     []byte
	load     func(ctx context.Context, name string) ([]byte, error)
	remove   bool
}

// plan returns the writes that the bucket lacks, in steps that must follow each other.
//
// It reads the revisions before the entries. So a value that is newer than
// these entries has a later revision, and a write that comes late fails.
func (d *Directory) plan(ctx context.Context, b *cluster.Bucket) ([][]write, error) {
	var additions, removals [][]write
	for _, s := range slices.Backward(d.sources) { // what an entry names is read after it, and so is not missed
		group := groupOf(d.cfg.ClusterID, s.Name)
		stored := b.Group(group)
		entries, err := s.current(ctx)
		if err != nil {
			return nil, err
		}
		var add, remove []write
		for name, data := range entries {
			if have := stored[name]; !have.Present || s.Load == nil && !covers(have.Data, data) {
				add = append(add, write{key: cluster.Key{Group: group, Name: name}, revision: have.Revision, data: data, load: s.Load})
			}
		}
		for name, have := range stored {
			if _, wanted := entries[name]; have.Present && !wanted {
				remove = append(remove, write{key: cluster.Key{Group: group, Name: name}, revision: have.Revision, remove: true})
			}
		}
		additions, removals = slices.Insert(additions, 0, add), append(removals, remove)
	}
	return slices.DeleteFunc(append(additions, removals...), func(step []write) bool { return len(step) == 0 }), nil
}

// apply passes over what another node has written meanwhile. Each takes the keys in its own order, so they share a rebuild.
func (d *Directory) apply(ctx context.Context, b *cluster.Bucket, steps [][]write) error {
	for _, step := range steps {
		writing, ctx := errgroup.WithContext(ctx)
		writing.SetLimit(writesAtOnce)
		for _, w := range step {
			if ctx.Err() != nil {
				break
			}
			writing.Go(func() error {
				if b.Get(w.key).Revision != w.revision {
					return nil
				}
				if err := w.do(ctx, b); !errors.Is(err, cluster.ErrOvertaken) {
					return err
				}
				return nil
			})
		}
		if err := writing.Wait(); err != nil {
			return err
		}
	}
	return nil
}

func (w write) do(ctx context.Context, b *cluster.Bucket) (err error) {
	if w.remove {
		return b.Remove(ctx, w.key, w.revision)
	}
	if w.load != nil {
		if w.data, err = w.load(ctx, w.key.Name); err != nil {
			return err
		}
	}
	_, err = b.Put(ctx, w.key, w.data, w.revision)
	return err
}

// covers reports whether stored JSON says all that wanted does. It may have more fields, from a newer Cairn.
func covers(stored, wanted []byte) bool {
	if bytes.Equal(stored, wanted) {
		return true
	}
	var have, want any
	return json.Unmarshal(stored, &have) == nil && json.Unmarshal(wanted, &want) == nil && includes(have, want)
}

func includes(have, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		have, ok := have.(map[string]any)
		return ok && !slices.ContainsFunc(slices.Collect(maps.Keys(want)), func(field string) bool {
			value, found := have[field]
			return !found || !includes(value, want[field])
		})
	case []any:
		have, ok := have.([]any)
		return ok && slices.EqualFunc(have, want, includes)
	}
	return have == want
}
