package repo

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// A page of a comparison ends early once its patches are this large.
const maxPatchPage = 8 << 20

// FileDiff is how one file differs between two commits.
type FileDiff struct {
	Path    string     `json:"path"`
	From    string     `json:"from,omitempty"`
	Change  ChangeKind `json:"change"`
	OldID   string     `json:"old_id,omitempty"`
	NewID   string     `json:"new_id,omitempty"`
	Patch   string     `json:"patch,omitempty"`
	Omitted string     `json:"omitted,omitempty"` // why there is no patch: binary or too_large

	// The commits that the two sides can be read from, whatever happens to a branch meanwhile.
	OldCommit string `json:"old_commit,omitempty"`
	NewCommit string `json:"new_commit,omitempty"`
}

// Parent returns the view of the commit's first parent. It has no files if there is none.
func (v View) Parent() (View, error) {
	parent := View{repo: v.repo, RefType: "commit"}
	if v.Commit.IsZero() {
		return parent, nil
	}
	commit, err := v.repo.objects.Commit(v.Commit)
	if err == nil && len(commit.Parents) > 0 && !v.repo.isShallow(v.Commit) {
		parent.Commit = commit.Parents[0]
	}
	return parent, err
}

// Compare returns up to limit of the files at or under a path that differ from
// an older view, and where the next page starts, or "" after the last.
func (v View) Compare(old View, path, start string, limit int) (files []FileDiff, next string, err error) {
	changes, err := v.changesSince(old, path, quickRenameBytes)
	if err != nil {
		return nil, "", err
	}
	files, size := []FileDiff{}, 0
	for _, d := range changes {
		if d.Path < start {
			continue
		}
		if len(files) == limit || size > maxPatchPage {
			return files, d.Path, nil
		}
		f := FileDiff{Path: d.Path, From: d.From, Change: d.Kind(), OldID: hexOrEmpty(d.Old.ID), NewID: hexOrEmpty(d.New.ID)}
		f.OldCommit, f.NewCommit = hexOrEmpty(old.Commit), hexOrEmpty(v.Commit)
		if f.Patch, f.Omitted, err = v.repo.patch(d); err != nil {
			return nil, "", err
		}
		files, size = append(files, f), size+len(f.Patch)
	}
	return files, "", nil
}

// changesSince reads up to budget bytes to find the files that changed as they moved.
func (v View) changesSince(old View, path string, budget int) ([]Difference, error) {
	r := v.repo
	segments, err := splitPath(path)
	if err != nil {
		return nil, err
	}
	var roots [2]ObjectID
	known := false
	for i, commit := range []ObjectID{old.Commit, v.Commit} {
		e, stored, err := descend(r.objects, commit, segments)
		if err != nil {
			return nil, err
		}
		if e.Exists() {
			path, known = showPath(stored), true
		}
		root, err := rootOf(r.objects, commit)
		if roots[i] = root.ID; err != nil {
			return nil, err
		}
	}
	if !known {
		return nil, noPath(path)
	}
	changes, err := treeChanges(r.objects, roots[0], roots[1], 2*maxChangedFiles)
	if err != nil {
		return nil, err
	}
	changes = pairIdentical(changes)
	// A file that is asked for by name is looked for as its history does.
	if i := slices.IndexFunc(changes, func(d Difference) bool { return d.Path == path && d.Kind() == Created }); i >= 0 && changes[i].New.Type == File {
		from, err := r.mostAlike(changes, version{path: path, id: changes[i].New.ID})
		if err != nil {
			return nil, err
		}
		changes = pair(changes, func(d Difference) string { return map[string]string{path: from}[d.Path] })
	} else if slices.ContainsFunc(changes, func(d Difference) bool {
		return (d.Kind() == Created || d.Kind() == Deleted) && (path == "" || within(d.Path, path))
	}) {
		if changes, err = r.pairAlike(changes, budget); err != nil {
			return nil, err
		}
	}
	changes = slices.DeleteFunc(changes, func(d Difference) bool {
		return d.keeper() || path != "" && !within(d.Path, path) && !within(d.From, path)
	})
	slices.SortStableFunc(changes, func(a, b Difference) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

// patch returns a unified diff of the two sides as text, or why there is none.
func (r *Repo) patch(d Difference) (patch, omitted string, err error) {
	if d.Old.ID == d.New.ID {
		return "", "", nil
	}
	texts, labels := [2]string{}, [2]string{"a/" + cmp.Or(d.From, d.Path), "b/" + d.Path}
	for i, e := range []Entry{d.Old, d.New} {
		if e.ID.IsZero() {
			labels[i] = "/dev/null"
			continue
		}
		if e.Type == Submodule {
			texts[i] = e.ID.String() + "\n"
			continue
		}
		content, err := r.ReadBlob(e.ID, 2*maxComparedSize)
		if errors.Is(err, ErrTooLarge) {
			return "", "too_large", nil
		} else if err != nil {
			return "", "", err
		}
		var isText bool
		if texts[i], isText = Text(content); !isText {
			return "", "binary", nil
		}
	}
	// It anchors on the lines that occur once, so its cost stays close to linear.
	unified := string(diff.Diff(labels[0], []byte(texts[0]), labels[1], []byte(texts[1])))
	return strings.TrimPrefix(unified, "diff "+labels[0]+" "+labels[1]+"\n"), "", nil
}
