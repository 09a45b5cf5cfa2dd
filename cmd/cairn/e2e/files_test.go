package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

func TestReadingAFile(t *testing.T) {
	s := newScene(t)
	file, version := s.File("a.txt"), s.create("a.txt", "0123456789").ETag()
	for _, row := range []struct {
		header, value string
		status        int
		body          string
	}{
		{"If-None-Match", version, 304, ""},
		{"If-None-Match", "W/" + version, 304, ""},
		{"If-None-Match", `"other"`, 200, "0123456789"},
		{"Range", "bytes=2-4", 206, "234"},
		{"Range", "bytes=-2", 206, "89"},
		{"Range", "bytes=8-100", 206, "89"},
	} {
		r := s.bob.With(row.header, row.value).Get(file).Want(t, row.status)
		require.Equal(t, row.body, r.Text())
		require.Equal(t, version, r.ETag())
	}
	head := s.bob.Do(http.MethodHead, file, nil).Want(t, http.StatusOK)
	require.Equal(t, []string{"10", version}, []string{head.Header.Get("Content-Length"), head.ETag()})
	require.Equal(t, "0123456789", s.bob.With("Range", "bytes=2-4", "If-Range", `"other"`).Get(file).Text())
	require.Equal(t, "bytes */10", wantProblem(t, s.bob.With("Range", "bytes=10-").Get(file), 416).Header.Get("Content-Range"))
	require.Equal(t, "attachment; filename=a.txt", s.bob.Get(file+"?download=true").Header.Get("Content-Disposition"))
	stat := s.bob.Get(s.At("stat", "a.txt"))
	require.Equal(t, []string{"file", "10"}, []string{stat.Field(t, "type"), stat.Field(t, "size")})
}

func TestBytesAreKept(t *testing.T) {
	s := newScene(t)
	s.create(".gitattributes", "* text=auto eol=lf\n")
	for i, content := range []string{"\n  a\n\n", "a", "", "a\r\nb\nc\r", "\xef\xbb\xbfa", "\xff\xfea\x00", "a\xe9\n", "a=b&c=%20"} {
		sent, encoded := fmt.Sprint("put", i), fmt.Sprint("base64-", i)
		s.ana.With("Content-Type", "application/x-www-form-urlencoded").Put(s.File(sent), content).Want(t, http.StatusCreated)
		s.commit(s.ana, object{"op": "put", "path": encoded, "content_base64": []byte(content)}).Want(t, http.StatusCreated)
		s.wantFile(sent, content)
		s.wantFile(encoded, content)
		require.Equal(t, strings.TrimSuffix(content, "\n"), s.git("cat-file", "blob", "main:"+sent))
	}
	s.save(s.bob, "put0", "*", "").Want(t, http.StatusOK)
	s.wantFile("put0", "")
	s.fsck()
}

func TestVersions(t *testing.T) {
	s := newScene(t)
	stale := s.create("a.txt", "first").ETag()
	latest := s.save(s.ana, "a.txt", stale, "second").Want(t, http.StatusOK)
	s.writesNothing(func() {
		wantProblem(t, s.bob.Put(s.File("a.txt"), "x"), http.StatusPreconditionRequired)
		wantProblem(t, s.bob.With("If-None-Match", "*").Put(s.File("a.txt"), "x"), http.StatusPreconditionFailed)
		for _, version := range []string{stale, "W/" + stale, `""`, "nonsense"} {
			wantProblem(t, s.save(s.bob, "a.txt", version, "x"), http.StatusPreconditionFailed)
			wantProblem(t, s.bob.With("If-Match", version).Delete(s.File("a.txt")), http.StatusPreconditionFailed)
			wantProblem(t, s.commit(s.bob, over(version, put("a.txt", "x"))), http.StatusPreconditionFailed)
		}
		wantProblem(t, s.save(s.bob, "missing.txt", latest.ETag(), "x"), http.StatusPreconditionFailed)
		same := s.save(s.bob, "a.txt", latest.ETag(), "second").Want(t, http.StatusOK)
		require.Equal(t, latest.Field(t, "commit"), same.Field(t, "commit"))
	})
	for i, form := range []string{`"%s"`, `W/"%s"`, `%s`, stale + `, "%s"`} {
		latest = s.save(s.ana.On(i), "a.txt", fmt.Sprintf(form, latest.Field(t, "id")), form).Want(t, http.StatusOK)
	}
	s.commit(s.bob, over(latest.Field(t, "id"), put("a.txt", "bare"))).Want(t, http.StatusCreated)
	deleted := s.bob.With("If-Match", s.bob.Get(s.File("a.txt")).ETag()).Delete(s.File("a.txt")).Want(t, http.StatusOK)
	require.Equal(t, s.git("rev-parse", "main"), deleted.Field(t, "commit"))
	s.wantTree("")
	s.fsck()
}

func TestManyChangesMakeOneCommit(t *testing.T) {
	s := newScene(t)
	first := s.seed(files{"a.txt": "a", "d/b.txt": "b", "d/e/c.txt": "c", "old/x.txt": "x"})
	s.commit(s.bob, put("new.txt", "n"), move("d", "moved"), duplicate("moved/e", "copied"), duplicate("a.txt", "twin.txt"),
		remove("old"), object{"op": "mkdir", "path": "empty"}).Want(t, http.StatusCreated)

	require.Equal(t, first, s.git("rev-parse", "main~"))
	require.Equal(t, []string{"a.txt", "copied/c.txt", "empty/.cairnkeep", "moved/b.txt", "moved/e/c.txt", "new.txt", "twin.txt"},
		strings.Fields(s.git("ls-tree", "-r", "--name-only", "main")))
	s.wantTree("", "a.txt", "copied", "empty", "moved", "new.txt", "twin.txt")
	s.wantTree("empty")
	s.wantHits("cairnkeep")
	s.wantFile("copied/c.txt", "c")
	s.fsck()
}

func TestBadRequestsWriteNothing(t *testing.T) {
	s := newScene(t)
	first := s.seed(files{"a.txt": "a", "d/b.txt": "b"})
	commits := s.Path + "/commits"
	after := func(bad object) object { return object{"changes": []object{put("good.txt", "g"), bad}} }
	rows := []refusal{
		{404, "GET", s.File("missing"), nil},
		{404, "GET", s.File("a.txt") + "?ref=missing", nil},
		{404, "GET", s.At("tree", "missing"), nil},
		{404, "GET", s.At("history", "missing"), nil},
		{404, "GET", s.at("missing").File("a.txt"), nil},
		{404, "GET", api + "/missing", nil},
		{409, "GET", s.File("d"), nil},
		{409, "GET", s.At("tree", "a.txt"), nil},
		{400, "GET", s.At("tree", "") + "?limit=0", nil},
		{400, "GET", s.At("tree", "") + "?cursor=!", nil},
		{400, "GET", s.At("history", "") + "?limit=x", nil},
		{400, "GET", s.At("history", "") + "?cursor=AAAA", nil},
		{400, "GET", s.Path + "/events?after=-1", nil},
		{400, "GET", api + "/events", nil},
		{400, "GET", api + "/search?q=a&repo=loans", nil},
		{400, "GET", api + "/search?q=a&limit=-1", nil},
		{405, "POST", s.File("a.txt"), "x"},
		{409, "PUT", s.File("d"), "x"},
		{409, "PUT", s.File("a.txt/x"), "x"},
		{404, "PUT", s.File("x") + "?ref=missing", "x"},
		{400, "PUT", s.File("x") + "?ref=%zz", "x"},
		{400, "PUT", s.Path + "/files/d%2Fx", "x"},
		{404, "PUT", s.at("missing").File("x"), "x"},
		{404, "DELETE", s.File("missing"), nil},
		{400, "DELETE", s.File(""), nil},
		{400, "POST", commits, `{"changes": [`},
		{400, "POST", commits, object{"changes": []object{}}},
		{400, "POST", commits, `{"changes": [{"op": "put", "path": "x", "content": "` + "\xe9" + `"}]}`},
		{400, "POST", commits, after(object{"op": "chmod", "path": "a.txt"})},
		{400, "POST", commits, after(object{"op": "put", "path": "x"})},
		{400, "POST", commits, after(object{"op": "put", "path": "x", "content_base64": "!"})},
		{400, "POST", commits, after(object{"op": "put", "path": "x", "content": "a", "content_base64": "YQ=="})},
		{400, "POST", commits, after(move("d", "d/inside"))},
		{404, "POST", commits, after(move("missing", "x"))},
		{404, "POST", commits, after(remove("missing"))},
		{409, "POST", commits, after(put("good.txt/x", "x"))},
		{409, "POST", commits, after(move("a.txt", "d"))},
		{428, "POST", commits, after(put("a.txt", "x"))},
		{428, "POST", commits, after(duplicate("d/b.txt", "a.txt"))},
		{409, "POST", s.reposPath(), object{"name": s.Name}},
	}
	s.writesNothing(func() {
		for _, row := range rows {
			row.check(t, s.bob)
		}
		require.Contains(t, []int{400, 404}, s.bob.Put(s.File("x")+"?ref="+first, "x").Status, "a commit is no branch")
		wantProblem(t, s.bob.With("Content-Range", "bytes 0-0/2").Put(s.File("x"), "x"), http.StatusBadRequest)
	})
}

func TestModesSurviveAndLinksAreNotFollowed(t *testing.T) {
	s := newScene(t)
	work := gittest.Work(t, files{"run.sh": "old", "d/a.txt": "target"})
	require.NoError(t, os.Symlink("d/a.txt", filepath.Join(work, "link")))
	require.NoError(t, os.Symlink("d", filepath.Join(work, "dirlink")))
	gittest.Run(t, work, "add", "-A")
	gittest.Run(t, work, "update-index", "--chmod=+x", "run.sh")
	gittest.Run(t, work, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",module")
	gittest.Run(t, work, "commit", "-qm", "modes")
	s = s.imported(work)

	require.Equal(t, []string{"dir", "symlink", "symlink", "submodule", "file"}, s.bob.Get(s.At("tree", "")).Column(t, "entries", "type"))
	s.wantFile("link", "d/a.txt")
	s.writesNothing(func() {
		wantProblem(t, s.bob.Get(s.File("dirlink/a.txt")), http.StatusNotFound)
		wantProblem(t, s.save(s.bob, "link", "*", "x"), http.StatusConflict)
		wantProblem(t, s.save(s.bob, "module", "*", "x"), http.StatusConflict)
		wantProblem(t, s.bob.Put(s.File("dirlink/b.txt"), "x"), http.StatusConflict)
	})
	s.save(s.ana, "run.sh", "*", "new").Want(t, http.StatusOK)
	s.commit(s.bob, move("run.sh", "go.sh"), duplicate("go.sh", "twin.sh"), move("link", "moved")).Want(t, http.StatusCreated)
	require.Equal(t, "040000 d\n120000 dirlink\n100755 go.sh\n160000 module\n120000 moved\n100755 twin.sh",
		s.git("ls-tree", "--format=%(objectmode) %(path)", "main"))
	s.fsck()
}
