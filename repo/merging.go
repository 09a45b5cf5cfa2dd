package repo

import (
	"errors"
	"strings"

	"github.com/cairnrepo/cairn/repo/merge"
	"github.com/cairnrepo/cairn/repo/object"
)

const maxMergedLines = 2_000_000

func tooManyLines(text string) bool {
	return max(strings.Count(text, "\n"), strings.Count(text, "\r")) > maxMergedLines
}

// Merged is a user's text joined with what a file has become since they started on it.
type Merged struct {
	ID    string       `json:"id"` // the file's present content
	Clean bool         `json:"clean"`
	Parts []merge.Part `json:"parts"`
}

// Merge joins mine, which started from the content base, with the file at a
// path. A base that is zero or no longer stored is taken as empty.
func (v View) Merge(path string, base ObjectID, mine []byte) (Merged, error) {
	e, _, err := v.Stat(path)
	if err != nil {
		return Merged{}, err
	}
	notText := Errorf(ErrWrongType, "Only text files can be merged, and a version of %.200q is none. Keep yours under another name.", path)
	if e.Type != File {
		return Merged{}, notText
	}
	contents := [3][]byte{1: mine}
	if !base.IsZero() {
		if contents[0], err = v.repo.ReadBlob(base, MaxDraftSize); err != nil && !errors.Is(err, object.ErrMissing) {
			return Merged{}, err
		}
	}
	if contents[2], err = v.repo.ReadBlob(e.ID, MaxDraftSize); err != nil {
		return Merged{}, err
	}
	var texts [3]string
	for i, content := range contents {
		var isText bool
		if texts[i], isText = Text(content); !isText {
			return Merged{}, notText
		}
		if tooManyLines(texts[i]) {
			return Merged{}, Errorf(ErrTooLarge, "Texts of up to %d lines can be merged. Keep yours under another name.", maxMergedLines)
		}
	}
	parts := merge.Texts(texts[0], texts[1], texts[2])
	_, clean := merge.Clean(parts)
	return Merged{e.ID.String(), clean, parts}, nil
}
