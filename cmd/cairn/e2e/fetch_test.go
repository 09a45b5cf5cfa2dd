package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

func inBothProtocols(t *testing.T, test func(t *testing.T, s *scene, protocol string)) {
	t.Parallel()
	for _, version := range []string{"0", "2"} {
		t.Run("protocol "+version, func(t *testing.T) { test(t, newScene(t), "--config=protocol.version="+version) })
	}
}

func TestClusterClonesAndFetches(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, s *scene, protocol string) {
		s.seed(files{"a.txt": "one", "d/b.txt": "two"})
		for _, name := range []string{"feature/1", "期日", "fix#1"} {
			s.branch(name)
		}
		ana := s.checkOut(s.ana, protocol)
		ana.git("tag", "light")
		ana.git("tag", "-m", "release", "v1")
		ana.git("tag", "-m", "of a tag", "v1-signed", "v1")
		ana.git("tag", "-m", "of a file", "key", "HEAD:a.txt")
		ana.git("tag", "folder", "HEAD:d")
		ana.git("push", "-q", "--tags")

		bob := s.checkOut(s.bob, protocol)
		require.Equal(t, "two", bob.read("d/b.txt"))
		require.Equal(t, ana.git("tag"), bob.git("tag"))
		require.Equal(t, bob.git("ls-remote", "--symref", s.Dir), bob.git("ls-remote", "--symref", "origin"))
		require.Equal(t, "one", s.bob.Get(s.File("a.txt")+"?ref=v1-signed").Text())

		// Enough commits that the server lacks to take several rounds, and a compressed request.
		for range 40 {
			bob.git("commit", "-q", "--allow-empty", "-m", "local")
		}
		for i := range 3 {
			saved := s.create(fmt.Sprint("new", i), "x").Field(t, "commit")
			bob.git("fetch", "-q")
			require.Equal(t, saved, bob.git("rev-parse", "origin/main"), "a save on one node is fetched from the other at once")
		}
		gittest.Fsck(t, bob.dir)
	})
}

func TestShallowAndPartialClones(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, s *scene, protocol string) {
		first := s.seed(files{"a.txt": "old"})
		s.seed(files{"b.txt": "b"})
		s.commit(s.ana, remove("a.txt")).Want(t, http.StatusCreated)

		shallow := s.checkOut(s.bob, protocol, "--depth=1")
		require.Equal(t, "1", shallow.git("rev-list", "--count", "HEAD"))
		shallow.commit(files{"c.txt": "c"})
		shallow.git("push", "-q")
		s.wantTree("", "b.txt", "c.txt")

		elsewhere := s.at("elsewhere")
		s.cluster.AddRepo(t, s.Tenant, "elsewhere")
		elsewhere.writesNothing(func() { shallow.refused("git fetch --unshallow", "push", elsewhere.cloneURL(s.bob), "main") })
		shallow.git("fetch", "-q", "--unshallow")
		require.Equal(t, "4", shallow.git("rev-list", "--count", "HEAD"))
		shallow.git("push", "-q", elsewhere.cloneURL(s.bob), "main")
		elsewhere.fsck()

		for _, filter := range []string{"blob:none", "tree:0"} {
			partial := s.checkOut(s.bob, protocol, "--filter="+filter)
			require.Contains(t, partial.git("rev-list", "--objects", "--missing=print", "HEAD"), "\n?")
			require.Equal(t, "old", partial.git("show", first+":a.txt"))
			partial.commit(files{"partial.txt": filter})
			partial.git("push", "-q")
			s.wantFile("partial.txt", filter)
		}
		s.fsck()
	})
}

func TestFirstPushedBranchBecomesTheDefault(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, s *scene, protocol string) {
		events := s.bob.Events(t, s.Path+"/events")
		ana := s.checkOut(s.ana, protocol)
		ana.git("checkout", "-q", "-b", "trunk")
		ana.commit(files{"a.txt": "a"})
		ana.git("push", "-q", "origin", "trunk")
		require.Equal(t, []string{"branch.create trunk", "file.create a.txt"}, gist(events.Take(t, 2)...))
		require.Equal(t, "trunk", s.bob.Get(s.Path).Field(t, "default_branch"))
		require.Equal(t, "trunk", s.checkOut(s.bob, protocol).git("branch", "--show-current"))
		require.Equal(t, "refs/heads/trunk", s.git("symbolic-ref", "HEAD"))
	})
}

func TestGitNeedsTheRightRole(t *testing.T) {
	s := newScene(t)
	s.seed(files{"a.txt": "a"})
	viewer, stranger := s.member("vic", "viewer"), s.member("sam", "")
	w := s.checkOut(viewer)
	w.commit(files{"a.txt": "b"})
	wrong := viewer
	wrong.Token = "a-password"
	s.writesNothing(func() {
		w.refused("403", "push")
		w.refused("make a token", "ls-remote", s.cloneURL(wrong))
		w.refused("could not read Username", "ls-remote", viewer.URL()+s.doorPath())
		w.refused("not found", "ls-remote", s.cloneURL(stranger))
		w.refused("There is no repository", "ls-remote", s.at("other").cloneURL(viewer))
		viewer.With("Content-Type", "application/x-git-receive-pack-request").Post(s.doorPath()+"/git-receive-pack", "0000").Want(t, http.StatusForbidden)
	})
	require.Contains(t, w.git("ls-remote", strings.TrimSuffix(s.cloneURL(viewer), ".git")), "refs/heads/main")
}

func TestOnlyBranchesAndTagsCanBeFetched(t *testing.T) {
	s := newScene(t)
	s.seed(files{"a.txt": "a"})
	s.git("update-ref", "refs/pull/1/head", "main")
	w := s.checkOut(s.admin, "--mirror")
	require.Equal(t, "refs/heads/main", w.git("for-each-ref", "--format=%(refname)"))
	for _, path := range []string{"/HEAD", "/config", "/cairn/journal", "/objects/info/packs"} {
		s.admin.Get(s.doorPath()+path).Want(t, http.StatusNotFound)
	}
	s.admin.Get(s.doorPath()+"/info/refs").Want(t, http.StatusForbidden)
	for _, name := range []string{".cairn/control", s.Tenant + "/..%2F.cairn%2Fcontrol"} {
		s.admin.Get("/git/"+name+".git/info/refs?service=git-upload-pack").Want(t, http.StatusNotFound)
	}
	accounts := gittest.Run(t, s.cluster.Path(".cairn", "control.git"), "rev-parse", "HEAD")
	w.refused("not our ref", "fetch", "origin", accounts)
}

func TestARepositorysOwnHooksAndSettingsAreIgnored(t *testing.T) {
	s := newScene(t)
	s.seed(files{"a.txt": "a"})
	ran, script := filepath.Join(t.TempDir(), "ran"), filepath.Join(s.Dir, "hooks", "pre-receive")
	require.NoError(t, os.MkdirAll(filepath.Dir(script), 0o750))
	for _, hook := range []string{"pre-receive", "update", "post-receive", "reference-transaction"} {
		require.NoError(t, os.WriteFile(filepath.Join(s.Dir, "hooks", hook), []byte("#!/bin/sh\ntouch "+ran+"\nexit 1\n"), 0o700))
	}
	for _, key := range []string{"uploadpack.packObjectsHook", "core.alternateRefsCommand", "core.fsmonitor"} {
		s.git("config", key, script)
	}
	s.git("config", "transfer.hideRefs", "refs/heads")
	w := s.checkOut(s.bob)
	w.commit(files{"a.txt": "b"})
	w.git("push", "-q")
	s.wantFile("a.txt", "b")
	require.NoFileExists(t, ran)
}

func TestClusterClonesWhilePacksAreMerged(t *testing.T) {
	s := newScene(t)
	s.create("first", "x")
	var merged atomic.Bool
	original, err := filepath.Glob(filepath.Join(s.Dir, "objects", "pack", "*.pack"))
	require.NoError(t, err)
	together(3, func(worker int) bool {
		for i := 0; !merged.Load() && !t.Failed(); i++ {
			if worker > 0 {
				out, err := checkout{t, t.TempDir()}.try("clone", "--bare", s.cloneURL(s.admin.On(worker)), ".")
				assert.NoError(t, err, out)
				continue
			}
			assert.Equal(t, http.StatusCreated, s.ana.Put(s.File(fmt.Sprint(i%20, "/", i)), fmt.Sprint(i)).Status)
			_, err := os.Stat(original[0])
			merged.Store(err != nil && i > 200)
		}
		return true
	})
}

func TestGitWorksThroughAProxyUnderASubPath(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{Args: []string{"--public-url", "https://cairn.example/assets/"}})
	for _, target := range []string{"http://cairn", "http://cairn/"} {
		s := sceneOn(t, c)
		proxied := s.ana.Via(nginx(t, c, "location /assets/ { proxy_pass "+target+"; }") + "/assets")
		s.seed(files{"a.txt": "a"})
		w := s.checkOut(proxied)
		w.commit(files{"a.txt": "b"})
		w.git("push", "-q")
		require.Equal(t, "b", s.checkOut(proxied).read("a.txt"))
	}
}
