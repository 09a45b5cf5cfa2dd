package web

import (
	"bytes"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/labstack/echo/v4"
)

// assetHandler serves the UI's files. Each is compressed once, when it is first asked for.
func assetHandler(built fs.FS) (echo.HandlerFunc, error) {
	names, err := fs.Glob(built, "assets/*")
	compressed := make(map[string]func() ([]byte, error), len(names))
	for _, name := range names {
		compressed[name] = sync.OnceValues(func() ([]byte, error) { return compressFile(built, name) })
	}
	return func(c echo.Context) error {
		name, header := c.Request().URL.Path[1:], c.Response().Header()
		compress, ok := compressed[name]
		if !ok {
			return echo.ErrNotFound
		}
		// Only the licences have no hash in their name.
		if path.Ext(name) != ".txt" {
			header.Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		header.Set("Vary", "Accept-Encoding")
		header.Set("Content-Security-Policy", "default-src 'self'") // a worker goes by its script's policy
		kind := mime.TypeByExtension(path.Ext(name))
		if kind == "" || !acceptsGzip(c.Request()) {
			http.ServeFileFS(c.Response(), c.Request(), built, name)
			return nil
		}
		content, err := compress()
		if err != nil {
			return err
		}
		header.Set("Content-Type", kind)
		header.Set("Content-Encoding", "gzip")
		http.ServeContent(c.Response(), c.Request(), name, time.Time{}, bytes.NewReader(content))
		return nil
	}, err
}

func compressFile(files fs.FS, name string) ([]byte, error) {
	content, err := fs.ReadFile(files, name)
	return gzipped(content, gzip.BestCompression), err
}
