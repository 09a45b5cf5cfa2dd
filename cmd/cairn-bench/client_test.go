package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestClientKeepsItsConnectionWhileTheServerDoes(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Client", r.RemoteAddr)
		switch r.URL.Path {
		case "/refuse":
			w.WriteHeader(http.StatusLocked)
		case "/close":
			w.Header().Set("Connection", "close")
		case "/cut":
			w.Header().Set("Content-Length", "100")
		}
		_, _ = w.Write(body)
	}))
	defer server.Close()
	c := newClient(server.URL)
	defer c.close()

	long := strings.Repeat("comes back in chunks ", 50_000)
	body, err := c.do(http.MethodPut, "/echo", []byte(long))
	require.NoError(t, err)
	require.Equal(t, long, string(body))
	first := c.header.Get("Client")

	_, err = c.do(http.MethodPut, "/refuse", []byte("locked by ana"))
	require.ErrorContains(t, err, `423 Locked: "locked by ana"`)
	_, err = c.do(http.MethodGet, "/close", nil)
	require.NoError(t, err)
	require.Equal(t, first, c.header.Get("Client"))

	_, err = c.do(http.MethodGet, "/cut", nil)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	_, err = c.do(http.MethodGet, "/echo", nil)
	require.NoError(t, err)
}
