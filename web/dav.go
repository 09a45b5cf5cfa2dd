package web

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/web/dav"
)

const (
	davRoot  = "/dav"
	linkRoot = "/office"
	propfind = "PROPFIND"
)

// davMethod is what a method asks of its caller, and does on a drive.
type davMethod struct {
	role   tenant.Role
	handle func(*davRequest) error
}

var davMethods = map[string]davMethod{
	http.MethodOptions: {tenant.Viewer, func(r *davRequest) error { return davOptions(r.request) }},
	propfind:           {tenant.Viewer, (*davRequest).propfind},
	get:                {tenant.Viewer, (*davRequest).get},
	put:                {tenant.Editor, (*davRequest).put},
	del:                {tenant.Editor, (*davRequest).delete},
	"MKCOL":            {tenant.Editor, (*davRequest).mkcol},
	"COPY":             {tenant.Editor, func(r *davRequest) error { return r.transfer(repo.Copy, dav.Itself, dav.Infinity) }},
	"MOVE":             {tenant.Editor, func(r *davRequest) error { return r.transfer(repo.Move, dav.Infinity) }},
	"PROPPATCH":        {tenant.Editor, (*davRequest).proppatch},
	"LOCK":             {tenant.Editor, (*davRequest).lock},
	"UNLOCK":           {tenant.Editor, (*davRequest).unlock},
}

const davAllow = "OPTIONS, PROPFIND, GET, HEAD, PUT, DELETE, MKCOL, COPY, MOVE, PROPPATCH, LOCK, UNLOCK"

var davRoutes = func() []route {
	// Windows and Office ask the server itself, and the folder above a link, whether they speak WebDAV.
	routes := []route{{http.MethodOptions, "/", access{reads: true}, davOptions}, {http.MethodOptions, linkRoot + "/*", access{reads: true}, davOptions}}
	for method, m := range davMethods {
		need := access{signedIn: true, basic: true, reads: m.role == tenant.Viewer}
		for _, path := range []string{davRoot, davRoot + "/"} {
			routes = append(routes, route{method, path, need, serveTenants})
		}
		need.role, need.opens = m.role, true
		routes = append(routes,
			route{method, davRoot + "/:tenant/*", need, m.serve},
			route{method, linkRoot + "/:link/*", access{reads: true}, m.serveLink})
	}
	return routes
}()

func davOptions(r *request) error {
	header := r.Response().Header()
	header["DAV"], header["MS-Author-Via"], header["Allow"] = []string{"1, 2, 3"}, []string{"DAV"}, []string{davAllow}
	header.Set("Content-Length", "0")
	return r.NoContent(http.StatusOK)
}

// davRequest is a call on a drive. Its path has no slash at either end.
type davRequest struct {
	*request
	drive repo.Drive
	mount mount
	// readmit repeats the checks of the caller.
	readmit func() error
	// destination is that of a COPY or MOVE.
	destination string
	conditions  dav.If
}

func (m davMethod) serve(r *request) error {
	rest := strings.TrimSuffix(r.param("*"), "/")
	if rest == "" {
		return serveRepos(r)
	}
	at, err := r.mountAt(rest)
	if err != nil {
		return err
	}
	if at.unfinished {
		return serveBranches(r, at)
	}
	return m.run(&davRequest{request: r, mount: at, readmit: r.readmit}, repo.Visitor{})
}

func (m davMethod) run(r *davRequest, visitor repo.Visitor) (err error) {
	req := r.Request()
	if strings.Contains(req.RequestURI, "#") {
		return invalid("A request cannot have a fragment. Write a # in a name as %%23.")
	}
	if r.path, err = r.mount.pathOf(req.URL); err != nil {
		return err
	}
	if r.conditions, err = dav.ParseIf(strings.TrimSpace(strings.Join(req.Header.Values("If"), " "))); err != nil {
		return invalid("The If header is malformed: %v.", err)
	}
	visitor.Actor = r.actor()
	for _, token := range r.conditions.Tokens() {
		visitor.Tokens = append(visitor.Tokens, holdOf(token))
	}
	if r.drive, err = r.snapshot.Drive(r.mount.ref, visitor); err != nil {
		return err
	}
	if r.drive.Check, err = r.checker(); err != nil {
		return err
	}
	if err = m.handle(r); errors.Is(err, repo.ErrExists) {
		r.Response().Header().Set("Allow", davAllow)
		return refusal(http.StatusMethodNotAllowed, "%s", err)
	}
	return err
}

// refusal is an error with a status that only WebDAV gives.
func refusal(status int, format string, args ...any) error {
	return echo.NewHTTPError(status).SetInternal(fmt.Errorf(format, args...))
}

func (r *request) depth(allowed ...dav.Depth) (dav.Depth, error) {
	depth, ok := dav.ParseDepth(r.Request().Header.Get("Depth"), allowed...)
	if !ok {
		return depth, invalid("%s takes a Depth among %v.", r.Request().Method, allowed)
	}
	return depth, nil
}

// xmlBody reads a body of XML, as UTF-8 if it has a BOM.
func (r *request) xmlBody() ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r.body(), unicode.BOMOverride(transform.Nop)), dav.MaxBody+1))
	switch {
	case err != nil:
		return nil, invalid("The body broke off. Nothing was changed; send it again.")
	case len(data) > dav.MaxBody:
		return nil, repo.Errorf(repo.ErrTooLarge, "A WebDAV request can have at most %d MiB of XML.", dav.MaxBody>>20)
	}
	return data, r.readmit()
}

func (r *request) badXML(err error) error {
	return invalid("The body is not the XML that %s takes: %v.", r.Request().Method, err)
}
