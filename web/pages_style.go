package web

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/tenant"
)

const (
	// The UI keeps the tenant that it shows, and a theme that the user has forced, in these cookies.
	tenantCookie, themeCookie = "cairn-tenant", "cairn-theme"
	// A page waits this long for a style that another cell has. Its script then fetches that.
	dressPatience = 1500 * time.Millisecond
)

var pageOfTenant = regexp.MustCompile(`^/(?:ui|subscriptions|admin/tenants)/([^/]+)`)

// dress puts the style of a page's tenant into its HTML, so that nothing is painted without it.
func (s *Server) dress(page []byte, req *http.Request) []byte {
	anonymous := !strings.Contains(req.Header.Get("Cookie"), "cairn_") && req.Header.Get("Authorization") == ""
	if anonymous || strings.HasPrefix(req.URL.Path, "/admin/styles") {
		return page
	}
	ctx, cancel := context.WithTimeout(req.Context(), dressPatience)
	defer cancel()
	name, manifest, found := s.styleOfPage(req.WithContext(ctx))
	if !found {
		return page
	}
	worn, _ := json.Marshal(object{"tenant": name, "manifest": manifest}) // it has just been JSON
	root, head := "", `<meta name="tenant-style" content="`+html.EscapeString(string(worn))+`">`
	light, dark := "not (prefers-color-scheme: dark)", "(prefers-color-scheme: dark)"
	switch cookieValue(req, themeCookie) {
	case "light":
		root, light, dark = ` data-theme="light"`, "all", "not all"
	case "dark":
		root, light, dark = ` data-theme="dark"`, "not all", "all"
	}
	if manifest.Name != "" {
		folder := (&url.URL{Path: s.prefix + api + "/tenants/" + name + "/style/"}).EscapedPath()
		link := func(slot, hash, media string) string {
			return `<link rel="stylesheet" data-slot="` + slot + `" media="` + media + `" href="` + html.EscapeString(folder+hash) + `.css">`
		}
		head += link("light", manifest.LightHash, light) + link("dark", manifest.DarkHash, dark)
		var images string
		for _, image := range slices.Sorted(maps.Keys(manifest.Images)) {
			images += fmt.Sprintf("--image-%s:url(%q);", image, folder+string(manifest.Images[image]))
		}
		root += ` style="` + html.EscapeString(images) + `"`
	}
	page = bytes.Replace(page, []byte("<html"), []byte("<html"+root), 1)
	return bytes.Replace(page, []byte("</head>"), []byte(head+"</head>"), 1)
}

func cookieValue(req *http.Request, name string) string {
	cookie, err := req.Cookie(name)
	if err != nil {
		return ""
	}
	value, _ := url.PathUnescape(cookie.Value) // empty if it is malformed
	return value
}

// styleOfPage tries the tenant in the address, the one that the browser showed last, and the user's only one.
func (s *Server) styleOfPage(req *http.Request) (name string, manifest tenant.Manifest, found bool) {
	try := func(candidate string) bool {
		name = candidate
		return name != "" && s.askAs(req, "/tenants/"+url.PathEscape(name)+"/style", &manifest)
	}
	inAddress := req.URL.Query().Get("tenant")
	if match := pageOfTenant.FindStringSubmatch(req.URL.Path); match != nil {
		inAddress = match[1]
	}
	var me struct{ Name string }
	var mine struct{ Tenants []struct{ Name string } }
	if inAddress != "" {
		found = try(inAddress)
	} else {
		found = try(cookieValue(req, tenantCookie)) ||
			s.askAs(req, "/session", &me) && s.askAs(req, "/users/"+url.PathEscape(me.Name)+"/tenants", &mine) && len(mine.Tenants) == 1 && try(mine.Tenants[0].Name)
	}
	return name, manifest, found
}

// askAs reads from the API with a page request's cookies, by the way that also leads to other cells.
func (s *Server) askAs(page *http.Request, path string, into any) (ok bool) {
	req := page.Clone(page.Context())
	req.Method, req.Body, req.ContentLength = get, http.NoBody, 0
	var err error
	if req.URL, err = url.Parse(api + path); err != nil {
		return false
	}
	req.Header.Del("Accept-Encoding")
	answer := &heldAnswer{header: http.Header{}}
	defer func() {
		if broken := recover(); broken != nil && broken != http.ErrAbortHandler { //nolint:errorlint // the server compares it likewise
			panic(broken)
		}
	}()
	s.echo.ServeHTTP(answer, req)
	return answer.status == http.StatusOK && json.Unmarshal(answer.Bytes(), into) == nil
}

type heldAnswer struct {
	bytes.Buffer
	header http.Header
	status int
}

func (a *heldAnswer) Header() http.Header    { return a.header }
func (a *heldAnswer) WriteHeader(status int) { a.status = status }
func (a *heldAnswer) Flush()                 {}
