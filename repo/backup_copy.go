package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/journal"
)

// A folder is listed again while upkeep removes files under the copy, this many times at most.
const copyPasses = 32

// copier copies out of a folder that it holds open, so a rename of that folder does not disturb it.
type copier struct {
	ctx  context.Context
	from *os.Root
	to   string
	// vanished is set when a file that was listed is gone before it is copied.
	vanished bool
}

// transient reports whether a path in a repository belongs to work in
// progress, or is a cache that git rebuilds and that may name absent objects.
func transient(name string) bool {
	base := path.Base(name)
	hasPrefix := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(base, p) })
	}
	if strings.HasPrefix(name, "objects/") {
		return name == "objects/info" || path.Ext(base) == ".keep" || hasPrefix(".", "tmp_", "incoming-", "multi-pack-index")
	}
	return name == "cairn/stage" || name == "gc.pid" || path.Ext(base) == ".lock" || hasPrefix(".nfs")
}

// repository copies the journal, then the refs, then the objects: the reverse
// of the order in which a save publishes them. The copy is thus what a crash
// could have left, and a node brings its journal up to its refs.
func (c *copier) repository() error {
	known, err := c.journal()
	if err == nil {
		err = c.tree(scratchFolder, transient) // before the refs, since a scratch file goes once it is committed
	}
	if err == nil {
		err = c.whole(draftsFolder, transient) // as does a draft
	}
	if err == nil {
		err = c.refs(known)
	}
	if err == nil {
		err = c.objects("objects", transient)
	}
	if err != nil {
		return err
	}
	return c.tree(".", func(name string) bool {
		return transient(name) || name == "cairn/journal" || name == "refs" || name == "packed-refs" || name == "objects"
	})
}

// refs copies until packed-refs has stayed the same throughout. An atomic push
// changes all its refs there, and a loose file from before it would hide one of them.
func (c *copier) refs(known []string) error {
	for pass := 1; ; pass++ {
		before, err := c.packedRefs()
		if err == nil {
			err = c.tree("refs", transient)
		}
		for _, name := range known { // a long listing can miss a ref that is being replaced
			if err == nil && filepath.IsLocal(name) {
				err = c.file(name)
			}
		}
		if err != nil {
			return err
		}
		// It comes last, because git packs a ref before it removes the loose file.
		after, err := c.packedRefs()
		if err != nil || after == nil {
			return err
		}
		if bytes.Equal(before, after) || pass == copyPasses {
			return os.WriteFile(filepath.Join(c.to, "packed-refs"), after, disk.FileMode)
		}
		if err := disk.RemoveAll(filepath.Join(c.to, "refs")); err != nil {
			return err
		}
	}
}

// packedRefs returns what that file holds now, or nil if there is none.
func (c *copier) packedRefs() (text []byte, err error) {
	for range copyPasses {
		_ = disk.Revalidate(c.from.Name()) // which fails only if the repository has moved
		if text, err = c.from.ReadFile("packed-refs"); !errors.Is(err, syscall.ESTALE) {
			break
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// journal copies until the copy is whole, and returns the names of the refs that it knows.
func (c *copier) journal() (known []string, err error) {
	copied := &Repo{path: c.to}
	for range copyPasses {
		c.vanished = false
		if err := c.tree("cairn/journal", transient); err != nil {
			return nil, err
		}
		j, state, err := copied.liveJournal()
		if state != nil {
			_, err = j.Verify()
		}
		if err == nil && !c.vanished {
			if state == nil {
				return nil, nil
			}
			return state.Refs.Keys(), nil
		}
		if err := c.dropStaleSegments(j); err != nil {
			return nil, err
		}
	}
	return nil, nil // the check of the copy tells what is wrong
}

// dropStaleSegments removes from the copy what upkeep has removed from the original since.
func (c *copier) dropStaleSegments(j journal.Journal) error {
	if j == "" {
		return nil
	}
	entries, err := disk.List(string(j))
	for _, entry := range entries {
		if _, statErr := c.from.Lstat(path.Join("cairn/journal", j.Epoch(), entry.Name())); disk.Gone(statErr) {
			err = errors.Join(err, disk.Remove(filepath.Join(string(j), entry.Name())))
		}
	}
	return err
}

// whole copies until it has all of one listing. What vanishes has been
// replaced by something that the next listing shows.
func (c *copier) whole(dir string, skip func(string) bool) error {
	for range copyPasses {
		c.vanished = false
		if err := c.tree(dir, skip); err != nil {
			return err
		}
		if !c.vanished {
			break
		}
	}
	return nil
}

func (c *copier) objects(dir string, skip func(string) bool) error {
	if err := c.whole(dir, skip); err != nil {
		return err
	}
	return dropHalfPacks(filepath.Join(c.to, dir, "pack"))
}

// dropHalfPacks removes the indexes and other companions of packs that went before they were copied.
func dropHalfPacks(dir string) error {
	entries, err := disk.List(dir)
	for _, entry := range entries {
		name, _, _ := strings.Cut(entry.Name(), ".")
		if disk.Gone(disk.Exists(filepath.Join(dir, name+".pack"))) {
			err = errors.Join(err, disk.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	if disk.Gone(err) {
		return nil
	}
	return err
}

// tree copies the files under dir that the copy lacks. Names go in rising
// order, which puts loose objects before the packs that git moves them into.
func (c *copier) tree(dir string, skip func(name string) bool) error {
	entries, err := fs.ReadDir(c.from.FS(), dir)
	if disk.Gone(err) {
		return nil
	}
	if err == nil {
		err = os.MkdirAll(filepath.Join(c.to, dir), disk.DirMode)
	}
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case err != nil:
			return err
		case skip(name):
		case entry.IsDir():
			err = c.tree(name, skip)
		case entry.Type().IsRegular():
			err = c.file(name)
		}
	}
	return err
}

// file copies one file unless the copy has it. It does not flush.
func (c *copier) file(name string) error {
	target := filepath.Join(c.to, name)
	if disk.Exists(target) == nil {
		return nil
	}
	for range copyPasses {
		err := c.copyOnce(name, target)
		if !disk.Gone(err) {
			return err
		}
		if err := disk.Remove(target); err != nil {
			return err
		}
		if !errors.Is(err, syscall.ESTALE) { // which NFS also says of a file that was just replaced
			c.vanished = true
			return nil
		}
	}
	return fmt.Errorf("copy %s: %w", name, syscall.ESTALE)
}

func (c *copier) copyOnce(name, target string) error {
	source, err := c.from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil || info.IsDir() {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), disk.DirMode); err != nil {
		return err
	}
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, modeFor(info.Mode()&0o100 != 0))
	if err != nil {
		return err
	}
	return errors.Join(pour(c.ctx, out, source), out.Close())
}

func modeFor(executable bool) fs.FileMode {
	if executable {
		return disk.DirMode
	}
	return disk.FileMode
}

// pour is io.Copy that ends with ctx.
func pour(ctx context.Context, to io.Writer, from io.Reader) error {
	for ctx.Err() == nil {
		if _, err := io.CopyN(to, from, 16<<20); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}
