package client

import (
	"context"
	"net/http"
	"slices"
	"time"
)

// Packs counts packs of large-file blocks.
type Packs struct {
	Packs int   `json:"packs"`
	Bytes int64 `json:"bytes"`
}

// Domain is a store of blocks. Its members are the tenants whose new blocks go there.
type Domain struct {
	Name        string   `json:"name"`
	Members     []string `json:"members"`
	Stored      Packs    `json:"stored,omitzero"`
	Quarantined Packs    `json:"quarantined"`
	Frozen      bool     `json:"frozen,omitempty"`
}

// Domains lists those that have blocks or are shared. A filter keeps those that have it in their name, or in a member's.
func (c *Client) Domains(ctx context.Context, filter string) ([]Domain, error) {
	return list[Domain](ctx, c, to(http.MethodGet, "blocks", "domains").asking(params{"q": filter}), "domains")
}

// Receipt is the account of one collection of blocks.
type Receipt struct {
	ID string `json:"id"`
	// State is quarantined, restored, purged, empty or failed; or collecting, restoring or purging.
	State string `json:"state"`
	// Domain is the one that was asked for, and Domains are those that had packs to spare.
	Domain  string    `json:"domain,omitempty"`
	Domains []Domain  `json:"domains"`
	Actor   string    `json:"actor"`
	Time    time.Time `json:"time"`
	// Until is the end of the restore window.
	Until       time.Time `json:"until"`
	Quarantined Packs     `json:"quarantined"`
	Restored    Packs     `json:"restored"`
	Deleted     Packs     `json:"deleted"`
	ClosedBy    string    `json:"closed_by,omitempty"`
	// Error says why the last step did not end.
	Error string `json:"error,omitempty"`
}

// Receipts lists the open ones and the last closed ones, the latest first.
func (c *Client) Receipts(ctx context.Context) ([]Receipt, error) {
	return list[Receipt](ctx, c, to(http.MethodGet, "blocks", "receipts"), "receipts")
}

// CollectBlocks puts into quarantine the packs that no repository needs, of one domain or, if that is empty, of all.
func (c *Client) CollectBlocks(ctx context.Context, domain string, window time.Duration) (Receipt, error) {
	seconds := int64((window + time.Second - 1) / time.Second)
	return c.receiptStep(ctx, to(http.MethodPost, "blocks", "receipts").with(object{"domain": domain, "window": seconds}))
}

// RestoreBlocks takes a receipt's packs out of quarantine.
func (c *Client) RestoreBlocks(ctx context.Context, id string) (Receipt, error) {
	return c.receiptStep(ctx, to(http.MethodPost, "blocks", "receipts", id, "restore"))
}

// PurgeBlocks deletes a receipt's packs, once its window has ended.
func (c *Client) PurgeBlocks(ctx context.Context, id string) (Receipt, error) {
	return c.receiptStep(ctx, to(http.MethodPost, "blocks", "receipts", id, "purge"))
}

// receiptStep returns once the step has ended.
func (c *Client) receiptStep(ctx context.Context, k call) (Receipt, error) {
	r, err := fetch[Receipt](ctx, c, k)
	for err == nil && slices.Contains([]string{"collecting", "restoring", "purging"}, r.State) {
		r, err = fetchLater[Receipt](ctx, c, to(http.MethodGet, "blocks", "receipts", r.ID))
	}
	return r, err
}

// fetchLater is one turn of waiting for work in the background.
func fetchLater[T any](ctx context.Context, c *Client, k call) (answer T, err error) {
	if err := sleep(ctx, 250*time.Millisecond); err != nil {
		return answer, err
	}
	err = retry(ctx, c.patience, func() (err error) {
		answer, err = fetch[T](ctx, c, k)
		return err
	})
	return answer, err
}

// Scrub is the running or last reading of all large files, with the damage that is known.
type Scrub struct {
	Running  bool      `json:"running"`
	Node     string    `json:"node,omitempty"`
	Started  time.Time `json:"started,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	Objects  int       `json:"objects"`
	Bytes    int64     `json:"bytes"`
	Damage   []Damage  `json:"damage"`
}

// Damage is what a scrub found in one repository. Of its damaged Objects, Files names the first.
type Damage struct {
	Tenant  string        `json:"tenant"`
	Repo    string        `json:"repo"`
	InTrash bool          `json:"in_trash"`
	Objects int           `json:"objects"`
	Files   []DamagedFile `json:"files"`
}

// DamagedFile has a Ref if it is a present version, and a Path and a Commit if it was ever committed.
type DamagedFile struct {
	OID     string `json:"oid"`
	Problem string `json:"problem"`
	Path    string `json:"path,omitempty"`
	Ref     string `json:"ref,omitempty"`
	Commit  string `json:"commit,omitempty"`
}

// LastScrub returns the running pass, or else the last.
func (c *Client) LastScrub(ctx context.Context) (Scrub, error) {
	return fetch[Scrub](ctx, c, to(http.MethodGet, "blocks", "scrub"))
}

// Scrub begins a pass, unless one is running, and returns once that has ended.
func (c *Client) Scrub(ctx context.Context) (Scrub, error) {
	pass, err := fetch[Scrub](ctx, c, to(http.MethodPost, "blocks", "scrub"))
	for err == nil && pass.Running {
		pass, err = fetchLater[Scrub](ctx, c, to(http.MethodGet, "blocks", "scrub"))
	}
	return pass, err
}
