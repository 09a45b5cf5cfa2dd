package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

func (s *scene) limitTo(bytes int) {
	s.admin.Patch(s.tenantPath(), object{"max_retained_bytes": bytes}).Want(s.t, http.StatusOK)
}

func (s *scene) retained() int {
	var tenant struct {
		Bytes int `json:"retained_bytes"`
	}
	s.admin.Get(s.tenantPath()).Want(s.t, http.StatusOK).JSON(s.t, &tenant)
	return tenant.Bytes
}

func (s *scene) wantFull(r tc.Response) {
	s.t.Helper()
	require.Equal(s.t, "tenant_storage_quota_exceeded", r.Want(s.t, http.StatusInsufficientStorage).Field(s.t, "code"))
}

func TestAFullTenantHasNoSideDoor(t *testing.T) {
	s := newScene(t)
	const base, ours, theirs = "1\n2\n3\n4\n5\n", "one\n2\n3\n4\n5\n", "1\n2\n3\n4\nfive\n"
	first := s.ana.Put(s.File("a.txt"), base).Want(t, http.StatusCreated).Field(t, "commit")
	propose := func(content string) tc.Response {
		return s.bob.Post(s.Path+"/proposals", object{"title": "Edit", "changes": []object{{"op": "put", "path": "a.txt", "content": content, "if_match": "*"}}})
	}
	s.limitTo(len(base + ours + theirs))
	proposed := propose(theirs).Want(t, http.StatusCreated).Field(t, "commit")
	s.ana.With("If-Match", "*").Put(s.File("a.txt"), ours).Want(t, http.StatusOK)
	before := s.git("for-each-ref")

	merge := func() tc.Response {
		return s.admin.Post(s.Path+"/requests/1/merge", object{"method": "merge", "commit": proposed})
	}
	dav := "/dav/" + s.FullName() + "/"
	s.wantFull(merge())
	s.wantFull(propose("x"))
	s.wantFull(s.bob.Put(s.File("chunked"), iotest.OneByteReader(strings.NewReader("x"))))
	s.wantFull(s.bob.Post(s.Path+"/uploads", object{"size": 1 << 30}))
	s.wantFull(s.bob.Post(s.Path+"/commits", object{"changes": []object{{"op": "delete", "path": "a.txt"}, {"op": "put", "path": "b", "content": "x"}}}))
	s.wantFull(s.bob.Put("/git/"+s.FullName()+".git/info/lfs/objects/"+strings.Repeat("a", 64), "x"))
	s.wantFull(s.admin.Post(s.reposPath(), object{"name": "sample", "sample": true}))
	s.admin.Get(s.at("sample").Path).Want(t, http.StatusNotFound)
	s.bob.Put(s.File("broken"), io.MultiReader(strings.NewReader(base), iotest.ErrReader(io.ErrClosedPipe)))
	require.Equal(t, before, s.git("for-each-ref"))

	s.bob.With("Destination", dav+"copy.txt").Do("COPY", dav+"a.txt", nil).Want(t, http.StatusCreated)
	s.bob.Put(dav+"~$a.txt", "an editor's note").Want(t, http.StatusCreated)
	s.bob.Post(s.Path+"/commits", object{"changes": []object{{"op": "restore", "path": "old.txt", "from": "a.txt", "commit": first}, {"op": "delete", "path": "copy.txt"}}}).Want(t, http.StatusCreated)
	s.wantFile("old.txt", base)
	require.Equal(t, len(base+ours+theirs), s.retained())

	const merged = "one\n2\n3\n4\nfive\n"
	s.limitTo(len(base + ours + theirs + merged))
	merge().Want(t, http.StatusOK)
	require.Equal(t, len(base+ours+theirs+merged), s.retained())
}

func TestAPushStoresNothingThatIsNotCounted(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "first")
	s.limitTo(1 << 20)
	work := s.checkOut(s.ana)
	s.bob.Put(s.At("locks", "a.txt"), nil).Want(t, http.StatusOK)
	gittest.Commit(t, work.dir, "edit", map[string]string{"a.txt": strings.Repeat("refused", 100)})
	said, err := gittest.Command(work.dir, "push", "origin", "main", "main~:refs/heads/other").CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(said), "whole or not at all")
	require.Equal(t, 1, strings.Count(s.git("cat-file", "--batch-all-objects", "--batch-check"), " blob "))
}

func TestAnImportFitsTheQuotaOrLeavesNothing(t *testing.T) {
	s := importScene(t).at("moved")
	host := newGitHost(t, func(http.ResponseWriter, *http.Request) bool { return false })
	host.commitLarge("d/b.bin", strings.Repeat("large", 1000))
	start := func(name string) tc.Response {
		return s.ana.Post(s.importsPath(), object{"name": name, "url": strings.Replace(host.URL, "://", "://"+sourceUser+":"+sourceSecret+"@", 1)})
	}
	s.limitTo(5000)
	s.importFails(start(s.Name), "left of its 4.9 KiB")
	require.Zero(t, s.retained())
	s.limitTo(6000)
	require.Equal(t, "done", s.awaitImport(start(s.Name), importEnded).State)
	once := s.retained()
	require.Greater(t, once, 5000)
	require.Equal(t, "done", s.awaitImport(start("again"), importEnded).State)
	require.Equal(t, once, s.retained())
}

func TestTheQuotaHoldsWhileANodeIsKilled(t *testing.T) {
	t.Parallel()
	const size, fits = 500, 60
	s := sceneOn(t, tc.Start(t, tc.Options{}))
	repos := []tc.Repo{s.Repo, s.cluster.AddRepo(t, s.Tenant, "other")}
	s.limitTo(size * fits)
	kill := sync.OnceFunc(s.cluster.Nodes[1].Kill)
	together(6, func(w int) bool {
		for i := 0; ; i++ {
			if w == 1 && i == 3 {
				kill()
			}
			answer := []tc.Client{s.ana, s.bob}[w%2].Put(repos[w/2%2].File(fmt.Sprint(w, "-", i)), fmt.Sprintf("%*d", size, 1000*w+i))
			if answer.Status != http.StatusCreated {
				return w%2 == 1 || assert.Equal(t, http.StatusInsufficientStorage, answer.Status, answer)
			}
		}
	})
	tc.Within(t, tc.Patience(), func(c *assert.CollectT) { assert.Equal(c, size*fits, s.retained()) })
	require.Contains(t, tc.NewShell(t).Must("verify", "--git-dir", s.cluster.Path()), fmt.Sprintf("%s retains %d bytes.", s.Tenant, size*fits))
}

func TestTheCommandLinePurgesOldVersions(t *testing.T) {
	s := newScene(t)
	s.create(".gitattributes", "*.bin filter=lfs")
	for _, content := range []string{"first", "second"} {
		s.ana.Post(s.Path+"/commits", object{"changes": []object{{"op": "put", "path": content + ".bin", "content": content}}}).Want(t, http.StatusCreated)
	}
	s.ana.Delete(s.File("first.bin")).Want(t, http.StatusOK)
	before, shell := s.retained(), s.admin.On(1).Shell(t)
	require.Contains(t, shell.Must("old-versions", "ls", s.FullName()), "first.bin\nIn all: 1 version (5 B).")
	require.Contains(t, shell.Must("old-versions", "purge", s.FullName(), "--before", "2001-01-01"), "Purged 0 versions")
	require.Contains(t, shell.Must("old-versions", "purge", s.FullName(), "first.bin"), "Purged 1 version (5 B).")
	require.Equal(t, before-len("first"), s.retained())
}
