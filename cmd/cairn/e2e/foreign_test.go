package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

// foreign makes a bare repository with one commit on master, and further files in its folder.
func foreign(t *testing.T, path string, extra files) checkout {
	t.Helper()
	work := checkout{t, gittest.Work(t, files{"src/rate.drl": "rule mortgage"})}
	work.git("branch", "-m", "master")
	work.git("clone", "-q", "--bare", "--no-hardlinks", ".", path)
	for name, content := range extra {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(path, name)), 0o750))
		require.NoError(t, os.WriteFile(filepath.Join(path, name), []byte(content), 0o700))
	}
	return checkout{t, path}
}

// useAsItIs reads, searches, saves, clones and pushes.
func useAsItIs(t *testing.T, c *tc.Cluster, tenant, name string) {
	t.Helper()
	s := &scene{Repo: c.Repo(tenant, name), t: t, cluster: c, admin: c.Admin}
	s.ana = s.member("ana", "editor")
	s.wantFile("src/rate.drl", "rule mortgage")
	s.wantHits("mortgage", "src/rate.drl")
	s.create("saved.txt", "saved")
	w := s.checkOut(s.ana.On(1))
	require.Equal(t, "master", w.git("branch", "--show-current"))
	require.Equal(t, "saved", w.read("saved.txt"))
	w.commit(files{"pushed.txt": "pushed"})
	w.git("push", "-q")
	require.Equal(t, "pushed", s.git("show", "master:pushed.txt"), "the other product can take over again")
	s.fsck()
}

const failingHook = "#!/bin/sh\nexit 1\n"

func TestServesABusinessCentralDirectory(t *testing.T) {
	t.Parallel()
	c := tc.New(t, tc.Options{})
	for _, path := range []string{".archetypes/.config/config.git", "MySpace/.config/config.git", "system/system.git", "system/security.git", "dashbuilder/datasets.git"} {
		foreign(t, c.Path(path), nil)
	}
	project := foreign(t, c.Path("MySpace", "Loan Demo_1.0.git"), files{"hooks/post-commit": failingHook, "FETCH_HEAD": ""})
	project.git("update-ref", "refs/remotes/origin/master", "master")
	project.git("repack", "-adqb")
	// JGit does not say that its refs are sorted, and an archive can lose the empty folders.
	head := project.git("rev-parse", "master")
	packed := "# pack-refs with: peeled \n" + head + " refs/remotes/origin/master\n" + head + " refs/heads/master\n"
	require.NoError(t, os.WriteFile(filepath.Join(project.dir, "packed-refs"), []byte(packed), 0o600))
	require.NoError(t, os.RemoveAll(filepath.Join(project.dir, "refs")))
	require.NoError(t, c.StartAll())

	require.Equal(t, []string{"Loan Demo_1.0"}, c.Admin.Get(api+"/repos/MySpace").Column(t, "repos", "name"))
	useAsItIs(t, c, "MySpace", "Loan Demo_1.0")
	c.AddUser(t, "bob", "MySpace", "admin").Get(api+"/repos/system/security").Want(t, http.StatusNotFound)
}

func TestServesAGiteaRepositoriesRoot(t *testing.T) {
	t.Parallel()
	c := tc.New(t, tc.Options{})
	hooks := files{"git-daemon-export-ok": ""}
	for _, hook := range []string{"pre-receive", "update", "post-receive", "proc-receive"} {
		hooks["hooks/"+hook], hooks["hooks/"+hook+".d/gitea"] = failingHook, failingHook
	}
	project := foreign(t, c.Path("first.last", "rules.js.git"), hooks)
	project.git("update-ref", "refs/pull/1/head", "master")
	project.git("commit-graph", "write", "--reachable")
	project.git("update-server-info")
	foreign(t, c.Path("first.last", "rules.js.wiki.git"), hooks)
	want := giteaLargeFiles(t, project)
	require.NoError(t, c.StartAll())

	for ref, content := range want {
		require.Equal(t, content, string(c.Admin.Get(c.Repo("first.last", "rules.js").File("model.bin")+"?ref="+ref).Want(t, http.StatusOK).Body))
	}
	require.Equal(t, []string{"rules.js", "rules.js.wiki"}, c.Admin.Get(api+"/repos/first.last").Column(t, "repos", "name"))
	useAsItIs(t, c, "first.last", "rules.js")
	project.git("rev-parse", "--verify", "refs/pull/1/head")
}

// giteaLargeFiles adds versions of a file whose content is where Gitea keeps it, and
// moves that in as the manual says. It returns the content at each commit.
func giteaLargeFiles(t *testing.T, project checkout) files {
	store, want := t.TempDir(), files{}
	work := checkout{t, gittest.Work(t, files{".gitattributes": "*.bin filter=lfs -text\n"})}
	for _, content := range []string{"first version", "second version"} {
		oid := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		folder := filepath.Join(store, oid[:2], oid[2:4])
		require.NoError(t, os.MkdirAll(folder, 0o750))
		require.NoError(t, os.WriteFile(filepath.Join(folder, oid[4:]), []byte(content), 0o600))
		want[work.commit(files{"model.bin": fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", oid, len(content))})] = content
	}
	project.git("fetch", "-q", work.dir, "HEAD:refs/heads/models")
	script := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", tc.Examples(t, "migrating.md", "sh", "From Gitea"))
	script.Env = append(os.Environ(), "ROOT="+filepath.Dir(filepath.Dir(project.dir)), "LFS="+store)
	out, err := script.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Empty(t, string(out))
	return want
}
