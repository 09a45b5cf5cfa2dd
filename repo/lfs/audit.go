package lfs

import (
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

// check reads the blocks of a record that are not yet known to be sound.
func (s Shelf) check(r *record, sound map[block]bool) error {
	packs := s.packsOf(r)
	defer packs.close()
	for _, b := range r.Blocks {
		if !sound[b] {
			if _, err := packs.read(b); err != nil {
				return err
			}
			sound[b] = true
		}
	}
	return nil
}

// Verify reads every block and every whole file once, and returns the number of objects and of stored bytes.
// It calls damaged for each object that fails, with the name of its file in the repository.
func (s Shelf) Verify(ctx context.Context, damaged func(oid OID, name string, err error)) (objects int, stored int64, err error) {
	sound := map[block]bool{}
	counting := func(check func(OID) error) func(OID, string) error {
		return func(oid OID, name string) error {
			objects++
			if err := check(oid); err != nil {
				damaged(oid, name, err)
			}
			return nil
		}
	}
	err = errors.Join(
		each(ctx, os.DirFS(s.Repo), recordFolder, recordName, counting(func(oid OID) error {
			r, err := s.record(oid)
			if err != nil {
				return err
			}
			stored += int64(len(r.Tail))
			return s.check(r, sound)
		})),
		each(ctx, os.DirFS(s.Repo), plainFolder, plainName, counting(func(oid OID) error {
			f, size, err := s.plain(oid)
			if err != nil {
				return err
			}
			defer f.Close()
			stored += size
			_, err = io.CopyBuffer(struct{ io.Writer }{io.Discard}, newPlainReader(f, Pointer{oid, size}), make([]byte, minBlock))
			return err
		})),
	)
	for b := range sound {
		stored += int64(b.Length)
	}
	return objects, stored, err
}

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
