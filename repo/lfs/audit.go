package lfs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/cairnrepo/cairn/repo/disk"
)

// each visits the objects that have a file under a folder of a repository, at the name that they should have.
func each(ctx context.Context, repository fs.FS, folder string, nameOf func(OID) string, visit func(oid OID, name string) error) error {
	return fs.WalkDir(repository, folder, func(name string, _ fs.DirEntry, err error) error {
		if oid, ok := ParseOID(path.Base(name)); ok && err == nil && name == nameOf(oid) {
			err = visit(oid, name)
		}
		if disk.Gone(err) {
			err = nil
		}
		return errors.Join(err, context.Cause(ctx))
	})
}

// eachRecord passes over the records that cannot be read. Verify reports those.
func (s Shelf) eachRecord(ctx context.Context, visit func(r *record, name string) error) error {
	return each(ctx, os.DirFS(s.Repo), recordFolder, recordName, func(oid OID, name string) error {
		if r, err := s.record(oid); err == nil {
			return visit(r, name)
		}
		return nil
	})
}

// A Checker remembers this many sound blocks: 100 GB of them, in about 20 MB.
const maxSound = 1 << 18

// Checker reads objects in full. It passes over the blocks that it has lately found sound.
type Checker struct {
	// Pace, if set, is told of each read, and may wait or stop the check.
	Pace func(ctx context.Context, bytes int) error
	// Objects and Bytes count what has been read.
	Objects int
	Bytes   int64

	sound map[block]bool
}

func (c *Checker) count(ctx context.Context, bytes int) error {
	if c.Bytes += int64(bytes); c.Pace != nil {
		return c.Pace(ctx, bytes)
	}
	return context.Cause(ctx)
}

func (c *Checker) blocks(ctx context.Context, s Shelf, r *record) error {
	packs := s.packsOf(r)
	defer packs.close()
	for _, b := range r.Blocks {
		if c.sound[b] {
			continue
		}
		if _, err := packs.read(b); err != nil {
			return err
		}
		if c.sound == nil || len(c.sound) == maxSound {
			c.sound = map[block]bool{}
		}
		c.sound[b] = true
		if err := c.count(ctx, int(b.Length)); err != nil {
			return err
		}
	}
	return c.count(ctx, len(r.Tail))
}

func (c *Checker) recorded(ctx context.Context, s Shelf, oid OID) error {
	r, err := s.record(oid)
	if err != nil {
		return err
	}
	return c.blocks(ctx, s, r)
}

func (c *Checker) whole(ctx context.Context, s Shelf, oid OID) error {
	f, size, err := s.plain(oid)
	if err != nil {
		return err
	}
	defer f.Close()
	content, buffer := newPlainReader(f, Pointer{oid, size}), blockBuffers.Get().(*[maxBlock]byte)
	defer blockBuffers.Put(buffer)
	for err == nil {
		var n int
		n, err = content.Read(buffer[:])
		err = cmp.Or(c.count(ctx, n), err)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Check calls damaged for each of a repository's objects that fails, with the name of its file in the repository.
func (c *Checker) Check(ctx context.Context, s Shelf, damaged func(oid OID, name string, err error)) error {
	with := func(check func(context.Context, Shelf, OID) error) func(OID, string) error {
		return func(oid OID, name string) error {
			c.Objects++
			// An object that was purged meanwhile is not damaged.
			if err := check(ctx, s, oid); err != nil && ctx.Err() == nil && !disk.Gone(disk.Listed(filepath.Join(s.Repo, name))) {
				damaged(oid, name, err)
			}
			return nil
		}
	}
	return errors.Join(
		each(ctx, os.DirFS(s.Repo), recordFolder, recordName, with(c.recorded)),
		each(ctx, os.DirFS(s.Repo), plainFolder, plainName, with(c.whole)),
	)
}

// Verify checks the repository's objects, and returns their number and the bytes that it has read.
func (s Shelf) Verify(ctx context.Context, damaged func(oid OID, name string, err error)) (objects int, stored int64, err error) {
	var c Checker
	err = c.Check(ctx, s, damaged)
	return c.Objects, c.Bytes, err
}

// check reads all the blocks of a record.
func (s Shelf) check(r *record) error { return new(Checker).blocks(context.Background(), s, r) }

// Packs visits, once each, the packs that the repository needs, by their names under Stores.
func (s Shelf) Packs(ctx context.Context, visit func(name string) error) error {
	seen := map[packID]bool{}
	return s.eachRecord(ctx, func(r *record, _ string) error {
		for id := range r.packs() {
			if !seen[id] {
				seen[id] = true
				at, _ := s.locate(r.Store, id) // Verify reports one that is nowhere
				if err := visit(strings.TrimPrefix(at, s.Stores+"/")); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Rehint makes the hints to the repository's objects, which a backup leaves out.
func (s Shelf) Rehint(ctx context.Context) error {
	return s.eachRecord(ctx, func(r *record, name string) error {
		s.hint(r, filepath.Join(s.Repo, name))
		return nil
	})
}
