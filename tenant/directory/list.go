package directory

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
)

const listVerb = "list"

// page answers an entryQuestion with the entries whose names follow its own.
type page struct {
	Entries map[string]json.RawMessage `json:"entries"`
	More    bool                       `json:"more"`
}

// Listing is all of one cell's entries of a kind, by name.
type Listing struct {
	Cell    Cell
	Entries map[string]json.RawMessage
}

// List is Lookup for all the entries of some cells. The kind must not have Load.
func (d *Directory) List(ctx context.Context, kind string, cells ...Cell) []Listing {
	b := d.catchUp(ctx)
	listings := make([]Listing, len(cells))
	var asking sync.WaitGroup
	for i, cell := range cells {
		asking.Go(func() {
			listings[i].Cell = cell
			if b == nil || !completed(b, cell.ID) {
				listings[i].Entries = d.askForAll(ctx, cell, kind)
			}
			if listings[i].Entries == nil {
				listings[i].Entries = d.inMemory(cell, kind)
			}
		})
	}
	asking.Wait()
	return listings
}

func (d *Directory) inMemory(cell Cell, kind string) map[string]json.RawMessage {
	entries := map[string]json.RawMessage{}
	if b := d.copyOf(cell); b != nil {
		for name, value := range b.Group(groupOf(cell.ID, kind)) {
			if value.Present {
				entries[name] = value.Data
			}
		}
	}
	return entries
}

// askForAll returns nil if the cell does not answer.
func (d *Directory) askForAll(ctx context.Context, cell Cell, kind string) map[string]json.RawMessage {
	entries := map[string]json.RawMessage{}
	for after := ""; ; {
		var p page
		data, err := d.Call(ctx, cell, listVerb, entryQuestion{kind, after})
		if err != nil || json.Unmarshal(data, &p) != nil {
			return nil
		}
		for name, value := range p.Entries {
			entries[name], after = value, max(after, name)
		}
		if !p.More || len(p.Entries) == 0 {
			return entries
		}
	}
}

func (d *Directory) answerList(ctx context.Context, call Call) ([]byte, error) {
	d.hurry()
	var q entryQuestion
	if err := json.Unmarshal(call.Body, &q); err != nil {
		return nil, err
	}
	p := page{Entries: map[string]json.RawMessage{}}
	if s := d.source(q.Kind); s != nil && s.Load == nil {
		entries, err := s.current(ctx)
		if err != nil {
			return nil, err
		}
		room := MaxBody / 2
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if name <= q.Name {
				continue
			}
			if room -= len(name) + len(entries[name]); room < 0 && len(p.Entries) > 0 {
				p.More = true
				break
			}
			p.Entries[name] = entries[name]
		}
	}
	return json.Marshal(p)
}
