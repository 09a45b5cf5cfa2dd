package web

import (
	"io"
	"math"
	"net/http"
	"slices"

	"github.com/cairnrepo/cairn/repo"
)

// Drafts ask for no more than a viewer, so that text outlives its author's right to save it.
var draftRoutes = []route{
	{get, inRepo + "/drafts", viewer, listDrafts},
	{get, inRepo + "/drafts/:id", viewer, readDraft},
	{put, inRepo + "/drafts/:id", viewer, keepDraft},
	{del, inRepo + "/drafts/:id", viewer, discardDraft},
	{post, inRepo + "/merge/*", reader, mergeFile},
}

func (r *request) drafts() repo.Drafts { return r.snapshot.Drafts(r.caller.User().Name) }

func listDrafts(r *request) error {
	drafts, err := r.drafts().List()
	drafts = slices.DeleteFunc(drafts, func(d repo.Draft) bool { return !d.IsOf(r.snapshot, r.query.Get("ref"), r.query.Get("path")) })
	return r.answer(http.StatusOK, object{"drafts": drafts}, err)
}

func readDraft(r *request) error {
	data, err := r.drafts().Read(r.param("id"))
	if err != nil {
		return err
	}
	return r.Blob(http.StatusOK, "application/octet-stream", data)
}

func keepDraft(r *request) error {
	revision, err := r.number("revision", 0, 0, math.MaxInt)
	if err != nil {
		return err
	}
	d := repo.Draft{ID: r.param("id"), Path: r.query.Get("path"), Ref: r.query.Get("ref"), Base: versions(r.query.Get("base")), Revision: revision}
	return r.done(r.drafts().Keep(d, r.body()))
}

func discardDraft(r *request) error {
	upTo, err := r.number("revision", math.MaxInt, 0, math.MaxInt)
	if err != nil {
		return err
	}
	return r.done(r.drafts().Discard(r.param("id"), upTo))
}

func mergeFile(r *request) error {
	view, err := r.view()
	if err != nil {
		return err
	}
	base, ok := repo.ParseObjectID(versions(r.query.Get("base")))
	if !ok && r.query.Get("base") != "" {
		return invalid("base is the id of the content that you started from, or nothing for a new file.")
	}
	if err := r.bufferWhole(r.Request().ContentLength); err != nil {
		return err
	}
	mine, err := io.ReadAll(io.LimitReader(r.body(), repo.MaxDraftSize+1))
	if err != nil {
		return invalid("The body broke off. Send it again.")
	} else if len(mine) > repo.MaxDraftSize {
		return repo.Errorf(repo.ErrTooLarge, "Texts of up to %d MiB can be merged. Keep yours under another name.", repo.MaxDraftSize>>20)
	}
	merged, err := view.Merge(r.path, base, mine)
	return r.answer(http.StatusOK, merged, err)
}
