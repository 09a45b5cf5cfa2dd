package tenant

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cairnrepo/cairn/repo"
)

// VerifyRecords reads the accounts at a commit of the control repository, and
// names every record that a node could not read or would misread.
func VerifyRecords(control *repo.Repo, commit repo.ObjectID) error {
	all, err := noRecords().advance(control, commit)
	if err != nil {
		return err
	}
	faults := all.styles.verify(control)
	for _, name := range slices.Sorted(maps.Keys(all.users)) {
		if u := all.users[name]; u.Name != name {
			faults = append(faults, fmt.Errorf("%s holds the user %q", recordPath(usersFolder, name), u.Name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all.tenants)) {
		t, path := all.tenants[name], recordPath(tenantsFolder, name)
		if t.Name != name || t.ID == "" {
			faults = append(faults, fmt.Errorf("%s holds the tenant %q with the id %q", path, t.Name, t.ID))
		}
		faults = append(faults, t.verifyAccess(all)...)
		for _, member := range slices.Sorted(maps.Keys(t.Members)) {
			if all.users[member] == nil {
				faults = append(faults, fmt.Errorf("%s has the member %q, who is no user", path, member))
			}
		}
	}
	return errors.Join(faults...)
}
