package e2e

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// All but the file locations are nginx's defaults, such as buffering and HTTP/1.0 to the nodes.
const nginxConfig = `
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
	access_log off;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	upstream cairn { %s }
	server { listen %s; %s }
}`

// nginx runs a proxy that takes the cluster's nodes in turn, and returns its address.
func nginx(t *testing.T, c *tc.Cluster, locations string) string {
	t.Helper()
	servers := ""
	for _, node := range c.Nodes {
		servers += "server " + strings.TrimPrefix(node.URL, "http://") + "; "
	}
	// nginx cannot choose a port, and another program may take the one that was free.
	for range 3 {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		require.NoError(t, free.Close())
		if startNginx(t, fmt.Sprintf(nginxConfig, servers, free.Addr(), locations)) {
			return "http://" + free.Addr().String()
		}
	}
	require.FailNow(t, "nginx did not start")
	return ""
}

// startNginx reports whether nginx came to listen, which it has once its pid file is there.
func startNginx(t *testing.T, config string) bool {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o600))
	binary, _ := exec.LookPath("nginx")
	cmd := exec.CommandContext(t.Context(), cmp.Or(binary, "/usr/sbin/nginx"), "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	cmd.Stderr = t.Output()
	require.NoError(t, cmd.Start(), "this test needs nginx")
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	t.Cleanup(func() { t.Log("nginx ended:", <-ended) })
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(dir, "nginx.pid"))
		return err == nil || len(ended) > 0
	}, tc.Patience(), 10*time.Millisecond)
	return len(ended) == 0
}
