package web

import (
	"errors"
	"io/fs"
	"math"
	"net/http"

	"github.com/cairnrepo/cairn/repo"
)

var uploadRoutes = []route{
	{post, inRepo + "/uploads", editor, startUpload},
	{get, inRepo + "/uploads/:id", editor, getUpload},
	{put, inRepo + "/uploads/:id", editor, appendUpload},
	{del, inRepo + "/uploads/:id", editor, cancelUpload},
}

func (r *request) ownUpload(id string) (*repo.Upload, error) {
	return r.snapshot.Upload(r.caller.User().Name, id)
}

func startUpload(r *request) error {
	body := struct{ Size int64 }{-1}
	if err := r.decode(&body); err != nil {
		return err
	}
	u, err := r.snapshot.StartUpload(r.caller.User().Name, body.Size)
	return r.answer(http.StatusCreated, u, err)
}

func getUpload(r *request) error {
	u, err := r.ownUpload(r.param("id"))
	return r.answer(http.StatusOK, u, err)
}

func appendUpload(r *request) error {
	offset, err := r.number("offset", -1, 0, math.MaxInt)
	if err != nil || offset < 0 {
		return invalid("offset must say where in the file the part starts, in bytes.")
	}
	u, err := r.ownUpload(r.param("id"))
	if err != nil {
		return err
	}
	return r.answer(http.StatusOK, u, u.Append(int64(offset), r.body()))
}

func cancelUpload(r *request) error {
	u, err := r.ownUpload(r.param("id"))
	if err != nil {
		return err
	}
	return r.done(u.Discard())
}

// withUploads makes a save whose puts may take their content from uploads.
// Those end with it, unless it fails.
func (r *request) withUploads(save repo.Save, changes []change, commit func() error) error {
	uploads := map[string]*repo.Upload{}
	for i, c := range changes {
		if c.Upload == "" {
			continue
		}
		if c.Op != repo.Put || save.Changes[i].Content != nil {
			return invalid("The change of %.200q has an upload, which only a put without other content takes.", c.Path)
		}
		var err error
		if uploads[c.Upload] == nil {
			uploads[c.Upload], err = r.ownUpload(c.Upload)
		}
		if err == nil {
			save.Changes[i].Content, err = uploads[c.Upload].Content()
		}
		if err != nil {
			return err
		}
	}
	err := commit()
	for id, u := range uploads {
		if err == nil {
			_ = u.Discard() // one that stays is swept later
		} else if errors.Is(err, repo.ErrDamaged) || errors.Is(err, fs.ErrNotExist) {
			// Another request may have saved or cancelled it, and taken its bytes away.
			if _, ended := r.ownUpload(id); ended != nil {
				return ended
			}
		}
	}
	return err
}
