package directory

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
)

const statusVerb = "status"

// Status is a cell as an operator sees it.
type Status struct {
	Cell
	// Self marks the cell that was asked.
	Self bool `json:"self"`
	// Up means that a node of the cell has just answered, and can read its git directory.
	Up bool `json:"up"`
	// Unknown means that it could not be asked, because this node has no NATS.
	Unknown bool `json:"unknown"`
	// Completed means that all its entries are in the bucket.
	Completed bool `json:"completed"`
	// Ignored means that another cluster has its name, and no request is sent to it.
	Ignored bool `json:"ignored"`
	// Problem says why it is not up.
	Problem string `json:"problem,omitempty"`
	// Counts are those of its entries, by kind.
	Counts map[string]int `json:"-"`
}

type statusAnswer struct {
	Cell   Cell           `json:"cell"`
	Counts map[string]int `json:"counts"`
}

func (d *Directory) ownStatus(ctx context.Context) (a statusAnswer, err error) {
	a.Counts = map[string]int{}
	a.Cell, err = d.self()
	for _, s := range d.sources {
		entries, failure := s.current(ctx)
		a.Counts[s.Name], err = len(entries), cmp.Or(err, failure)
	}
	return a, err
}

func (d *Directory) answerStatus(ctx context.Context, _ Call) ([]byte, error) {
	a, err := d.ownStatus(ctx)
	if err != nil {
		return nil, repo.Explain(err)
	}
	return json.Marshal(a)
}

// Survey asks every cell how it is. They come by name.
func (d *Directory) Survey(ctx context.Context) ([]Status, error) {
	b := d.catchUp(ctx)
	own, err := d.ownStatus(ctx)
	all := []Status{{Cell: own.Cell, Self: true, Up: true, Counts: own.Counts}}
	for _, cell := range list(&d.cells.all) {
		all = append(all, Status{Cell: cell, Ignored: !slices.ContainsFunc(d.Others(), func(c Cell) bool { return c.ID == cell.ID })})
	}
	var asking sync.WaitGroup
	for i := range all {
		if all[i].Completed = b != nil && completed(b, all[i].ID); !all[i].Self {
			asking.Go(func() { d.askStatus(ctx, &all[i]) })
		}
	}
	asking.Wait()
	slices.SortStableFunc(all, func(a, b Status) int { return cmp.Compare(a.Name, b.Name) })
	return all, err
}

func (d *Directory) askStatus(ctx context.Context, s *Status) {
	var a statusAnswer
	data, err := d.Call(ctx, s.Cell, statusVerb, nil)
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	if s.Up = err == nil; s.Up {
		s.Nodes, s.Counts = a.Cell.Nodes, a.Counts
		return
	}
	s.Problem, s.Unknown, s.Counts = err.Error(), !d.cfg.Gateway.Connected(), map[string]int{}
	for _, source := range d.sources {
		s.Counts[source.Name] = len(d.inMemory(s.Cell, source.Name))
	}
}

// Forget removes all that the bucket has of a cell that is down. If it comes back, it publishes again.
// It fails with repo.ErrNotFound if there is no such cell.
func (d *Directory) Forget(ctx context.Context, clusterID string) error {
	b := d.catchUp(ctx)
	all := list(&d.cells.all)
	at := slices.IndexFunc(all, func(c Cell) bool { return c.ID == clusterID })
	if at < 0 {
		return repo.Errorf(repo.ErrNotFound, "No other cell has the name or id %.80q.", clusterID)
	}
	if _, err := d.Call(ctx, all[at], statusVerb, nil); err == nil {
		return repo.Errorf(repo.ErrConflict, "The cell %s is running. Move its tenants away and stop its nodes first.", all[at].Name)
	}
	if b == nil {
		return repo.Errorf(repo.ErrBusy, "JetStream does not answer, so the directory cannot be changed. Try again when it does.")
	}
	removal := func(key cluster.Key) write { return write{key: key, revision: b.Get(key).Revision, remove: true} }
	var entries []write
	for _, group := range b.Groups(groupOf(clusterID, "")) {
		for name, value := range b.Group(group) {
			if _, kind := splitGroup(group); value.Present && kind != cellKind {
				entries = append(entries, removal(cluster.Key{Group: group, Name: name}))
			}
		}
	}
	// The card goes last, so that a failure can be made up for, and even if it is absent, so that every node hears.
	err := d.apply(ctx, b, [][]write{{removal(keyOf(clusterID, cellKind, markerName))}, entries, {removal(keyOf(clusterID, cellKind, cardName))}})
	d.catchUp(ctx)
	return err
}
