package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

func TestClusterDAVListsOnlyWhatItsUserMaySee(t *testing.T) {
	s := newScene(t)
	other := sceneOn(t, s.cluster)
	top := drive{s.ana, t, "/dav"}
	top.wantNames("", s.Tenant+"/")
	top.wantNames(s.Tenant, "loans/")
	s.drive(s.ana).wantNames("")
	require.Equal(t, "loans/\n", top.get(s.Tenant).Want(t, http.StatusOK).Text())
	for _, name := range []string{other.Tenant, other.FullName(), s.Tenant + "/none", s.FullName() + "@none"} {
		wantProblem(t, top.with("Depth", "1").do("PROPFIND", name, nil), http.StatusNotFound)
	}
	require.Contains(t, s.drive(s.cluster.Anonymous()).get("").Want(t, http.StatusUnauthorized).Header.Get("WWW-Authenticate"), "Basic")
	require.Equal(t, "1, 2, 3", s.cluster.Anonymous().Do(http.MethodOptions, "/", nil).Header.Get("DAV"))

	s.create("a.txt", "a")
	vic := s.drive(s.member("vic", "viewer"))
	vic.wantBytes("a.txt", "a")
	s.writesNothing(func() {
		for _, r := range []tc.Response{
			vic.put("b.txt", "b"), vic.put("._b", "b"), vic.remove("a.txt"), vic.mkcol("d"), vic.move("a.txt", "b"), vic.copy("a.txt", "b"),
			vic.tryLock("a.txt", "shared"), vic.colour("a.txt", "red"), top.remove(s.Tenant), top.remove(s.FullName()), top.tryLock(s.FullName(), "shared"),
		} {
			wantProblem(t, r, http.StatusForbidden)
		}
		for _, to := range []string{other.drive(s.ana).url("b"), s.drive(s.ana).root + "2/b", "http://other.invalid" + s.drive(s.ana).url("b")} {
			wantProblem(t, s.drive(s.ana).with("Destination", to).do("MOVE", "a.txt", nil), http.StatusBadGateway)
		}
	})
}

func TestClusterDAVKeepsNames(t *testing.T) {
	s := newScene(t)
	d := s.drive(s.ana)
	names := []string{"a%m.txt", "a%3Ab", "a:b", "a+b", "a b", "a#b", "a?b", "a&<b>'\"", "a@b", "期日", "a\u0307.txt"}
	for _, folder := range []string{"dir.", "dir "} {
		d.mkcol(folder).Want(t, http.StatusCreated)
		for _, name := range names {
			d.put("new", name).Want(t, http.StatusCreated)
			d.on(1).move("new", folder+"/"+name).Want(t, http.StatusCreated)
		}
		d.wantNames(folder, names...)
		s.wantTree(folder, names...)
		for _, entry := range d.find(folder, "1")[1:] {
			require.Equal(t, entry.ETag, d.Get(entry.Href).Want(t, http.StatusOK).ETag())
		}
	}
	token := d.lock("dir./\u0227.txt")
	wantLocked(t, s.drive(s.bob).put("dir./a\u0307.txt", "bob's"), s.ana)
	d.holding(token).put("dir./\u0227.txt", "one file").Want(t, http.StatusNoContent)
	s.wantTree("dir.", names...)
	s.writesNothing(func() {
		for _, name := range []string{"a%2Fb", "dir./../a", "dir.//a", ".git", "a%5Cb", "._a%5Cb", "a%01"} {
			wantProblem(t, d.Put(d.root+"/"+name, "x"), http.StatusBadRequest)
		}
	})
}

func TestClusterDAVServesBranchesAndTags(t *testing.T) {
	s := newScene(t)
	first := s.create("a.txt", "main").Field(t, "commit")
	d := s.drive(s.ana)
	for _, branch := range []string{"feature/1", "期日", "fix#1", "a@b"} {
		s.branch(branch)
		for _, spelling := range []string{url.PathEscape(branch), tc.Escape(branch)} {
			d.at(spelling).put("b.txt", branch).Want(t, http.StatusCreated)
			d.at(spelling).move("b.txt", "c.txt").Want(t, http.StatusCreated)
			require.Equal(t, d.at(spelling).url("c.txt"), d.at(spelling).stat("c.txt").Href)
			require.Equal(t, branch, s.bob.Get(s.File("c.txt")+"?ref="+url.QueryEscape(branch)).Text())
			d.at(spelling).remove("c.txt").Want(t, http.StatusNoContent)
		}
	}
	copyIn(t, s.clone(), s.at("loans@2020").Repo)
	d.at("2020").wantBytes("a.txt", "main")
	d.at("feature").wantNames("", "1/")
	d.wantNames("", "a.txt")
	d.put("a.txt", "later").Want(t, http.StatusNoContent)
	d.at(first).wantBytes("a.txt", "main")
	wantProblem(t, d.at(first).put("a.txt", "x"), http.StatusForbidden)
}

func TestClusterDAVMakesOneCommitOrNone(t *testing.T) {
	s := newScene(t)
	s.seed(files{"from/a": "new a", "from/sub/b": "b", "onto/a": "old a", "onto/c": "c", "file": "f", "only/child": "x"})
	d := s.drive(s.ana)
	s.lock(s.bob, "onto/c", "").Want(t, http.StatusOK)
	s.writesNothing(func() {
		for _, r := range []tc.Response{d.move("from", "onto"), d.copy("from", "onto"), d.copy("file", "onto/c"), d.remove("onto"), d.move("onto", "away")} {
			wantLocked(t, r, s.bob)
		}
		for status, answers := range map[int][]tc.Response{
			http.StatusForbidden:        {d.move("from/sub", "from"), d.copy("from", "from/sub/in"), d.move("file", "file")},
			http.StatusConflict:         {d.put("none/a", "x"), d.put("file/a", "x"), d.mkcol("none/d"), d.move("file", "none/a"), d.tryLock("none/a", "shared")},
			http.StatusMethodNotAllowed: {d.put("from", "x"), d.mkcol("file"), d.mkcol("")},
			http.StatusBadRequest:       {d.with("Content-Range", "bytes 0-0/2").put("file", "x"), d.with("If", "(<a").remove("file"), d.with("Depth", "0").remove("from")},
			http.StatusPreconditionFailed: {
				d.with("Overwrite", "F").move("file", "from/a"), d.with("If-None-Match", "*").put("file", "x"), d.with("If-Match", "*").put("new", "x"),
				d.with("If-Match", `"0"`).remove("file"), d.with("If-Match", `"0"`).move("file", "new"), d.with("If", `(["0"])`).mkcol("new"),
			},
		} {
			for _, r := range answers {
				wantProblem(t, r, status)
			}
		}
	})
	s.unlock(s.bob, "onto/c", "").Want(t, http.StatusNoContent)

	d.copy("from", "onto").Want(t, http.StatusNoContent)
	d.wantNames("onto", "a", "sub/")
	d.move("onto", "file").Want(t, http.StatusNoContent)
	d.wantBytes("file/sub/b", "b")
	d.with("If-Match", "W/"+d.get("only/child").ETag()).move("only/child", "from").Want(t, http.StatusNoContent)
	d.remove("file/sub/b").Want(t, http.StatusNoContent)
	d.wantNames("", "file/", "from", "only/")
	d.wantNames("file/sub")
	require.Equal(t, []string{"change", "Copy from to onto", "Move onto to file", "Move only/child to from", "Delete file/sub/b"}, s.subjects())
	s.fsck()
}

func TestClusterDAVHasOneWinnerAmongRacers(t *testing.T) {
	s := newScene(t)
	version, d := s.create("a.txt", "0").ETag(), s.drive(s.ana)
	for status, race := range map[int]func(d drive, i int) tc.Response{
		http.StatusPreconditionFailed: func(d drive, i int) tc.Response { return d.with("If", "(["+version+"])").put("a.txt", fmt.Sprint(i+1)) },
		http.StatusMethodNotAllowed:   func(d drive, _ int) tc.Response { return d.mkcol("d") },
		http.StatusLocked:             func(d drive, _ int) tc.Response { return d.tryLock("b.txt", "exclusive") },
	} {
		require.Equal(t, 11, statuses(together(12, func(i int) tc.Response { return race(d.on(i), i) }))[status])
	}
}

func TestClusterDAVBrokenUploadChangesNothing(t *testing.T) {
	s := newScene(t)
	d := s.drive(s.ana)
	s.create("a.txt", "old")
	d.lock("other")
	d.put("t.tmp", "old").Want(t, http.StatusCreated)
	d.put("._a.txt", "old").Want(t, http.StatusCreated)
	s.writesNothing(func() {
		for _, name := range []string{"a.txt", "t.tmp", "._a.txt"} {
			for framing, start := range map[string]string{"Content-Length: 100": "half", "Content-Length: 3000000": "half", "Transfer-Encoding: chunked": "4\r\nhalf\r\n"} {
				conn, answers := s.beginPut(d.url(name), framing)
				_, err := conn.Write([]byte(start))
				require.NoError(t, err)
				require.NoError(t, conn.CloseWrite())
				require.Equal(t, http.StatusBadRequest, readStatus(t, answers))
			}
			wantProblem(t, d.with("X-Expected-Entity-Length", "100").put(name, ""), http.StatusBadRequest)
			d.wantBytes(name, "old")
		}
	})
	require.Len(t, s.scratchFiles(), 2)
}

func TestClusterDAVPropertiesFollowTheirFiles(t *testing.T) {
	s := newScene(t)
	s.seed(files{"d/a": "a", "d/e/b": "b", "old/a": "a", "plain": "p"})
	s.branch("side")
	d, other := s.drive(s.ana), s.drive(s.bob)
	s.writesNothing(func() {
		for _, name := range []string{"", "d", "d/a", "d/e/b", "old", "old/a"} {
			d.colour(name, "red "+name).Want(t, http.StatusMultiStatus)
		}
		refused := d.do("PROPPATCH", "d/a", `<propertyupdate xmlns="DAV:"><set><prop><colour xmlns="urn:paint"/><getetag>1</getetag></prop></set></propertyupdate>`)
		require.Regexp(t, `getetag.*403.*colour.*424`, refused.Want(t, http.StatusMultiStatus).Text())
		wantProblem(t, d.colour("d/a", strings.Repeat("x", 65<<10)), http.StatusRequestEntityTooLarge)
		wantProblem(t, d.colour("d/a", strings.Repeat("x", 1<<20)), http.StatusRequestEntityTooLarge)
		wantProblem(t, d.colour("d/a", strings.Repeat("<x>", 70)+strings.Repeat("</x>", 70)), http.StatusBadRequest)
	})
	wantColours := func(want files) {
		t.Helper()
		got := files{}
		for _, entry := range other.find("", "infinity") {
			if entry.Colour != "" {
				got[strings.Trim(strings.TrimPrefix(entry.Href, d.root), "/")] = entry.Colour
			}
		}
		require.Equal(t, want, got)
	}
	d.copy("d", "old").Want(t, http.StatusNoContent)
	d.move("d/e", "moved").Want(t, http.StatusCreated)
	s.commit(s.bob, move("d/a", "by-rest")).Want(t, http.StatusCreated)
	d.put("by-rest", "saved").Want(t, http.StatusNoContent)
	wantColours(files{"": "red ", "old": "red d", "old/a": "red d/a", "old/e/b": "red d/e/b", "moved/b": "red d/e/b", "by-rest": "red d/a"})

	d.remove("old").Want(t, http.StatusNoContent)
	d.mkcol("old").Want(t, http.StatusCreated)
	d.put("old/a", "a").Want(t, http.StatusCreated)
	d.move("plain", "by-rest").Want(t, http.StatusNoContent)
	d.at("side").remove("d").Want(t, http.StatusNoContent)
	wantColours(files{"": "red ", "moved/b": "red d/e/b"})

	body, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
		`<?xml version="1.0" encoding="UTF-16"?><propertyupdate xmlns="DAV:"><set><prop><colour xmlns="urn:paint">grün &amp; 青</colour></prop></set></propertyupdate>`)
	require.NoError(t, err)
	d.do("PROPPATCH", "old", body).Want(t, http.StatusMultiStatus)
	require.Equal(t, "grün & 青", other.stat("old").Colour)
}

func TestClusterDAVTimesChangeOnlyWithTheFile(t *testing.T) {
	const past, given = "Mon, 03 Feb 2020 04:05:06 GMT", "Sun, 09 Sep 2001 01:46:40 GMT"
	s := newScene(t)
	work := t.TempDir()
	gittest.Run(t, work, "init", "-q", "-b", "main")
	writeWork(t, work, files{"a": "a", "d/b": "b", "e/c": "c"})
	gittest.Run(t, work, "add", ".")
	gittest.Run(t, work, "commit", "-q", "-m", "old", "--date", past)
	s = s.imported(work)
	d := s.drive(s.ana)
	d.put("d/b", "new").Want(t, http.StatusNoContent)
	d.colour("a", "red").Want(t, http.StatusMultiStatus)
	require.Equal(t, "accepted", d.with("X-OC-Mtime", "1000000000").put("f", "f").Header.Get("X-OC-Mtime"))
	d.move("f", "g").Want(t, http.StatusCreated)
	d.put("w", "w").Want(t, http.StatusCreated)
	d.do("PROPPATCH", "w", `<D:propertyupdate xmlns:D="DAV:" xmlns:Z="urn:schemas-microsoft-com:"><D:set><D:prop>`+
		`<Z:Win32LastModifiedTime>`+given+`</Z:Win32LastModifiedTime></D:prop></D:set></D:propertyupdate>`).Want(t, http.StatusMultiStatus)
	for name, want := range map[string]string{"w": given, "a": past, "e": past, "e/c": past, "g": given} {
		require.Equal(t, want, d.on(1).stat(name).Modified, name)
	}
	require.Equal(t, past, d.do(http.MethodHead, "a", nil).Header.Get("Last-Modified"))
	s.save(s.bob, "g", "*", "by-rest").Want(t, http.StatusOK)
	s.save(s.bob, "w", "*", "by-rest").Want(t, http.StatusOK)
	require.Contains(t, d.do("PROPFIND", "w", nil).Text(), d.stat("w").Modified+"</Z:Win32LastModifiedTime>")
	for _, name := range []string{"", "d", "d/b", "g", "w"} {
		require.NotContains(t, []string{past, given}, d.stat(name).Modified, name)
		require.Equal(t, d.stat(name).Modified, d.on(1).stat(name).Modified)
	}
}

func TestClusterDAVSaveCanDependOnAFilesTime(t *testing.T) {
	s := newScene(t)
	d := s.drive(s.ana)
	d.with("X-OC-Mtime", "1000000000").put("a", "old").Want(t, http.StatusCreated)
	since := d.with("If-Unmodified-Since", d.do(http.MethodHead, "a", nil).Header.Get("Last-Modified"))
	since.put("a", "first").Want(t, http.StatusNoContent)
	s.writesNothing(func() {
		wantProblem(t, since.on(1).put("a", "second"), http.StatusPreconditionFailed)
		wantProblem(t, since.remove("a"), http.StatusPreconditionFailed)
	})
	since.put("b", "new").Want(t, http.StatusCreated)
}

func TestClusterDAVListsLargeFolders(t *testing.T) {
	s := newScene(t)
	all := files{}
	for i := range 10_000 {
		all[fmt.Sprint("big/", i)] = fmt.Sprint(i)
	}
	s.seed(all)
	require.Len(t, s.drive(s.bob).find("big", "1"), 10_001)
	require.Contains(t, s.drive(s.bob).do("PROPFIND", "", nil).Want(t, http.StatusForbidden).Text(), "propfind-finite-depth")
}

func TestClusterDAVSavesTrackedNamesAsPointers(t *testing.T) {
	s := newScene(t)
	s.create(".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n")
	d, first, second := s.drive(s.ana), strings.Repeat("first ", 300_000), strings.Repeat("second ", 1000)
	d.put("b.bin", first).Want(t, http.StatusCreated)
	held := d.holding(d.lock("b.bin"))
	held.put("new.tmp", second).Want(t, http.StatusCreated)
	held.move("b.bin", "old.tmp").Want(t, http.StatusCreated)
	held.on(1).move("new.tmp", "b.bin").Want(t, http.StatusCreated)
	for name, content := range map[string]string{"old.tmp": first, "b.bin": second} {
		d.wantBytes(name, content)
		require.EqualValues(t, len(content), d.stat(name).Size)
	}
	for _, version := range []string{"main", "main~"} {
		require.Contains(t, s.git("show", version+":b.bin"), "oid sha256:")
	}
}

func TestDAVServesUnderASubPath(t *testing.T) {
	const public = "https://cairn.example/assets"
	t.Parallel()
	c := tc.Start(t, tc.Options{Args: []string{"--public-url", public + "/"}})
	for kind, target := range map[string]string{"prefix kept": "http://cairn", "prefix removed": "http://cairn/"} {
		t.Run(kind, func(t *testing.T) {
			s, base := sceneOn(t, c), nginx(t, c, "location /assets/ { proxy_pass "+target+"; }")+"/assets"
			s.create("a.txt", "a")
			s.branch("feature/1")
			d := s.drive(s.ana.Via(base)).at("feature%2F1")
			token := d.lock("a.txt")
			d.with("Destination", public+d.url("b c#.txt"), "If", "<"+public+d.url("a.txt")+"> ("+token+")").do("MOVE", "a.txt", nil).Want(t, http.StatusCreated)
			d.with("Destination", "/assets"+d.url("d")).do("COPY", "b c#.txt", nil).Want(t, http.StatusCreated)
			entries := d.find("", "1")
			require.Len(t, entries, 3)
			for _, entry := range entries[1:] {
				require.Equal(t, "a", d.Via(strings.TrimSuffix(base, "/assets")).Get(entry.Href).Text())
			}
			link, address := s.officeLink(s.ana.Via(base), "a.txt")
			require.Equal(t, public+link.url("a.txt"), address)
			link.Client = link.Via(base)
			require.Equal(t, "/assets"+link.url("a.txt"), link.stat("a.txt").Href)
		})
	}
}
