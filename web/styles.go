package web

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/style"
)

const (
	ofStyle = api + "/styles/:name"
	// maxStyleJSON holds a style at all its limits.
	maxStyleJSON = 16 << 20
	// styleFilePolicy holds for an image that is opened as a page.
	styleFilePolicy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
)

var styleRoutes = []route{
	{get, api + "/styles", user, listStyles},
	{get, ofStyle, user, getStyle},
	{put, ofStyle, user, saveStyle},
	{patch, ofStyle, user, renameStyle},
	{del, ofStyle, user, deleteStyle},
	{get, ofStyle + "/:file", user, getStyleFile},
	{post, api + "/style-previews", access{signedIn: true, reads: true}, previewStyle},
	{get, inTenant + "/style", guest, getTenantStyle},
	{get, inTenant + "/style/:file", guest, getTenantStyleFile},
}

func listStyles(r *request) error {
	styles, err := r.caller.Styles(r.ctx)
	return r.listing(object{"styles": styles}, err)
}

func getStyle(r *request) error {
	found, err := r.caller.Style(r.ctx, r.param("name"))
	return r.answer(http.StatusOK, found, err)
}

// styleDraft is one that must say what its light slot is, or a misspelt field would empty the style.
type styleDraft struct {
	tenant.StyleDraft
	LightCSS   *string      `json:"light_css"`
	LightTheme *style.Theme `json:"light_theme"`
}

func (r *request) styleDraft() (tenant.StyleDraft, error) {
	var body styleDraft
	err := r.caller.MustOperate()
	if err == nil {
		err = r.decodeStyle(&body)
	}
	if err == nil && body.LightCSS == nil && body.LightTheme == nil {
		err = invalid("Give light_css, light_theme or both.")
	}
	if body.LightCSS != nil {
		body.StyleDraft.LightCSS = *body.LightCSS
	}
	if body.LightTheme != nil {
		body.StyleDraft.LightTheme = *body.LightTheme
	}
	return body.StyleDraft, err
}

func (r *request) decodeStyle(into *styleDraft) error {
	size := r.Request().ContentLength
	if size > maxStyleJSON {
		return style.ErrOverAllLimits
	} else if size < 0 {
		size = maxStyleJSON
	}
	if err := r.bufferWhole(size); err != nil {
		return err
	}
	return r.decodeUpTo(maxStyleJSON, into)
}

func saveStyle(r *request) error {
	draft, err := r.styleDraft()
	if err != nil {
		return err
	}
	saved, err := r.caller.SaveStyle(r.ctx, r.param("name"), draft)
	return r.answer(http.StatusOK, saved, err)
}

func previewStyle(r *request) error {
	draft, err := r.styleDraft()
	if err != nil {
		return err
	}
	light, dark, err := r.caller.PreviewStyle(draft)
	return r.answer(http.StatusOK, object{"light": light, "dark": dark}, err)
}

func renameStyle(r *request) error {
	var body struct{ Name string }
	if err := r.decode(&body); err != nil {
		return err
	}
	renamed, err := r.caller.RenameStyle(r.ctx, r.param("name"), body.Name)
	return r.answer(http.StatusOK, renamed, err)
}

func deleteStyle(r *request) error { return r.done(r.caller.DeleteStyle(r.ctx, r.param("name"))) }

func getStyleFile(r *request) error { return r.sendStyleFile(r.param("name"), r.caller.StyleFile) }

func getTenantStyle(r *request) error {
	manifest, err := r.caller.TenantStyle(r.ctx, r.tenant.Name)
	return r.answer(http.StatusOK, manifest, err)
}

func getTenantStyleFile(r *request) error {
	return r.sendStyleFile(r.tenant.Name, r.caller.TenantStyleFile)
}

func (r *request) sendStyleFile(of string, read func(context.Context, string, style.File) ([]byte, error)) error {
	file := style.File(r.param("file"))
	data, err := read(r.ctx, of, file)
	if err != nil {
		return err
	}
	header := r.Response().Header()
	header.Set("Content-Type", file.MediaType())
	header.Set("Content-Security-Policy", styleFilePolicy)
	header.Set("Cache-Control", "private, max-age=31536000, immutable")
	header.Set("ETag", `"`+file.Hash()+`"`)
	http.ServeContent(r.Response(), r.Request(), "", time.Time{}, bytes.NewReader(data))
	return nil
}

// followedStyle is a tenant's, in an event stream.
type followedStyle struct {
	tenant  string
	changed atomic.Bool
}

// followStyle adds a tenant's style to a stream. It has no repository, so that a client can tell its frames by that.
func (r *request) followStyle(s *eventStream, name string) {
	if _, err := r.caller.Enter(r.ctx, name, tenant.Guest); err != nil && !errors.Is(err, tenant.ErrSuspended) {
		s.frame("event: gone\n", object{"tenant": name, "repo": ""})
		return
	}
	followed := &followedStyle{tenant: name}
	s.styles = append(s.styles, followed)
	context.AfterFunc(s.ctx, r.Accounts.OnRestyle(r.ctx, name, func() {
		followed.changed.Store(true)
		s.doubt()
	}))
	s.frame("event: ready\n", object{"tenant": name, "repo": ""})
}

// sendStyles tells of the styles that have changed. A tenant that has left the cell ends the stream, whose next is passed on.
func (s *eventStream) sendStyles(caller *tenant.Caller) {
	for _, followed := range s.styles {
		if !s.Accounts.Has(followed.tenant) {
			s.cancel()
		} else if followed.changed.Load() {
			if _, err := caller.Enter(s.ctx, followed.tenant, tenant.Guest); err == nil {
				followed.changed.Store(false)
				s.frame("event: style\n", object{"tenant": followed.tenant, "repo": ""})
			}
		}
	}
}
