package main

import (
	"context"
	"fmt"
)

// filesEach is how many files an editor goes round, if the seed has enough.
const filesEach = 8

// saves has editors save to one branch, each to files of its own. The rate counts
// only saves that are found in history afterwards.
func saves(count, nodes int) func(context.Context, *trial) error {
	return func(ctx context.Context, t *trial) error {
		clients, disconnect, err := t.connect(ctx, count, nodes)
		if err != nil {
			return err
		}
		defer disconnect()
		editors, err := t.hire(clients)
		if err != nil {
			return err
		}
		tip, err := t.system.tip(ctx)
		if err != nil {
			return err
		}

		workers, warmUps := make([]worker, count), make([]int, count)
		for i, e := range editors {
			workers[i] = worker{e.client, e.edit}
		}
		o := t.runLoad(ctx, workers, func() {
			for i, e := range editors {
				warmUps[i] = len(e.saved)
			}
		})

		t.settle(ctx)
		versions, err := t.system.versionsSince(ctx, tip)
		if err != nil {
			return err
		}
		var kept, missing int
		byNode := map[string]int{}
		for i, e := range editors {
			found := countFound(t.system, versions, e.saved[warmUps[i]:])
			missing += len(e.saved) - found - countFound(t.system, versions, e.saved[:warmUps[i]])
			kept += found
			byNode[e.client.host] += found
		}
		t.record(rate, float64(kept)/o.elapsed.Seconds())
		t.record(failed, float64(o.failed))
		t.recordLost(missing)
		for i := 0; i < len(byNode) && len(byNode) > 1; i++ {
			share := measure{Name: "share of node " + nodeName(i), Unit: "%"}
			t.record(share, 100*float64(byNode[clients[i].host])/float64(max(kept, 1)))
		}
		return nil
	}
}

// hire gives each client an editor, whose files are spread over the whole tree.
func (t *trial) hire(clients []*client) ([]*editor, error) {
	if len(t.seed.files) < len(clients) {
		return nil, fmt.Errorf("%d editors need a small text file each, and the seed has %d", len(clients), len(t.seed.files))
	}
	own := make([][]file, len(clients))
	for i, f := range spread(t.seed.files, filesEach*len(clients)) {
		own[i%len(own)] = append(own[i%len(own)], f)
	}
	editors := make([]*editor, len(clients))
	for i, c := range clients {
		var err error
		if editors[i], err = newEditor(t.system, c, own[i]); err != nil {
			return nil, err
		}
	}
	return editors, nil
}

func (t *trial) recordLost(n int) {
	t.record(lost, float64(n))
	if n > 0 {
		t.problem(fmt.Errorf("%d acknowledged saves are not in history", n))
	}
}
