package index

import (
	"math/rand"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/gittest"
)

// copyInGoSource makes a packed repository of a folder of Go's source tree.
func (n *node) copyInGoSource(folder string) repo.Name {
	root, err := exec.CommandContext(n.Context(), "go", "env", "GOROOT").Output()
	require.NoError(n, err)
	tree := "--work-tree=" + filepath.Join(strings.TrimSpace(string(root)), "src", folder)
	bare := filepath.Join(n.TempDir(), "go.git")
	gittest.Run(n, filepath.Dir(bare), "init", "--bare", "--initial-branch=main", bare)
	gittest.Run(n, bare, "--git-dir="+bare, tree, "add", "--all")
	gittest.Run(n, bare, "--git-dir="+bare, tree, "commit", "--quiet", "-m", "Import")
	gittest.Run(n, bare, "repack", "-adq")
	require.NoError(n, os.Rename(bare, n.folder(named("go"))))
	return named("go")
}

func TestAWordFindsWhatGitGrepFinds(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.copyInGoSource("go")
	sought := []string{"mutex", "token.Pos", "NewFileSet", "utf8", "x", "_", "_test", "0x", "i++", "64", "the same"}
	all := regexp.MustCompile(`\w+`).FindAllString(gittest.Run(t, n.folder(r), "grep", "-hI", "-e", "[0-9_]", "main"), -1)
	slices.Sort(all)
	all = slices.Compact(all)
	for random := rand.New(rand.NewSource(1)); len(sought) < 60; {
		sought = append(sought, all[random.Intn(len(all))])
	}
	for _, word := range sought {
		want := strings.Split(gittest.Run(t, n.folder(r), "grep", "-liwIF", "-e", word, "main"), "\n")
		found := pathsOf(n.hits(`"`+word+`"`, r))
		for _, path := range want {
			require.Contains(t, found, strings.TrimPrefix(path, "main:"), word)
		}
	}
}

func BenchmarkGoSource(b *testing.B) {
	n := newNode(b)
	r := n.copyInGoSource(".")
	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			n.stop()
			require.NoError(b, removeStores(n.cache))
			n.start()
			n.finds(r, "nosuchword", "")
		}
	})
	for _, text := range []string{"mutex", "func", "ReadFile", "context deadline", "os.Open", `"of the"`, "re*", "mutex OR lock -func", "type:s"} {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				result, err := n.Search(b.Context(), Query{Text: text, Repos: []repo.Name{r}})
				require.NoError(b, err)
				require.Len(b, result.Hits, DefaultLimit)
			}
		})
	}
}
