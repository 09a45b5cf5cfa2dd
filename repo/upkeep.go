package repo

import (
	"errors"
	"io"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

const (
	// Upkeep follows every segment with a number that this divides, whichever node wrote it.
	upkeepEvery = 32
	// The journal is compacted once it has grown by this many segments.
	compactAfter = 256
	// A pack of this size is worth a search for deltas.
	repackAbove = 4 << 20
	// Scratch files that nobody has touched for this long belong to no live upload.
	scratchLife = 24 * time.Hour
)

const tidyLock, repackLock = "tidy.lock", "repack.lock"

// upkeep is a repository's background work. It never takes the repository's lock.
type upkeep struct {
	tidying, repacking chore
	compacted          uint64 // the segment up to which this node has compacted the journal
}

// chore is work that runs again if it was asked for while it ran.
type chore struct{ wanted, running atomic.Bool }

// start runs work in the background, unless another node is at it. Two at once
// would be safe too: each removes only what it has replaced.
func (r *Repo) start(c *chore, lockName string, work func() error) {
	if c.wanted.Store(true); c.running.Swap(true) {
		return
	}
	r.dir.spawn(func() {
		defer c.running.Store(false)
		for c.wanted.Swap(false) && r.dir.closing.Err() == nil {
			lock := r.newLock(filepath.Join("cairn", lockName))
			held, err := lock.TryLock()
			if held {
				if err = r.clearKeeps(lockName); err == nil {
					err = work()
				}
				r.release(lock)
			}
			if err != nil && !disk.Gone(err) && r.dir.closing.Err() == nil {
				r.dir.log.Warn("upkeep failed", "repo", r.name, "error", err)
			}
		}
	})
}

func (r *Repo) noteTurn(segment uint64) {
	if segment%upkeepEvery == 0 {
		r.start(&r.tidying, tidyLock, r.tidy)
	}
}

// tidy merges small packs and compacts the journal.
func (r *Repo) tidy() error {
	err := r.mergePacks()
	if err != nil { // a merge that works is too frequent for an event
		err = r.recordUpkeep("merge", err)
	}
	if s := r.Latest(); s.Segment() >= r.compacted+compactAfter {
		r.compacted = s.Segment()
		err = errors.Join(err, r.recordUpkeep("compact", s.journal.Compact(s.state, r.dir.ScratchDir())), r.sweepScratch())
	}
	return err
}

// sortPacks divides the packs into those that Cairn merges itself, which is
// quick, and those for stock git, which makes them small.
func sortPacks(packs []object.PackInfo, haveGit bool) (merge, repack []object.PackInfo) {
	if !haveGit {
		return object.PlanMerge(packs), nil
	}
	tagged := map[object.PackTag][]object.PackInfo{}
	for _, p := range packs {
		tagged[p.Tag] = append(tagged[p.Tag], p)
	}
	if repack = tagged[object.Raw]; len(repack) == 0 {
		repack = object.PlanMerge(tagged[object.Deep])
	}
	return object.PlanMerge(tagged[""]), repack
}

func (r *Repo) mergePacks() error {
	packs, err := r.objects.Mergeable()
	packs, forGit := sortPacks(packs, object.CanRepack())
	if len(forGit) > 0 {
		r.start(&r.repacking, repackLock, r.repack)
	}
	if err != nil || len(packs) == 0 {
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
	if err != nil {
		return err
	}
	with := &stagedPack{merged.Name, pack, index}
	if err := r.replacePacks(tidyLock, packs, with, ""); err != nil || merged.Size < repackAbove || !object.CanRepack() {
		return err
	}
	r.tidying.wanted.Store(true)
	return disk.Write(filepath.Join(r.objects.PackDir(), with.name+string(object.Raw)), nil)
}

func (r *Repo) repack() error {
	packs, err := r.objects.Mergeable()
	if _, packs = sortPacks(packs, true); err != nil || len(packs) == 0 {
		return err
	}
	return r.recordUpkeep("repack", r.repackWithGit(packs))
}

func (r *Repo) repackWithGit(packs []object.PackInfo) error {
	dir := r.dir.scratchPath()
	defer disk.Discard(dir)
	if err := disk.MkdirScratch(dir); err != nil {
		return err
	}
	name, err := r.objects.Repack(r.dir.closing, dir, packs)
	if err != nil {
		return err
	}
	made := filepath.Join(dir, name)
	if err := r.replacePacks(repackLock, packs, &stagedPack{name, made + ".pack", made + ".idx"}, made+string(object.Deep)); err != nil {
		return err
	}
	r.repacking.wanted.Store(true) // the new pack may complete a set to merge
	return nil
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
