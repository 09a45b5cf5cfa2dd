package cli

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

var common tc.Common

func TestMain(m *testing.M) { common.Main(m) }

// scene is a tenant of one test's own, with an empty repository and two editors on different nodes.
type scene struct {
	tc.Repo
	t                *testing.T
	cluster          *tc.Cluster
	anaREST, bobREST tc.Client
	ana, bob         tc.Shell
}

func newScene(t *testing.T) *scene {
	t.Parallel()
	return sceneOn(t, common.Cluster(t))
}

func sceneOn(t *testing.T, c *tc.Cluster) *scene {
	n := fmt.Sprint(common.Next())
	c.Admin.Post(tc.API+"/tenants", tc.Object{"name": "t" + n}).Want(t, http.StatusCreated)
	s := &scene{t: t, cluster: c, Repo: c.AddRepo(t, "t"+n, "r")}
	s.anaREST, s.bobREST = c.AddUser(t, "ana"+n, s.Tenant, "editor"), c.AddUser(t, "bob"+n, s.Tenant, "editor").On(1)
	s.ana, s.bob = s.anaREST.Shell(t), s.bobREST.Shell(t)
	return s
}

// at returns a path of the repository as commands take it.
func (s *scene) at(path string) string { return s.FullName() + "/" + path }

// save has bob write files, given as paths and contents in turn, over whatever is there.
func (s *scene) save(pairs ...string) {
	s.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		bob := s.bobREST
		if bob.Get(s.At("stat", pairs[i])).Status == http.StatusOK {
			bob = bob.With("If-Match", "*")
		}
		answer := bob.Put(s.File(pairs[i]), pairs[i+1])
		require.Equal(s.t, 2, answer.Status/100, "%s", answer)
	}
}

func (s *scene) stored(path string) string {
	s.t.Helper()
	return s.bobREST.Get(s.File(path)).Want(s.t, http.StatusOK).Text()
}

func (s *scene) commits() int {
	s.t.Helper()
	return len(s.bobREST.Get(s.At("history", "")).Column(s.t, "commits", "id"))
}

// contents returns a local folder's files by path. A folder is a path with a slash and no content.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(name string, e fs.DirEntry, err error) error {
		if err != nil || name == dir {
			return err
		}
		if e.IsDir() {
			all[name[len(dir)+1:]+"/"] = ""
			return nil
		}
		content, err := os.ReadFile(name)
		all[name[len(dir)+1:]] = string(content)
		return err
	}))
	return all
}

func noise(seed byte, size int) string {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(content)
	return string(content)
}

// through starts a proxy whose handler may pass a request on to any node.
func through(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter, tc.Client))) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handle(w, r, func(w http.ResponseWriter, to tc.Client) {
			node, _ := url.Parse(to.URL())
			(&httputil.ReverseProxy{
				Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(node) },
				ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
			}).ServeHTTP(w, r)
		})
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}
