package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"
	"unicode/utf16"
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
	access  *lifeline
}

func (b patientBody) Read(p []byte) (int, error) {
	if err := b.access.broken(); err != nil {
		return 0, err
	}
	_ = b.control.SetReadDeadline(time.Now().Add(stallTimeout)) // every server connection supports it
	n, err := b.body.Read(p)
	if errors.Is(err, io.EOF) {
		_ = b.control.SetReadDeadline(time.Time{})
	}
	return n, err
}

func (r *request) body() io.Reader {
	return r.metered(patientBody{r.Request().Body, http.NewResponseController(r.Response().Writer), r.lifeline})
}

// hasLoneSurrogate reports whether JSON has an escape that is half of a character.
func hasLoneSurrogate(data []byte) bool {
	escape := func() (r rune) {
		if len(data) >= 6 && data[0] == '\\' && data[1] == 'u' {
			code, _ := strconv.ParseUint(string(data[2:6]), 16, 16) // the decoder refuses other digits
			r, data = rune(code), data[4:]
		}
		data = data[min(2, len(data)):]
		return r
	}
	for at := bytes.IndexByte(data, '\\'); at >= 0; at = bytes.IndexByte(data, '\\') {
		data = data[at:]
		if r := escape(); utf16.IsSurrogate(r) && utf16.DecodeRune(r, escape()) == utf8.RuneError {
			return true
		}
	}
	return false
}

func (r *request) decode(into any) error { return r.decodeUpTo(maxJSON, into) }

// decodeUpTo reads a JSON body. An empty one leaves into as it is.
func (r *request) decodeUpTo(limit int64, into any) error {
	if r.Request().ContentLength > limit {
		return bodyOver(limit)
	}
	if err := decodeJSON(r.body(), limit, into); err != nil {
		return err
	}
	return r.readmit()
}

func bodyOver(limit int64) error {
	return repo.Errorf(repo.ErrTooLarge, "The body is over %d MiB. Send large files one at a time with PUT.", limit>>20)
}

func decodeJSON(body io.Reader, limit int64, into any) error {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(body, unicode.BOMOverride(transform.Nop)), limit+1))
	switch {
	case err != nil:
		return invalid("The body broke off. Nothing was changed; send it again.")
	case int64(len(data)) > limit:
		return bodyOver(limit)
	case len(data) == 0:
		return nil
	case !utf8.Valid(data) || hasLoneSurrogate(data): // the decoder would replace those in silence
		return invalid("The body has text that is not valid Unicode. Send content of other encodings as content_base64.")
	}
	if own, ok := into.(interface{ decodeFrom(data []byte) error }); ok {
		err = own.decodeFrom(data)
	} else {
		err = json.Unmarshal(data, into)
	}
	if _, explained := errors.AsType[*repo.Error](err); explained {
		return err
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return invalid("The body has a JSON %s for %q, which takes another type. See /api/v1/openapi.json.", wrong.Value, wrong.Field)
	} else if err != nil {
		return invalid("The body is not the JSON that this call takes: %v.", err)
	}
	return nil
}
