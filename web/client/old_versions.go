package client

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

// Oldness selects among the large files that no branch or tag has now. The zero value takes all that are in history.
type Oldness struct {
	// Path is a file or folder outside of which a version must never have been.
	Path string `json:"path,omitempty"`
	// Before is the time since which it must not have been saved.
	Before time.Time `json:"before,omitzero"`
	// Uncommitted adds the objects that were uploaded, and are in no commit.
	Uncommitted bool `json:"uncommitted,omitempty"`
}

// OldVersion is one such file. One that is in no commit has no Path.
type OldVersion struct {
	OID   string    `json:"oid"`
	Size  int64     `json:"size"`
	Path  string    `json:"path,omitempty"`
	Saved time.Time `json:"saved,omitzero"`
}

// OldVersions has the number and size of all that were selected, and lists the largest.
type OldVersions struct {
	Versions []OldVersion `json:"versions"`
	Count    int          `json:"count"`
	Bytes    int64        `json:"bytes"`
}

// OldVersions tells what PurgeOldVersions would delete.
func (r Repo) OldVersions(ctx context.Context, which Oldness) (OldVersions, error) {
	query := params{"path": which.Path, "uncommitted": strconv.FormatBool(which.Uncommitted)}
	if !which.Before.IsZero() {
		query["before"] = which.Before.Format(time.RFC3339)
	}
	return fetch[OldVersions](ctx, r.client, r.to(http.MethodGet, "old-versions").asking(query))
}

// PurgeOldVersions deletes old versions of large files for good.
func (r Repo) PurgeOldVersions(ctx context.Context, which Oldness) (OldVersions, error) {
	return fetch[OldVersions](ctx, r.client, r.to(http.MethodPost, "old-versions", "purge").with(which))
}
