package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

func TestClusterImportsHistoryAndLargeFiles(t *testing.T) {
	s := importScene(t).at("moved")
	host := newGitHost(t, func(w http.ResponseWriter, r *http.Request) bool {
		rest, renamed := strings.CutPrefix(r.URL.RequestURI(), "/renamed")
		if renamed {
			http.Redirect(w, r, "/.git"+rest, http.StatusMovedPermanently)
		}
		return renamed
	})
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"), "the password went to another server")
		host.download(w, r)
	}))
	defer storage.Close()
	host.storage = storage.URL
	delete(host.objects, host.commitLarge("d/b.bin", "a version that the source has lost"))
	host.commitLarge("d/b.bin", "first")
	host.git("tag", "-m", "release", "v1")
	host.git("checkout", "-q", "-b", "期日")
	host.commitLarge("d/b.bin", "second")
	// As old versions of git wrote them.
	old := host.feed("tree "+host.git("rev-parse", "HEAD^{tree}")+"\nauthor A <a@example.com> 1 +051800\ncommitter A <a@example.com> 1 +051800\n\nold\n",
		"hash-object", "-t", "commit", "-w", "--stdin", "--literally")
	host.git("branch", "ancient", strings.TrimSpace(old))
	want := host.git("for-each-ref")
	host.git("update-ref", "refs/pull/1/head", "HEAD")

	withLogin := strings.NewReplacer("://", "://"+sourceUser+":"+sourceSecret+"@", "/.git", "/renamed").Replace(host.URL)
	status := s.awaitImport(s.ana.Post(s.importsPath(), object{"name": s.Name, "url": withLogin}), importEnded)
	require.Equal(t, importStatus{ID: status.ID, State: "done", Phase: "finished", Done: 11, Total: 11, Absent: 1}, status)
	require.Equal(t, want, s.git("for-each-ref"))
	require.Equal(t, "期日", s.bob.Get(s.Path).Field(t, "default_branch"))
	s.wantFile("d/b.bin", "second")
	require.Equal(t, "first", s.bob.Get(s.File("d/b.bin")+"?ref=v1").Text())
	s.wantHits("apple", "a.txt")
	s.create("new.txt", "saves go on")
	require.Equal(t, "apple", s.checkOut(s.bob).read("a.txt"))
	wantProblem(t, s.askImport(host.URL), http.StatusConflict)

	require.NotContains(t, s.cluster.Output(), sourceSecret)
	require.NoError(t, filepath.WalkDir(s.cluster.Path(), func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path)
		assert.NotContains(t, string(content), sourceSecret, path)
		return nil
	}))

	// Cairn is a source like any other, also when it is empty.
	for name, from := range map[string]*scene{"again": s, "empty": s.at("loans")} {
		if name == "again" {
			s.ana.Delete(s.Path+"/branches/ancient").Want(t, http.StatusNoContent)
		}
		to := s.at(name)
		status := s.awaitImport(s.ana.Post(s.importsPath(), object{"name": name, "url": from.cloneURL(s.bob)}), importEnded)
		require.Equal(t, "done", status.State, status.Error)
		require.Equal(t, from.git("for-each-ref", "refs/heads", "refs/tags"), to.git("for-each-ref"))
		to.fsck()
	}
	s.at("again").wantFile("d/b.bin", "second")
}

func TestFailedImportSaysWhyAndLeavesNothing(t *testing.T) {
	s := importScene(t).at("moved")
	private := offLimits(t)
	host := newGitHost(t, func(w http.ResponseWriter, r *http.Request) bool {
		switch kind, _, _ := strings.Cut(r.URL.Path[1:], "/"); kind {
		case "inward":
			http.Redirect(w, r, private+"/info/refs", http.StatusFound)
		case "page":
			_, _ = fmt.Fprint(w, "<!doctype html><title>Sign in</title>")
		case "cut":
			if r.Method == http.MethodGet {
				_, _ = fmt.Fprint(w, "003d"+strings.Repeat("1", 40)+" refs/heads/main\n0000")
			} else {
				_, _ = fmt.Fprint(w, "0008NAK\nPACK\x00\x00\x00\x02\x00\x00\x00\x03")
			}
		default:
			return false
		}
		return true
	})
	base := strings.TrimSuffix(host.URL, "/.git")
	for url, reason := range map[string]string{"/inward": "private address", "/page": "as a git server does", "/cut": "check of the history failed", "/absent": "no such repository"} {
		s.importFails(s.askImport(base+url), reason)
	}
	s.importFails(s.ana.Post(s.importsPath(), object{"name": s.Name, "url": host.URL}), "refused access")

	oid := host.commitLarge("b.bin", "content")
	host.objects[oid] = "damaged"
	s.importFails(s.askImport(host.URL), "damaged at the source")
	host.storage = private
	s.importFails(s.askImport(host.URL), "private address")
	delete(host.objects, oid)
	s.importFails(s.askImport(host.URL), `lacks the content of "b.bin"`)

	require.Len(t, s.bob.Get(s.importsPath()).Column(t, "imports", "id"), 8)
	left, err := filepath.Glob(s.cluster.Path(".cairn", "tmp", "*", "objects"))
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestImportReachesNothingPrivateByDefault(t *testing.T) {
	s := newScene(t).at("moved")
	var reached atomic.Bool
	host := newGitHost(t, func(http.ResponseWriter, *http.Request) bool { reached.Store(true); return false })
	for url, reason := range map[string]string{
		host.URL: "--allow-outbound", strings.Replace(host.URL, "127.0.0.1", "localhost", 1): "--allow-outbound",
		strings.Replace(host.URL, "127.0.0.1", "[::ffff:127.0.0.1]", 1): "--allow-outbound",
		host.dir: "--allow-import-from", "file://" + host.dir: "--allow-import-from",
		strings.Replace(host.URL, "http", "ssh", 1): "http or https", "relative/path": "http or https", "": "http or https",
		"http://" + sourceSecret + "%zz@": "http or https", host.URL + "?token=" + sourceSecret: "without a query",
	} {
		answer := wantProblem(t, s.askImport(url), http.StatusBadRequest).Text()
		require.Contains(t, answer, reason, url)
		require.NotContains(t, answer, sourceSecret)
	}
	require.False(t, reached.Load())
	wantProblem(t, s.member("vic", "viewer").Post(s.importsPath(), object{"name": "x", "url": host.URL}), http.StatusForbidden)
	require.Empty(t, s.bob.Get(s.importsPath()).Column(t, "imports", "id"))
}

func TestImportsFromAFolderThatAnOperatorAllows(t *testing.T) {
	allowed := t.TempDir()
	s := importScene(t, "--allow-import-from", allowed).at("moved")
	host := newGitHost(t, nil)
	oid := host.commitLarge("b.bin", "content")
	source := filepath.Join(allowed, "source.git")
	gittest.Run(t, allowed, "clone", "-q", "--bare", host.dir, source)
	stored := filepath.Join(source, "lfs", "objects", oid[:2], oid[2:4], oid)
	require.NoError(t, os.MkdirAll(filepath.Dir(stored), 0o750))
	require.NoError(t, os.WriteFile(stored, []byte("content"), 0o600))

	require.NoError(t, os.Symlink(host.dir, filepath.Join(allowed, "link")))
	outside, err := filepath.Rel(allowed, host.dir)
	require.NoError(t, err)
	for _, path := range []string{allowed + "/link", allowed + "/" + outside, s.at("loans").Dir} {
		require.Contains(t, wantProblem(t, s.askImport(path), http.StatusBadRequest).Text(), "--allow-import-from")
	}
	status := s.awaitImport(s.askImport("file://"+source), importEnded)
	require.Equal(t, "done", status.State, status.Error)
	s.wantFile("b.bin", "content")
	s.fsck()
}

func TestClusterImportCanBeCancelledOrCutShort(t *testing.T) {
	s := importScene(t).at("moved")
	proceed := make(chan struct{})
	host := newGitHost(t, func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.URL.Path, "/objects/") {
			return false
		}
		_, _ = fmt.Fprint(w, "half")
		w.(http.Flusher).Flush()
		select {
		case <-proceed:
			_, _ = fmt.Fprint(w, "rest")
		case <-r.Context().Done():
		}
		return true
	})
	host.commitLarge("b.bin", "halfrest")
	halfway := func() (tc.Response, string) {
		started := s.askImport(host.URL)
		status := s.awaitImport(started, func(status importStatus) bool { return status.Done == 4 && status.Total == 8 })
		require.Equal(t, "copying large files", status.Phase)
		wantProblem(t, s.bob.Get(s.Path), http.StatusNotFound)
		return started, status.ID
	}

	started, id := halfway()
	s.bob.Delete(s.importsPath()+"/"+id).Want(t, http.StatusNoContent)
	s.importFails(started, "cancelled")

	started, id = halfway()
	s.cluster.Nodes[0].Kill()
	// Rather than wait for its silence to last, make the status older.
	path := s.cluster.Path(".cairn", "imports", s.Tenant, id+".json")
	status, err := os.ReadFile(path)
	require.NoError(t, err)
	earlier := `"time":"` + time.Now().Add(-time.Hour).Format(time.RFC3339) + `"`
	require.NoError(t, os.WriteFile(path, regexp.MustCompile(`"time":"[^"]*"`).ReplaceAll(status, []byte(earlier)), 0o600))
	s.importFails(started, "has stopped")
	require.NoError(t, s.cluster.Nodes[0].Start())

	started, id = halfway()
	s.admin.Patch(s.tenantPath(), object{"state": "suspended"}).Want(t, http.StatusOK)
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) { // no call tells of a suspended tenant's imports
		status, err := os.ReadFile(s.cluster.Path(".cairn", "imports", s.Tenant, id+".json"))
		require.NoError(t, err)
		require.Contains(t, string(status), `"failed"`)
	})
	s.admin.Patch(s.tenantPath(), object{"state": "active"}).Want(t, http.StatusOK)
	s.importFails(started, "suspended")

	started, _ = halfway()
	s.admin.Put(s.tenantPath()+"/members/"+s.ana.Name, object{"role": "viewer"}).Want(t, http.StatusOK)
	close(proceed)
	s.importFails(started, "editor")

	s.ana = s.bob
	require.Equal(t, "done", s.awaitImport(s.askImport(host.URL), importEnded).State)
	s.wantFile("b.bin", "halfrest")
}
