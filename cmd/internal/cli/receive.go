package cli

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"sync"
)

// placing makes a look at a name and the rename onto it one step: on some disks, two names are one file.
var placing sync.Mutex

func (g *getting) receiveAll(arrivals []*arrival, total int64) error {
	bar := newMeter("Downloading", total)
	defer bar.close()
	return each(g.ctx, arrivals, func(ctx context.Context, f *arrival) error {
		part := path.Join(path.Dir(f.name), partName())
		sum, err := g.receive(ctx, f, part, bar)
		if err == nil {
			err = g.place(f, part)
		}
		if err != nil {
			_ = g.root.Remove(part)
			return fmt.Errorf("%s: %w", f.Local, err)
		}
		placed, err := g.root.Lstat(f.name)
		modeless := err == nil && executable(placed.Mode()) != executable(f.mode())
		if f.before != nil {
			modeless = modeless || g.memory.recall(filepath.Join(g.dir, f.name)).Modeless
		}
		g.memory.keep(record{Local: filepath.Join(g.dir, f.name), Origins: []origin{g.originOf(f, sum)}, Modeless: modeless})
		return nil
	})
}

// receive downloads a file under a name of its own, and returns its SHA-256 once it is whole and on disk.
func (g *getting) receive(ctx context.Context, f *arrival, part string, bar meter) (string, error) {
	d, err := g.pinned.Open(ctx, f.Path)
	if err != nil {
		return "", err
	}
	defer d.Close()
	mode := f.mode()
	out, err := g.root.OpenFile(part, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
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
	if err == nil {
		err = out.Sync()
	}
	return hex.EncodeToString(sum.Sum(nil)), errors.Join(err, out.Close())
}

// place gives a download its name, unless what has that name was changed meanwhile.
func (g *getting) place(f *arrival, part string) error {
	placing.Lock()
	defer placing.Unlock()
	if now, err := g.root.Lstat(f.name); err == nil && (f.before == nil || !sameState(f.before, now)) {
		return conflict("%s was written during the download, or another name is the same file on this disk. It was left as it is.", f.Local)
	}
	return g.root.Rename(part, f.name)
}
