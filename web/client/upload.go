package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
)

// partSize is the most that a broken connection costs.
const partSize = 16 << 20

// Upload is content on its way to a repository. It belongs to its user, and
// changes nothing until a [Change] names its ID.
type Upload struct {
	ID   string `json:"id"`
	Size int64  `json:"size"`
	// Offset is how many bytes have arrived.
	Offset int64 `json:"offset"`
}

// BeginUpload announces content of a size. Keep its ID to resume it from another process.
func (r Repo) BeginUpload(ctx context.Context, size int64) (Upload, error) {
	k := r.to(http.MethodPost, "uploads").with(object{"size": size})
	k.repeatable = true // one that is never used expires
	return fetch[Upload](ctx, r.client, k)
}

// Upload returns how far an upload has come. It is NotFound once it has expired.
func (r Repo) Upload(ctx context.Context, id string) (Upload, error) {
	return fetch[Upload](ctx, r.client, r.to(http.MethodGet, "uploads", id))
}

// CancelUpload discards an upload.
func (r Repo) CancelUpload(ctx context.Context, id string) error {
	return r.client.run(ctx, r.to(http.MethodDelete, "uploads", id))
}

// Send sends what an upload still lacks of content, and carries on through any node
// when a connection breaks. Unless it is nil, progress is told the offset that was reached.
func (r Repo) Send(ctx context.Context, u Upload, content io.ReaderAt, progress func(offset int64)) error {
	for u.Offset < u.Size {
		start := u.Offset
		k := r.to(http.MethodPut, "uploads", u.ID).asking(params{"offset": strconv.FormatInt(start, 10)})
		k.body, k.repeatable = io.NewSectionReader(content, start, min(partSize, u.Size-start)), true
		if progress != nil {
			k.sent = func(n int64) { progress(start + n) }
		}
		err := retry(ctx, r.client.patience, func() error {
			now, err := fetch[Upload](ctx, r.client, k)
			// The part may have arrived though its answer did not.
			if e, ok := errors.AsType[*Error](err); ok && (e.Status == http.StatusConflict || e.Code == OutcomeUnknown) {
				if now, err = r.Upload(ctx, u.ID); err == nil && now.Offset == start {
					return r.client.unanswered(e, true)
				}
			}
			if err == nil && now.Offset == start {
				return &Error{Code: Unexpected, Detail: r.client.address + " took no byte of the upload."}
			} else if err == nil {
				u.Offset = now.Offset
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
