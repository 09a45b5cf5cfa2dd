package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

// checkout is a work tree in which a user runs stock git.
type checkout struct {
	t   *testing.T
	dir string
}

// doorPath is the start of git's calls.
func (s *scene) doorPath() string { return "/git/" + tc.Escape(s.FullName()) + ".git" }

// cloneURL is the repository's address on a user's node, with their token.
func (s *scene) cloneURL(as tc.Client) string {
	return strings.Replace(as.URL(), "://", "://"+url.UserPassword(as.Name, as.Token).String()+"@", 1) + s.doorPath()
}

// checkOut clones the repository over HTTP.
func (s *scene) checkOut(as tc.Client, options ...string) checkout {
	s.t.Helper()
	w := checkout{s.t, s.t.TempDir()}
	w.git(append(append([]string{"clone", "-q"}, options...), s.cloneURL(as), ".")...)
	return w
}

func (w checkout) git(args ...string) string {
	w.t.Helper()
	return gittest.Run(w.t, w.dir, args...)
}

// try returns all that git prints.
func (w checkout) try(args ...string) (string, error) {
	cmd := gittest.Command(w.dir, args...)
	cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// refused checks that git fails, and prints a reason.
func (w checkout) refused(reason string, args ...string) {
	w.t.Helper()
	out, err := w.try(args...)
	require.Error(w.t, err, out)
	require.Contains(w.t, out, reason)
	require.NotContains(w.t, out, "cairn-test-", "git names a path on the server")
}

// feed runs git with an input.
func (w checkout) feed(input string, args ...string) string {
	w.t.Helper()
	cmd := gittest.Command(w.dir, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), w.t.Output()
	out, err := cmd.Output()
	require.NoError(w.t, err)
	return string(out)
}

func (w checkout) commit(all files) string {
	w.t.Helper()
	gittest.Commit(w.t, w.dir, "work", all)
	return w.head()
}

func (w checkout) head() string { return w.git("rev-parse", "HEAD") }

func (w checkout) read(path string) string {
	w.t.Helper()
	content, err := os.ReadFile(filepath.Join(w.dir, path))
	require.NoError(w.t, err)
	return string(content)
}
