package web

import (
	"errors"
	"net/http"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/web/sample"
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

// opened is a repository as it is now, or why it cannot be read.
type opened struct {
	name     repo.Name
	snapshot *repo.Snapshot
	err      error
}

func (r *request) openAll(names []repo.Name) []opened {
	all := make([]opened, len(names))
	var lookups errgroup.Group
	lookups.SetLimit(16) // each waits for the file server
	for i, name := range names {
		lookups.Go(func() error {
			s, err := r.Dir.Snapshot(r.ctx, name)
			all[i] = opened{name, s, err}
			return nil
		})
	}
	_ = lookups.Wait() // none fails
	return all
}

func listRepos(r *request) error {
	type row struct {
		ID            string      `json:"id,omitempty"`
		Name          string      `json:"name"`
		DefaultBranch string      `json:"default_branch"`
		Role          tenant.Role `json:"role,omitempty"`
		Problem       string      `json:"problem,omitempty"`
	}
	names, err := r.caller.Repos(r.ctx, r.tenant)
	rows := []row{}
	for _, found := range r.openAll(names) {
		// One repository that cannot be read does not hide the others.
		if found.err == nil {
			rows = append(rows, row{ID: found.snapshot.ID(), Name: found.name.Repo, DefaultBranch: found.snapshot.DefaultBranch(), Role: r.caller.RoleIn(r.tenant.Name, found.snapshot.ID())})
		} else if !errors.Is(found.err, repo.ErrNotFound) {
			rows = append(rows, row{Name: found.name.Repo, Problem: repo.Explain(found.err).Text})
		}
	}
	return r.answer(http.StatusOK, object{"repos": rows}, err)
}

func createRepo(r *request) error {
	var body struct {
		Name   string
		Sample bool
	}
	if err := r.decode(&body); err != nil {
		return err
	}
	name := repo.Name{Tenant: r.tenant.Name, Repo: body.Name}
	if body.Sample {
		s, err := sample.Create(r.ctx, r.Dir, name, r.caller.Actor())
		return r.answerRepo(http.StatusCreated, s, err)
	}
	s, err := r.Dir.CreateAs(r.ctx, name, r.caller.User().Name)
	return r.answerRepo(http.StatusCreated, s, err)
}

func getRepo(r *request) error { return r.answerRepo(http.StatusOK, r.snapshot, nil) }

func updateRepo(r *request) error {
	var body struct {
		Name          string
		DefaultBranch string `json:"default_branch"`
	}
	if err := r.decode(&body); err != nil {
		return err
	}
	current, user := r.snapshot.Repo(), r.caller.User().Name
	switch {
	case (body.Name == "") == (body.DefaultBranch == ""): // they are two changes, of which one could fail
		return invalid("Send either name or default_branch.")
	case body.Name != "":
		if err := r.mustAdministerTenant(); err != nil {
			return err
		}
		s, err := r.Dir.Rename(r.ctx, current.Name(), body.Name, user)
		return r.answerRepo(http.StatusOK, s, err)
	}
	err := current.SetDefaultBranch(r.ctx, body.DefaultBranch, r.actor())
	return r.answerRepo(http.StatusOK, current.Latest(), err)
}

func deleteRepo(r *request) error {
	if err := r.mustAdministerTenant(); err != nil {
		return err
	}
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

func purgeRepo(r *request) error {
	err := r.Dir.Purge(r.ctx, r.tenant.Name, r.param("id"), r.caller.User().Name)
	if err == nil {
		_ = r.caller.ForgetRepo(r.ctx, r.tenant.Name, r.param("id")) // a role that stays opens nothing
	}
	return r.done(err)
}
