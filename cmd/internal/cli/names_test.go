package cli

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
	"github.com/cairnrepo/cairn/web/client"
)

func TestNamesFromGitReachNoTerminal(t *testing.T) {
	s := newScene(t)
	const name = "a\x1b]0;title\x07\u009b\u202e\x7f\n.txt"
	work := gittest.Work(t, map[string]string{name: "content"})
	require.NoError(t, os.Symlink("../outside", filepath.Join(work, "link")))
	gittest.Commit(t, work, "\x1b[2Jcleared", map[string]string{name: "more content"})
	gittest.Run(t, work, "clone", "-q", "--bare", ".", s.cluster.Path(s.Tenant, ".staged"))
	require.NoError(t, os.Rename(s.cluster.Path(s.Tenant, ".staged"), s.cluster.Repo(s.Tenant, "odd").Dir))
	odd := s.Tenant + "/odd"
	s.ana.Write("odd/"+name, "mine")
	s.bob.Must("lock", odd+"/"+name)

	for _, args := range [][]string{{"ls", odd}, {"ls", "-l", odd}, {"log", odd}, {"locks"}, {"get", odd}, {"rm", odd + "/" + name}, {"watch", odd, "--after=1", "-n1"}} {
		for _, format := range []string{"--json=false", "--json"} {
			ran := s.ana.Run(append(args, format)...)
			text := strings.ReplaceAll(ran.Stdout+ran.Stderr, "\n", "")
			require.False(t, strings.ContainsFunc(text, commands), "%q", ran)
			require.Regexp(t, `\\(x|u00)1b`, text)
		}
	}
	var listed []node
	s.ana.JSON(&listed, "ls", odd)
	require.Equal(t, name, listed[0].Name)

	s.bob.Run("get", odd).Want(0, "Skipped odd/link")
	require.Equal(t, map[string]string{name: "more content"}, contents(t, filepath.Join(s.bob.Dir, "odd")))
}

// A stand-in for a server lists what Cairn never would.
func TestNamesStayInTheTargetFolder(t *testing.T) {
	t.Parallel()
	shell := tc.NewShell(t)
	outside := filepath.Join(shell.Dir, "outside")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var answer any = client.Found{Entry: client.Entry{Name: "../outside", Type: client.Dir}, Path: "../outside"}
		switch call := strings.TrimPrefix(r.URL.Path, "/api/v1/repos/t/r/"); {
		case strings.HasPrefix(call, "files/"):
			w.Header().Set("Etag", `"1"`)
			answer = 1
		case call == "tree/":
			entries := []client.Entry{{Name: "sub", Type: client.Dir}, {Name: ".GIT", Type: client.Dir}, {Name: "..", Type: client.Dir}}
			for _, name := range []string{"../outside", outside, "sub/../../outside", "", ".", ".g\u200cit", "fine"} {
				entries = append(entries, client.Entry{Name: name, Type: client.File, Size: 2, ID: "1"})
			}
			answer = tc.Object{"entries": entries}
		case strings.HasPrefix(call, "tree/"):
			answer = tc.Object{"entries": []client.Entry{{Name: "inner", Type: client.File, Size: 2, ID: "1"}}}
		}
		_ = json.NewEncoder(w).Encode(answer)
	}))
	defer server.Close()
	shell = shell.With("CAIRN_SERVER="+server.URL, "CAIRN_TOKEN=unchecked")

	require.Equal(t, "2 created, 8 skipped.\n", shell.Must("get", "t/r", "--force"))
	require.Equal(t, map[string]string{"r/": "", "r/fine": "1\n", "r/sub/": "", "r/sub/inner": "1\n"}, contents(t, shell.Dir))

	// Nor does a symlink that is there already lead out.
	shell.Write("outside/kept", "kept")
	for _, name := range []string{"sub", "fine"} {
		target := filepath.Join(shell.Dir, "with-"+name)
		require.NoError(t, os.Mkdir(target, 0o750))
		require.NoError(t, os.Symlink(map[string]string{"sub": outside, "fine": outside + "/kept"}[name], filepath.Join(target, name)))
		shell.Run("get", "t/r", target, "--force").Want(conflicts)
		require.Equal(t, map[string]string{"kept": "kept"}, contents(t, outside))
	}
}
