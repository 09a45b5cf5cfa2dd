package doors

import (
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

// clone is a work tree of stock git.
type clone struct {
	seat
	dir string
}

func newClone(s seat, withLFS bool) clone {
	c := clone{s, s.t.TempDir()}
	remote, err := url.Parse(s.user.URL() + "/git/" + s.repo.FullName() + ".git")
	require.NoError(s.t, err)
	remote.User = url.UserPassword(s.user.Name, s.user.Token)
	c.git("init", "-q", "-b", s.branch)
	c.git("remote", "add", "origin", remote.String())
	if withLFS {
		c.git("lfs", "install", "--local")
		c.git("config", "lfs.locksverify", "false") // the server must refuse, whatever the client checks
	}
	return c
}

func (c clone) git(args ...string) string {
	c.t.Helper()
	return gittest.Run(c.t, c.dir, args...)
}

func (c clone) try(args ...string) error {
	if said, err := gittest.Command(c.dir, args...).CombinedOutput(); err != nil {
		return errors.New(string(said))
	}
	return nil
}

func (c clone) update() {
	c.git("fetch", "-q", "origin", c.branch)
	c.git("reset", "-q", "--hard", "FETCH_HEAD")
}

func (c clone) save(path, content string) error {
	c.update()
	gittest.Commit(c.t, c.dir, "save", map[string]string{path: content})
	return c.try("push", "-q", "origin", "HEAD")
}

func (c clone) read(path string) string {
	c.update()
	content, err := os.ReadFile(filepath.Join(c.dir, path))
	require.NoError(c.t, err)
	return string(content)
}

func (c clone) list(folder string) []string {
	c.update()
	require.Empty(c.t, c.git("status", "--porcelain"))
	return slices.Collect(strings.FieldsFuncSeq(c.git("ls-tree", "-z", "--name-only", "HEAD:"+folder), func(r rune) bool { return r == 0 }))
}

// lfsClone is a work tree with the real Git LFS.
type lfsClone struct{ clone }

func (c lfsClone) lock(path string) error {
	c.update()
	return c.try("lfs", "lock", path)
}

func (c lfsClone) unlock(path string) { c.git("lfs", "unlock", path) }

func (c lfsClone) holders(path string) (owners []string) {
	var locks []struct{ Owner struct{ Name string } }
	require.NoError(c.t, json.Unmarshal([]byte(c.git("lfs", "locks", "--json", "--path", path)), &locks))
	for _, l := range locks {
		owners = append(owners, l.Owner.Name)
	}
	return owners
}
