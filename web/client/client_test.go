package client_test

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/web/client"
)

const token = "a-token-for-the-example"

// address is that of a real node. The command line's tests take this package through the rest of its calls.
var address string

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "cairn-client-"))
	defer func() { _ = os.RemoveAll(dir) }()
	binary := os.Getenv("CAIRN_BIN")
	if binary == "" {
		binary = filepath.Join(dir, "cairn")
		must(exec.Command("go", "build", "-o", binary, "../../cmd/cairn").Output())
	}
	node := exec.Command(binary, "serve", "--git-dir", filepath.Join(dir, "git"), "--cache-dir", filepath.Join(dir, "cache"), "--listen", "127.0.0.1:0")
	node.Env = []string{"CAIRN_ADMIN_TOKEN=" + token}
	said := bufio.NewReader(must(node.StdoutPipe()))
	must(0, node.Start())
	defer func() { _, _ = node.Process.Kill(), node.Wait() }()
	address = strings.TrimSpace(strings.TrimPrefix(must(said.ReadString('\n')), "Cairn is serving on "))
	m.Run()
}

func TestItImportsOnlyTheStandardLibrary(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".").Output()
	require.NoError(t, err)
	require.Equal(t, []string{"github.com/cairnrepo/cairn/web/client"}, strings.Fields(string(out)))
}

// New makes no request, so none of these addresses is called.
func TestAddresses(t *testing.T) {
	for given, want := range map[string]string{
		"Example.COM": "https://example.com", "https://example.com:443/Assets/": "https://example.com/Assets",
		"http://localhost:80": "http://localhost", "http://[::1]:8080": "http://[::1]:8080",
		"http://example.com": "", "http://localhost.example.com": "", "https://ana:secret@example.com": "", "ftp://example.com": "", "": "",
	} {
		if c, err := client.New(given, client.Options{}); want == "" {
			require.Error(t, err, given)
			require.NotContains(t, err.Error(), "secret")
		} else {
			require.NoError(t, err)
			require.Equal(t, want, c.Address())
		}
	}
	_, err := client.New("http://example.com", client.Options{InsecureHTTP: true})
	require.NoError(t, err)
}

func TestListingsGoOnPastTheirFirstPage(t *testing.T) {
	r := must(client.New(address, client.Options{Token: token})).Repo("default", fmt.Sprint("many", time.Now().UnixNano()))
	must(r.Create(t.Context()))
	changes := make([]client.Change, 10_001)
	for i := range changes {
		changes[i] = client.Change{Op: client.Put, Path: fmt.Sprint("50% ?#/", i)}
	}
	must(r.Commit(t.Context(), "", changes...))
	require.Len(t, must(r.List(t.Context(), "50% ?#")), len(changes))

	_, err := r.Stat(t.Context(), "../../other")
	require.Equal(t, client.Invalid, client.Code(err))
}

func TestAStalledDownloadIsResumed(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Etag", `"1"`)
		if calls.Add(1) > 1 && strings.HasSuffix(r.URL.Path, "/ranges") {
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader("half and half"))
			return
		}
		w.Header().Set("Content-Length", "13")
		_, _ = io.WriteString(w, "half")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	r := must(client.New(server.URL, client.Options{Patience: 500 * time.Millisecond})).Repo("t", "r")
	content, version, err := r.Read(t.Context(), "ranges")
	require.NoError(t, err)
	require.Equal(t, []string{"half and half", "1"}, []string{string(content), version})

	_, _, err = r.Read(t.Context(), "no-ranges")
	require.Equal(t, client.Unexpected, client.Code(err), "a start must not be taken for the rest")
}
