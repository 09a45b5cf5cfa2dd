package web

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/web/dav"
)

func (r *davRequest) get() error {
	if err := r.checkRead(); err != nil {
		return err
	}
	item, content, err := r.drive.Open(r.ctx, r.path)
	if err != nil {
		return err
	}
	if item.IsFolder() {
		return r.sendFolder(item)
	}
	defer content.Close()
	// A GET goes without, since the time may take a walk through history.
	if r.Request().Method == http.MethodHead {
		times, err := r.drive.Modified(r.ctx, item)
		if err != nil {
			return err
		}
		r.Response().Header().Set("Last-Modified", times[0].UTC().Format(http.TimeFormat))
	}
	return r.serveContent(etag(item.ID), contentType(item.Name), content)
}

func (r *davRequest) sendFolder(folder repo.Item) error {
	items, err := r.drive.List(folder)
	if err != nil {
		return err
	}
	names := make([]string, len(items))
	for i, item := range items {
		if names[i] = item.Name; item.IsFolder() {
			names[i] += "/"
		}
	}
	return r.sendNames(names)
}

// sendNames answers a GET of a folder, for someone who tries its address in a browser.
func (r *request) sendNames(names []string) error {
	r.Response().Header()["Content-Security-Policy"] = filePolicy
	return r.String(http.StatusOK, strings.Join(append(names, ""), "\n"))
}

// modifiedHeader is how ownCloud's clients, rclone among them, give a file its time.
const modifiedHeader = "X-OC-Mtime"

func (r *davRequest) put() error {
	if err := r.needWholeFile(); err != nil {
		return err
	}
	upload := repo.DriveUpload{Body: r.body(), Size: r.Request().ContentLength, Received: r.readmit}
	// Finder sends files in chunks, and some proxies pass those on as an empty body.
	if size, err := strconv.ParseInt(r.Request().Header.Get("X-Expected-Entity-Length"), 10, 64); err == nil {
		upload.Body = &expectedBody{upload.Body, size}
	}
	if text := r.Request().Header.Get(modifiedHeader); text != "" {
		whole, _, _ := strings.Cut(text, ".")
		seconds, err := strconv.ParseInt(whole, 10, 36)
		if err != nil {
			return invalid("%s must be a time in seconds since 1970.", modifiedHeader)
		}
		upload.Modified = time.Unix(seconds, 0)
	}
	id, created, err := r.drive.Put(r.ctx, r.path, upload)
	if err != nil {
		return err
	}
	if r.Response().Header().Set("Etag", etag(id)); !upload.Modified.IsZero() {
		r.Response().Header().Set(modifiedHeader, "accepted")
	}
	return r.written(created, nil)
}

// expectedBody breaks off if it ends with bytes left to come.
type expectedBody struct {
	io.Reader
	left int64
}

func (b *expectedBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if b.left -= int64(n); errors.Is(err, io.EOF) && b.left > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (r *davRequest) written(created bool, err error) error {
	if created {
		return r.answer(http.StatusCreated, nil, err)
	}
	return r.done(err)
}

// depthFor reads a Depth, which means nothing for a file.
func (r *davRequest) depthFor(allowed ...dav.Depth) (dav.Depth, error) {
	if item, err := r.drive.Find(r.path); err != nil || !item.IsFolder() {
		return dav.Infinity, err
	}
	return r.depth(allowed...)
}

func (r *davRequest) delete() error {
	if _, err := r.depthFor(dav.Infinity); err != nil {
		return err
	}
	return r.done(r.drive.Delete(r.ctx, r.path))
}

func (r *davRequest) mkcol() error {
	if n, _ := io.CopyN(io.Discard, r.body(), 1); n > 0 {
		return refusal(http.StatusUnsupportedMediaType, "%s", "MKCOL takes no body. Set the folder's properties with PROPPATCH.")
	}
	return r.written(true, r.drive.Mkdir(r.ctx, r.path))
}

func (r *davRequest) transfer(op repo.Op, depths ...dav.Depth) error {
	header := r.Request().Header
	depth, err := r.depthFor(depths...)
	if err != nil {
		return err
	}
	if r.destination, err = r.resolve(header.Get("Destination")); err != nil {
		return err
	}
	overwrite := strings.ToUpper(strings.TrimSpace(header.Get("Overwrite")))
	if overwrite != "" && overwrite != "T" && overwrite != "F" {
		return invalid("Overwrite must be T or F.")
	}
	return r.written(r.drive.Transfer(r.ctx, repo.Transfer{
		Op: op, From: r.path, To: r.destination, Overwrite: overwrite != "F", Shallow: depth == dav.Itself,
	}))
}
