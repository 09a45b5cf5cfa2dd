package directory

import (
	"context"
	"errors"
	"hash/crc32"
	"strconv"
	"time"

	"github.com/cairnrepo/cairn/cluster"
)

const (
	// Names share this many keys, so that claims leave nothing behind that grows.
	claimSlots = 256
	claimGroup = "all-claim"
	// A claim that has stood this long is a dead node's.
	claimLife = 5 * time.Second
	claimPoll = 5 * time.Millisecond
)

// Claim keeps other cells from claiming a name until its result is called. It only gives
// turns: without the bucket, or after five seconds, another cell goes ahead as well.
func (d *Directory) Claim(ctx context.Context, name string) (release func()) {
	key := cluster.Key{Group: claimGroup, Name: strconv.Itoa(int(crc32.ChecksumIEEE([]byte(name)) % claimSlots))}
	var held cluster.Value
	var since time.Time
	for b := d.catchUp(ctx); b != nil && !d.Alone() && ctx.Err() == nil; b = d.catchUp(ctx) {
		if now := b.Get(key); now.Revision != held.Revision {
			held, since = now, time.Now()
		}
		if held.Present && time.Since(since) < claimLife {
			time.Sleep(claimPoll)
			continue
		}
		revision, err := b.Put(ctx, key, []byte("{}"), held.Revision)
		if err == nil {
			return func() { _ = b.Remove(context.WithoutCancel(ctx), key, revision) } // or else it lapses
		}
		if !errors.Is(err, cluster.ErrOvertaken) {
			break
		}
	}
	return func() {}
}
