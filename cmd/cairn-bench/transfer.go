package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"
)

const transferRounds, transferPrefix = 3, "cairn-bench-large-"

// transfers uploads new files that cannot be compressed, downloads each once, and
// records the median speeds.
func transfers(ctx context.Context, t *trial) error {
	clients, disconnect, err := t.connect(ctx, 1, 1)
	if err != nil {
		return err
	}
	defer disconnect()
	c := clients[0]
	tip, err := t.system.tip(ctx)
	if err != nil {
		return err
	}

	var uploads, downloads []time.Duration
	var sent []version
	random := rand.NewChaCha8([32]byte{})
	content := make([]byte, t.largeMiB<<20)
	for round := range transferRounds {
		f := file{fmt.Sprint(transferPrefix, round, ".bin"), content}
		_, _ = random.Read(content) // it never fails
		sent = append(sent, version{f.path, t.system.digest(content)})
		c.waited = 0
		if err := t.system.save(c, f.path, nil, content); err != nil {
			return err
		}
		uploads = append(uploads, c.waited)
		t.settle(ctx)
		c.waited = 0
		if err := t.readBack(c, f); err != nil {
			return err
		}
		downloads = append(downloads, c.waited)
	}

	versions, err := t.system.versionsSince(ctx, tip)
	if err != nil {
		return err
	}
	for _, v := range sent {
		if !versions[v] && !is[*floor](t.system) {
			return fmt.Errorf("the upload of %q was acknowledged and is not in history", v.path)
		}
	}
	speed := func(direction string, times []time.Duration) {
		m := measure{Name: fmt.Sprintf("%s of %d MiB", direction, t.largeMiB), Unit: "MiB/s", Better: higher}
		t.record(m, float64(t.largeMiB)/percentile(times, 50).Seconds())
	}
	speed("upload", uploads)
	speed("download", downloads)
	return nil
}
