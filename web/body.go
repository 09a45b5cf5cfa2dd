package web

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cairnrepo/cairn/repo"
)

const (
	maxJSON       = 1 << 20
	maxCommitJSON = 128 << 20
	// A transfer that moves no byte for this long is cut off.
	stallTimeout = time.Minute
)

// patientBody is a request's body that may take any time, as long as it keeps coming.
type patientBody struct {
	body    io.Reader
	control *http.ResponseController
}

func (b patientBody) Read(p []byte) (int, error) {
	_ = b.control.SetReadDeadline(time.Now().Add(stallTimeout)) // every server connection supports it
	n, err := b.body.Read(p)
	if errors.Is(err, io.EOF) {
		_ = b.control.SetReadDeadline(time.Time{})
	}
	return n, err
}

func (r *request) body() io.Reader {
	return patientBody{r.Request().Body, http.NewResponseController(r.Response().Writer)}
}

func (r *request) decode(into any) error { return r.decodeUpTo(maxJSON, into) }

// decodeUpTo reads a JSON body. An empty one leaves into as it is.
func (r *request) decodeUpTo(limit int64, into any) error {
	tooLarge := func() error {
		return repo.Errorf(repo.ErrTooLarge, "The body is over %d MiB. Send large files one at a time with PUT.", limit>>20)
	}
	if r.Request().ContentLength > limit {
		return tooLarge()
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r.body(), unicode.BOMOverride(transform.Nop)), limit+1))
	switch {
	case err != nil:
		return invalid("The body broke off. Nothing was changed; send it again.")
	case int64(len(data)) > limit:
		return tooLarge()
	case len(data) == 0:
		return nil
	case !utf8.Valid(data): // the decoder would replace such bytes in silence
		return invalid("The body is not UTF-8. Send content of other encodings as content_base64.")
	}
	err = json.Unmarshal(data, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return invalid("The body has a JSON %s for %q, which takes another type. See /api/v1/openapi.json.", wrong.Value, wrong.Field)
	} else if err != nil {
		return invalid("The body is not the JSON that this call takes: %v.", err)
	}
	return nil
}
