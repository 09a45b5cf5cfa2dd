package cli

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/web/client"
)

// The exit codes, as the manual has them.
const misused, denied, notFound, conflicts, locked, unavailable, unknown = 2, 3, 4, 5, 6, 7, 8

func TestGetEditPut(t *testing.T) {
	s := newScene(t)
	s.save("rules/rate.drl", "rate 4\r\n")
	s.ana.Must("get", s.at("rules/rate.drl"))
	require.Equal(t, "rate 4\r\n", s.ana.Read("rate.drl"))
	for _, args := range [][]string{{"rate.drl"}, {"rate.drl", s.at("rules")}, {"./rate.drl", s.at("rules/rate.drl")}} {
		content := fmt.Sprint("rate ", args)
		s.ana.Write("rate.drl", content)
		require.Contains(t, s.ana.Must(append([]string{"put"}, args...)...), "1 updated")
		require.Equal(t, content, s.stored("rules/rate.drl"))
	}
	require.Equal(t, "1 unchanged.\n", s.ana.Must("put", "rate.drl"))

	s.save("rules/rate.drl", "bob's")
	s.ana.Write("rate.drl", "ana's")
	version := strings.Trim(s.bobREST.Get(s.File("rules/rate.drl")).ETag(), `"`)
	s.ana.Run("put", "rate.drl").Want(conflicts, "has been saved since you got it", version)
	s.ana.With("CAIRN_FORCE=true").Run("put", "rate.drl").Want(conflicts)
	s.ana.Run("get", s.at("rules/rate.drl")).Want(conflicts, "so has someone else")
	s.ana.Must("get", s.at("rules/rate.drl"), "theirs")
	s.ana.Run("put", "rate.drl").Want(conflicts)
	s.ana.Run("put", "rate.drl", "--if-match", strings.Repeat("0", 40)).Want(conflicts)
	require.Equal(t, "bob's", s.stored("rules/rate.drl"))
	require.Equal(t, "ana's", s.ana.Read("rate.drl"))

	s.ana.Must("put", "rate.drl", "--if-match", version, "-m", "Merge")
	require.Equal(t, "ana's", s.stored("rules/rate.drl"))
	require.Contains(t, s.bob.Must("log", s.at("rules/rate.drl"), "-n", "1"), "Merge")

	s.bob.Must("mv", s.at("rules/rate.drl"), s.at("moved.drl"))
	s.ana.Run("put", "rate.drl").Want(conflicts, "moved or deleted")
	s.ana.Write("rate.drl", "late")
	s.ana.Run("put", "rate.drl").Want(conflicts, "moved or deleted")
	s.ana.Run("put", "rate.drl", s.at("rules/")).Want(conflicts, "moved or deleted")
	s.bobREST.Get(s.File("rules/rate.drl")).Want(t, http.StatusNotFound)
}

func TestNothingIsOverwrittenBlindly(t *testing.T) {
	s := newScene(t)
	s.save("a.txt", "stored", "other/a.txt", "another")
	s.ana.Write("a.txt", "mine")
	s.ana.Run("put", "a.txt", s.at("")).Want(conflicts, "was not got from there")
	s.ana.Run("put", "a.txt").Want(misused, "Say where it goes")
	s.ana.Run("get", s.at("a.txt")).Want(conflicts, "exists, with other content")
	s.ana.Typing("piped").Run("put", "-", s.at("a.txt")).Want(conflicts)
	require.Equal(t, "stored", s.ana.Must("get", s.at("a.txt"), "-"))

	require.NoError(t, os.Chmod(filepath.Join(s.ana.Dir, "a.txt"), 0o660))
	s.ana.Must("get", s.at("a.txt"), "--force")
	info, err := os.Stat(filepath.Join(s.ana.Dir, "a.txt"))
	require.NoError(t, err)
	require.EqualValues(t, 0o660, info.Mode())
	s.ana.Run("get", s.at("other/a.txt")).Want(conflicts)
	s.ana.Run("put", "a.txt", s.at("other/")).Want(conflicts)

	s.ana.Typing("piped").Must("put", "-", s.at("a.txt"), "--force")
	s.ana.Typing("").Must("put", "-", s.at("empty"))
	require.Empty(t, s.stored("empty"))
	s.ana.Must("get", s.at("a.txt"))
	require.Equal(t, map[string]string{"a.txt": "piped"}, contents(t, s.ana.Dir))
}

func TestASaveBetweenTheLookAndTheCommitIsRefused(t *testing.T) {
	s := newScene(t)
	s.save("a.txt", "one")
	proxy := through(t, func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter, tc.Client)) {
		if r.Method == http.MethodPost {
			s.bobREST.With("If-Match", "*").Put(s.File("a.txt"), "bob's")
		}
		pass(w, s.anaREST)
	})
	s.ana.Must("get", s.at("a.txt"))
	s.ana.Write("a.txt", "ana's")
	s.ana.Run("put", "a.txt", "--server", proxy).Want(conflicts)
	require.Equal(t, "bob's", s.stored("a.txt"))
}

func TestFolders(t *testing.T) {
	s := newScene(t)
	for _, name := range []string{"a.txt", "b.txt", "gone.txt", "deep/er/c.txt", ".git/config", ".cairn-LEFT.part"} {
		s.ana.Write("site/"+name, name)
	}
	require.NoError(t, os.Mkdir(filepath.Join(s.ana.Dir, "site/empty"), 0o750))
	require.NoError(t, os.Symlink("a.txt", filepath.Join(s.ana.Dir, "site/link")))
	s.ana.Run("put", "site", s.FullName()).Want(0, "Skipped site/link")
	require.Equal(t, 1, s.commits())
	require.Equal(t, "a.txt\nb.txt\ndeep/\ndeep/er/\ndeep/er/c.txt\nempty/\ngone.txt\n", s.bob.Must("ls", "-r", s.at("site")))

	s.bob.Must("get", s.at("site"), "copy")
	require.Equal(t, map[string]string{"a.txt": "a.txt", "b.txt": "b.txt", "gone.txt": "gone.txt", "deep/": "", "deep/er/": "", "deep/er/c.txt": "deep/er/c.txt", "empty/": ""},
		contents(t, filepath.Join(s.bob.Dir, "copy")))
	s.bob.Write("copy/b.txt", "bob's")
	s.bob.Must("put", "copy")
	s.bob.Write("copy/deep/new.txt", "new")
	s.bob.Must("put", "copy/deep/new.txt")
	s.bob.Must("rm", s.at("site/gone.txt"))

	// What ana has not touched undoes nothing of bob's.
	s.ana.Write("site/a.txt", "ana's")
	require.Contains(t, s.ana.Must("put", "site", s.at("site")), "1 updated, 2 unchanged, 3 skipped")
	require.Equal(t, "bob's", s.stored("site/b.txt"))
	s.bobREST.Get(s.File("site/gone.txt")).Want(t, http.StatusNotFound)

	s.ana.Write("site/a.txt", "not saved yet")
	s.ana.Run("get", s.at("site"), ".").Want(0, "Skipped site/a.txt")
	require.Equal(t, []string{"not saved yet", "bob's", "new"}, []string{s.ana.Read("site/a.txt"), s.ana.Read("site/b.txt"), s.ana.Read("site/deep/new.txt")})

	// One conflict stops all, in both directions.
	s.save("site/a.txt", "bob's too", "site/later.txt", "later")
	s.ana.Write("site/b.txt", "ana's too")
	before := s.commits()
	var report struct{ Error failure }
	require.NoError(t, json.Unmarshal([]byte(s.ana.Run("put", "site", "--json").Want(conflicts).Stderr), &report))
	require.Len(t, report.Error.Files, 1)
	require.Equal(t, "site/a.txt", report.Error.Files[0].Path)
	require.Equal(t, before, s.commits())
	s.ana.Run("get", s.at("site")).Want(conflicts)
	require.NoFileExists(t, filepath.Join(s.ana.Dir, "site/later.txt"))
}

func TestAWholeRepositoryGoesBackToItsRoot(t *testing.T) {
	s := newScene(t)
	require.Equal(t, "No files.\n", s.ana.Must("get", s.FullName()))
	s.ana.Write("r/a.txt", "one")
	s.ana.Must("put", "r", s.FullName())
	s.bob.Write("b.txt", "two")
	s.bob.Must("put", ".", s.FullName())
	require.Equal(t, "a.txt\nb.txt\n", s.ana.Must("ls", s.FullName()))
}

func TestBranchesAndOldVersions(t *testing.T) {
	s := newScene(t)
	s.save("a.txt", "one", "a.txt", "two")
	s.ana.Must("branches", "add", s.FullName(), "fix#1/期日")
	s.ana.Must("get", s.at("a.txt"))
	s.ana.Write("a.txt", "three")
	s.ana.Must("put", "a.txt", "--ref", "fix#1/期日")
	require.Equal(t, "two", s.stored("a.txt"))
	require.Equal(t, "three", s.bob.Must("get", s.at("a.txt"), "-", "--ref", "fix#1/期日"))
	s.ana.Must("put", "a.txt")
	require.Equal(t, "three", s.stored("a.txt"))
	s.ana.Run("put", "a.txt", s.at("b.txt"), "--ref", "none").Want(notFound)

	var log []client.Revision
	s.ana.JSON(&log, "log", s.at("a.txt"))
	require.Len(t, log, 3)
	s.ana.Must("get", s.at("a.txt"), "--ref", log[2].ID)
	require.Equal(t, "one", s.ana.Read("a.txt"))
	require.Contains(t, s.ana.Must("branches", "rm", s.FullName(), "fix#1/期日"), "which was at commit")
	require.NotContains(t, s.ana.Must("branches", "ls", s.FullName()), "fix")
}

func TestFilesInLFS(t *testing.T) {
	s := newScene(t)
	s.save(".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n", "b.bin", "one")
	s.ana.Write("b.bin", "one")
	require.Equal(t, "1 unchanged.\n", s.ana.Must("put", "b.bin", s.at("")))
	for _, content := range []string{"two", "three"} {
		s.ana.Write("b.bin", content)
		s.ana.Must("put", "b.bin")
		s.bob.Must("get", s.at("b.bin"))
		require.Equal(t, content, s.bob.Read("b.bin"))
	}
}

func TestMoveCopyDelete(t *testing.T) {
	s := newScene(t)
	s.save("a", "a", "b", "b", "d/c", "c")
	s.ana.Run("mv", s.at("a"), s.at("b")).Want(conflicts, "--force")
	s.ana.Run("cp", s.at("a"), "other/r/a").Want(misused, "different repositories")
	s.ana.Must("cp", s.at("a"), s.at("b"), s.at("d"))
	s.ana.Must("mv", "-f", s.at("a"), s.at("b"))
	s.ana.Must("mv", s.at("d"), s.at("new/"))
	s.ana.Must("mkdir", s.at("empty"))
	require.Equal(t, "b\nempty/\nnew/\nnew/d/\nnew/d/a\nnew/d/b\nnew/d/c\n", s.ana.Must("ls", "-r", s.FullName()))
	require.Equal(t, "a", s.stored("b"))

	s.ana.Run("rm", s.at("b"), s.at("new")).Want(misused, "-r")
	s.ana.Run("rm", s.at("b"), s.at("none")).Want(notFound)
	s.ana.Run("rm", "-r", s.FullName()).Want(misused)
	s.ana.Run("rm", "-r", s.at("new/../b")).Want(misused)
	before := s.commits()
	s.ana.Must("rm", "-r", s.at("b"), s.at("new"), s.at("empty"))
	require.Equal(t, before+1, s.commits())
	require.Equal(t, "[]\n", s.ana.Must("ls", s.FullName(), "--json"))
}

func TestLocks(t *testing.T) {
	s := newScene(t)
	s.ana.Must("lock", s.at("d"), "--ttl", "90m", "-m", "year end")
	s.bob.Write("a.txt", "a")
	s.bob.Run("put", "a.txt", s.at("d/")).Want(locked, s.anaREST.Name)
	s.bob.Run("unlock", s.at("d")).Want(locked)
	s.bob.Run("unlock", s.at("d"), "--force").Want(denied)
	s.bob.Run("lock", s.at("d/a.txt"), "--json").Want(locked, `"owner":"`+s.anaREST.Name+`"`)
	require.Regexp(t, s.at("d")+` +main +ana\d+ +api .* year end`, s.bob.Must("locks"))
	var locks []client.Lock
	s.bob.JSON(&locks, "locks", s.FullName())
	require.Len(t, locks, 1)
	require.InDelta(t, 90, locks[0].Expires.Sub(locks[0].Since).Minutes(), 1)
	require.Regexp(t, `no lock to release\.\n.*/d is still locked by ana`, s.ana.Must("unlock", s.at("d/a.txt")))
	require.Equal(t, "Released.\n", s.ana.Must("unlock", s.at("d")))
	s.bob.Must("put", "a.txt", s.at("d/"))
}

func TestSearch(t *testing.T) {
	s := newScene(t)
	s.save("a.txt", "if loan \u202e < 5", "b.txt", "loan")
	require.Equal(t, s.at("a.txt")+"\n    1: if loan \\u202e < 5\n", s.ana.Must("search", "loan", "5"))
	s.ana.Run("search", "loan", "-n", "1", "--repo", s.FullName()).Want(0, "--offset 1")
	var results client.Results
	s.ana.JSON(&results, "search", "loan")
	require.Equal(t, 2, results.Total)
}

func TestMistakesAreExplained(t *testing.T) {
	s := newScene(t)
	s.ana.Run("get").Want(misused, "Usage: cairn get")
	s.ana.Run("ls", "--nonsense").Want(misused, "unknown flag")
	s.ana.Run("users", "nonsense").Want(misused)
	s.ana.Run("get", "a.txt").Want(misused, "TENANT/REPO")
	s.ana.Run("get", s.at("none")).Want(notFound)
	s.ana.Run("put", "none", s.FullName()).Want(notFound)
	s.ana.Run("users", "ls").Want(denied)
	s.ana.Write(`d/back\slash`, "")
	s.ana.Write("d/fine", "")
	s.ana.Run("put", "d", s.FullName()).Want(misused, "backslash")
	s.ana.Run("put", "d/fine", s.at("caf\xe9")).Want(misused, "UTF-8")
	s.ana.Run("put", "d/fine", "d/fine").Want(notFound, "the last argument")
	viewer := s.cluster.AddUser(t, "viewer-"+s.Tenant, s.Tenant, "viewer").Shell(t)
	viewer.Write("large", noise(6, 8<<20))
	viewer.Run("put", "large", s.FullName()).Want(denied)
	s.ana.Run("ls", "--server", strings.TrimPrefix(s.anaREST.URL(), "http://")).Want(1, "http://")
	require.Empty(t, s.ana.Must("ls", s.FullName()))
}

func TestPackKeepsEveryFileWithinTheLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		files := make([]*departure, 1+random.IntN(1<<random.IntN(17)))
		most := int64(1) << random.IntN(26)
		for i := range files {
			files[i] = &departure{outcome: outcome{Path: fmt.Sprint(i)}, content: digest{size: random.Int64N(most)}}
		}
		seen := map[*departure]int{}
		batches := pack(files)
		for _, b := range batches {
			var weight int
			for _, f := range b.inline {
				weight += f.weight()
				seen[f]++
			}
			for _, f := range b.uploads {
				seen[f]++
			}
			require.LessOrEqual(t, weight, maxInline)
			require.LessOrEqual(t, len(b.uploads), maxUploads)
			require.LessOrEqual(t, len(b.inline)+len(b.uploads), client.MaxChanges)
		}
		for _, f := range files {
			require.Equal(t, 1, seen[f])
		}
		require.True(t, len(batches) == 1 || len(files) > maxUploads)
	}
}

func TestPutRefusesTwoFilesForOnePath(t *testing.T) {
	s := newScene(t)
	s.save("to/x", "old")
	s.ana.Write("a/x", "a")
	s.ana.Write("b/x", "b")
	s.ana.Run("put", "--force", "a/x", "b/x", s.at("to/")).Want(misused, "a/x and b/x")
	require.Equal(t, "old", s.stored("to/x"))
}

func TestPutPassesOverAnUntouchedFileThatHasBecomeAFolder(t *testing.T) {
	s := newScene(t)
	s.save("d/a", "a", "d/b", "b")
	s.ana.Must("get", s.at("d"))
	s.bob.Must("rm", s.at("d/a"))
	s.bob.Must("mkdir", s.at("d/a"))
	s.ana.Write("d/b", "new")
	s.ana.Must("put", "d")
	require.Equal(t, "new", s.stored("d/b"))
}
