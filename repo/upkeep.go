package repo

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

const (
	// Upkeep follows every segment with a number that this divides, whichever node wrote it.
	upkeepEvery = 32
	// The journal is compacted once it has grown by this many segments.
	compactAfter = 256
	// A merged pack stays this long for readers that have just listed it. A later one looks again.
	retireAfter = 2 * time.Second
	// Scratch files that nobody has touched for this long belong to no live upload.
	scratchLife = 24 * time.Hour
)

// upkeep is a repository's background work. It never takes the repository's lock.
type upkeep struct {
	wanted, tidying atomic.Bool
	compacted       uint64 // the segment up to which this node has compacted the journal
}

func (r *Repo) noteTurn(segment uint64) {
	if segment%upkeepEvery != 0 {
		return
	}
	if r.wanted.Store(true); r.tidying.Swap(true) {
		return
	}
	r.dir.spawn(func() {
		defer r.tidying.Store(false)
		for r.wanted.Swap(false) && r.dir.closing.Err() == nil {
			if err := r.Tidy(); err != nil && !disk.Gone(err) {
				r.dir.log.Warn("upkeep failed", "repo", r.name, "error", err)
			}
		}
	})
}

// Tidy merges small packs and compacts the journal, unless another node is
// doing so. Two at once would be safe too: each removes only what it has replaced.
func (r *Repo) Tidy() error {
	lock := flock.New(filepath.Join(r.path, "cairn", "upkeep.lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(disk.FileMode))
	if held, err := lock.TryLock(); !held {
		return err
	}
	defer r.release(lock)
	err := r.mergePacks()
	if s := r.Latest(); s.Segment() >= r.compacted+compactAfter {
		r.compacted = s.Segment()
		err = errors.Join(err, s.journal.Compact(s.state, r.dir.ScratchDir()))
	}
	return err
}

func (r *Repo) mergePacks() error {
	packs, err := r.objects.Mergeable()
	if packs = object.PlanMerge(packs); err != nil || len(packs) == 0 {
		return err
	}
	var merged object.Packed
	pack, index := r.dir.scratchPath(), r.dir.scratchPath()
	defer disk.Discard(pack)
	defer disk.Discard(index)
	err = disk.Stream(pack, func(out io.Writer) (err error) {
		merged, err = r.objects.Merge(out, packs)
		return err
	})
	if err == nil {
		err = disk.Write(index, merged.Index)
	}
	if err == nil {
		err = r.placePack(stagedPack{merged.Name, pack, index})
	}
	if err == nil {
		err = disk.SyncDir(r.objects.PackDir())
	}
	if err != nil {
		return err
	}
	select {
	case <-time.After(retireAfter):
	case <-r.dir.closing.Done():
		return nil // the next merge drops the duplicates
	}
	return r.objects.Retire(slices.DeleteFunc(packs, func(p object.PackInfo) bool { return p.Name == merged.Name }))
}

// tend keeps the clock true, and sweeps away what crashed nodes left in the scratch folder.
func (d *Directory) tend() {
	ticker := time.NewTicker(time.Minute)
	defer ticker.Stop()
	for {
		select {
		case <-d.closing.Done():
			return
		case <-ticker.C:
		}
		if err := errors.Join(d.clock.set(d.ScratchDir()), disk.Sweep(d.ScratchDir(), d.Now().Add(-scratchLife))); err != nil {
			d.log.Warn("cannot tend the git directory", "error", err)
		}
	}
}
