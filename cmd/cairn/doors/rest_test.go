package doors

import (
	"errors"
	"net/http"
	"net/url"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/web/client"
)

// rest is a script, or with the query of its locks, the web UI.
type rest struct {
	seat
	lockQuery string
}

func (s seat) at(call, path string) string {
	return s.repo.At(call, path) + "?ref=" + url.QueryEscape(s.branch)
}

func (r rest) save(path, content string) error {
	user := r.user
	if now := user.Get(r.at("files", path)); now.Status == http.StatusOK {
		user = user.With("If-Match", now.ETag())
	}
	return refusal(r.t, user.Put(r.at("files", path), content))
}

func (r rest) read(path string) string {
	return r.user.Get(r.at("files", path)).Want(r.t, http.StatusOK).Text()
}

func (r rest) list(folder string) []string {
	return r.user.Get(r.at("tree", folder)).Column(r.t, "entries", "name")
}

func (r rest) lock(path string) error {
	return refusal(r.t, r.user.Put(r.at("locks", path)+r.lockQuery, nil))
}

func (r rest) unlock(path string) {
	r.user.Delete(r.at("locks", path)+r.lockQuery).Want(r.t, http.StatusNoContent)
}

func (r rest) holders(path string) []string {
	return r.user.Get(r.repo.Path+"/locks?"+url.Values{"ref": {r.branch}, "path": {path}}.Encode()).Column(r.t, "locks", "owner")
}

type commandLine struct {
	seat
	shell tc.Shell
}

func (c commandLine) on(command, path string, rest ...string) []string {
	return append([]string{command, "--ref", c.branch, c.repo.FullName() + "/" + path}, rest...)
}

func (c commandLine) try(args ...string) error {
	if ran := c.shell.Run(args...); ran.Exit != 0 {
		return errors.New(ran.Stderr)
	}
	return nil
}

func (c commandLine) save(path, content string) error {
	c.shell.Run(c.on("get", path, "file", "--force")...) // it may be new
	c.shell.Write("file", content)
	return c.try("put", "--ref", c.branch, "file", c.repo.FullName()+"/"+path)
}

func (c commandLine) read(path string) string { return c.shell.Must(c.on("get", path, "-")...) }

func (c commandLine) list(folder string) (names []string) {
	var entries []client.Entry
	c.shell.JSON(&entries, c.on("ls", folder)...)
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names
}

func (c commandLine) lock(path string) error { return c.try(c.on("lock", path)...) }
func (c commandLine) unlock(path string)     { c.shell.Must(c.on("unlock", path)...) }

func (c commandLine) holders(path string) (owners []string) {
	var locks []client.Lock
	c.shell.JSON(&locks, c.on("locks", path)...)
	for _, l := range locks {
		owners = append(owners, l.Owner)
	}
	return owners
}
