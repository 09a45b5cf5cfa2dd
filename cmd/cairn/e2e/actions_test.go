package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

type files = map[string]string

// create has ana save a new file.
func (s *scene) create(path, content string) tc.Response {
	s.t.Helper()
	return s.ana.Put(s.File(path), content).Want(s.t, http.StatusCreated)
}

func (s *scene) save(as tc.Client, path, version, content string) tc.Response {
	return as.With("If-Match", version).Put(s.File(path), content)
}

func (s *scene) commit(as tc.Client, changes ...object) tc.Response {
	return as.Post(s.Path+"/commits", object{"message": "change", "changes": changes})
}

// seed has ana add files in one commit, and returns its id.
func (s *scene) seed(all files) string {
	s.t.Helper()
	var changes []object
	for path, content := range all {
		changes = append(changes, put(path, content))
	}
	return s.commit(s.ana, changes...).Want(s.t, http.StatusCreated).Field(s.t, "commit")
}

func put(path, content string) object { return object{"op": "put", "path": path, "content": content} }
func remove(path string) object       { return object{"op": "delete", "path": path} }
func move(from, to string) object     { return object{"op": "move", "from": from, "path": to} }
func duplicate(from, to string) object {
	return object{"op": "copy", "from": from, "path": to}
}
func restore(path, commit string) object {
	return object{"op": "restore", "path": path, "commit": commit}
}

// over makes a change conditional on a version.
func over(version string, change object) object {
	change["if_match"] = version
	return change
}

func (s *scene) lock(as tc.Client, path, query string) tc.Response {
	return as.Put(s.At("locks", path)+query, nil)
}

func (s *scene) unlock(as tc.Client, path, query string) tc.Response {
	return as.Delete(s.At("locks", path) + query)
}

func (s *scene) branch(name string) {
	s.t.Helper()
	s.ana.Post(s.Path+"/branches", object{"name": name, "from": "main"}).Want(s.t, http.StatusCreated)
}

// copyIn puts a bare clone of a work tree at a repository's place, as an admin would.
func copyIn(t *testing.T, work string, r tc.Repo) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(r.Dir), 0o750))
	gittest.Run(t, work, "clone", "-q", "--bare", "--no-hardlinks", ".", r.Dir+".part")
	require.NoError(t, os.Rename(r.Dir+".part", r.Dir))
}

// imported returns the scene with a repository that stock git has made from a work tree.
func (s *scene) imported(work string) *scene {
	s.t.Helper()
	other := s.at(unique("imported"))
	copyIn(s.t, work, other.Repo)
	return other
}

// clone returns a work tree of the repository, from which stock git can push into the directory.
func (s *scene) clone() string {
	s.t.Helper()
	work := s.t.TempDir()
	gittest.Run(s.t, work, "clone", "-q", "--no-local", s.Dir, ".")
	return work
}
