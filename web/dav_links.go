package web

import (
	"context"
	"net/http"
	"path"
	"strings"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

var linkRoutes = []route{{post, inRepo + "/office-links/*", reader, createOfficeLink}}

func createOfficeLink(r *request) error {
	link, secret, err := r.caller.CreateLink(r.credentials, r.snapshot, r.query.Get("ref"), r.path)
	if err != nil {
		return err
	}
	address := strings.TrimSuffix(r.baseURL(), "/") + linkRoot + "/" + secret + "/" + escapePath(path.Base(link.Path))
	return r.JSON(http.StatusCreated, object{"url": address, "expires": link.OpenBy})
}

// serveLink serves a folder that has only the link's file in it, and that file's scratch files.
func (m davMethod) serveLink(r *request) error {
	var link tenant.Link
	secret, method := r.param("link"), r.Request().Method
	admit := func() (err error) {
		if r.caller, link, r.snapshot, err = r.Accounts.FollowLink(r.ctx, secret, m.role, method == get || method == "LOCK"); err == nil && m.role != tenant.Viewer {
			err = r.caller.MayChange()
		}
		return err
	}
	err := r.checkTransport()
	if err == nil {
		err = admit()
	}
	if err == nil {
		err = r.takeTicket(r.snapshot.Repo().Name().Tenant)
	}
	if err != nil {
		return err
	}
	accounts := r.Accounts
	r.tie(secret, m.role == tenant.Viewer, func(ctx context.Context) error {
		_, _, _, err := accounts.FollowLink(ctx, secret, m.role, false)
		return err
	})
	r.Response().Header().Set("Referrer-Policy", "no-referrer")
	at := r.newMount(linkRoot + "/" + secret)
	if at.ref = link.Ref; strings.Contains(link.Path, "/") {
		at.folder = path.Dir(link.Path)
	}
	return m.run(&davRequest{request: r, mount: at, readmit: admit}, repo.Visitor{Only: link.Path, Link: link.ID})
}

// loggedPath is a request's path without the secret of a link.
func loggedPath(req *http.Request) string {
	if before, after, ok := strings.Cut(req.URL.Path, linkRoot+"/"+tenant.LinkPrefix); ok {
		_, name, _ := strings.Cut(after, "/")
		return before + linkRoot + "/-/" + name
	}
	return req.URL.Path
}
