package e2e

import (
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

func TestClusterServesCopiedRepositories(t *testing.T) {
	t.Parallel()
	work := gittest.Work(t, files{"a.txt": "first", "d/b.txt": "pelican"})
	gittest.Run(t, work, "branch", "-m", "trunk")
	gittest.Run(t, work, "tag", "-a", "-m", "release", "v1")
	gittest.Commit(t, work, "second", files{"a.txt": "second"})

	c := tc.New(t, tc.Options{})
	repos := []tc.Repo{c.Repo("default", "early"), c.Repo("found", "early"), c.Repo("default", "late"), c.Repo("a b.c", "v1.2 *>é")}
	for i, r := range repos {
		if i == 2 {
			require.NoError(t, c.StartAll())
		}
		copyIn(t, work, r)
	}
	stranger := c.AddUser(t, "stranger", "", "")
	for _, r := range repos {
		s := &scene{Repo: r, t: t, cluster: c, admin: c.Admin}
		s.wantFile("a.txt", "second")
		s.wantHits("pelican", "d/b.txt")
		require.Equal(t, "trunk", c.Admin.Get(s.Path).Field(t, "default_branch"))
		require.Equal(t, "first", c.Admin.Get(s.File("a.txt")+"?ref=v1").Text())
		require.Empty(t, c.Admin.Get(api+"/tenants/"+tc.Escape(r.Tenant)+"/members").Column(t, "members", "name"))
		wantProblem(t, stranger.Get(s.File("a.txt")), http.StatusNotFound)

		stream := c.Admin.On(1).Events(t, s.Path+"/events?after=0")
		s.save(c.Admin, "a.txt", "*", "third").Want(t, http.StatusOK)
		require.Equal(t, []string{"branch.create trunk", "cairn.workflow.release.create", "file.update a.txt"}, gist(stream.Take(t, 3)...))
		require.Equal(t, "third", s.git("show", "trunk:a.txt"))
		s.fsck()
	}
	require.ElementsMatch(t, []string{"default", "found", "a b.c"}, c.Admin.On(1).Get(api+"/users/admin/tenants").Column(t, "tenants", "name"))
}

func TestHiddenFoldersAndLinksAreNeverServed(t *testing.T) {
	s := newScene(t)
	c, work, link := s.cluster, gittest.Work(t, files{"a.txt": "a"}), unique("link")
	s.create("a.txt", "a")
	hidden := []tc.Repo{c.Repo(unique(".dot"), "r"), c.Repo("lost+found", unique("r")), c.Repo(s.Tenant, ".dot")}
	for _, r := range hidden {
		copyIn(t, work, r)
	}
	require.NoError(t, os.Symlink(s.Tenant, c.Path(link)))
	require.NoError(t, os.Symlink(s.Dir, s.at("link").Dir))

	hidden = append(hidden, c.Repo(link, s.Name), s.at("link").Repo, c.Repo(".cairn", "control"))
	for _, r := range hidden {
		wantProblem(t, s.admin.Get(r.At("tree", "")), http.StatusNotFound)
		wantProblem(t, s.admin.Put(r.File("b.txt"), "b"), http.StatusNotFound)
		wantProblem(t, s.admin.Get(api+"/search?q=a&repo="+url.QueryEscape(r.FullName())), http.StatusNotFound)
		if r.Tenant != s.Tenant {
			require.NotContains(t, s.admin.Get(api+"/users/admin/tenants").Column(t, "tenants", "name"), r.Tenant)
		}
	}
	require.Equal(t, []string{s.Name}, s.admin.Get(s.reposPath()).Column(t, "repos", "name"))
}

func TestClusterCopyOfARepositoryIsItsOwn(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "original")
	s.lock(s.ana, "a.txt", "").Want(t, http.StatusOK)
	twin := s.at("twin")
	require.NoError(t, os.CopyFS(twin.Dir+".part", os.DirFS(s.Dir)))
	require.NoError(t, os.Rename(twin.Dir+".part", twin.Dir))

	s.writesNothing(func() { twin.save(s.bob, "a.txt", "*", "changed").Want(t, http.StatusOK) })
	for _, field := range []string{"id", "epoch"} {
		require.NotEqual(t, s.ana.Get(s.Path).Field(t, field), s.ana.Get(twin.Path).Field(t, field))
		require.Equal(t, s.ana.Get(twin.Path).Field(t, field), s.bob.Get(twin.Path).Field(t, field))
	}
	s.wantHits("original", "a.txt")
	twin.wantHits("original")
	twin.wantHits("changed", "a.txt")
	twin.fsck()
}

func TestRepositoryThatIsReadWhileItIsCopiedIn(t *testing.T) {
	s := newScene(t)
	source := s.cluster.Repo(unique(".source"), "r")
	copyIn(t, gittest.Work(t, files{"a.txt": "pelican"}), source)
	gittest.Run(t, source.Dir, "repack", "-adq")
	entries, err := os.ReadDir(source.Dir)
	require.NoError(t, err)
	for _, last := range []string{"objects", "packed-refs", "HEAD", "refs"} {
		arriving := s.at(unique("arriving"))
		require.NoError(t, os.Mkdir(arriving.Dir, 0o750))
		bring := func(name string) {
			out, err := exec.Command("cp", "-R", filepath.Join(source.Dir, name), arriving.Dir).CombinedOutput()
			require.NoError(t, err, "%s", out)
		}
		for _, entry := range entries {
			if entry.Name() != last {
				bring(entry.Name())
			}
		}
		require.NoError(t, s.bob.Get(arriving.File("a.txt")).Err)
		require.Contains(t, s.bob.Get(s.reposPath()).Column(t, "repos", "name"), s.Name)
		bring(last)
		arriving.awaitFile("a.txt", "pelican")
		arriving.wantHits("pelican", "a.txt")
		arriving.fsck()
	}
}

func TestServesAShallowClone(t *testing.T) {
	s := newScene(t).at("shallow")
	work := gittest.Work(t, files{"a.txt": "first"})
	gittest.Commit(t, work, "second", files{"a.txt": "second"})
	gittest.Run(t, work, "clone", "-q", "--bare", "--no-local", "--depth=1", ".", s.Dir+".part")
	require.NoError(t, os.Rename(s.Dir+".part", s.Dir))
	s.save(s.ana, "a.txt", "*", "third").Want(t, http.StatusOK)
	require.Equal(t, []string{s.ana.Name, "git user"}, s.bob.Get(s.At("history", "a.txt")).Column(t, "commits", "author"))
	s.fsck()
}

func TestNeverWritesToASHA256Repository(t *testing.T) {
	s := newScene(t).at("sha256")
	gittest.Run(t, t.TempDir(), "init", "-q", "--bare", "--object-format=sha256", s.Dir+".part")
	require.NoError(t, os.Rename(s.Dir+".part", s.Dir))
	refused := s.ana.Put(s.File("a.txt"), "a")
	require.GreaterOrEqual(t, refused.Status, http.StatusBadRequest, "%s", refused)
	require.Regexp(t, `(?i)sha-?256`, refused.Field(t, "detail"))
	require.Empty(t, s.git("for-each-ref"))
	s.fsck()
}
