package e2e

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// promptly is how soon every node shows a change that no message told it of.
const promptly = 5 * time.Second

// wantProblem checks that an answer is a well-formed error.
func wantProblem(t tc.T, r tc.Response, status int) tc.Response {
	t.Helper()
	r.Want(t, status)
	require.Equal(t, "application/problem+json", r.Header.Get("Content-Type"), "%s", r)
	require.Equal(t, strconv.Itoa(status), r.Field(t, "status"))
	require.NotEmpty(t, r.Field(t, "code"))
	require.NotEmpty(t, r.Field(t, "detail"))
	require.NotContains(t, r.Text(), "cairn-test-", "the answer names a path on the server")
	return r
}

func wantLocked(t tc.T, r tc.Response, owner tc.Client) {
	t.Helper()
	require.Equal(t, owner.Name, wantProblem(t, r, http.StatusLocked).Field(t, "owner"))
	require.NotEmpty(t, r.Field(t, "expires"))
}

// statuses counts answers by their status.
func statuses(answers []tc.Response) map[int]int {
	counts := map[int]int{}
	for _, r := range answers {
		counts[r.Status]++
	}
	return counts
}

// wantFile checks a file's bytes on every node.
func (s *scene) wantFile(path, content string) {
	s.t.Helper()
	for _, c := range s.everywhere() {
		require.Equal(s.t, content, c.Get(s.File(path)).Want(s.t, http.StatusOK).Text(), path)
	}
}

// wantTree checks the names in a folder on every node.
func (s *scene) wantTree(folder string, names ...string) {
	s.t.Helper()
	for _, c := range s.everywhere() {
		require.ElementsMatch(s.t, names, c.Get(s.At("tree", folder)).Column(s.t, "entries", "name"))
	}
}

// wantLocks checks the locked paths on every node.
func (s *scene) wantLocks(paths ...string) {
	s.t.Helper()
	for _, c := range s.everywhere() {
		require.ElementsMatch(s.t, paths, c.Get(s.Path+"/locks").Column(s.t, "locks", "path"))
	}
}

// awaitFile waits for every node to show what stock git has written.
func (s *scene) awaitFile(path, content string) {
	s.t.Helper()
	tc.Within(s.t, promptly, func(t *assert.CollectT) {
		for _, c := range s.everywhere() {
			require.Equal(t, content, c.Get(s.File(path)).Text())
		}
	})
}

// search returns the first answer that is not marked as behind.
func search(t tc.T, as tc.Client, query url.Values) tc.Response {
	t.Helper()
	for deadline := time.Now().Add(tc.Patience()); ; {
		r := as.Get(api+"/search?"+query.Encode()).Want(t, http.StatusOK)
		var result struct{ Behind bool }
		if r.JSON(t, &result); !result.Behind {
			return r
		}
		require.True(t, time.Now().Before(deadline), "the index never caught up: %s", r)
	}
}

// wantHits checks the hits and the total of a search on every node.
func (s *scene) wantHits(text string, paths ...string) {
	s.t.Helper()
	for _, c := range s.everywhere() {
		r := search(s.t, c, url.Values{"q": {text}, "repo": {s.FullName()}, "limit": {"100"}})
		require.ElementsMatch(s.t, paths, r.Column(s.t, "hits", "path"), "%s", r)
		require.Equal(s.t, strconv.Itoa(len(paths)), r.Field(s.t, "total"))
	}
}

// writesNothing checks that what do does makes no commit, branch, lock or event.
func (s *scene) writesNothing(do func()) {
	s.t.Helper()
	state := func() []string {
		return []string{
			s.git("for-each-ref"),
			s.admin.Get(s.Path).Want(s.t, http.StatusOK).Field(s.t, "sequence"),
			s.admin.Get(s.Path+"/locks").Want(s.t, http.StatusOK).Text(),
		}
	}
	before := state()
	do()
	require.Equal(s.t, before, state(), "something was written")
}

// gist describes events briefly, such as "file.move a.txt b.txt" or "branch.create main".
func gist(events ...tc.Event) []string {
	lines := make([]string, len(events))
	for i, e := range events {
		what := strings.Replace(strings.TrimPrefix(e.Topic, "cairn.content."), ".v1.", ".", 1)
		if strings.HasPrefix(what, "branch.") {
			e.Path = e.Ref
		}
		lines[i] = strings.Join(strings.Fields(what+" "+e.From+" "+e.Path), " ")
	}
	return lines
}

// refusal is a request, and the status of the error that it must get.
type refusal struct {
	status       int
	method, path string
	body         any
}

func (r refusal) check(t tc.T, as tc.Client) {
	t.Helper()
	wantProblem(t, as.Do(r.method, r.path, r.body), r.status)
}
