package repo

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

// A replaced pack stays this long for readers that have just listed it. A later one looks again.
const retireAfter = 2 * time.Second

func keepText(lockName string) string { return "cairn upkeep under " + lockName + "\n" }

// replacePacks publishes a pack, with its reverse index if it has one, and then
// deletes those whose objects it holds. It may change the pack's name.
//
// Stock git does the same, and its new pack can have the name of one of our old
// ones. Each would then delete what the other relies on. So the new pack has a
// name that git cannot have listed, and a .keep for as long as old ones go.
func (r *Repo) replacePacks(lockName string, old []object.PackInfo, with *stagedPack, reverse string) error {
	path := func(extension string) string { return filepath.Join(r.objects.PackDir(), with.name+extension) }
	err := disk.Listed(path(".pack"))
	if err == nil {
		err = fs.ErrExist
	} else if disk.Gone(err) {
		err = disk.Write(path(".keep"), []byte(keepText(lockName)))
	}
	if errors.Is(err, fs.ErrExist) { // an earlier round was cut short
		with.name = "pack-" + object.Hash(object.BlobKind, []byte(disk.UniqueName())).String()
		err = disk.Write(path(".keep"), []byte(keepText(lockName)))
	}
	defer disk.Discard(path(".keep"))
	if err == nil && reverse != "" {
		err = disk.Rename(reverse, path(string(object.Deep)))
	}
	if err == nil {
		err = r.placePack(*with)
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
	if err := disk.Listed(path(".keep")); err != nil { // another node has taken this one for dead
		return err
	}
	return r.objects.Retire(old)
}

// clearKeeps removes the .keep files that an earlier holder of a lock left when it crashed.
func (r *Repo) clearKeeps(lockName string) error {
	entries, err := disk.List(r.objects.PackDir())
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".keep") {
			continue
		}
		// The size comes first: reading the .keep of a save would make it wait for a recall.
		if info, err := entry.Info(); err == nil && info.Size() == int64(len(keepText(lockName))) {
			path := filepath.Join(r.objects.PackDir(), entry.Name())
			if text, _ := disk.Read(path); string(text) == keepText(lockName) {
				disk.Discard(path)
			}
		}
	}
	return err
}
