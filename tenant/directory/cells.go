package directory

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cairnrepo/cairn/cluster"
)

const helloVerb = "hello"

// Cell is what a cell says about itself.
type Cell struct {
	Name string `json:"name"`
	// ID is that of its cluster.
	ID string `json:"id"`
	// Nodes are those that are up.
	Nodes []Node `json:"nodes"`
}

// Node is where a cell can be reached, and the version of Cairn there.
type Node struct {
	Name    string `json:"name"`
	URL     string `json:"url"`
	Version string `json:"version"`
}

// card is a Cell as it is published, with the proof that it holds the cells' secret.
type card struct {
	Cell
	Proof string `json:"proof"`
}

// hello stands in for the cards of the bucket while there is none.
type hello struct {
	Card json.RawMessage `json:"card"`
	// New asks the others to say hello at once.
	New bool `json:"new"`
}

// roster is the other cells that a node has heard of. It outlasts the bucket.
type roster struct {
	mu      sync.Mutex
	all     atomic.Pointer[[]Cell] // by name and then id, which puts the older of two namesakes first
	others  atomic.Pointer[[]Cell] // without those whose name is taken
	ownName string
	refused sync.Map // the cluster ids that the log has told of
}

func (r *roster) drop(id string) { r.set(id, nil) }

func (r *roster) set(id string, cell *Cell) {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := slices.DeleteFunc(slices.Clone(list(&r.all)), func(c Cell) bool { return c.ID == id })
	if cell != nil {
		all = append(all, *cell)
	}
	slices.SortFunc(all, func(a, b Cell) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	others := slices.CompactFunc(slices.Clone(all), func(a, b Cell) bool { return a.Name == b.Name })
	r.all.Store(&all)
	r.others.Store(new(slices.DeleteFunc(others, func(c Cell) bool { return c.Name == r.ownName })))
}

func list(cells *atomic.Pointer[[]Cell]) []Cell {
	if p := cells.Load(); p != nil {
		return *p
	}
	return nil
}

// Others lists the other cells by name. Of two that share a name, only the older counts.
func (d *Directory) Others() []Cell { return list(&d.cells.others) }

// Alone reports whether no other cell is known.
func (d *Directory) Alone() bool { return len(d.Others()) == 0 }

// Cell returns another cell. It takes a round trip only to say that there is none.
func (d *Directory) Cell(ctx context.Context, name string) (Cell, bool) {
	find := func() (Cell, bool) {
		others := d.Others()
		at, found := slices.BinarySearchFunc(others, name, func(c Cell, name string) int { return cmp.Compare(c.Name, name) })
		if !found {
			return Cell{}, false
		}
		return others[at], true
	}
	if cell, found := find(); found || name == d.cfg.Cell {
		return cell, found
	}
	d.catchUp(ctx)
	return find()
}

func (d *Directory) self() (Cell, error) {
	members, err := d.cfg.Nodes()
	cell := Cell{Name: d.cfg.Cell, ID: d.cfg.ClusterID, Nodes: []Node{}}
	for _, m := range members {
		if m.Up {
			cell.Nodes = append(cell.Nodes, Node{m.Name, m.URL, m.Version})
		}
	}
	return cell, err
}

// proven is what a card's proof is of.
func (c Cell) proven() []string {
	parts := []string{c.Name, c.ID}
	for _, node := range c.Nodes {
		parts = append(parts, node.URL)
	}
	return parts
}

func (d *Directory) card() ([]byte, error) {
	cell, err := d.self()
	if err != nil {
		return nil, err
	}
	return json.Marshal(card{cell, d.Proof(cardName, cell.proven()...)})
}

func (d *Directory) publishCard(ctx context.Context, b *cluster.Bucket) error {
	key := keyOf(d.cfg.ClusterID, cellKind, cardName)
	for {
		stored := b.Get(key)
		data, err := d.card()
		if err != nil || covers(stored.Data, data) {
			return err
		}
		if _, err = b.Put(ctx, key, data, stored.Revision); !errors.Is(err, cluster.ErrOvertaken) {
			return err
		}
		if err := b.CatchUp(ctx); err != nil {
			return err
		}
	}
}

// meet takes note of a card. If id is given, the card must be that cluster's.
func (d *Directory) meet(id string, data []byte) {
	var c card
	if json.Unmarshal(data, &c) != nil || c.ID == "" || c.Name == "" || c.ID == d.cfg.ClusterID || id != "" && id != c.ID {
		return
	}
	warn := func(text string) {
		if _, told := d.cells.refused.LoadOrStore(c.ID, true); !told {
			d.cfg.Log.Warn(text, "cell", c.Name, "cluster_id", c.ID)
		}
	}
	if !d.Proves(c.Proof, cardName, c.proven()...) {
		warn("a cell on this NATS has another --cell-secret or none, and is ignored")
		return
	}
	if c.Name == d.cfg.Cell {
		warn("another cluster on this NATS has this cell's name, and is ignored; give each its own --cell")
	}
	alone := d.Alone()
	if d.cells.set(c.ID, &c.Cell); alone && !d.Alone() {
		d.hurry() // its last changes were left for the next round
	}
}

func (d *Directory) greet(first bool) {
	if own, err := d.card(); err == nil {
		data, _ := json.Marshal(hello{own, first}) // JSON and a flag always encode
		d.cfg.Gateway.Announce(helloVerb, data)
	}
}

func (d *Directory) hear(r cluster.Request) {
	if h := (hello{}); r.Subject == helloVerb && json.Unmarshal(r.Data, &h) == nil {
		if d.meet("", h.Card); h.New {
			d.hurry()
		}
	}
}
