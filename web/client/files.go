package client

import (
	"bytes"
	"context"
	"io"
	"iter"
	"net/http"
	"time"
)

// AnyVersion in place of a version replaces whatever is there.
const AnyVersion = "*"

// The types of an Entry.
const (
	File      = "file"
	Dir       = "dir"
	Symlink   = "symlink"
	Submodule = "submodule"
)

// Entry is something in a folder.
type Entry struct {
	// Name may have come through git, and hold anything. Check it before it becomes a local path.
	Name string `json:"name"`
	Type string `json:"type"`
	Size int64  `json:"size"`
	// ID is its version.
	ID string `json:"id"`
	// Executable is git's mode 100755.
	Executable bool `json:"executable,omitempty"`
}

// Found is an entry, and where it was found.
type Found struct {
	Entry
	// Path is in its stored spelling.
	Path string `json:"path"`
	// Commit is what the ref named. An empty repository has none.
	Commit string `json:"commit,omitempty"`
}

// Stat describes a file or folder. The root's path is empty.
func (r Repo) Stat(ctx context.Context, path string) (Found, error) {
	return fetch[Found](ctx, r.client, r.about(http.MethodGet, "stat", path, params{}))
}

// List returns all the entries of a folder.
func (r Repo) List(ctx context.Context, folder string) ([]Entry, error) {
	return list[Entry](ctx, r.client, r.about(http.MethodGet, "tree", folder, params{"limit": "10000"}), "entries")
}

// Revision is a commit that changed a path.
type Revision struct {
	ID      string    `json:"id"`
	Author  string    `json:"author"`
	Email   string    `json:"email"`
	Time    time.Time `json:"time"`
	Message string    `json:"message"`
	// Path is what it was called in that commit.
	Path string `json:"path"`
	// Change is create, update, delete or move.
	Change string `json:"change"`
}

// History yields the commits that changed a file or folder, newest first and across renames.
func (r Repo) History(ctx context.Context, path string) iter.Seq2[Revision, error] {
	return pages[Revision](ctx, r.client, r.about(http.MethodGet, "history", path, params{}), "commits")
}

// Saved is the outcome of a change.
type Saved struct {
	// Commit is the branch's tip, which is the old one if nothing changed.
	Commit string `json:"commit"`
	// ID is the new version of the last file that was put.
	ID string `json:"id,omitempty"`
}

// Write saves a file in place of a version. With no version, it only creates.
// For content that is too large to send again, see [Repo.BeginUpload].
func (r Repo) Write(ctx context.Context, path string, content []byte, version, message string) (Saved, error) {
	k := r.about(http.MethodPut, "files", path, params{"message": message})
	k.body = io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
	if version == AnyVersion {
		k.header = http.Header{"If-Match": {version}}
	} else if version != "" {
		k.header = http.Header{"If-Match": {`"` + version + `"`}}
	}
	return fetch[Saved](ctx, r.client, k)
}

// The operations of a Change. All but Put also work on folders.
const (
	Put     = "put"
	Delete  = "delete"
	Move    = "move"
	Copy    = "copy"
	Mkdir   = "mkdir"
	Restore = "restore"
)

// Limits of one commit.
const (
	MaxChanges = 50_000
	// MaxCommitBytes is of its JSON, in which Content is base64.
	MaxCommitBytes = 128 << 20
)

// Change is one step of a commit.
type Change struct {
	Op   string `json:"op"`
	Path string `json:"path"`
	// From is the source of a Move or Copy.
	From string `json:"from,omitempty"`
	// A Put has Content, or else the id of a finished Upload.
	Content []byte `json:"content_base64,omitzero"`
	Upload  string `json:"upload,omitempty"`
	// Executable, for a Put, sets or clears that bit. Without it a file keeps its mode.
	Executable *bool `json:"executable,omitempty"`
	// Commit is where a Restore takes the path from.
	Commit string `json:"commit,omitempty"`
	// IfMatch is the version that Path must have. If a Move or Copy finds Path free, it is that of From.
	IfMatch string `json:"if_match,omitempty"`
}

// Commit makes changes in order, all or none. An empty message is made from the changes.
func (r Repo) Commit(ctx context.Context, message string, changes ...Change) (Saved, error) {
	return r.CommitReporting(ctx, message, changes, nil)
}

// sendable returns changes as JSON has to have them, unless that would alter them or the texts that go with them.
func sendable(changes []Change, texts ...string) ([]Change, error) {
	steps := make([]Change, len(changes))
	for i, c := range changes {
		if err := checkText(c.Path, c.From); err != nil {
			return nil, err
		}
		if steps[i] = c; c.Op == Put && c.Upload == "" && c.Content == nil {
			steps[i].Content = []byte{}
		}
	}
	return steps, checkText(texts...)
}

// CommitReporting is Commit for large bodies. Unless it is nil, progress is told
// how many bytes of the request have been sent.
func (r Repo) CommitReporting(ctx context.Context, message string, changes []Change, progress func(sent int64)) (Saved, error) {
	steps, err := sendable(changes, message)
	if err != nil {
		return Saved{}, err
	}
	k := r.to(http.MethodPost, "commits").asking(params{"ref": r.Ref}).with(object{"message": message, "changes": steps})
	k.sent = progress
	return fetch[Saved](ctx, r.client, k)
}
