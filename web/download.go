package web

import (
	"encoding/hex"
	"errors"
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/cairnrepo/cairn/repo"
)

// Stored content is never a page of ours: the sandbox gives it no origin and
// no script, and other sites cannot embed it with a visitor's cookie.
var (
	filePolicy = []string{"sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src 'self'"}
	sameOrigin = []string{"same-origin"}
	revalidate = []string{"private, no-cache"}
)

// Content up to this size is not worth asking for in ranges, so a plain GET of it does not offer them.
const smallContent = 64 << 10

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

func etag(id repo.ObjectID) string {
	quoted := hex.AppendEncode(append(make([]byte, 0, 2*len(id)+2), '"'), id[:])
	return string(append(quoted, '"'))
}

func readFile(r *request) error {
	view, err := r.view()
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
	header, values := r.Response().Header(), []string{tag, mediaType, ""}
	header["Content-Security-Policy"], header["Cross-Origin-Resource-Policy"], header["Cache-Control"] = filePolicy, sameOrigin, revalidate
	header["Etag"], header["Content-Type"] = values[0:1:1], values[1:2:2]
	if mediaType == "application/pdf" {
		header["Content-Security-Policy"] = pdfPolicy
	}
	if held, ok := content.(heldContent); ok && held.Len() <= smallContent && wantsAll(r.Request()) {
		values[2] = strconv.Itoa(held.Len())
		header["Content-Length"] = values[2:]
		r.Response().WriteHeader(http.StatusOK)
		_, _ = held.WriteTo(r.Response()) // the client has gone, or sees that the body is short
		return nil
	}
	// Each step back in compressed content starts it again, so several ranges get the whole file.
	if strings.Contains(r.Request().Header.Get("Range"), ",") {
		r.Request().Header.Del("Range")
	}
	out := &contentWriter{Response: r.Response()}
	http.ServeContent(out, r.Request(), "", time.Time{}, content)
	switch {
	case r.Response().Committed:
		return nil
	case out.failure != nil:
		for _, name := range []string{"Content-Length", "Content-Range", "Content-Disposition", "Etag"} {
			delete(header, name)
		}
		return out.failure
	case out.status == http.StatusPreconditionFailed:
		return repo.Errorf(repo.ErrStale, "The file has changed. Read it without If-Match.")
	case out.refused():
		return echo.NewHTTPError(out.status).SetInternal(errors.New("the range is malformed or lies outside the file; see Content-Range for its size"))
	}
	return r.NoContent(out.status)
}

// heldContent is in memory, and so needs no copy.
type heldContent interface {
	io.WriterTo
	Len() int
}

// wantsAll reports whether a request leaves http.ServeContent nothing to decide about content that has no time.
func wantsAll(req *http.Request) bool {
	return req.Method == get && req.Header["Range"] == nil && req.Header["If-Match"] == nil && req.Header["If-None-Match"] == nil
}

// contentWriter holds back the plain-text refusals of http.ServeContent, and its status
// until there is a byte to send, so that content which cannot be read gets an error.
type contentWriter struct {
	*echo.Response
	status  int
	failure error
}

func (w *contentWriter) WriteHeader(status int) { w.status = status }

func (w *contentWriter) refused() bool { return w.status >= http.StatusBadRequest }

var copyBuffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// ReadFrom spares each download a buffer of its own.
func (w *contentWriter) ReadFrom(content io.Reader) (n int64, _ error) {
	buffer := copyBuffers.Get().(*[128 << 10]byte)
	defer copyBuffers.Put(buffer)
	n, w.failure = io.CopyBuffer(struct{ io.Writer }{w}, content, buffer[:])
	return n, w.failure
}

func (w *contentWriter) Write(p []byte) (int, error) {
	if w.refused() {
		return len(p), nil
	}
	if !w.Committed {
		w.Response.WriteHeader(w.status)
	}
	return w.Response.Write(p)
}
