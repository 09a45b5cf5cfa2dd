package lfs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

// Carry stores anew, in the shelf's own store, the objects whose blocks lie in other
// stores. It copies no pack, since one may hold blocks of other repositories as well.
// Nothing else may use the repository meanwhile. After a failure it can be called again.
func (s Shelf) Carry(ctx context.Context, from Stores, scratch string) error {
	source := Shelf{Repo: s.Repo, Stores: string(from)}
	return each(ctx, os.DirFS(s.Repo), recordFolder, recordName, func(oid OID, name string) error {
		r, err := s.record(oid)
		if err != nil || len(r.Blocks) == 0 || r.Store == s.Store && s.check(r) == nil {
			return err
		}
		content, draft := newReader(r, source.packsOf(r)), s.Draft(scratch, Progress{})
		defer content.Close()
		if err := draft.Append(content, 0); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		defer draft.DiscardSince(Progress{})
		if draft.Record.OID != oid {
			return fmt.Errorf("%w: %s does not match its hash", object.ErrDamaged, name)
		}
		return draft.supersede(filepath.Join(s.Repo, name))
	})
}

// supersede is Keep in the place of a record that is there.
func (d *Draft) supersede(path string) error {
	staged := filepath.Join(d.folder, disk.UniqueName())
	defer disk.Discard(staged)
	err := disk.Write(staged, d.Record.encode())
	if err == nil {
		err = d.placePacks()
	}
	if err == nil {
		err = replace(staged, path)
	}
	if err != nil {
		return err
	}
	d.shelf.hint(&d.Record, staged)
	return d.shelf.settle(&d.Record, path)
}
