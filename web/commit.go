package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/cores"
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

func (b *commitBody) decodeFrom(data []byte) error { return b.Changes.decodeAmong(data, b) }

type changeList []change

// decodeAmong decodes an object's changes, and its other members into rest. The library
// would scan all their content again at each level that limits or checks something.
func (l *changeList) decodeAmong(data []byte, rest any) error {
	decoder, others := strictly(data), map[string]json.RawMessage{}
	if start, _ := decoder.Token(); start != json.Delim('{') {
		return json.Unmarshal(data, rest) // it says what is wrong
	}
	for decoder.More() {
		var value json.RawMessage
		token, err := decoder.Token()
		if name, _ := token.(string); err == nil && strings.EqualFold(name, "changes") {
			err = l.decode(decoder)
		} else if err == nil {
			err = decoder.Decode(&value)
			others[name] = value
		}
		if err != nil {
			return err
		}
		if len(others) > maxMembers {
			return errors.New("it has too many members")
		}
	}
	if _, err := decoder.Token(); err != nil || len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return errors.New("it does not end with its object")
	}
	data, _ = json.Marshal(others) // the decoder has checked each
	return strictly(data).Decode(rest)
}

const maxMembers = 100

func (l *changeList) decode(decoder *json.Decoder) error {
	if start, _ := decoder.Token(); start != json.Delim('[') {
		return invalid("changes must be a list.")
	}
	for decoder.More() {
		var c change
		if err := decoder.Decode(&c); err != nil {
			return err
		}
		if *l = append(*l, c); len(*l) > repo.MaxChanges {
			return repo.Errorf(repo.ErrTooLarge, "The list has over %d changes. Split it into several commits.", repo.MaxChanges)
		}
	}
	_, err := decoder.Token()
	return err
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
	var packing errgroup.Group
	packing.SetLimit(cores.Count)
	defer func() { _ = packing.Wait() }() // none fails
	pack := func(i int, content []byte) {
		packing.Go(func() error {
			save.Changes[i].Content = repo.Bytes(content)
			return nil
		})
	}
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
			pack(i, []byte(*c.Content))
		case given:
			pack(i, *c.Base64)
		}
	}
	return save, nil
}
