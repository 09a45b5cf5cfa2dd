package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/cairnrepo/cairn/web/client"
)

// A pending upload is remembered before its first byte is sent, so that it outlives a kill.
type pending struct {
	ID     string `json:"id"`
	RepoID string `json:"repo_id"`
	SHA256 string `json:"sha256"`
	// Modified tells a file that was changed and changed back, of which a part may have been sent meanwhile.
	Modified int64 `json:"modified"`
}

// upload sends what the cluster still lacks of a file.
func (p *putting) upload(ctx context.Context, f *departure, bar meter) error {
	u, err := p.resume(ctx, f)
	if err != nil {
		return err
	}
	content, err := os.Open(f.resolved)
	if err != nil {
		return err
	}
	defer content.Close()
	reached := bar.part()
	reached(u.Offset)
	err = p.to.Send(ctx, u, content, reached)
	if changed := checkUnchanged(f.resolved, f.info); changed != nil {
		return changed
	} else if client.Code(err) == client.Unreachable {
		return fmt.Errorf("the upload of %s stopped, and resumes if you run this again: %w", f.Local, err)
	}
	return err
}

// resume returns the upload that an earlier run began of the same content, or else a new one.
func (p *putting) resume(ctx context.Context, f *departure) (client.Upload, error) {
	now := pending{RepoID: p.about.ID, SHA256: f.content.sha256, Modified: f.info.ModTime().UnixNano()}
	if old := f.known.Upload; old != nil && old.RepoID == now.RepoID {
		if now.ID = old.ID; *old == now {
			if u, err := p.to.Upload(ctx, old.ID); client.Code(err) != client.NotFound {
				return u, err
			}
		} else {
			brief, cancel := context.WithTimeout(ctx, 10*time.Second)
			defer cancel()
			_ = p.to.CancelUpload(brief, old.ID) // otherwise it expires
		}
	}
	u, err := p.to.BeginUpload(ctx, f.content.size)
	if err == nil {
		now.ID, f.known.Upload = u.ID, &now
		p.memory.keep(f.known)
	}
	return u, err
}
