package e2e

import (
	"net/http"
	"os"
	"path/filepath"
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
