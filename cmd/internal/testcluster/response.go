package testcluster

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/stretchr/testify/require"
)

// T is a test, or one try inside Within.
type T interface {
	require.TestingT
	Helper()
}

// Response is the outcome of a request. If no answer came, Status is 0 and Err says why.
type Response struct {
	Call   string
	Status int
	Header http.Header
	Body   []byte
	Err    error
}

func (r Response) String() string {
	if r.Err != nil {
		return fmt.Sprintf("%.300s: %v", r.Call, r.Err)
	}
	return fmt.Sprintf("%.300s: %d %.500s", r.Call, r.Status, r.Body)
}

// Text returns the body.
func (r Response) Text() string { return string(r.Body) }

// ETag returns that header.
func (r Response) ETag() string { return r.Header.Get("ETag") }

// Want fails the test unless the whole answer came, with this status.
func (r Response) Want(t T, status int) Response {
	t.Helper()
	require.NoError(t, r.Err, r.Call)
	require.Equal(t, status, r.Status, "%s", r)
	return r
}

// JSON decodes the body.
func (r Response) JSON(t T, into any) {
	t.Helper()
	require.NoError(t, json.Unmarshal(r.Body, into), "%s", r)
}

// Field returns a member of the body's JSON object as text. The member must be there.
func (r Response) Field(t T, name string) string {
	t.Helper()
	var body Object
	r.JSON(t, &body)
	require.Contains(t, body, name, "%s", r)
	return fmt.Sprint(body[name])
}

// Column returns one member of each object in a list of the body, as text. The
// answer must be a 200 that has the list.
func (r Response) Column(t T, list, name string) []string {
	t.Helper()
	var body map[string]json.RawMessage
	r.Want(t, http.StatusOK).JSON(t, &body)
	var rows []Object
	require.NoError(t, json.Unmarshal(body[list], &rows), "%s", r)
	require.NotNil(t, rows, "%q is null in %s", list, r)
	column := make([]string, len(rows))
	for i, row := range rows {
		column[i] = fmt.Sprint(row[name])
	}
	return column
}
