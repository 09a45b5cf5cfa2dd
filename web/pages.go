package web

import (
	"bytes"
	"html"
	"io/fs"
	"net/http"

	"github.com/klauspost/compress/gzhttp"
	"github.com/labstack/echo/v4"

	"github.com/cairnrepo/cairn/web/ui"
)

const pagePolicy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; " +
	"object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"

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
	for _, path := range []string{"/", "/ui", "/ui/*", "/welcome", "/search", "/account", "/locks", "/admin", "/admin/*"} {
		s.echo.Match(reads, path, func(c echo.Context) error {
			c.Response().Header().Set("Content-Security-Policy", pagePolicy)
			c.Response().Header().Set("Referrer-Policy", "same-origin")
			return c.HTMLBlob(http.StatusOK, page)
		})
	}
	assets := gzhttp.GzipHandler(http.FileServerFS(built))
	s.echo.Match(reads, "/assets/*", func(c echo.Context) error {
		if info, err := fs.Stat(built, c.Request().URL.Path[1:]); err != nil || info.IsDir() {
			return echo.ErrNotFound
		}
		c.Response().Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		assets.ServeHTTP(c.Response(), c.Request())
		return nil
	})
	return nil
}
