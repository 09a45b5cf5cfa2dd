package web

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/cairnrepo/cairn/repo"
)

var bundleRoutes = []route{
	{get, inRepo + "/archive/*", viewer, downloadZip},
	{post, inRepo + "/batch/*", editor, uploadFiles},
}

func downloadZip(r *request) error {
	view, err := r.view()
	if err != nil {
		return err
	}
	return r.sendZip(view, r.folderPath(), r.query["name"], path.Base(cmp.Or(r.folderPath(), r.param("repo"))))
}

// sendZip sends the named entries of a folder, or all, as a download.
func (r *request) sendZip(view repo.View, folder string, entries []string, name string) error {
	write, err := view.Zip(folder, entries)
	if err != nil {
		return err
	}
	if err := r.ticket.Buffer(r.ctx, downloadBuffers); err != nil {
		return err
	}
	r.Response().Header().Set("Content-Type", "application/zip")
	r.Response().Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + ".zip"}))
	if r.Request().Method == http.MethodHead {
		return r.NoContent(http.StatusOK)
	}
	if err = write(r.Response()); err != nil && r.Response().Committed {
		r.answerError(err, r)
		panic(http.ErrAbortHandler) // so that the client does not take a part for the whole
	}
	if err != nil {
		r.Response().Header().Del("Content-Disposition")
	}
	return err
}

func uploadFiles(r *request) error {
	replace, err := r.flag("replace")
	if err != nil {
		return err
	}
	bundle, err := r.snapshot.NewBundle(r.query.Get("ref"), r.folderPath(), replace)
	if err != nil {
		return err
	}
	defer bundle.Close()
	switch kind, parameters, _ := mime.ParseMediaType(r.Request().Header.Get("Content-Type")); kind {
	case "application/zip", "application/x-zip-compressed":
		err = bundle.AddZip(r.body(), r.bufferWhole)
	case "multipart/form-data":
		if err = r.bufferWhole(r.Request().ContentLength); err == nil {
			err = addParts(bundle, r.body(), parameters["boundary"])
		}
	default:
		err = invalid("Send a Content-Type of application/zip or multipart/form-data.")
	}
	if err = cmp.Or(err, r.readmit()); err != nil {
		return err
	}
	result := repo.Result{}
	if changes := bundle.Changes(); len(changes) > 0 {
		result, err = r.snapshot.Repo().Commit(r.ctx, r.newSave(changes...))
	}
	answer := object{"files": bundle.Files(), "skipped": bundle.Skipped}
	if !result.Changed {
		return r.answer(http.StatusOK, answer, err)
	}
	answer["commit"] = result.Commit.String()
	return r.JSON(http.StatusCreated, answer)
}

// cutShort stands at a form's end, since the library would take one inside a part's headers for a clean end.
type cutShort struct{}

func (cutShort) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

func addParts(bundle *repo.Bundle, body io.Reader, boundary string) error {
	parts := multipart.NewReader(io.MultiReader(body, strings.NewReader("\r\n"), cutShort{}), boundary)
	for {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return invalid("The upload broke off or is malformed (%v). Nothing was saved; send it again.", err)
		}
		name, err := url.PathUnescape(part.FormName())
		if err != nil {
			return invalid("The field name %.200q is not a percent-encoded path.", part.FormName())
		}
		if err := bundle.Add(name, part, -1); err != nil {
			return err
		}
	}
}
