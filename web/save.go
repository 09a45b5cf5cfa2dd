package web

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

// An upload above this size is checked before it is read, as well as when it is saved.
const rehearseAbove = 1 << 20

// versions turns an If-Match into ids. A proxy that compresses may have made the tags weak.
func versions(tags string) string {
	if tags == "" {
		return ""
	}
	ids := strings.Split(tags, ",")
	for i, tag := range ids {
		ids[i] = strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`)
	}
	return cmp.Or(strings.Join(ids, ","), tags) // an empty tag is a condition too
}

func (r *request) ifMatch() string {
	return versions(strings.Join(r.Request().Header.Values("If-Match"), ","))
}

// actor is the caller in the URL's repository.
func (r *request) actor() repo.Actor {
	actor := r.caller.Actor()
	actor.Admin = r.tenant.Role == tenant.Admin
	return actor
}

func (r *request) newSave(changes ...repo.Change) repo.Save {
	return repo.Save{Ref: r.query.Get("ref"), Message: r.query.Get("message"), Actor: r.actor(), Changes: changes}
}

type saved struct {
	Commit string `json:"commit"`
	ID     string `json:"id,omitempty"`
}

func (r *request) needWholeFile() error {
	req := r.Request()
	if req.Header.Get("Content-Range") != "" || !strings.EqualFold(cmp.Or(req.Header.Get("Content-Encoding"), "identity"), "identity") {
		return invalid("Send the whole file as it is, without Content-Range or Content-Encoding.")
	}
	return nil
}

func saveFile(r *request) error {
	if err := r.needWholeFile(); err != nil {
		return err
	}
	onlyNew := strings.TrimSpace(r.Request().Header.Get("If-None-Match")) == "*"
	if onlyNew && r.ifMatch() != "" {
		return repo.Errorf(repo.ErrStale, "If-Match and If-None-Match: * cannot both hold. Send one of them.")
	}
	result, err := r.upload(r.newSave(repo.Change{Op: repo.Put, Path: r.path, IfMatch: r.ifMatch()}))
	if onlyNew && errors.Is(err, repo.ErrNeedsVersion) {
		return repo.Errorf(repo.ErrStale, "%q exists already. Choose another name, or replace it with If-Match.", r.path)
	} else if err != nil {
		return err
	}
	status := http.StatusOK
	if result.Created {
		status = http.StatusCreated
	}
	r.Response().Header().Set("Etag", etag(result.ID))
	return r.JSON(status, saved{result.Commit.String(), result.ID.String()})
}

// upload commits a save whose one change takes the request's body as its content.
func (r *request) upload(save repo.Save) (repo.Result, error) {
	size := r.Request().ContentLength
	if size < 0 || size > rehearseAbove {
		save.Changes[0].Content = repo.Bytes(nil)
		if err := r.snapshot.Rehearse(save); err != nil {
			return repo.Result{}, err
		}
	}
	content, err := r.snapshot.Receive(save.Ref, save.Changes[0].Path, r.body(), size)
	if err != nil {
		return repo.Result{}, err
	}
	defer content.Close()
	if err := r.readmit(); err != nil {
		return repo.Result{}, err
	}
	save.Changes[0].Content = content
	return r.snapshot.Repo().Commit(r.ctx, save)
}

func deleteFile(r *request) error {
	result, err := r.snapshot.Repo().Commit(r.ctx, r.newSave(repo.Change{Op: repo.Delete, Path: r.folderPath(), IfMatch: r.ifMatch()}))
	return r.answer(http.StatusOK, saved{Commit: result.Commit.String()}, err)
}
