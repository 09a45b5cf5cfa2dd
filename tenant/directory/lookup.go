package directory

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/cairnrepo/cairn/cluster"
)

const entryVerb = "entry"

// Entry is one cell's value under a name.
type Entry[T any] struct {
	Cell  Cell
	Value T
}

type entryQuestion struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// Known returns the other cells' entries with a name as this node has them in memory,
// which may lag by a moment. A caller who is not content with them calls Lookup.
func Known[T any](d *Directory, kind, name string) []Entry[T] {
	cells := d.Others()
	values := make([][]byte, len(cells))
	if b := d.bucket.Load(); b != nil {
		for i, cell := range cells {
			values[i] = b.Get(keyOf(cell.ID, kind, name)).Data
		}
	}
	return decodeEntries[T](cells, values)
}

// Lookup returns the other cells' entries with a name as they are now. It costs one round trip
// to NATS. A cell without a marker is asked, and if it does not answer, its last known entry stands.
func Lookup[T any](ctx context.Context, d *Directory, kind, name string) []Entry[T] {
	b := d.catchUp(ctx)
	cells := d.Others()
	values := make([][]byte, len(cells))
	var asking sync.WaitGroup
	for i, cell := range cells {
		if b != nil && completed(b, cell.ID) {
			values[i] = b.Get(keyOf(cell.ID, kind, name)).Data
			continue
		}
		asking.Go(func() {
			var err error
			if values[i], err = d.Call(ctx, cell, entryVerb, entryQuestion{kind, name}); err != nil {
				values[i] = d.lastKnown(cell, kind, name)
			}
		})
	}
	asking.Wait()
	return decodeEntries[T](cells, values)
}

func decodeEntries[T any](cells []Cell, values [][]byte) (entries []Entry[T]) {
	for i, data := range values {
		if len(data) == 0 {
			continue
		}
		if e := (Entry[T]{Cell: cells[i]}); json.Unmarshal(data, &e.Value) == nil {
			entries = append(entries, e)
		}
	}
	return entries
}

// copyOf returns the best copy of a cell's entries that this node has, or nil.
func (d *Directory) copyOf(cell Cell) *cluster.Bucket {
	b := d.bucket.Load()
	if old, ok := d.former.Load(cell.ID); ok && !completed(b, cell.ID) {
		return old.(*cluster.Bucket)
	}
	return b
}

func (d *Directory) lastKnown(cell Cell, kind, name string) []byte {
	if b := d.copyOf(cell); b != nil {
		return b.Get(keyOf(cell.ID, kind, name)).Data
	}
	return nil
}

// Body returns another cell's entry of a kind that has Load. It is empty if the cell has none.
func (d *Directory) Body(ctx context.Context, cell Cell, kind, name string) ([]byte, error) {
	key := keyOf(cell.ID, kind, name)
	if b := d.bucket.Load(); d.live.Load() && b.Get(key).Present {
		fetching, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if data, err := b.Fetch(fetching, key); err == nil {
			return data, nil
		}
	}
	return d.Call(ctx, cell, entryVerb, entryQuestion{kind, name})
}

// answerEntry also takes the question as a sign that the bucket needs rebuilding.
func (d *Directory) answerEntry(ctx context.Context, call Call) ([]byte, error) {
	d.hurry()
	var q entryQuestion
	if err := json.Unmarshal(call.Body, &q); err != nil {
		return nil, err
	}
	s := d.source(q.Kind)
	if s == nil {
		return nil, nil
	}
	entries, err := s.current(ctx)
	data, found := entries[q.Name]
	if err == nil && found && s.Load != nil {
		return s.Load(ctx, q.Name)
	}
	return data, err
}
