package web

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyAProvenCellIsReachedOnAnotherMachine(t *testing.T) {
	t.Parallel()
	secure, plain := &url.URL{Scheme: "https", Host: "us.example.com"}, &url.URL{Scheme: "http", Host: "us.example.com"}
	assert.ErrorContains(t, (&cellTrip{}).mayUse(secure), "--cell-secret")
	assert.ErrorContains(t, (&cellTrip{proven: true}).mayUse(plain), "plain HTTP")
	assert.NoError(t, (&cellTrip{proven: true}).mayUse(secure))
	assert.NoError(t, (&cellTrip{insecure: true}).mayUse(plain))
	assert.NoError(t, (&cellTrip{}).mayUse(&url.URL{Scheme: "http", Host: "127.0.0.1:8080"}))
}

func TestARequestWaitsForASlowNodeButNotForOneThatHangs(t *testing.T) {
	t.Parallel()
	probes := make(chan struct{}, 100)
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.URL.Path == "/healthz" {
			probes <- struct{}{}
			return
		}
		<-probes
		_, _ = io.WriteString(w, "at last")
	}))
	defer slow.Close()
	hung := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() }))
	defer hung.Close()
	req, err := http.NewRequestWithContext(t.Context(), get, "/a", nil)
	require.NoError(t, err)

	_, sent, err := (&cellTrip{silence: 20 * time.Millisecond}).try(req, hung.URL) //nolint:bodyclose // there is none
	require.ErrorContains(t, err, "hangs")
	assert.True(t, sent)

	answer, _, err := (&cellTrip{silence: time.Second}).try(req, slow.URL)
	require.NoError(t, err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	assert.Equal(t, "at last", string(text))
}
