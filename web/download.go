package web

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/cairnrepo/cairn/repo"
)

// Stored content is never a page of ours: the sandbox gives it no origin and
// no script, and other sites cannot embed it with a visitor's cookie.
var fileHeaders = http.Header{
	"Content-Security-Policy":      {"sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src 'self'"},
	"Cross-Origin-Resource-Policy": {"same-origin"},
	"Cache-Control":                {"private, no-cache"},
}

// Some browsers show no PDF in a sandbox. Their viewers keep a document's script from the origin by themselves.
var pdfPolicy = []string{"default-src 'none'; style-src 'unsafe-inline'; object-src 'self'; frame-ancestors 'self'"}

// contentType is true to media and PDF. All that a browser could run or apply is plain text or mere bytes.
func contentType(name string) string {
	known := mime.TypeByExtension(path.Ext(name))
	switch kind, subtype, _ := strings.Cut(known, "/"); {
	case kind == "image" || kind == "audio" || kind == "video" || subtype == "pdf":
		return known
	case kind == "text" || subtype == "json" || subtype == "xml":
		return "text/plain; charset=utf-8"
	}
	return "application/octet-stream"
}

func etag(id repo.ObjectID) string { return `"` + id.String() + `"` }

func readFile(r *request) error {
	view, err := r.snapshot.At(r.query.Get("ref"))
	if err != nil {
		return err
	}
	download, err := r.flag("download")
	if err != nil {
		return err
	}
	entry, content, err := view.Open(r.path)
	if err != nil {
		return err
	}
	defer content.Close()
	if download {
		r.Response().Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": entry.Name}))
	}
	return r.serveContent(etag(entry.ID), contentType(entry.Name), content)
}

// serveContent answers with stored bytes, or the range of them that is asked for.
func (r *request) serveContent(tag, mediaType string, content io.ReadSeeker) error {
	if err := r.bufferDownload(content); err != nil {
		return err
	}
	header := r.Response().Header()
	for name, values := range fileHeaders {
		header[name] = values
	}
	header["Etag"], header["Content-Type"] = []string{tag}, []string{mediaType}
	if mediaType == "application/pdf" {
		header["Content-Security-Policy"] = pdfPolicy
	}
	// Each step back in compressed content starts it again, so several ranges get the whole file.
	if strings.Contains(r.Request().Header.Get("Range"), ",") {
		r.Request().Header.Del("Range")
	}
	out := &contentWriter{ResponseWriter: r.Response()}
	http.ServeContent(out, r.Request(), "", time.Time{}, content)
	switch out.refused {
	case 0:
		return nil
	case http.StatusPreconditionFailed:
		return repo.Errorf(repo.ErrStale, "The file has changed. Read it without If-Match.")
	}
	return echo.NewHTTPError(out.refused).SetInternal(errors.New("the range is malformed or lies outside the file; see Content-Range for its size"))
}

// contentWriter holds back the plain-text refusals of http.ServeContent.
type contentWriter struct {
	http.ResponseWriter
	refused int
}

func (w *contentWriter) WriteHeader(status int) {
	if status >= http.StatusBadRequest {
		w.refused = status
		return
	}
	w.ResponseWriter.WriteHeader(status)
}

var copyBuffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// ReadFrom spares each download a buffer of its own.
func (w *contentWriter) ReadFrom(content io.Reader) (int64, error) {
	buffer := copyBuffers.Get().(*[128 << 10]byte)
	defer copyBuffers.Put(buffer)
	return io.CopyBuffer(struct{ io.Writer }{w}, content, buffer[:])
}

func (w *contentWriter) Write(p []byte) (int, error) {
	if w.refused != 0 {
		return len(p), nil
	}
	return w.ResponseWriter.Write(p)
}
