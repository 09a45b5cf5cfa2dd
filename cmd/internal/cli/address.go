package cli

import (
	"path"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/web/client"
)

// A place is a file or folder in a repository, written TENANT/REPO/PATH.
type place struct {
	client.Repo
	path string
	// slash is set if it was written with one at its end.
	slash bool
}

func (p place) String() string { return path.Join(p.Repo.String(), p.path) }

func (p place) child(name string) place {
	return place{Repo: p.Repo, path: strings.TrimPrefix(p.path+"/"+name, "/")}
}

func (a *app) place(text string) (place, error) {
	trimmed, slash := strings.CutSuffix(text, "/")
	parts := strings.Split(trimmed, "/")
	if len(parts) < 2 || slices.ContainsFunc(parts, func(s string) bool { return s == "" || s == "." || s == ".." }) {
		return place{}, usage("%q is not a place in Cairn. Write TENANT/REPO or TENANT/REPO/PATH, such as default/loans/rules.", text)
	}
	return place{a.client.Repo(parts[0], parts[1]).At(a.ref), strings.Join(parts[2:], "/"), slash}, nil
}

func (a *app) repo(text string) (client.Repo, error) {
	p, err := a.place(text)
	if err != nil || p.path != "" {
		return client.Repo{}, usage("%q is not a repository. Write TENANT/REPO, such as default/loans.", text)
	}
	return p.Repo, nil
}

// places parses files and folders that are to change in one commit.
func (a *app) places(texts []string) ([]place, error) {
	all := make([]place, len(texts))
	for i, text := range texts {
		var err error
		if all[i], err = a.place(text); err != nil {
			return nil, err
		}
		if all[i].Repo != all[0].Repo {
			return nil, usage("%s and %s are different repositories, and this command works within one. Use get and put between two.", all[0].Repo, all[i].Repo)
		}
	}
	return all, nil
}

// onPlace and onRepo parse a command's first argument.
func (a *app) onPlace(run func(place) error) func([]string) error {
	return func(args []string) error {
		p, err := a.place(args[0])
		if err != nil {
			return err
		}
		return run(p)
	}
}

func (a *app) onRepo(run func(r client.Repo, rest []string) error) func([]string) error {
	return func(args []string) error {
		r, err := a.repo(args[0])
		if err != nil {
			return err
		}
		return run(r, args[1:])
	}
}

// lookUp is Stat for a place where there may be nothing. The entry's Type is then empty.
func (a *app) lookUp(p place) (client.Entry, error) {
	found, err := p.Stat(a.ctx, p.path)
	if client.Code(err) == client.NotFound {
		err = nil
	}
	return found.Entry, err
}

// optional returns an argument that may have been left out.
func optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}
