package repo

import (
	"context"
	"errors"
	"path/filepath"
	"time"
)

// surveyGap is the mean time between two surveys, on one node, of repositories that nobody uses.
const surveyGap = 30 * time.Millisecond

// Journals lists all that hold a tenant's events: its ledger, its repositories, those in its trash, and the purged ones that are still awaited.
func (d *Directory) Journals(tenant string) ([]Name, error) {
	names := []Name{ledgerName(tenant)}
	if tenant == NoTenant {
		return names, nil
	}
	live, err := d.Repos(tenant)
	ids, trashErr := d.trashIDs(tenant)
	names = append(names, live...)
	for _, id := range ids {
		names = append(names, nameAt(trashHome(tenant, id)))
	}
	purged, purgedErr := d.purged(tenant)
	return append(names, purged...), errors.Join(err, trashErr, purgedErr)
}

// ledgers lists them, the cluster's first.
func (d *Directory) ledgers() ([]Name, error) {
	tenants, err := folders(filepath.Join(d.root, stateFolder, ledgersFolder), ".git")
	names := []Name{ledgerName(NoTenant)}
	for _, tenant := range tenants {
		names = append(names, ledgerName(tenant))
	}
	return names, err
}

// Peek is Snapshot for a name that Journals gave. It does not count as a use, so the repository is not watched for it.
func (d *Directory) Peek(ctx context.Context, name Name) (*Snapshot, error) {
	return d.openAt(name.home(), func(r *Repo) (*Snapshot, error) {
		var err error
		if r.dueForSurvey() {
			_, err = r.Survey(ctx)
		} else {
			err = r.Refresh(ctx)
		}
		if err != nil {
			return nil, err
		}
		r.Introduce()
		return r.Latest(), nil
	})
}

// dueForSurvey spares the file server: the refs of many repositories are compared less often than those of few.
func (r *Repo) dueForSurvey() bool {
	age := time.Duration(uptime() - r.surveyed.Load())
	if r.name.Own() || age <= surveyEvery {
		return false
	}
	r.dir.mu.RLock()
	open := len(r.dir.repos)
	r.dir.mu.RUnlock()
	if s := r.Latest(); s != nil && age < min(time.Duration(open)*surveyGap, DormantAfter) {
		expired, _ := s.state.Expired(r.dir.Now())
		return len(expired) > 0
	}
	return true
}

// Origin is the tenant and repository that the snapshot's events name. A ledger's
// name no repository, and one that is deleted has the name that it was deleted under.
func (s *Snapshot) Origin() Name {
	name := s.repo.name
	switch {
	case inTrash(s.repo.home), isPurged(s.repo.home):
		return Name{name.Owner(), s.asTrashed().Name}
	case name.Own():
		return Name{Tenant: name.Owner()}
	}
	return name
}
