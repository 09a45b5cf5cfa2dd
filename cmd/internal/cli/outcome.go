package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/web/client"
)

// What a get or put does about one file.
const (
	created   = "created"
	updated   = "updated"
	unchanged = "unchanged"
	skipped   = "skipped"
	refused   = "refused"
)

// An outcome is one file's part in a get or put.
type outcome struct {
	// Path is in the repository, and Local as the user would type it.
	Path   string `json:"path"`
	Local  string `json:"local"`
	Action string `json:"action"`
	// ID is the version in the repository.
	ID  string `json:"id,omitempty"`
	Why string `json:"why,omitempty"`
}

func (o outcome) moves() bool { return o.Action == created || o.Action == updated }

// A summary is the result of a get or put.
type summary struct {
	Commits []string  `json:"commits,omitempty"`
	Files   []outcome `json:"files"`
}

// refuse fails if any file is refused.
func (s summary) refuse(advice string) error {
	f := conflict("%s", advice)
	if f.Files = slices.DeleteFunc(slices.Clone(s.Files), func(o outcome) bool { return o.Action != refused }); len(f.Files) == 0 {
		return nil
	}
	return f
}

func (a *app) report(s summary) error {
	if a.json {
		s.Files = append([]outcome{}, s.Files...)
		return a.answer(s, nil, "")
	}
	counts := map[string]int{}
	for _, o := range s.Files {
		if counts[o.Action]++; o.Action == skipped {
			a.notice("Skipped %s: %s", o.Local, o.Why)
		}
	}
	var parts []string
	for _, action := range []string{created, updated, unchanged, skipped} {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprint(counts[action], " ", action))
		}
	}
	text := cmp.Or(strings.Join(parts, ", "), "No files")
	if len(s.Commits) == 1 {
		text += ", in commit " + short(s.Commits[0])
	} else if len(s.Commits) > 1 {
		text += ", in " + count(len(s.Commits), "commit")
	}
	a.line("%s.", text)
	return nil
}

// originOf returns the origin of a path, still without a version.
func originOf(about client.Repository, p place) origin {
	return origin{RepoID: about.ID, Repo: p.Repo.String(), Ref: cmp.Or(p.Ref, about.DefaultBranch), Path: p.path}
}
