package lfs

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/cairnrepo/cairn/repo/disk"
)

// Kept is the file by which a repository has an object.
type Kept struct {
	OID OID
	// Whole is the size of a file that git lfs keeps, or -1 for a record.
	Whole int64
}

// Kept lists the repository's objects by id, and reads no record.
func (s Shelf) Kept(ctx context.Context) (all []Kept, err error) {
	for folder, nameOf := range map[string]func(OID) string{recordFolder: recordName, plainFolder: plainName} {
		if err = s.listed(folder); err == nil {
			err = each(ctx, os.DirFS(s.Repo), folder, nameOf, func(oid OID, name string) error {
				if folder == recordFolder {
					all = append(all, Kept{oid, -1})
					return nil
				}
				info, err := os.Lstat(filepath.Join(s.Repo, name))
				if err == nil && info.Mode().IsRegular() {
					all = append(all, Kept{oid, info.Size()})
				}
				return err
			})
		}
		if err != nil && !disk.Gone(err) {
			return nil, err
		}
	}
	slices.SortFunc(all, func(a, b Kept) int { return slices.Compare(a.OID[:], b.OID[:]) })
	return all, nil
}

// Pointer returns that of an object which Kept has listed.
func (s Shelf) Pointer(k Kept) (Pointer, error) {
	if k.Whole >= 0 {
		return Pointer{k.OID, k.Whole}, nil
	}
	r, err := s.record(k.OID)
	if err != nil {
		return Pointer{}, err
	}
	return Pointer{k.OID, r.size()}, nil
}

// Path is the file whose removal takes an object out of the repository. Its blocks stay until they are collected.
func (s Shelf) Path(k Kept) string {
	if k.Whole >= 0 {
		return filepath.Join(s.Repo, plainName(k.OID))
	}
	return filepath.Join(s.Repo, recordName(k.OID))
}
