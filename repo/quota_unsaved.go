package repo

import (
	"crypto/sha256"
	"encoding/base32"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
)

// Drafts, WebDAV's scratch files and unfinished uploads are not retained, and a full tenant
// needs them to go on working. So they have a bound of their own: its ceiling, and this much.
const unsavedSlack = 64 << 20

const (
	// A node adds what it lets in to a measure of them that is no older than this.
	unsavedLife = 10 * time.Second
	// An upload that has had no part for this long gives way when the bound is reached.
	idleUpload = 15 * time.Minute
)

// unsavedBytes is a node's estimate for one tenant.
type unsavedBytes struct {
	mu       sync.Mutex
	bytes    int64
	measured int64 // uptime
}

// admitUnsaved refuses more such bytes past the bound. It never refuses by an estimate.
func (r *Repo) admitUnsaved(size int64) error {
	ceiling := r.terms().MaxRetainedBytes
	if ceiling == 0 {
		return nil
	}
	a := r.account()
	u, fits := &a.unsaved, func() bool { return a.unsaved.bytes+size-unsavedSlack <= ceiling }
	u.mu.Lock()
	defer u.mu.Unlock()
	if !fits() || time.Duration(uptime()-u.measured) > unsavedLife || size > unsavedSlack/4 {
		inRepos, err := a.unsavedInRepos()
		if err != nil {
			return err
		}
		for _, patience := range []time.Duration{scratchLife, idleUpload} {
			uploading, err := a.unsavedInUploads(patience)
			if err != nil {
				return err
			}
			if u.bytes, u.measured = inRepos+uploading, uptime(); fits() {
				break
			}
		}
	}
	if !fits() {
		return Errorf(ErrOverQuota, "The tenant has %s in drafts, scratch files and unfinished uploads, and its quota allows %s. Nothing was saved; finish or discard some.",
			showBytes(u.bytes), showBytes(ceiling+unsavedSlack))
	}
	u.bytes += size
	return nil
}

func (a *account) unsavedInRepos() (bytes int64, _ error) {
	homes, err := a.dir.homesOf(a.tenant)
	if err != nil {
		return 0, err
	}
	repos, err := a.dir.lookAt(a.dir.closing, homes)
	for _, s := range repos {
		for file := range scratchFrom(s.state, "") {
			if file.File != "" {
				bytes += file.Size
			}
		}
		if found, _ := disk.IsFolder(s.Drafts("").folder); found {
			_ = fs.WalkDir(os.DirFS(s.Drafts("").folder), ".", func(_ string, entry fs.DirEntry, err error) error { // drafts come and go
				if err == nil && entry.Type().IsRegular() {
					if info, err := entry.Info(); err == nil {
						bytes += info.Size()
					}
				}
				return nil
			})
		}
	}
	return bytes, err
}

// uploadTag begins the ids of a tenant's uploads.
func uploadTag(tenant string) string {
	sum := sha256.Sum256([]byte(tenant))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:10]))
}

// unsavedInUploads adds up the sizes that uploads were started with, and ends those that have been idle for too long.
func (a *account) unsavedInUploads(patience time.Duration) (bytes int64, _ error) {
	entries, err := disk.List(a.dir.ScratchDir())
	prefix := uploadPrefix + uploadTag(a.tenant)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		u := &Upload{ID: entry.Name()[len(uploadPrefix):], repo: &Repo{dir: a.dir}}
		if info, err := entry.Info(); err == nil && a.dir.Now().Sub(info.ModTime()) > patience && u.Discard() == nil {
			continue
		}
		if u.load() == nil {
			bytes += u.Size
		}
	}
	return bytes, err
}
