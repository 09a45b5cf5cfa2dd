package repo

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/disk"
)

// Imports lists a tenant's imports of the last week, newest first, whichever nodes run them.
func (x *Exchange) Imports(tenant string) ([]Import, error) {
	return x.readImports(tenant, func(string) bool { return true })
}

// Import returns the status of one.
func (x *Exchange) Import(tenant, id string) (Import, error) {
	found, err := x.readImports(tenant, func(other string) bool { return other == id })
	if err != nil {
		return Import{}, err
	} else if len(found) == 0 {
		return Import{}, Errorf(ErrNotFound, "There is no import %.80q.", id)
	}
	return found[0], nil
}

func (x *Exchange) readImports(tenant string, wanted func(id string) bool) ([]Import, error) {
	folder, found := x.dir.importsOf(tenant), []Import{}
	err := disk.Listed(filepath.Dir(folder))
	if err == nil {
		err = disk.Listed(folder)
	}
	if disk.Gone(err) {
		return found, nil
	}
	entries, err := disk.List(folder)
	for _, entry := range entries {
		id, isStatus := strings.CutSuffix(entry.Name(), statusSuffix)
		if !isStatus || !wanted(id) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		data, err := disk.Read(path)
		if disk.Gone(err) { // on NFS, also a file that was just replaced
			data, err = disk.ReadFresh(path)
		}
		if err != nil && !disk.Gone(err) {
			return nil, err
		}
		var status Import
		if json.Unmarshal(data, &status) != nil {
			continue
		}
		switch age := x.dir.Now().Sub(status.Time); {
		case age > importLife:
			disk.Discard(path)
			disk.Discard(filepath.Join(folder, id+cancelSuffix))
			continue
		case age > importSilence && status.State == ImportRunning:
			status.State, status.Error = ImportFailed, nodeStopped
		}
		found = append(found, status)
	}
	slices.SortFunc(found, func(a, b Import) int { return strings.Compare(b.ID, a.ID) })
	return found, err
}

// CancelImport stops a running import within moments, and takes one that has ended off the list.
func (x *Exchange) CancelImport(tenant, id string) error {
	status, err := x.Import(tenant, id)
	if err != nil {
		return err
	}
	path := filepath.Join(x.dir.importsOf(tenant), id)
	if status.State != ImportDone { // a silent node may only be frozen
		if err := disk.Write(path+cancelSuffix, nil); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if status.State == ImportRunning {
		return nil
	}
	return disk.Remove(path + statusSuffix)
}
