package e2e

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/nodeproc"
	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// nodesWith starts a node for each list of flags.
func nodesWith(t *testing.T, flags ...[]string) *tc.Cluster {
	return tc.Start(t, tc.Options{Nodes: len(flags), Configure: func(i int, o *nodeproc.Options) { o.Args = append(o.Args, flags[i]...) }})
}

func TestCredentialsFromElsewhereNeedTLS(t *testing.T) {
	t.Parallel()
	c := nodesWith(t, []string{"--trusted-proxy=127.0.0.1"}, []string{"--trusted-proxy=127.0.0.0/8", "--insecure-http"}, nil)
	// The test is the proxy, and says that it speaks for another machine.
	remote := c.Admin.With("X-Forwarded-For", "192.0.2.1")
	stranger := c.Anonymous().With("X-Forwarded-For", "192.0.2.1")
	for _, r := range []tc.Response{remote.Get(api + "/session"), stranger.Post(api+"/session", object{"name": "admin", "password": "any password"})} {
		require.Equal(t, "insecure_transport", wantProblem(t, r, http.StatusForbidden).Field(t, "code"))
	}
	wantProblem(t, c.Admin.With("X-Forwarded-For", "127.0.0.1, 192.0.2.1").Get(api+"/session"), http.StatusForbidden)
	wantProblem(t, remote.On(2).With("X-Forwarded-Proto", "http").Get(api+"/session"), http.StatusForbidden)
	stranger.Get("/readyz").Want(t, http.StatusOK)
	remote.With("X-Forwarded-Proto", "https").Get(api+"/session").Want(t, http.StatusOK)
	remote.On(1).Get(api+"/session").Want(t, http.StatusOK)
}

func TestANodeServesTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts only that
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "node.pem")
	require.NoError(t, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	c := nodesWith(t, nil, []string{"--tls-cert", file, "--tls-key", file})
	c.Admin.Post(api+"/users", object{"name": "ana", "password": "her password"}).Want(t, http.StatusCreated)

	require.True(t, strings.HasPrefix(c.Nodes[1].URL, "https://"))
	answer, err := lender.Client().Post(c.Nodes[1].URL+api+"/session", "application/json", strings.NewReader(`{"name":"ana","password":"her password"}`))
	require.NoError(t, err)
	defer answer.Body.Close()
	require.Equal(t, http.StatusOK, answer.StatusCode)
	require.True(t, answer.Cookies()[0].Secure)
}

func TestAClusterIDKeepsANodeFromFoundingAnother(t *testing.T) {
	t.Parallel()
	c := nodesWith(t, nil)
	node, id, unmounted := c.Nodes[0], c.Admin.Get(api+"/cluster").Field(t, "id"), t.TempDir()
	require.NoError(t, node.Stop())
	gitDir := node.Options.GitDir

	node.Options.GitDir, node.Options.Args = unmounted, []string{"--cluster-id", id}
	require.ErrorContains(t, node.Start(), "mounted")
	left, err := os.ReadDir(unmounted)
	require.NoError(t, err)
	require.Empty(t, left)

	node.Options.GitDir, node.Options.Args = gitDir, []string{"--cluster-id", "another"}
	require.ErrorContains(t, node.Start(), id)
	node.Options.Args = []string{"--cluster-id", id}
	require.NoError(t, node.Start())
}

func TestADrainingNodeIsNotReadyAndStillServes(t *testing.T) {
	t.Parallel()
	c := nodesWith(t, []string{"--drain-delay=10m"})
	require.NoError(t, c.Nodes[0].Signal(syscall.SIGTERM))
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) { c.Anonymous().Get("/readyz").Want(t, http.StatusServiceUnavailable) })
	c.Admin.Post(api+"/repos/default", object{"name": "late"}).Want(t, http.StatusCreated)
}

func TestTheLogNamesARequestByItsID(t *testing.T) {
	t.Parallel()
	c := nodesWith(t, []string{"--log-format=json", "--log-level=debug"})
	require.Equal(t, "from-proxy", c.Admin.With("X-Request-Id", "from-proxy").Get("/healthz").Header.Get("X-Request-Id"))
	id := c.Admin.Get(api + "/repos/nobody").Header.Get("X-Request-Id")
	require.NotEmpty(t, id)
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) {
		statuses := map[any]any{}
		for line := range strings.Lines(c.Output()) {
			var record object
			if json.Unmarshal([]byte(line), &record) == nil {
				statuses[record["request_id"]] = record["status"]
			}
		}
		require.EqualValues(t, http.StatusNotFound, statuses[id])
	})
	require.NotContains(t, c.Output(), tc.AdminToken)
}

func TestTheVersionIsAFlagAndACommand(t *testing.T) {
	t.Parallel()
	shell := tc.NewShell(t)
	require.Regexp(t, `^cairn .+ \(format \d+, go`, shell.Must("version"))
	require.Equal(t, shell.Must("version"), shell.Must("--version"))
}
