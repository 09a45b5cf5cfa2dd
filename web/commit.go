package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/cairnrepo/cairn/repo"
)

type change struct {
	Op      repo.Op `json:"op"`
	Path    string  `json:"path"`
	From    string  `json:"from"`
	Content *string `json:"content"`
	Base64  *[]byte `json:"content_base64"`
	Upload  string  `json:"upload"`
	Commit  string  `json:"commit"`
	IfMatch string  `json:"if_match"`

	Executable *bool `json:"executable"`
}

// strictly decodes JSON with no unknown member: a misspelt if_match must not make a change unconditional.
func strictly(data []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder
}

type commitBody struct {
	Message string     `json:"message"`
	Changes changeList `json:"changes"`
}

func (b *commitBody) UnmarshalJSON(data []byte) error {
	type plain commitBody
	return strictly(data).Decode((*plain)(b))
}

// changeList stops one change past the limit, which the save then reports.
type changeList []change

func (l *changeList) UnmarshalJSON(data []byte) error {
	decoder := strictly(data)
	if start, _ := decoder.Token(); start != json.Delim('[') {
		return invalid("changes must be a list.")
	}
	for decoder.More() && len(*l) <= repo.MaxChanges {
		*l = append(*l, change{})
		if err := decoder.Decode(&(*l)[len(*l)-1]); err != nil {
			return err
		}
	}
	return nil
}

func commit(r *request) error {
	if err := r.bufferWhole(r.Request().ContentLength); err != nil {
		return err
	}
	var body commitBody
	if err := r.decodeUpTo(maxCommitJSON, &body); err != nil {
		return err
	}
	save, err := r.saveOf(body)
	if err != nil {
		return err
	}
	var result repo.Result
	err = r.withUploads(save, body.Changes, func() (err error) {
		result, err = r.snapshot.Repo().Commit(r.ctx, save)
		return err
	})
	status := http.StatusOK
	if result.Changed {
		status = http.StatusCreated
	}
	answer := saved{Commit: result.Commit.String()}
	if !result.ID.IsZero() {
		answer.ID = result.ID.String()
	}
	return r.answer(status, answer, err)
}

func (r *request) saveOf(body commitBody) (repo.Save, error) {
	save := r.newSave(make([]repo.Change, len(body.Changes))...)
	save.Message = cmp.Or(body.Message, save.Message)
	for i, c := range body.Changes {
		save.Changes[i] = repo.Change{Op: c.Op, Path: c.Path, From: c.From, Commit: c.Commit, IfMatch: versions(c.IfMatch), Executable: c.Executable}
		switch given := c.Content != nil || c.Base64 != nil; {
		case c.Content != nil && c.Base64 != nil:
			return save, invalid("The change of %.200q has both content and content_base64. Send one.", c.Path)
		case given && c.Op != repo.Put:
			return save, invalid("The change of %.200q has content, which only a put takes. Add a put after it.", c.Path)
		case c.Executable != nil && c.Op != repo.Put:
			return save, invalid("The change of %.200q has executable, which only a put takes.", c.Path)
		case c.Content != nil:
			save.Changes[i].Content = repo.Bytes([]byte(*c.Content))
		case given:
			save.Changes[i].Content = repo.Bytes(*c.Base64)
		}
	}
	return save, nil
}
