package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"syscall"
)

// Files are downloaded in rounds, and flushed at the end of each before they get their names.
const (
	roundFiles, roundBytes = 2000, 128 << 20
	// A round holds its folders open, which spares each call the walk from the top.
	roundFolders = 128
	// From this many files on, it is quicker to flush their whole disk.
	manyToFlush = 100
)

// A delivery is a download under a name of its own. It has a sum once it is whole.
type delivery struct {
	*arrival
	folder    *os.Root
	part, sum string
}

func (g *getting) receiveAll(arrivals []*arrival, total int64) error {
	bar := newMeter("Downloading", total)
	defer bar.close()
	for len(arrivals) > 0 {
		folders := map[string]*os.Root{}
		round, err := g.nextRound(arrivals, folders)
		if err == nil {
			err = g.receiveRound(round, bar)
		}
		for _, folder := range folders {
			_ = folder.Close() // nothing is written through it
		}
		if err != nil {
			return err
		}
		arrivals = arrivals[len(round):]
	}
	return nil
}

// nextRound takes the first arrivals, and opens their folders.
func (g *getting) nextRound(arrivals []*arrival, folders map[string]*os.Root) (round []*delivery, _ error) {
	var size int64
	for _, f := range arrivals {
		if len(round) == roundFiles || size >= roundBytes || len(folders) == roundFolders {
			break
		}
		dir := path.Dir(f.name)
		if folders[dir] == nil {
			folder, err := g.root.OpenRoot(dir)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", f.Local, err)
			}
			folders[dir] = folder
		}
		size, round = size+f.size, append(round, &delivery{arrival: f, folder: folders[dir], part: partName()})
	}
	return round, nil
}

// receiveRound keeps the files that are whole, even if others fail or the user interrupts it.
func (g *getting) receiveRound(round []*delivery, bar meter) error {
	top, err := g.root.Open(".") // it hears of the disk's failures from now on
	if err != nil {
		return err
	}
	defer top.Close()
	together := len(round) >= manyToFlush && runtime.GOOS == "linux"
	failure := each(g.ctx, round, func(ctx context.Context, d *delivery) (err error) {
		var sum string
		if sum, err = g.receive(ctx, d, bar, top, together); err != nil {
			return fmt.Errorf("%s: %w", d.Local, err)
		}
		d.sum = sum
		return nil
	})
	if together {
		err = flushDisk(top)
	}
	for _, d := range round {
		if err == nil && d.sum != "" {
			unsettled := g.settle(d)
			if failure = cmp.Or(failure, unsettled); unsettled == nil {
				continue
			}
		}
		_ = d.folder.Remove(d.part) // it may never have been made
	}
	return cmp.Or(failure, err)
}

func (g *getting) settle(d *delivery) error {
	if err := d.place(); err != nil {
		return fmt.Errorf("%s: %w", d.Local, err)
	}
	local := filepath.Join(g.dir, d.name)
	placed, err := d.folder.Lstat(path.Base(d.name))
	modeless := err == nil && executable(placed.Mode()) != executable(d.mode()) || d.before != nil && g.memory.recall(local).Modeless
	g.memory.keep(record{Local: local, Origins: []origin{g.originOf(d.arrival, d.sum)}, Modeless: modeless})
	return nil
}

func onOneDisk(a, b *os.File) bool {
	first, err := a.Stat()
	second, otherErr := b.Stat()
	return err == nil && otherErr == nil && first.Sys().(*syscall.Stat_t).Dev == second.Sys().(*syscall.Stat_t).Dev
}

// receive downloads a file under a name of its own, and returns its SHA-256 once it is whole.
// It flushes the file, unless that is left for the disk that top is on.
func (g *getting) receive(ctx context.Context, f *delivery, bar meter, top *os.File, together bool) (string, error) {
	d, err := g.pinned.Open(ctx, f.Path)
	if err != nil {
		return "", err
	}
	defer d.Close()
	mode := f.mode()
	out, err := f.folder.OpenFile(f.part, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	n, err := io.Copy(io.MultiWriter(out, sum, bar), io.LimitReader(d, f.size+1))
	if err == nil && (n != f.size || d.ID != f.ID) {
		err = errors.New("what came is not the file that was listed, so it was not kept")
	}
	if err == nil && f.before != nil {
		err = out.Chmod(mode) // whatever the umask is
	}
	if err == nil && (!together || !onOneDisk(top, out)) {
		err = out.Sync()
	}
	return hex.EncodeToString(sum.Sum(nil)), errors.Join(err, out.Close())
}

// place gives a download its name, unless what has that name was changed meanwhile.
// One runs at a time, because on some disks two names are one file.
func (d *delivery) place() error {
	name := path.Base(d.name)
	if now, err := d.folder.Lstat(name); err == nil && (d.before == nil || !sameState(d.before, now)) {
		return conflict("%s was written during the download, or another name is the same file on this disk. It was left as it is.", d.Local)
	}
	return d.folder.Rename(d.part, name)
}
