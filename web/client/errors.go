package client

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

// The codes that callers most often act on. The API's manual lists all.
const (
	Invalid         = "invalid"
	Unauthenticated = "unauthenticated"
	Forbidden       = "forbidden"
	NotFound        = "not_found"
	VersionMismatch = "version_mismatch" // another saved in between
	VersionRequired = "version_required" // the path exists, and no version was named
	Locked          = "locked"
	PositionGone    = "position_gone"   // a stream cannot resume there
	OutcomeUnknown  = "outcome_unknown" // the change may have been made
	OverLimit       = "over_limit"      // the tenant or the user is over a ceiling
	// Unreachable is the client's own: no node answered, and nothing was changed.
	Unreachable = "unreachable"
	// Unexpected is the client's own: the answer was not one of Cairn's.
	Unexpected = "unexpected"
)

// Error is a call that was refused or not answered.
type Error struct {
	// Status is 0 if no answer came.
	Status int    `json:"status,omitempty"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
	// Path, Owner and Expires describe the lock of an error with the code Locked.
	Path    string    `json:"path,omitempty"`
	Owner   string    `json:"owner,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
	// Conflicts are the paths that stopped a merge.
	Conflicts []string `json:"conflicts,omitempty"`

	retryAfter time.Duration
	cause      error
}

func (e *Error) Error() string { return e.Detail }
func (e *Error) Unwrap() error { return e.cause }

// Code returns the code of the [*Error] in err, or "" if it has none.
func Code(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ""
}

// passing reports whether a call changed nothing, and may well succeed if it is made again.
func passing(err error) bool {
	code := Code(err)
	return code == Unreachable || code == OverLimit || code == "busy" || code == "storage_unavailable"
}

// unanswered explains a call that broke off. It was harmless if it cannot have changed anything.
func (c *Client) unanswered(cause error, harmless bool) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](cause); ok {
		return &Error{Code: Unexpected, cause: cause, Detail: fmt.Sprintf("%s is not trusted (%v). Check the address, or install the authority that signed it.", c.address, cause)}
	} else if errors.Is(cause, http.ErrSchemeMismatch) {
		return &Error{Code: Unexpected, cause: cause, Detail: c.address + " does not speak HTTPS. If that is intended, write its address with http://"}
	} else if harmless {
		return &Error{Code: Unreachable, cause: cause, Detail: fmt.Sprintf("%s does not answer (%v). Check the address, or try again.", c.address, cause)}
	}
	return &Error{Code: OutcomeUnknown, cause: cause,
		Detail: fmt.Sprintf("%s gave no answer (%v), so the change may or may not have been made. Read it back before you try again.", c.address, cause)}
}

// refusal explains an answer that is no success.
func (c *Client) refusal(response *http.Response, harmless bool) error {
	e := new(Error)
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(e) == nil && e.Code != "" {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // most have none
		e.Status, e.Detail, e.retryAfter = response.StatusCode, cmp.Or(e.Detail, e.Code), time.Duration(seconds)*time.Second
		return e
	}
	advice := "Check that this is Cairn's address."
	switch status := response.StatusCode; {
	case status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout:
		return c.unanswered(fmt.Errorf("a proxy said %s", response.Status), harmless)
	case status == http.StatusRequestEntityTooLarge:
		advice = "A proxy limits the size of requests. Ask an operator to lift that limit."
	case status/100 == 3:
		advice = fmt.Sprintf("It points to %q, where the credentials were not sent. Use that address if you trust it.", response.Header.Get("Location"))
	}
	return &Error{Status: response.StatusCode, Code: Unexpected, Detail: fmt.Sprintf("%s answered %s. %s", c.address, response.Status, advice)}
}
