package e2e

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

func (s *scene) storedPaths() []string {
	s.t.Helper()
	return strings.Split(strings.TrimSuffix(s.git("ls-tree", "-rz", "--name-only", "main"), "\x00"), "\x00")
}

func TestNamesAreKeptAndReachable(t *testing.T) {
	s := newScene(t)
	names := []string{
		"a%m.txt", "a%3Ab", "a:b", "a+b", "a b", "a#b", "a?b", "a%2Fb", "a%25b", "a;b", "a&b=c", "*", "A:B", "期日",
		"dir./a.txt", "dir /a.txt", "dir/a.txt ", "dir/a.txt.", " a", ".gitignore", "...", strings.Repeat("n", 255),
	}
	stream := s.bob.Events(t, s.Path+"/events?after=0")
	for _, name := range names {
		s.create(name, "pelican "+name)
	}
	require.ElementsMatch(t, names, s.storedPaths())
	s.wantHits("pelican", names...)
	for i, e := range stream.Take(t, 1+len(names))[1:] {
		name := names[i]
		require.Equal(t, name, e.Path)
		s.wantFile(name, "pelican "+name)
		folder, base, nested := strings.Cut(name, "/")
		if !nested {
			folder, base = "", name
		}
		require.Contains(t, s.bob.Get(s.At("tree", folder)).Column(t, "entries", "name"), base)
		require.Equal(t, []string{e.Commit}, s.bob.Get(s.At("history", name)).Column(t, "commits", "id"))
		require.Equal(t, name, s.lock(s.bob, name, "").Want(t, http.StatusOK).Field(t, "path"))
	}
	require.Equal(t, "pelican a:b", s.bob.Get(s.Path+"/files/a%3Ab").Text())
	s.fsck()
}

func TestBadNamesAreRefused(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "a")
	s.writesNothing(func() {
		for _, name := range []string{
			"", "/a", "a//b", ".", "..", "d/../a", "../../x", ".git", "d/.GIT/config", "git~1", ".git.", ".git ", ".g\u200cit",
			".git::$INDEX_ALLOCATION", `a\b`, "a\x00b", "a\nb", "a\x7fb", strings.Repeat("é", 128),
		} {
			wantProblem(t, s.ana.Put(s.File(name), "x"), http.StatusBadRequest)
			wantProblem(t, s.lock(s.ana, name, ""), http.StatusBadRequest)
			for _, change := range []object{put(name, "x"), move("a.txt", name), duplicate("a.txt", name)} {
				wantProblem(t, s.commit(s.ana, change), http.StatusBadRequest)
			}
		}
		wantProblem(t, s.ana.Put(s.File("d/"), "x"), http.StatusBadRequest)
		wantProblem(t, s.ana.Put(s.File("caf\xe9"), "x"), http.StatusBadRequest)
		wantProblem(t, s.ana.Put(s.File(".gitmodules"), "[submodule \"../x\"]\npath = x\nurl = ./x\n"), http.StatusBadRequest)
	})
}

func TestNamesThatOnlyGitCanMake(t *testing.T) {
	s := newScene(t)
	shown := map[string]string{`back\slash`: `back\slash`, "tab\there": "tab\there", "new\nline": "new\nline", "caf\xe9": `caf\xE9`}
	all, names := files{}, slices.Collect(maps.Values(shown))
	for stored := range shown {
		all[stored] = "pelican"
	}
	s = s.imported(gittest.Work(t, all))
	s.wantTree("", names...)
	s.wantHits("pelican", names...)

	for _, name := range names {
		s.wantFile(name, "pelican")
		s.lock(s.ana, name, "").Want(t, http.StatusOK)
		wantLocked(t, s.save(s.bob, name, "*", "bob"), s.ana)
		s.save(s.ana, name, "*", "saved").Want(t, http.StatusOK)
		s.commit(s.ana, move(name, "d/"+name)).Want(t, http.StatusCreated)
		require.Len(t, s.bob.Get(s.At("history", "d/"+name)).Column(t, "commits", "id"), 3)
	}
	for stored := range shown {
		require.Contains(t, s.storedPaths(), "d/"+stored)
		s.wantFile("d/"+stored, "saved")
	}
	for _, name := range names {
		s.bob.Delete(s.File("d/"+name)).Want(t, http.StatusOK)
	}
	s.wantTree("")
	s.wantLocks()
}

func TestTwoSpellingsAreOneName(t *testing.T) {
	s := newScene(t)
	const stored, other = "a\u0307/a\u0307.txt", "\u0227/\u0227.txt"
	s = s.imported(gittest.Work(t, files{stored: "old"}))
	s.wantFile(other, "old")
	require.Equal(t, stored, s.lock(s.ana, other, "").Want(t, http.StatusOK).Field(t, "path"))
	s.writesNothing(func() {
		wantLocked(t, s.save(s.bob, stored, "*", "bob"), s.ana)
		wantLocked(t, s.lock(s.bob, other, ""), s.ana)
		wantProblem(t, s.ana.Put(s.File(other), "twin"), http.StatusPreconditionRequired)
	})
	s.save(s.ana, other, "*", "new").Want(t, http.StatusOK)
	s.create("\u0227/b.txt", "b")
	s.wantFile(stored, "new")
	require.ElementsMatch(t, []string{stored, "a\u0307/b.txt"}, s.storedPaths())
	s.unlock(s.ana, stored, "").Want(t, http.StatusNoContent)
	s.wantLocks()
}

func TestBranchNamesWorkInEveryCall(t *testing.T) {
	s := newScene(t)
	start := s.seed(files{"a.txt": "main"})
	for _, name := range []string{"feature/1", "期日", "fix#1", "a%2Fb", "a+b"} {
		ref := "?ref=" + url.QueryEscape(name)
		stream := s.bob.Events(t, s.Path+"/events")
		s.branch(name)
		require.ElementsMatch(t, []string{"main", name}, s.bob.Get(s.Path+"/branches").Column(t, "branches", "name"))
		require.Equal(t, name, s.lock(s.bob, "a.txt", ref).Want(t, http.StatusOK).Field(t, "ref"))
		saved := s.bob.With("If-Match", "*").Put(s.File("a.txt")+ref, name).Want(t, http.StatusOK).Field(t, "commit")
		require.Equal(t, name, s.ana.Get(s.File("a.txt")+ref).Text())
		require.Equal(t, saved, s.git("rev-parse", "refs/heads/"+name))
		require.Equal(t, []string{saved, start}, s.ana.Get(s.At("history", "a.txt")+ref).Column(t, "commits", "id"))
		s.bob.Post(s.Path+"/commits"+ref, object{"changes": []object{put("b.txt", "b")}}).Want(t, http.StatusCreated)
		require.Equal(t, []string{"a.txt", "b.txt"}, s.ana.Get(s.At("tree", "")+ref).Column(t, "entries", "name"))
		s.bob.Delete(s.At("branches", name)).Want(t, http.StatusNoContent)

		events := stream.Take(t, 6)
		require.ElementsMatch(t, []string{
			"branch.create " + name, "lock.acquire a.txt", "file.update a.txt", "file.create b.txt", "branch.delete " + name, "lock.release a.txt",
		}, gist(events...))
		for _, e := range events {
			require.Equal(t, name, e.Ref)
		}
		wantProblem(t, s.ana.Get(s.File("a.txt")+ref), http.StatusNotFound)
	}
	require.Equal(t, start+" refs/heads/main", s.git("show-ref", "--heads"))
	s.branch("feature") // the folder that feature/1 was in is no obstacle
	s.fsck()
}

func TestBadBranchRequestsWriteNothing(t *testing.T) {
	s := newScene(t)
	s.seed(files{"a.txt": "a"})
	s.branch("feature/1")
	s.writesNothing(func() {
		for status, names := range map[int][]string{
			http.StatusBadRequest: {"", "a b", "a..b", "../x", "a.lock", "HEAD", "*", "a/", "a@{1}", ".a"},
			http.StatusConflict:   {"main", "feature", "feature/1/2"},
		} {
			for _, name := range names {
				wantProblem(t, s.bob.Post(s.Path+"/branches", object{"name": name}), status)
			}
		}
		wantProblem(t, s.bob.Post(s.Path+"/branches", object{"name": "b", "from": "missing"}), http.StatusNotFound)
		wantProblem(t, s.bob.Delete(s.At("branches", "missing")), http.StatusNotFound)
		wantProblem(t, s.bob.Delete(s.At("branches", "main")), http.StatusConflict)
	})
}
