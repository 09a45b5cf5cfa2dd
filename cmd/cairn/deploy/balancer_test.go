// Package deploy_test runs real nodes behind the balancer that docker/ ships.
package deploy_test

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/cairnrepo/cairn/cmd/internal/nodeproc"
	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

const dockerFolder = "../../../docker/"

func TestMain(m *testing.M) { testcluster.Main(m) }

// startNodes starts three nodes that drain as the compose file has them, and keep their ports on a restart.
func startNodes(t *testing.T) *testcluster.Cluster {
	data, err := os.ReadFile(dockerFolder + "compose.yaml")
	require.NoError(t, err)
	var compose struct {
		Services map[string]struct{ Environment map[string]string }
	}
	require.NoError(t, yaml.Unmarshal(data, &compose))
	return testcluster.Start(t, testcluster.Options{
		Nodes:     3,
		Args:      []string{"--trusted-proxy", "127.0.0.1", "--drain-delay", compose.Services["a"].Environment["CAIRN_DRAIN_DELAY"]},
		Configure: func(i int, o *nodeproc.Options) { o.Listen = quietAddress(t, 20000+4000*i) },
	})
}

// quietAddress finds a free port below those that the system hands out, so
// that no other program is given it while its node is down.
func quietAddress(t *testing.T, lowest int) string {
	for range 100 {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", lowest+rand.IntN(4000))); err == nil {
			require.NoError(t, listener.Close())
			return listener.Addr().String()
		}
	}
	require.FailNow(t, "no free port")
	return ""
}

// startBalancer runs HAProxy on the shipped configuration, and returns its host:port.
func startBalancer(t *testing.T, c *testcluster.Cluster, env ...string) string {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer listener.Close()
	socket, err := listener.File()
	require.NoError(t, err)
	defer socket.Close()

	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "haproxy", "-db", "-f", dockerFolder+"haproxy.cfg")
	cmd.ExtraFiles, cmd.Stdout, cmd.Stderr = []*os.File{socket}, &log, &log
	cmd.Env = append([]string{"BALANCER_LISTEN=fd@3"}, env...)
	for i, node := range c.Nodes {
		cmd.Env = append(cmd.Env, fmt.Sprintf("NODE_%c=%s", 'A'+i, node.Options.Listen))
	}
	require.NoError(t, cmd.Start(), "these tests need HAProxy 2.6 or later on PATH")
	t.Cleanup(func() {
		_ = cmd.Wait() // the end of the test has killed it
		if t.Failed() {
			t.Log("--- haproxy\n" + log.String())
		}
	})
	return listener.Addr().String()
}

// awaitTraffic waits until the balancer sends a request to a node.
func awaitTraffic(t *testing.T, balanced testcluster.Client, node *testcluster.Node) {
	testcluster.Within(t, time.Minute, func(t *assert.CollectT) {
		var view struct {
			Nodes []struct {
				Name string
				Self bool
			}
		}
		balanced.Get(testcluster.API+"/cluster").Want(t, http.StatusOK).JSON(t, &view)
		var answering string
		for _, n := range view.Nodes {
			if n.Self {
				answering = n.Name
			}
		}
		assert.Equal(t, node.Options.Name, answering)
	})
}

func TestBalancerReplacesForwardedHeaders(t *testing.T) {
	c := startNodes(t)
	balancer := "http://" + startBalancer(t, c)

	// A node believes what a trusted proxy says of the client's address and scheme.
	remote := c.Admin.With("X-Forwarded-For", "203.0.113.9")
	assert.Equal(t, "insecure_transport", remote.Get(testcluster.API+"/session").Want(t, http.StatusForbidden).Field(t, "code"))
	remote.Via(balancer).Get(testcluster.API+"/session").Want(t, http.StatusOK)
	link := c.Admin.Via(balancer).With("X-Forwarded-Proto", "https").Post(testcluster.API+"/users/admin/invitation", nil)
	assert.Contains(t, link.Want(t, http.StatusCreated).Field(t, "link"), balancer+"/welcome#")

	// Metrics are open to the node's own machine, but not to all that a balancer there lets in.
	c.Anonymous().Get("/metrics").Want(t, http.StatusOK)
	c.Anonymous().Via(balancer).Get("/metrics").Want(t, http.StatusUnauthorized)
}

func TestBalancerEndsTLS(t *testing.T) {
	issuer := httptest.NewUnstartedServer(nil) // for its certificate, and a client that trusts it
	issuer.EnableHTTP2 = true
	issuer.StartTLS()
	defer issuer.Close()
	key, err := x509.MarshalPKCS8PrivateKey(issuer.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "balancer.pem")
	require.NoError(t, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))

	c := startNodes(t)
	c.Admin.Post(testcluster.API+"/users", testcluster.Object{"name": "ana", "password": "a good password"}).Want(t, http.StatusCreated)
	balancer := "https://" + startBalancer(t, c, "BALANCER_CERT="+file)
	response, err := issuer.Client().Post(balancer+testcluster.API+"/session", "application/json",
		strings.NewReader(`{"name":"ana","password":"a good password"}`))
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	assert.Equal(t, 2, response.ProtoMajor)
	require.Len(t, response.Cookies(), 1)
	assert.True(t, response.Cookies()[0].Secure, "the node did not learn that the request came over TLS")
}
