package web

import (
	"errors"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo"
)

// named is the body of the calls that take only a name.
type named struct{ Name string }

func (r *request) answerRepo(status int, s *repo.Snapshot, err error) error {
	if err != nil {
		return err
	}
	return r.JSON(status, object{
		"id": s.ID(), "tenant": r.tenant.Name, "name": s.Repo().Name().Repo, "default_branch": s.DefaultBranch(),
		"epoch": s.Epoch(), "sequence": s.Sequence(), "empty": s.Empty(), "role": r.tenant.Role,
	})
}

func listRepos(r *request) error {
	type row struct {
		ID            string `json:"id,omitempty"`
		Name          string `json:"name"`
		DefaultBranch string `json:"default_branch"`
		Problem       string `json:"problem,omitempty"`
	}
	names, err := r.Dir.Repos(r.tenant.Name)
	rows := make([]row, len(names))
	var lookups errgroup.Group
	lookups.SetLimit(16) // each waits for the file server
	for i, name := range names {
		lookups.Go(func() error {
			// One repository that cannot be read does not hide the others.
			if s, err := r.Dir.Snapshot(r.ctx, name); err == nil {
				rows[i] = row{ID: s.ID(), Name: name.Repo, DefaultBranch: s.DefaultBranch()}
			} else if !errors.Is(err, repo.ErrNotFound) {
				rows[i] = row{Name: name.Repo, Problem: repo.Explain(err).Text}
			}
			return nil
		})
	}
	_ = lookups.Wait() // none fails
	rows = slices.DeleteFunc(rows, func(r row) bool { return r.Name == "" })
	return r.answer(http.StatusOK, object{"repos": rows}, err)
}

func createRepo(r *request) error {
	var body named
	if err := r.decode(&body); err != nil {
		return err
	}
	s, err := r.Dir.Create(r.ctx, repo.Name{Tenant: r.tenant.Name, Repo: body.Name})
	return r.answerRepo(http.StatusCreated, s, err)
}

func getRepo(r *request) error { return r.answerRepo(http.StatusOK, r.snapshot, nil) }

func renameRepo(r *request) error {
	var body named
	if err := r.decode(&body); err != nil {
		return err
	}
	s, err := r.Dir.Rename(r.ctx, r.snapshot.Repo().Name(), body.Name, r.caller.User().Name)
	return r.answerRepo(http.StatusOK, s, err)
}

func deleteRepo(r *request) error {
	return r.done(r.Dir.Delete(r.ctx, r.snapshot.Repo().Name(), r.caller.User().Name))
}

func listTrash(r *request) error {
	trashed, err := r.Dir.Trash(r.ctx, r.tenant.Name)
	return r.answer(http.StatusOK, object{"repos": trashed}, err)
}

func restoreRepo(r *request) error {
	var body named
	if err := r.decode(&body); err != nil {
		return err
	}
	s, err := r.Dir.Restore(r.ctx, r.tenant.Name, r.param("id"), body.Name, r.caller.User().Name)
	return r.answerRepo(http.StatusOK, s, err)
}

func purgeRepo(r *request) error { return r.done(r.Dir.Purge(r.ctx, r.tenant.Name, r.param("id"))) }
