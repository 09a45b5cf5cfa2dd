package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

func TestClusterGitLogShowsTheAuthor(t *testing.T) {
	s := newScene(t)
	s.bob.On(0).Patch(api+"/users/"+s.bob.Name, object{"full_name": "Bob Ødegård", "email": "bob@example.com"}).Want(t, http.StatusOK)
	saved := s.bob.Put(s.File("rules/rate.drl")+"?message=Raise+the+rate", "rate 5").Want(t, http.StatusCreated)

	require.Equal(t, saved.Field(t, "commit")+" Bob Ødegård <bob@example.com> Raise the rate", s.git("log", "--format=%H %an <%ae> %s"))
	require.Equal(t, saved.Field(t, "id"), s.git("rev-parse", "main:rules/rate.drl"))
	require.Equal(t, `"`+saved.Field(t, "id")+`"`, saved.ETag())
	s.fsck()
}

func TestClusterSeesWhatStockGitPushes(t *testing.T) {
	s := newScene(t)
	base := s.create("a.txt", "walrus")
	stream, work := s.bob.Events(t, s.Path+"/events"), s.clone()

	gittest.Commit(t, work, "from git", files{"a.txt": "narwhal"})
	gittest.Run(t, work, "push", "-q")
	s.awaitFile("a.txt", "narwhal")
	pushed := stream.Next(t)
	require.Equal(t, []string{"file.update a.txt"}, gist(pushed))
	require.Equal(t, s.git("rev-parse", "main"), pushed.Commit)
	s.wantHits("narwhal", "a.txt")
	wantProblem(t, s.save(s.bob, "a.txt", base.ETag(), "late"), http.StatusPreconditionFailed)

	gittest.Run(t, work, "push", "-q", "--force", "origin", "HEAD~:main")
	s.awaitFile("a.txt", "walrus")
	require.Equal(t, []string{"branch.reset main"}, gist(stream.Next(t)))
	s.wantHits("narwhal")
	s.wantHits("walrus", "a.txt")
}

func TestClusterSaveKeepsAPushItHasNotSeenYet(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "a")
	work := s.clone()
	gittest.Commit(t, work, "from git", files{"pushed.txt": "p"})
	gittest.Run(t, work, "push", "-q")
	s.bob.Put(s.File("saved.txt"), "s").Want(t, http.StatusCreated)

	s.wantTree("", "a.txt", "pushed.txt", "saved.txt")
	require.Equal(t, []string{"file.create pushed.txt", "file.create saved.txt"}, gist(s.ana.Events(t, s.Path+"/events?after=2").Take(t, 2)...))
	s.fsck()
}

func TestClusterFirstPushedBranchBecomesTheDefault(t *testing.T) {
	s := newScene(t)
	s.wantTree("")
	s.wantHits("anything")
	s.wantLocks()
	require.Empty(t, s.bob.Get(s.Path+"/branches").Column(t, "branches", "name"))
	require.Empty(t, s.bob.Get(s.At("history", "")).Column(t, "commits", "id"))
	require.Equal(t, []string{"main"}, s.bob.Get(s.reposPath()).Column(t, "repos", "default_branch"))

	gittest.Run(t, gittest.Work(t, files{"a.txt": "a"}), "push", "-q", s.Dir, "main:trunk")
	s.awaitFile("a.txt", "a")
	require.Equal(t, []string{"trunk"}, s.bob.Get(s.reposPath()).Column(t, "repos", "default_branch"))
	tc.Within(t, promptly, func(t *assert.CollectT) {
		head, err := os.ReadFile(filepath.Join(s.Dir, "HEAD"))
		require.NoError(t, err)
		require.Equal(t, "ref: refs/heads/trunk\n", string(head))
	})
	require.FileExists(t, filepath.Join(s.clone(), "a.txt"))
}

func TestClusterTakesOnlyAnAbandonedRefLock(t *testing.T) {
	s := newScene(t)
	before := s.create("a.txt", "a").Field(t, "commit")
	lock := filepath.Join(s.Dir, "refs", "heads", "main.lock")
	require.NoError(t, os.WriteFile(lock, []byte(before+"\n"), 0o600))

	answer := make(chan tc.Response, 1)
	go func() { answer <- s.save(s.ana, "a.txt", "*", "b") }()
	require.Never(t, func() bool { return len(answer) > 0 }, time.Second, 20*time.Millisecond, "the save did not wait for a live writer")
	require.FileExists(t, lock)
	s.wantFile("a.txt", "a")

	old := time.Now().Add(-2 * time.Minute)
	require.NoError(t, os.Chtimes(lock, old, old))
	(<-answer).Want(t, http.StatusOK)
	require.Equal(t, before, s.git("rev-parse", "main~"))
	require.NoFileExists(t, lock)
	s.wantFile("a.txt", "b")
}

func TestClusterSavesAndPushesRaceWithoutLoss(t *testing.T) {
	const pushes = 5
	s := newScene(t)
	s.create("a.txt", "a")
	work, want := s.clone(), []string{"a.txt"}
	for n := range pushes {
		pushed := fmt.Sprint("pushed", n)
		gittest.Commit(t, work, "from git", files{pushed: "p"})
		gittest.Run(t, work, "pull", "-q", "--rebase")
		push := gittest.Command(work, "push", "-q")
		require.NoError(t, push.Start())
		for i, r := range together(2, func(i int) tc.Response { return s.ana.On(i).Put(s.File(fmt.Sprint("saved", n, "-", i)), "s") }) {
			r.Want(t, http.StatusCreated)
			want = append(want, fmt.Sprint("saved", n, "-", i))
		}
		if push.Wait() != nil { // a save came first
			gittest.Run(t, work, "pull", "-q", "--rebase")
			gittest.Run(t, work, "push", "-q")
		}
		want = append(want, pushed)
	}
	require.ElementsMatch(t, want, s.storedPaths())
	var created []string
	for _, line := range gist(s.bob.Events(t, s.Path+"/events?after=1").Take(t, len(want))...) {
		created = append(created, strings.TrimPrefix(line, "file.create "))
	}
	require.ElementsMatch(t, want, created)
	s.fsck()
}

func TestClusterSeesStockGitsBranchesAndTags(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "main")
	stream, work := s.bob.Events(t, s.Path+"/events"), s.clone()
	gittest.Commit(t, work, "from git", files{"a.txt": "side"})
	gittest.Run(t, work, "tag", "-a", "-m", "release", "v1")
	gittest.Run(t, work, "push", "-q", "origin", "HEAD:refs/heads/feature/1", "v1")
	require.ElementsMatch(t, []string{"branch.create feature/1", "cairn.workflow.release.create"}, gist(stream.Take(t, 2)...))
	tc.Within(t, promptly, func(t *assert.CollectT) {
		require.Equal(t, "side", s.bob.Get(s.File("a.txt")+"?ref=v1").Text())
	})

	s.git("pack-refs", "--all")
	s.git("symbolic-ref", "HEAD", "refs/heads/feature/1")
	s.awaitFile("a.txt", "side")
	s.wantHits("side", "a.txt")
	s.git("branch", "-D", "main")
	require.Equal(t, []string{"branch.default feature/1", "branch.delete main"}, gist(stream.Take(t, 2)...))

	s.git("branch", "packed")
	s.git("pack-refs", "--all")
	require.Equal(t, []string{"branch.create packed"}, gist(stream.Next(t)))
	s.bob.Delete(s.At("branches", "packed")).Want(t, http.StatusNoContent)
	require.Equal(t, "feature/1", s.git("branch", "--format=%(refname:short)"))
	s.fsck()
}
