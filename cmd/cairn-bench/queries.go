package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
)

// historyPage is how many revisions of a file are asked for.
const historyPage = 20

// cycle has some clients go round the items, each from its own starting point,
// and records their latency.
func cycle[T any](ctx context.Context, t *trial, clients int, items []T, step func(*client, T) error) error {
	if len(items) == 0 {
		return errors.New("the seed has nothing that suits this workload")
	}
	connections, disconnect, err := t.connect(ctx, clients, 1)
	if err != nil {
		return err
	}
	defer disconnect()
	for i := 0; is[*floor](t.system) && i < len(items); i++ { // it learns the answers
		if err := step(connections[0], items[i]); err != nil {
			return err
		}
	}
	var workers []worker
	for i, c := range connections {
		next := i * len(items) / clients
		workers = append(workers, worker{c, func() error {
			next++
			return step(c, items[next%len(items)])
		}})
	}
	o := t.runLoad(ctx, workers, nil)
	t.record(rate, float64(len(o.latencies))/o.elapsed.Seconds())
	return nil
}

func reads(clients int) func(context.Context, *trial) error {
	return func(ctx context.Context, t *trial) error {
		return cycle(ctx, t, clients, t.seed.files, t.readBack)
	}
}

// readBack reads a file and checks every byte.
func (t *trial) readBack(c *client, f file) error {
	content, err := t.system.read(c, f.path)
	if err == nil && !bytes.Equal(content, f.content) {
		err = fmt.Errorf("%q came back with other content", f.path)
	}
	return err
}

func lists(ctx context.Context, t *trial) error {
	return cycle(ctx, t, 1, t.seed.folders, func(c *client, f folder) error {
		n, err := t.system.list(c, f.path)
		if err == nil && n != f.entries {
			err = fmt.Errorf("%q was listed with %d entries and has %d", f.path, n, f.entries)
		}
		return err
	})
}

func searches(ctx context.Context, t *trial) error {
	index := t.system.(searcher)
	return cycle(ctx, t, 1, t.seed.words, func(c *client, word string) error {
		n, err := index.search(c, word)
		if err == nil && n == 0 {
			err = fmt.Errorf("%q is in the seed and was not found", word)
		}
		return err
	})
}

func locks(ctx context.Context, t *trial) error {
	return cycle(ctx, t, 1, t.seed.files, func(c *client, f file) error {
		return t.system.lockAndUnlock(c, f.path)
	})
}

// histories first edits two files in turn, because Subversion gets the seed
// without its history. So each system has the same revisions to find, and as many
// to pass over.
func histories(ctx context.Context, t *trial) error {
	connections, disconnect, err := t.connect(ctx, 1, 1)
	if err != nil {
		return err
	}
	defer disconnect()
	files := spread(t.seed.files, 2)
	e, err := newEditor(t.system, connections[0], files)
	for i := 0; err == nil && i < (historyPage-1)*len(files); i++ {
		err = e.edit()
	}
	if err != nil {
		return err
	}
	return readHistories(ctx, t)
}

func readHistories(ctx context.Context, t *trial) error {
	return cycle(ctx, t, 1, spread(t.seed.files, 2), func(c *client, f file) error {
		n, err := t.system.history(c, f.path, historyPage)
		// Gitea ignores the limit, which shows if the seed has a history of its own.
		if err == nil && n < historyPage {
			err = fmt.Errorf("the history of %q came with %d revisions in place of %d", f.path, n, historyPage)
		}
		return err
	})
}
