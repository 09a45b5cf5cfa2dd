package web

import (
	"bytes"
	"crypto/rand"
	"html"
	"io/fs"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/cairnrepo/cairn/web/ui"
)

// pagePolicy lets a page run and fetch only what is ours. The nonce is for the style element that CodeMirror
// writes. Style attributes are allowed because the diagram libraries' watermark, which may not be changed, has them.
func pagePolicy(nonce string) string {
	return "default-src 'none'; script-src 'self'; worker-src 'self'; connect-src 'self'; " +
		"style-src 'self' 'nonce-" + nonce + "'; style-src-attr 'unsafe-inline'; font-src 'self'; " +
		"img-src 'self' data: blob:; media-src 'self'; frame-src 'self'; " +
		"base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
}

// addPages serves the UI: one page for all its addresses, and that page's assets.
func (s *Server) addPages() error {
	built, err := fs.Sub(ui.Files, "dist")
	if err != nil {
		return err
	}
	page, err := fs.ReadFile(built, "index.html")
	if err != nil {
		return err
	}
	page = bytes.Replace(page, []byte(`<base href="/"`), []byte(`<base href="`+html.EscapeString(s.prefix)+`/"`), 1)
	reads := []string{http.MethodGet, http.MethodHead}
	for _, path := range []string{"/", "/ui", "/ui/*", "/welcome", "/search", "/account", "/locks", "/reviews", "/subscriptions/*", "/topics", "/admin", "/admin/*"} {
		s.echo.Match(reads, path, func(c echo.Context) error {
			nonce := rand.Text()
			c.Response().Header().Set("Content-Security-Policy", pagePolicy(nonce))
			c.Response().Header().Set("Referrer-Policy", "same-origin")
			meta := `<meta name="style-nonce" nonce="` + nonce + `"></head>`
			return c.HTMLBlob(http.StatusOK, bytes.Replace(s.dress(page, c.Request()), []byte("</head>"), []byte(meta), 1))
		})
	}
	assets, err := assetHandler(built)
	s.echo.Match(reads, "/assets/*", assets)
	return err
}
