package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

const sourceUser, sourceSecret = "mover", "secret-of-the-source"

// gitHost is stock git's http-backend with an LFS batch API, behind a password.
type gitHost struct {
	checkout
	URL     string
	objects map[string]string // by oid
	storage string            // the server that LFS downloads go to; this one if empty
}

// newGitHost serves a new work tree. If intercept returns true, it has answered the request.
func newGitHost(t *testing.T, intercept func(http.ResponseWriter, *http.Request) bool) *gitHost {
	t.Helper()
	h := &gitHost{checkout: checkout{t, gittest.Work(t, files{"a.txt": "apple", ".gitattributes": "*.bin filter=lfs\n"})}, objects: map[string]string{}}
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + h.dir, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch user, password, _ := r.BasicAuth(); {
		case intercept != nil && intercept(w, r):
		case user != sourceUser || password != sourceSecret:
			w.WriteHeader(http.StatusUnauthorized)
		case strings.HasSuffix(r.URL.Path, "/batch"):
			h.answerBatch(w, r)
		case strings.HasPrefix(r.URL.Path, "/objects/"):
			h.download(w, r)
		default:
			backend.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	h.URL, h.storage = server.URL+"/.git", server.URL
	return h
}

func (h *gitHost) answerBatch(w http.ResponseWriter, r *http.Request) {
	var batch struct {
		Objects []object `json:"objects"`
	}
	assert.NoError(h.t, json.NewDecoder(r.Body).Decode(&batch))
	for _, o := range batch.Objects {
		if _, has := h.objects[o["oid"].(string)]; has {
			o["actions"] = object{"download": object{"href": fmt.Sprint(h.storage, "/objects/", o["oid"], "?signature=", sourceSecret)}}
		} else {
			o["error"] = object{"code": http.StatusNotFound}
		}
	}
	assert.NoError(h.t, json.NewEncoder(w).Encode(batch))
}

func (h *gitHost) download(w http.ResponseWriter, r *http.Request) {
	_, _ = fmt.Fprint(w, h.objects[path.Base(r.URL.Path)])
}

// commitLarge commits a pointer, and returns the id of its object.
func (h *gitHost) commitLarge(name, content string) (oid string) {
	oid = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	h.objects[oid] = content
	h.commit(files{name: fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", oid, len(content))})
	return oid
}

// offLimits starts a server on the one loopback address that importScene does
// not allow, and fails the test if anything connects to it.
func offLimits(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	require.NoError(t, err)
	var reached atomic.Bool
	server := &httptest.Server{Listener: listener, Config: &http.Server{ConnState: func(net.Conn, http.ConnState) { reached.Store(true) }}}
	server.Start()
	t.Cleanup(func() { server.Close(); assert.False(t, reached.Load(), "a node connected to a private address") })
	return server.URL
}

func importScene(t *testing.T, args ...string) *scene {
	t.Helper()
	t.Parallel()
	return sceneOn(t, tc.Start(t, tc.Options{Args: append(args, "--allow-outbound", "127.0.0.1", "--log-level", "debug")}))
}

type importStatus struct {
	ID, State, Phase, Error string
	Done, Total, Absent     int
}

func (s *scene) importsPath() string { return s.tenantPath() + "/imports" }

func (s *scene) askImport(url string) tc.Response {
	return s.ana.Post(s.importsPath(), object{"name": s.Name, "url": url, "username": sourceUser, "password": sourceSecret})
}

// awaitImport watches an import through the node that does not run it.
func (s *scene) awaitImport(started tc.Response, reached func(importStatus) bool) (status importStatus) {
	s.t.Helper()
	id := started.Want(s.t, http.StatusAccepted).Field(s.t, "id")
	tc.Within(s.t, tc.Patience(), func(t *assert.CollectT) {
		s.bob.Get(s.importsPath()+"/"+id).Want(t, http.StatusOK).JSON(t, &status)
		require.True(t, reached(status), "%+v", status)
	})
	return status
}

func importEnded(status importStatus) bool { return status.State != "running" }

// importFails checks the reason, and that no repository is left.
func (s *scene) importFails(started tc.Response, reason string) {
	s.t.Helper()
	status := s.awaitImport(started, importEnded)
	require.Equal(s.t, "failed", status.State)
	require.Contains(s.t, status.Error, reason)
	require.NotContains(s.t, status.Error+s.cluster.Output(), sourceSecret)
	require.NoDirExists(s.t, s.Dir)
}
