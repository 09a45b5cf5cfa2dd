package web

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/audit"
)

var oldVersionRoutes = []route{
	{get, inRepo + "/old-versions", admin, listOldVersions},
	{post, inRepo + "/old-versions/purge", admin, purgeOldVersions},
}

const versionsShown = 100

// oldVersions is the largest of some, and the sum of all.
type oldVersions struct {
	Versions []repo.OldVersion `json:"versions"`
	Count    int               `json:"count"`
	Bytes    int64             `json:"bytes"`
}

func summarise(all []repo.OldVersion, limit int) oldVersions {
	summary := oldVersions{Versions: all[:min(len(all), limit)], Count: len(all)}
	for _, v := range all {
		summary.Bytes += v.Size
	}
	return summary
}

func listOldVersions(r *request) error {
	limit, err := r.number("limit", versionsShown, 1, 10_000)
	if err != nil {
		return err
	}
	which := repo.Oldness{Path: r.query.Get("path"), Uncommitted: r.query.Get("uncommitted") == "true"}
	if before := r.query.Get("before"); before != "" {
		if which.Before, err = time.Parse(time.RFC3339, before); err != nil {
			return invalid("before must be a time such as 2030-01-31T00:00:00Z.")
		}
	}
	old, err := r.snapshot.OldVersions(r.ctx, which)
	return r.answer(http.StatusOK, summarise(old, limit), err)
}

func purgeOldVersions(r *request) error {
	var which repo.Oldness
	if err := r.decode(&which); err != nil {
		return err
	}
	purged, err := r.snapshot.PurgeOldVersions(r.ctx, which)
	summary, name := summarise(purged, versionsShown), r.snapshot.Repo().Name()
	if len(purged) > 0 {
		detail := fmt.Sprintf("versions: %d, bytes: %d", summary.Count, summary.Bytes)
		if failure := errors.Join(err, r.caller.Audit(audit.Entry{Kind: audit.Policy, Action: "versions.purge", Tenant: name.Tenant, Target: name.Repo, Detail: detail})); failure != nil {
			r.Log.Error("a purge of old versions was cut short, or not audited", "repo", name, "purged", detail, "error", failure)
		}
	}
	return r.answer(http.StatusOK, summary, err)
}
