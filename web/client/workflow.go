package client

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"
)

// Protection is a rule for the branches that its pattern matches.
// Its lists have role:editor, role:admin, user:NAME and group:NAME.
type Protection struct {
	// Branch is a name, in which * stands for any text.
	Branch string `json:"branch"`
	// Save is who may save directly.
	Save []string `json:"save"`
	// Merge is who may merge a change request. Nil stands for all editors.
	Merge     []string `json:"merge"`
	Approvals int      `json:"approvals"`
}

func (r Repo) toRef(method, verb, name string) call {
	return r.to(method, append([]string{verb}, strings.Split(name, "/")...)...)
}

// Protections lists the protections, by pattern.
func (r Repo) Protections(ctx context.Context) ([]Protection, error) {
	all, err := fetch[struct{ Protections []Protection }](ctx, r.client, r.to(http.MethodGet, "protections"))
	return all.Protections, err
}

// Protect sets the whole protection for a name or pattern.
func (r Repo) Protect(ctx context.Context, p Protection) (Protection, error) {
	return fetch[Protection](ctx, r.client, r.toRef(http.MethodPut, "protections", p.Branch).with(object{"save": p.Save, "merge": p.Merge, "approvals": p.Approvals}))
}

// Unprotect removes the protection for a name or pattern.
func (r Repo) Unprotect(ctx context.Context, branch string) error {
	return r.client.run(ctx, r.toRef(http.MethodDelete, "protections", branch))
}

// Elsewhere is what is happening to a file on other branches.
type Elsewhere struct {
	Locks   []Lock         `json:"locks"`
	Changes []BranchChange `json:"changes"`
	// More is set if some are not listed.
	More bool `json:"more"`
}

// BranchChange is a branch that has changed a file, with its open request if it has one.
type BranchChange struct {
	Branch  string    `json:"branch"`
	Deleted bool      `json:"deleted,omitempty"`
	Time    time.Time `json:"time"`
	Request int       `json:"request,omitempty"`
	Title   string    `json:"title,omitempty"`
}

// Elsewhere finds a file's locks and changes on the open branches other than the repository's ref.
func (r Repo) Elsewhere(ctx context.Context, path string) (Elsewhere, error) {
	return fetch[Elsewhere](ctx, r.client, r.about(http.MethodGet, "elsewhere", path, params{}))
}

// Release is a version that a git tag names.
type Release struct {
	Name   string    `json:"name"`
	Commit string    `json:"commit"`
	Notes  string    `json:"notes"`
	Author string    `json:"author"`
	Time   time.Time `json:"time"`
}

// Releases lists the releases, newest first.
func (r Repo) Releases(ctx context.Context) ([]Release, error) {
	return list[Release](ctx, r.client, r.to(http.MethodGet, "releases"), "releases")
}

// CreateRelease names the version at the repository's ref.
func (r Repo) CreateRelease(ctx context.Context, name, notes string) (Release, error) {
	if err := checkText(name + notes); err != nil {
		return Release{}, err
	}
	return fetch[Release](ctx, r.client, r.to(http.MethodPost, "releases").with(object{"name": name, "from": r.Ref, "notes": notes}))
}

// DeleteRelease deletes a release's tag.
func (r Repo) DeleteRelease(ctx context.Context, name string) error {
	return r.client.run(ctx, r.toRef(http.MethodDelete, "releases", name))
}

// OpenRelease starts to read a release as a ZIP, which does not resume. The caller closes it.
func (r Repo) OpenRelease(ctx context.Context, name string) (io.ReadCloser, error) {
	response, err := r.client.send(ctx, r.toRef(http.MethodGet, "release-zips", name))
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}
