package repo

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A page of deleted files ends after this many commits, however few it has found.
const deletedPageCommits = 2000

// Deletion is a file that is gone.
type Deletion struct {
	Path      string    `json:"path"`
	Commit    string    `json:"commit"` // the last that has it
	DeletedIn string    `json:"deleted_in"`
	Author    string    `json:"author"`
	Time      time.Time `json:"time"`
	Message   string    `json:"message"`
}

// Deleted returns up to limit files under a folder that were deleted and are
// not back, the latest first, and where the next page starts, or "" after the last.
func (v View) Deleted(ctx context.Context, folder, start string, limit int) (files []Deletion, next string, err error) {
	// A position is how many of a commit's deletions to pass over, and that commit's place in the history.
	count, at, _ := strings.Cut(start, " ")
	skip, _ := strconv.Atoi(count)
	files, listed := []Deletion{}, map[string]bool{}
	for range deletedPageCommits {
		revisions, after, err := v.History(ctx, folder, at, 1)
		if err != nil || len(revisions) == 0 {
			return files, "", err
		}
		deletions, err := v.deletionsIn(revisions[0])
		if err != nil {
			return nil, "", err
		}
		for i, d := range deletions {
			if i < skip || listed[d.Path] {
				continue
			}
			if len(files) == limit {
				return files, strconv.Itoa(i) + " " + at, nil
			}
			files, listed[d.Path] = append(files, d), true
		}
		if at, skip = after, 0; at == "" {
			return files, "", nil
		}
	}
	return files, "0 " + at, nil
}

func (v View) deletionsIn(revision Revision) (deletions []Deletion, err error) {
	then := View{repo: v.repo}
	then.Commit, _ = ParseObjectID(revision.ID)
	before, err := then.Parent()
	if err != nil || before.Commit.IsZero() {
		return nil, err
	}
	changes, err := then.changesSince(before, revision.Path, 0) // a file that only resembles a new one may still be wanted back
	if errors.Is(err, ErrTooLarge) {
		return nil, nil
	}
	for _, d := range slices.DeleteFunc(changes, func(d Difference) bool { return d.Kind() != Deleted || exists(v.repo.objects, v.Commit, d.Path) }) {
		deletions = append(deletions, Deletion{d.Path, before.Commit.String(), revision.ID, revision.Author, revision.Time, revision.Message})
	}
	return deletions, err
}
