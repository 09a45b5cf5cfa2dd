package web

import (
	"encoding/hex"
	"net/http"

	"github.com/cairnrepo/cairn/repo"
)

type entry struct {
	Name string    `json:"name"`
	Type repo.Type `json:"type"`
	Size int64     `json:"size"`
	ID   string    `json:"id"`

	Executable bool `json:"executable,omitempty"`
}

func entryOf(e repo.Entry) entry { return entry{e.Name, e.Type, e.Size, hexOf(e.ID), e.Executable} }

// hexOf is id.String() for one allocation in place of two.
func hexOf(id repo.ObjectID) string {
	return string(hex.AppendEncode(make([]byte, 0, 2*len(id)), id[:]))
}

func (r *request) view() (repo.View, error) { return r.snapshot.At(r.query.Get("ref")) }

func stat(r *request) error {
	view, err := r.view()
	if err != nil {
		return err
	}
	e, path, err := view.Stat(r.folderPath())
	answer := struct {
		entry
		Path    string `json:"path"`
		Commit  string `json:"commit,omitempty"`
		RefType string `json:"ref_type"`
	}{entry: entryOf(e), Path: path, RefType: view.RefType}
	if !view.Commit.IsZero() {
		answer.Commit = view.Commit.String()
	}
	return r.answer(http.StatusOK, answer, err)
}

func listTree(r *request) error {
	p, err := r.page("ref", 1000, 100_000)
	if err != nil {
		return err
	}
	found, next, err := p.view.List(r.folderPath(), p.start, p.limit)
	if err != nil {
		return err
	}
	entries := make([]entry, len(found))
	for i, e := range found {
		entries[i] = entryOf(e)
	}
	return r.answerPage("entries", entries, next)
}

func history(r *request) error {
	p, err := r.page("ref", 50, 10_000)
	if err != nil {
		return err
	}
	commits, next, err := p.view.History(r.ctx, r.folderPath(), p.start, p.limit)
	if err != nil {
		return err
	}
	return r.answerPage("commits", commits, next)
}

func diff(r *request) error {
	p, err := r.page("to", 100, 1000)
	if err != nil {
		return err
	}
	old, err := p.view.Parent()
	if from := r.query.Get("from"); from != "" {
		old, err = r.snapshot.At(from)
	}
	if err != nil {
		return err
	}
	files, next, err := p.view.Compare(old, r.folderPath(), p.start, p.limit)
	if err != nil {
		return err
	}
	return r.answerPage("files", files, next)
}

func listBranches(r *request) error {
	return r.JSON(http.StatusOK, object{"branches": r.snapshot.Branches()})
}

func createBranch(r *request) error {
	var body struct{ Name, From string }
	if err := r.decode(&body); err != nil {
		return err
	}
	branch, err := r.snapshot.Repo().CreateBranch(r.ctx, body.Name, body.From, r.actor())
	return r.answer(http.StatusCreated, branch, err)
}

func deleteBranch(r *request) error {
	return r.done(r.snapshot.Repo().DeleteBranch(r.ctx, r.path, r.actor()))
}
