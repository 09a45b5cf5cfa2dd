package web

import (
	"net/http"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

var noteRoutes = []route{
	{get, inRepo + "/notes/*", viewer, getNotes},
	{patch, inRepo + "/notes/*", editor, describe},
	{post, inRepo + "/comments/*", viewer, addComment},
	{patch, inRepo + "/comments/*", viewer, editComment},
	{del, inRepo + "/comments/*", viewer, deleteComment},
	{get, inRepo + "/tags", viewer, listTags},
}

func (r *request) subject() repo.Subject {
	return repo.Subject{Ref: r.query.Get("ref"), Path: r.folderPath(), User: r.caller.User().Name}
}

func getNotes(r *request) error {
	view, err := r.view()
	if err != nil {
		return err
	}
	_, path, err := view.Stat(r.folderPath())
	return r.answer(http.StatusOK, r.snapshot.Notes(view.Ref, path), err)
}

func listTags(r *request) error {
	view, err := r.view()
	if err != nil {
		return err
	}
	return r.JSON(http.StatusOK, object{"tags": r.snapshot.Tags(view, r.query.Get("path"))})
}

func describe(r *request) error {
	var body repo.Description
	if err := r.decode(&body); err != nil {
		return err
	}
	notes, err := r.snapshot.Repo().Describe(r.ctx, r.subject(), body)
	return r.answer(http.StatusOK, notes, err)
}

func addComment(r *request) error {
	var body struct{ Text string }
	if err := r.decode(&body); err != nil {
		return err
	}
	comment, err := r.snapshot.Repo().AddComment(r.ctx, r.subject(), body.Text)
	return r.answer(http.StatusCreated, comment, err)
}

func editComment(r *request) error {
	var body struct{ Text string }
	if err := r.decode(&body); err != nil {
		return err
	}
	comment, err := r.snapshot.Repo().EditComment(r.ctx, r.subject(), r.query.Get("id"), body.Text)
	return r.answer(http.StatusOK, comment, err)
}

func deleteComment(r *request) error {
	return r.done(r.snapshot.Repo().DeleteComment(r.ctx, r.subject(), r.query.Get("id"), r.tenant.Role == tenant.Admin))
}
