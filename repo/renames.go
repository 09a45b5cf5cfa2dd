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
	return r.mostAlike(changes, at, e.ID)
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
func (r *Repo) mostAlike(changes []Difference, at string, id ObjectID) (best string, err error) {
	var named, others []Difference
	for _, d := range changes {
		switch {
		case d.Kind() != Deleted || d.Old.Type != File:
		case path.Base(d.Path) == path.Base(at):
			named = append(named, d)
		default:
			others = append(others, d)
		}
	}
	candidates := append(named, others...) //nolint:gocritic // named is not used again
	if len(candidates) == 0 {
		return "", nil
	}
	content, err := r.comparable(id)
	bestShare := 0.4999
	for _, d := range candidates[:min(len(candidates), maxRenameCandidates)] {
		if err != nil || len(content) == 0 {
			break
		}
		var old []byte
		old, err = r.comparable(d.Old.ID)
		if share := sharedLines(old, content); share > bestShare {
			best, bestShare = d.Path, share
		}
	}
	return best, err
}

// comparable returns a blob's content, or none if it is too large to compare.
func (r *Repo) comparable(id ObjectID) ([]byte, error) {
	content, err := r.ReadBlob(id, maxComparedSize)
	if errors.Is(err, ErrTooLarge) {
		return nil, nil
	}
	return content, err
}

// sharedLines is the part of the larger content that is in lines that both have.
func sharedLines(a, b []byte) float64 {
	inB, shared := pieces(b, false), 0
	for piece, bytes := range pieces(a, false) {
		shared += min(bytes, inB[piece])
	}
	return float64(shared) / float64(max(len(a), len(b)))
}
