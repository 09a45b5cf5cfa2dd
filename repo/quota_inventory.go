package repo

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/tally"
)

const (
	quotaFolder   = "quota"
	inventoryFile = "inventory"
	// A repository of which something could not be read is counted afresh this often.
	partialLife = 5 * time.Second
	// An inventory is stored again once it has met a sixteenth as many contents as it has, within these bounds.
	minUnsaved, maxUnsaved = 256, 50_000
)

// inventory is the contents that a tenant's repositories had when they were last looked
// at. It is derived from them alone, so it may be lost, or out of date by any amount.
type inventory struct {
	inventoryHead
	set      *tally.Set
	unsaved  int
	anyLarge bool // as of the last update
}

type inventoryHead struct {
	Repos     map[string]*counted // by id
	Holders   tally.Holder        // numbered so far
	Unmatched map[int64]bool      // the sizes of which both git and LFS have contents, not all compared yet
}

// counted is how far one repository is in an inventory.
type counted struct {
	History, Large tally.Holder
	Version        string // of the refs; empty if it is not known
	Tips           []ObjectID
	PartialSince   time.Time
	Shelves        map[byte]shelfSum // by the first byte of the objects' ids
}

// shelfSum tells whether some large files are the same ones as before.
type shelfSum struct {
	Count int
	Sum   uint64
}

// holding is a repository as it is to be counted.
type holding struct {
	repo        *Repo
	id, version string
	tips        func() ([]ObjectID, error)
	large       []lfs.Kept
}

func (d *Directory) quotaPath(tenant, name string) string {
	return filepath.Join(d.StatePath(quotaFolder), tenant, name)
}

func (d *Directory) newInventory() *inventory {
	return &inventory{inventoryHead: inventoryHead{Repos: map[string]*counted{}, Unmatched: map[int64]bool{}}, set: tally.NewSet(d.cache.Spooled, tally.RowsInMemory)}
}

// loadInventory returns the stored one or, if that cannot be had, an empty one.
func (d *Directory) loadInventory(tenant string) *inventory {
	inv, path := d.newInventory(), d.quotaPath(tenant, inventoryFile)
	_ = disk.Revalidate(filepath.Dir(path)) // an older one will do
	f, err := disk.Open(path)
	if err != nil {
		return inv
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || inv.set.Load(f, info.Size(), &inv.inventoryHead) != nil {
		inv.set.Close()
		return d.newInventory()
	}
	return inv
}

// storeInventory spares other nodes, and this one after a restart, the walk so far.
func (d *Directory) storeInventory(tenant string, inv *inventory) error {
	if inv.unsaved < min(max(inv.set.Len()/16, minUnsaved), maxUnsaved) {
		return nil
	}
	inv.unsaved = 0
	scratch, path := d.scratchPath(), d.quotaPath(tenant, inventoryFile)
	defer disk.Discard(scratch)
	if err := errors.Join(disk.Mkdir(filepath.Dir(path)), disk.Stream(scratch, func(w io.Writer) error { return inv.set.Save(w, inv.inventoryHead) })); err != nil {
		return err
	}
	return disk.Rename(scratch, path)
}

// update counts what is new in some repositories. After an error the inventory is of no use.
func (inv *inventory) update(ctx context.Context, holdings []holding) error {
	inv.anyLarge = slices.ContainsFunc(holdings, func(h holding) bool { return len(h.large) > 0 })
	for _, h := range holdings {
		c := inv.Repos[h.id]
		if c == nil {
			c = &counted{History: inv.Holders + 1, Large: inv.Holders + 2}
			inv.Repos[h.id], inv.Holders = c, inv.Holders+2
		}
		if err := errors.Join(inv.updateHistory(ctx, c, h), inv.updateLarge(c, h)); err != nil {
			return err
		}
	}
	return errors.Join(reckoning{inv, holdings}.matchTwins(ctx), inv.set.Err())
}

// keepOnly forgets every other repository.
func (inv *inventory) keepOnly(holdings []holding) {
	gone := maps.Clone(inv.Repos)
	for _, h := range holdings {
		delete(gone, h.id)
	}
	var holders []tally.Holder
	for id, c := range gone {
		holders = append(holders, c.History, c.Large)
		delete(inv.Repos, id)
	}
	inv.set.Drop(holders...)
}

func (inv *inventory) add(h tally.Holder, c tally.Content) {
	inv.unsaved++
	if inv.set.Add(h, c); inv.anyLarge && c.Size > 0 && inv.set.HasSize(c.Size, !c.Large) {
		inv.Unmatched[c.Size] = true
	}
}

func (inv *inventory) updateHistory(ctx context.Context, c *counted, h holding) error {
	afresh := !c.PartialSince.IsZero() && time.Since(c.PartialSince).Abs() > partialLife
	if !afresh && h.version != "" && h.version == c.Version {
		return nil
	}
	tips, err := h.tips()
	if err != nil {
		return err
	}
	w, err := newContentWalk(ctx, h.repo.objects, func(content tally.Content) { inv.add(c.History, content) })
	if err != nil {
		return err
	}
	if left := without(c.Tips, tips); len(left) > 0 && !afresh { // only stock git lets go of history
		commits, _, err := w.peel(tips)
		if err != nil {
			return err
		}
		kept, err := w.reaches(commits, left)
		if afresh = !kept; err != nil {
			return err
		}
	}
	if afresh {
		inv.set.Drop(c.History)
		c.Tips, c.PartialSince, w.partial = nil, time.Time{}, false
	}
	if added := without(tips, c.Tips); len(added) > 0 {
		known, _, err := w.peel(c.Tips)
		if err = errors.Join(err, w.history(added, known)); err != nil {
			return err
		}
	}
	if c.Tips, c.Version = tips, h.version; w.partial && c.PartialSince.IsZero() {
		c.PartialSince = time.Now()
	}
	return nil
}

func without(ids, others []ObjectID) []ObjectID {
	excluded := make(map[ObjectID]bool, len(others))
	for _, id := range others {
		excluded[id] = true
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id ObjectID) bool { return excluded[id] })
}

// markOf is a content of no size, which says that a large file is counted without the need to read its record.
func markOf(k lfs.Kept) tally.Content {
	mark := tally.Content{ID: [20]byte(k.OID[:])}
	binary.BigEndian.PutUint64(mark.ID[:], binary.BigEndian.Uint64(mark.ID[:])+uint64(k.Whole))
	return mark
}

func (s shelfSum) with(k lfs.Kept) shelfSum {
	mark := markOf(k)
	return shelfSum{s.Count + 1, s.Sum + binary.BigEndian.Uint64(mark.ID[:])}
}

func (inv *inventory) updateLarge(c *counted, h holding) error {
	found, still := map[byte]shelfSum{}, map[byte]shelfSum{}
	for _, k := range h.large {
		found[k.OID[0]] = found[k.OID[0]].with(k)
	}
	var added []lfs.Kept
	for _, k := range h.large {
		if first := k.OID[0]; found[first] == c.Shelves[first] || inv.set.Holds(c.Large, markOf(k)) {
			still[first] = still[first].with(k)
		} else {
			added = append(added, k)
		}
	}
	if !maps.Equal(still, c.Shelves) { // some were purged
		inv.set.Drop(c.Large)
		added, still = h.large, map[byte]shelfSum{}
	}
	c.Shelves = still
	for _, k := range added {
		p, err := h.repo.shelf().Pointer(k)
		if disk.Gone(err) || isLost(err) {
			continue
		} else if err != nil {
			return err
		}
		inv.add(c.Large, largeContent(p))
		inv.set.Add(c.Large, markOf(k))
		still[k.OID[0]] = still[k.OID[0]].with(k)
	}
	return nil
}
