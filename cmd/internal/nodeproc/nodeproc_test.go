package nodeproc_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/nodeproc"
)

// script stands in for the binary, so that a test can choose how it behaves.
func script(t *testing.T, body string) string {
	path := filepath.Join(t.TempDir(), "cairn")
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body), 0o700))
	return path
}

// serving returns a script that announces a server with this /readyz.
func serving(t *testing.T, readyz http.HandlerFunc) (binary, url string) {
	server := httptest.NewServer(readyz)
	t.Cleanup(server.Close)
	return script(t, fmt.Sprintf(`trap 'exit 0' TERM
echo "args: $*; token: $CAIRN_ADMIN_TOKEN; cell: $CAIRN_CELL; extra: $EXTRA"
echo "Cairn is serving on %s"
while :; do sleep 0.02; done`, server.URL)), server.URL
}

func TestStartWaitsUntilReady(t *testing.T) {
	t.Setenv("CAIRN_CELL", "inherited")
	var probes atomic.Int32
	binary, url := serving(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/readyz" || probes.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	node, err := nodeproc.Start(t.Context(), nodeproc.Options{
		Binary: binary, GitDir: "data", Name: "a", AdminToken: "secret", Args: []string{"--more"}, Env: []string{"EXTRA=1"},
	})
	require.NoError(t, err)
	t.Cleanup(node.Kill)
	require.Equal(t, url, node.URL)
	require.EqualValues(t, 3, probes.Load())
	require.Contains(t, node.Output(),
		"args: serve --git-dir data --node a --listen 127.0.0.1:0 --more; token: secret; cell: ; extra: 1")

	require.NoError(t, node.Signal(syscall.SIGSTOP))
	require.NoError(t, node.Stop())
	require.ErrorIs(t, node.Signal(syscall.SIGCONT), os.ErrProcessDone)
}

func TestStopReportsAnUncleanEnd(t *testing.T) {
	binary, _ := serving(t, func(http.ResponseWriter, *http.Request) {})
	node, err := nodeproc.Start(t.Context(), nodeproc.Options{Binary: binary})
	require.NoError(t, err)
	node.Kill()
	require.ErrorContains(t, node.Stop(), "killed")
}

func TestFailedStartShowsWhatTheNodeSaid(t *testing.T) {
	_, err := nodeproc.Start(t.Context(), nodeproc.Options{Binary: script(t, "echo no such mount >&2; exit 3")})
	require.ErrorContains(t, err, "no such mount")
	var exit *exec.ExitError
	require.ErrorAs(t, err, &exit)
	require.Equal(t, 3, exit.ExitCode())
}

func TestStartGivesUpWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	binary, _ := serving(t, func(w http.ResponseWriter, _ *http.Request) {
		cancel()
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	_, err := nodeproc.Start(ctx, nodeproc.Options{Binary: binary})
	require.ErrorIs(t, err, context.Canceled)
}
