package repo

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/object"
)

// A file that changed as it moved is recognised among this many deleted ones, of up to this size.
const (
	maxRenameCandidates = 200
	maxComparedSize     = 4 << 20
)

// Under the lock, and for a comparison, this many bytes are read to tell moved and changed files from new ones.
const quickRenameBytes = 8 << 20

// formerPath returns where the file or folder that a commit brought to a path came from, or "".
func (r *Repo) formerPath(parent, commit *object.Commit, at string, e object.Entry) (string, error) {
	changes, err := treeChanges(r.objects, parent.Tree, commit.Tree, 2*maxChangedFiles)
	if errors.Is(err, ErrTooLarge) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	changes = pairIdentical(changes)
	if e.IsDir() {
		return formerFolder(changes, at), nil
	}
	if i := slices.IndexFunc(changes, func(d Difference) bool { return d.Path == at && d.From != "" }); i >= 0 {
		return changes[i].From, nil
	}
	if typeOf(e.Mode) != File {
		return "", nil
	}
	return r.mostAlike(changes, version{path: at, id: e.ID})
}

// formerFolder returns the folder that most of a new folder's files came from.
func formerFolder(changes []Difference, at string) string {
	votes, files := map[string]int{}, 0
	for _, d := range changes {
		if within(d.Path, at) && d.Path != at {
			files++
			if from, ok := strings.CutSuffix(d.From, d.Path[len(at):]); ok {
				votes[from]++
			}
		}
	}
	for from, n := range votes {
		if 2*n > files {
			return from
		}
	}
	return ""
}

// mostAlike returns the deleted file that shares most with a new one, if that is at least half.
func (r *Repo) mostAlike(changes []Difference, added version) (string, error) {
	var named, others []version
	gone, _ := unpairedFiles(changes)
	for _, v := range gone {
		if path.Base(v.path) == path.Base(added.path) {
			named = append(named, v)
		} else {
			others = append(others, v)
		}
	}
	gone = slices.Concat(named, others)
	sources, err := r.sourcesOf(gone[:min(len(gone), maxRenameCandidates)], []version{added}, maxRenameBytes)
	return sources[added.path], err
}

// pairAlike finds the files that changed as they moved.
func (r *Repo) pairAlike(changes []Difference, budget int) ([]Difference, error) {
	gone, added := unpairedFiles(changes)
	sources, err := r.sourcesOf(gone, added, budget)
	return pair(changes, func(d Difference) string { return sources[d.Path] }), err
}

func unpairedFiles(changes []Difference) (gone, added []version) {
	for _, d := range changes {
		if d.Kind() == Deleted && d.Old.Type == File {
			gone = append(gone, version{path: d.Path, id: d.Old.ID})
		} else if d.Kind() == Created && d.New.Type == File {
			added = append(added, version{path: d.Path, id: d.New.ID})
		}
	}
	return gone, added
}

// sourcesOf returns where added files came from, by their paths.
func (r *Repo) sourcesOf(gone, added []version, budget int) (map[string]string, error) {
	moves, err := alike(gone, added, budget, func(v version) (int, map[uint64]int, error) {
		content, err := r.ReadBlob(v.id, maxComparedSize)
		if errors.Is(err, ErrTooLarge) {
			return 0, nil, nil
		}
		return len(content), pieces(content, false), err
	})
	sources := map[string]string{}
	for _, m := range moves {
		sources[m.to] = m.from
	}
	return sources, err
}
