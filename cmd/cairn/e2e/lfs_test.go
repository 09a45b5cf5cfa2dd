package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

const trackBin = "*.bin filter=lfs diff=lfs merge=lfs -text\n"

func randomText(seed byte, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // it never fails
	return string(data)
}

func oidOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func (s *scene) lfsPath(call string) string { return s.doorPath() + "/info/lfs/" + call }

// checkOutLFS clones as a user who has run git lfs install.
func (s *scene) checkOutLFS(as tc.Client) checkout {
	s.t.Helper()
	w := s.checkOut(as, "-c", "filter.lfs.process=git-lfs filter-process", "-c", "filter.lfs.required=true", "-c", "lfs.transfer.maxretries=1")
	w.git("lfs", "install", "--local")
	return w
}

// wantClean makes git look at every file again, and find nothing changed.
func (w checkout) wantClean() {
	w.t.Helper()
	w.git("add", "--renormalize", ".")
	require.Empty(w.t, w.git("status", "--porcelain"))
	w.git("lfs", "fsck")
}

// wantLarge checks that git has a pointer, and that every node shows the real bytes and size.
func (s *scene) wantLarge(path, content string) {
	s.t.Helper()
	require.Contains(s.t, s.git("show", "main:"+path), fmt.Sprintf("oid sha256:%s\nsize %d", oidOf(content), len(content)))
	for _, c := range s.everywhere() {
		r := c.Get(s.File(path)).Want(s.t, http.StatusOK)
		require.Equal(s.t, oidOf(content), oidOf(r.Text()), path)
		require.Equal(s.t, `"`+s.git("rev-parse", "main:"+path)+`"`, r.ETag())
		var stat struct{ Size int }
		c.Get(s.At("stat", path)).JSON(s.t, &stat)
		require.Equal(s.t, len(content), stat.Size)
		from := len(content) / 2
		part := c.With("Range", fmt.Sprintf("bytes=%d-%d", from, from+1)).Get(s.File(path)).Want(s.t, http.StatusPartialContent)
		require.Equal(s.t, content[from:from+2], part.Text())
	}
}

func (s *scene) batch(as tc.Client, operation, content string) tc.Response {
	return as.Post(s.lfsPath("objects/batch"), object{"operation": operation, "objects": []object{{"oid": oidOf(content), "size": len(content)}}})
}

func (s *scene) blockBytes() (size int) {
	paths, err := filepath.Glob(s.cluster.Path(".cairn/blocks", "tenant-"+s.admin.Get(tc.API+"/tenants/"+s.Tenant).Field(s.t, "id"), "packs/*/*"))
	require.NoError(s.t, err)
	for _, path := range paths {
		info, err := os.Stat(path)
		require.NoError(s.t, err)
		size += int(info.Size())
	}
	return size
}

func TestClusterGitLFSAndTheOtherDoorsShareFiles(t *testing.T) {
	s := newScene(t)
	film, song := randomText(1, 6<<20), randomText(2, 2<<20)
	ana := s.checkOutLFS(s.ana)
	ana.git("checkout", "-qB", "main")
	ana.git("lfs", "track", "*.bin", "my notes.txt")
	ana.commit(files{"art/film.bin": film, "my notes.txt": "marmalade on toast\n", "empty.bin": ""})
	ana.git("push", "-q", "origin", "main")
	s.wantLarge("art/film.bin", film)
	s.wantFile("empty.bin", "")
	s.wantHits("marmalade", "my notes.txt")
	s.wantHits("sha256")

	changed := film[:1<<20] + "an insertion" + film[1<<20:]
	s.save(s.bob, "art/film.bin", "*", changed).Want(t, http.StatusOK)
	require.Less(t, s.blockBytes(), 2*len(film))
	s.bob.Put(s.File("song.wav"), song).Want(t, http.StatusCreated)
	s.commit(s.bob, move("song.wav", "song.bin"), duplicate("my notes.txt", "notes.txt"), put("small.bin", "small"),
		put("new/a.psd", "layers"), put("new/.gitattributes", "[attr]no -filter\r\n*.psd filter=lfs -text\r\n")).Want(t, http.StatusCreated)
	want := files{"art/film.bin": changed, "song.bin": song, "small.bin": "small", "new/a.psd": "layers"}
	ana.git("pull", "-q", "origin", "main")
	for _, w := range []checkout{ana, s.checkOutLFS(s.member("vic", "viewer").On(1))} {
		for path, content := range want {
			s.wantLarge(path, content)
			require.Equal(t, oidOf(content), oidOf(w.read(path)), path)
		}
		require.Equal(t, "marmalade on toast\n", w.read("notes.txt"))
		w.wantClean()
	}
	s.fsck()
}

func TestClusterLFSLocksAreEveryDoorsLocks(t *testing.T) {
	s := newScene(t)
	s.seed(files{".gitattributes": trackBin, "a.bin": "a", "b c.bin": "b", "\u0227.bin": "c"})
	s.branch("draft")
	ana, bob := s.checkOutLFS(s.ana), s.checkOutLFS(s.bob)
	ana.git("lfs", "lock", "a.bin")
	ana.refused("by you", "lfs", "lock", "a.bin")
	bob.refused(s.ana.Name, "lfs", "lock", "a.bin")
	for _, ref := range []string{"main", "draft"} {
		refused := s.bob.With("If-Match", "*").Put(s.File("a.bin")+"?ref="+ref, "bob's")
		require.Equal(t, s.ana.Name, wantProblem(t, refused, http.StatusLocked).Field(t, "owner"))
	}
	require.Equal(t, []string{"lfs"}, s.bob.Get(s.Path+"/locks").Column(t, "locks", "door"))

	s.lock(s.bob, "b c.bin", "?hold=one").Want(t, http.StatusOK)
	s.lock(s.bob, "b c.bin", "?hold=two").Want(t, http.StatusOK)
	s.lock(s.bob, "\u0227.bin", "?ref=draft").Want(t, http.StatusOK)
	require.Regexp(t, "^a.bin *\t"+s.ana.Name+".*\nb c.bin *\t"+s.bob.Name+".*\n\u0227.bin *\t"+s.bob.Name+".*$", ana.git("lfs", "locks"))
	require.Regexp(t, "^O a.bin.*\n  b c.bin.*$", ana.git("lfs", "locks", "--verify"))
	ana.refused(s.bob.Name, "lfs", "lock", "a\u0307.bin")
	first := s.ana.Get(s.lfsPath("locks?limit=2"))
	require.Equal(t, []string{"\u0227.bin"}, s.ana.Get(s.lfsPath("locks?cursor="+first.Field(t, "next_cursor"))).Column(t, "locks", "path"))

	ana.commit(files{"b c.bin": "ana's"})
	ana.refused("b c.bin - "+s.bob.Name, "-c", "lfs.locksverify=true", "push", "origin", "main")
	ana.refused(s.bob.Name, "-c", "lfs.locksverify=false", "push", "origin", "main")
	ana.refused("is locked by "+s.bob.Name, "lfs", "unlock", "b c.bin")
	ana.refused("an admin", "lfs", "unlock", "--force", "b c.bin")
	s.checkOutLFS(s.member("vic", "viewer")).refused("editor", "lfs", "lock", "free.bin")
	s.checkOutLFS(s.admin).git("lfs", "unlock", "--force", "b c.bin")
	ana.git("-c", "lfs.locksverify=true", "push", "-q", "origin", "main")

	s.lock(s.ana, "a.bin", "?hold=tab").Want(t, http.StatusOK)
	ana.git("lfs", "unlock", "--force", "a.bin")
	bob.git("lfs", "unlock", "\u0227.bin")
	require.Equal(t, []string{"tab"}, s.bob.Get(s.Path+"/locks").Column(t, "locks", "hold"), "releasing ends one hold")
}

func TestClusterSameObjectThroughTwoNodesWhileItIsDownloaded(t *testing.T) {
	s := newScene(t)
	for round := range 4 {
		content := randomText(byte(round), 5<<20)
		address := s.lfsPath("objects/" + oidOf(content))
		answers := together(4, func(i int) tc.Response {
			if i < 2 {
				return s.ana.On(i).Put(address, content)
			}
			var r tc.Response
			for try := 0; try == 0 || r.Status == http.StatusNotFound && try < 10_000; try++ {
				r = s.bob.On(i).Get(address)
			}
			return r
		})
		for i, r := range answers {
			require.True(t, r.Want(t, http.StatusOK).Text() == content || i < 2)
		}
		require.NotContains(t, s.batch(s.bob, "upload", content).Want(t, http.StatusOK).Text(), "actions")
		require.Equal(t, (round+1)*len(content), s.blockBytes())
	}
}

func TestBadLFSRequestsChangeNothing(t *testing.T) {
	s := newScene(t)
	s.seed(files{".gitattributes": trackBin, "a.bin": "old"})
	content, viewer := randomText(1, 3<<20), s.member("vic", "viewer")
	address := s.lfsPath("objects/" + oidOf(content))
	wantRefusal := func(r tc.Response, status int, reason string) {
		t.Helper()
		require.Contains(t, r.Want(t, status).Field(t, "message"), reason)
		require.Equal(t, "application/vnd.git-lfs+json", r.Header.Get("Content-Type"))
	}
	s.writesNothing(func() {
		for _, path := range []string{address, s.File("a.bin")} {
			require.Error(t, s.ana.With("If-Match", "*").Put(path, io.MultiReader(strings.NewReader(content), iotest.ErrReader(io.ErrClosedPipe))).Err)
		}
		wantRefusal(s.ana.Put(address, content[1:]), http.StatusBadRequest, "are not the LFS object")
		wantRefusal(s.ana.Put(s.lfsPath("objects/"+strings.ToUpper(oidOf("x"))), "x"), http.StatusBadRequest, "not an object id")
		wantRefusal(viewer.Put(s.lfsPath("objects/"+oidOf("x")), "x"), http.StatusForbidden, "editor")
		wantRefusal(s.batch(viewer, "upload", content), http.StatusForbidden, "editor")
		wantRefusal(s.batch(s.ana, "delete", content), http.StatusBadRequest, "download or upload")
		wantRefusal(s.bob.Post(s.lfsPath("verify"), object{"oid": oidOf(content), "size": len(content)}), http.StatusNotFound, "no LFS object")
		wantRefusal(s.bob.Post(s.lfsPath("verify"), object{"oid": oidOf("old"), "size": 4}), http.StatusNotFound, "no LFS object")
		wantRefusal(s.bob.Post(s.lfsPath("locks"), object{"path": "../a"}), http.StatusBadRequest, "not a path")
		wantRefusal(s.bob.Post(s.lfsPath("locks/none/unlock"), object{}), http.StatusNotFound, "no lock")
		anonymous := s.batch(s.cluster.Anonymous(), "download", "old").Want(t, http.StatusUnauthorized)
		require.Contains(t, anonymous.Header.Get("WWW-Authenticate"), "Basic")
		huge := s.ana.Post(s.lfsPath("objects/batch"), object{"operation": "upload", "objects": []object{{"oid": oidOf("x"), "size": 1 << 40}, {"oid": "x"}}})
		require.Equal(t, 2, strings.Count(huge.Want(t, http.StatusOK).Text(), `"code":422`))
	})
	s.wantFile("a.bin", "old")
	require.Zero(t, s.blockBytes())
}

func TestKnowingAHashGetsNoContent(t *testing.T) {
	s, secret := newScene(t), randomText(1, 1<<20)
	s.create(".gitattributes", trackBin)
	s.create("secret.bin", secret)
	pointer, outsider := s.git("show", "main:secret.bin")+"\n", sceneOn(t, s.cluster)
	s.batch(outsider.ana, "download", secret).Want(t, http.StatusNotFound)
	s.cluster.AddRepo(t, s.Tenant, "other")
	for _, other := range []*scene{s.at("other"), outsider} {
		require.Contains(t, other.batch(other.ana, "download", secret).Text(), `"code":404`)
		require.Contains(t, other.batch(other.ana, "upload", secret).Text(), `"upload"`)
		other.ana.Get(other.lfsPath("objects/"+oidOf(secret))).Want(t, http.StatusNotFound)
		other.seed(files{".gitattributes": trackBin, "a.txt": pointer})
		other.wantFile("a.txt", pointer)
		wantProblem(t, other.ana.Put(other.File("a.bin"), pointer), http.StatusBadRequest)
		other.commit(other.ana, move("a.txt", "a.bin")).Want(t, http.StatusCreated)
		require.Contains(t, wantProblem(t, other.ana.Get(other.File("a.bin")), http.StatusConflict).Text(), "git lfs push")
		other.save(other.ana, "a.bin", "*", secret).Want(t, http.StatusOK)
		other.wantLarge("a.bin", secret)
		require.Equal(t, len(secret), other.blockBytes(), "a tenant stores it once")
	}
}

func TestServesTheLFSObjectsOfACopiedRepository(t *testing.T) {
	s, content := newScene(t), randomText(1, 2<<20)
	work := gittest.Work(t, files{".gitattributes": trackBin})
	gittest.Run(t, work, "lfs", "install", "--local")
	gittest.Commit(t, work, "film", files{"film.bin": content})
	s = s.imported(work)
	require.NoError(t, os.CopyFS(filepath.Join(s.Dir, "lfs"), os.DirFS(filepath.Join(work, ".git/lfs"))))
	s.wantLarge("film.bin", content)
	require.Equal(t, oidOf(content), oidOf(s.checkOutLFS(s.bob).read("film.bin")))
}

func TestGitLFSUnderASubPath(t *testing.T) {
	t.Parallel()
	// The nodes need their public address before nginx can be told theirs, so that address passes connections on.
	front, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	base := "http://" + front.Addr().String() + "/assets"
	s := sceneOn(t, tc.Start(t, tc.Options{Args: []string{"--public-url", base + "/"}}))
	forward(t, front, nginx(t, s.cluster, "client_max_body_size 0; location /assets/ { proxy_pass http://cairn/; }"))
	s.create(".gitattributes", trackBin)
	ana, content := s.checkOutLFS(s.ana.Via(base)), randomText(1, 2<<20)
	ana.commit(files{"a.bin": content})
	ana.git("push", "-q", "origin", "main")
	ana.git("lfs", "lock", "a.bin")
	require.Contains(t, s.batch(s.bob, "download", content).Text(), `"href":"`+base+s.lfsPath("objects/"))
	require.Equal(t, oidOf(content), oidOf(s.checkOutLFS(s.bob.Via(base)).read("a.bin")))
}

func forward(t *testing.T, front net.Listener, to string) {
	target, err := url.Parse(to)
	require.NoError(t, err)
	server := &httptest.Server{Listener: front, Config: &http.Server{Handler: httputil.NewSingleHostReverseProxy(target)}}
	server.Start()
	t.Cleanup(server.Close)
}
