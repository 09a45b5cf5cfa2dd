package repo

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

// These names sort differently as files and as folders.
var trickyNames = []string{"a", "a.txt", "a-b", "a0", "b c", "é"}

// workTree does to a checkout what a Change does to a repository, and knows nothing of Cairn's code.
type workTree string

func (w workTree) path(p string) string { return filepath.Join(string(w), p) }

func (w workTree) stat(p string) fs.FileInfo {
	info, _ := os.Lstat(w.path(p))
	return info
}

var errRefused = errors.New("refused")

func (w workTree) apply(c Change) error {
	old := w.stat(c.Path)
	if c.Op == Delete {
		if old == nil {
			return errRefused
		}
		return w.prune(c.Path, os.RemoveAll(w.path(c.Path)))
	}
	for dir := filepath.Dir(c.Path); dir != "."; dir = filepath.Dir(dir) {
		if above := w.stat(dir); above != nil && !above.IsDir() {
			return errRefused
		}
	}
	if old != nil && (old.IsDir() || c.IfMatch == "" || c.Op == Mkdir) {
		return errRefused
	}
	if err := os.MkdirAll(filepath.Dir(w.path(c.Path)), 0o750); err != nil {
		return err
	}
	switch source := w.stat(c.From); {
	case c.Op == Mkdir:
		return errors.Join(os.Mkdir(w.path(c.Path), 0o750), os.WriteFile(w.path(c.Path+"/.cairnkeep"), nil, 0o600))
	case c.Op == Put && (old == nil && c.IfMatch != "" || old != nil && !old.Mode().IsRegular()):
		return errRefused
	case c.Op == Put:
		return os.WriteFile(w.path(c.Path), c.Content.blob.Data, 0o600)
	case source == nil || strings.HasPrefix(c.Path+"/", c.From+"/") || old != nil && source.IsDir():
		return errRefused
	case c.Op == Move:
		return w.prune(c.From, os.Rename(w.path(c.From), w.path(c.Path)))
	}
	return errors.Join(os.RemoveAll(w.path(c.Path)), exec.Command("cp", "-pPR", w.path(c.From), w.path(c.Path)).Run())
}

// prune removes the folders above a path that are now empty, as git would.
func (w workTree) prune(p string, err error) error {
	for p = filepath.Dir(p); p != "." && os.Remove(w.path(p)) == nil; {
		p = filepath.Dir(p)
	}
	return err
}

func randomChange(random *rand.Rand, existing []string) Change {
	path := func() string {
		if len(existing) > 0 && random.IntN(2) == 0 {
			segments := strings.Split(existing[random.IntN(len(existing))], "/")
			return strings.TrimSuffix(strings.Join(segments[:1+random.IntN(len(segments))], "/"), "/.cairnkeep")
		}
		segments := make([]string, 1+random.IntN(3))
		for i := range segments {
			segments[i] = trickyNames[random.IntN(len(trickyNames))]
		}
		return strings.Join(segments, "/")
	}
	c := Change{Op: []Op{Put, Put, Put, Put, Delete, Move, Move, Copy, Mkdir}[random.IntN(9)], Path: path()}
	if random.IntN(2) == 0 {
		c.IfMatch = AnyVersion
	}
	switch c.Op {
	case Put:
		c.Content = Bytes([]byte(strings.Repeat(fmt.Sprint(random.IntN(5), "\r\n"), random.IntN(3)*200)))
	case Move, Copy:
		c.From = path()
	default:
	}
	return c
}

func TestRandomChangesGiveTheTreesThatGitGives(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(testSeed(t), 0))
	dir := gittest.Work(t, map[string]string{"a/a.txt": "plain", "a0": "#!/bin/sh\n"})
	work := workTree(dir)
	require.NoError(t, errors.Join(os.Chmod(work.path("a0"), 0o700), os.Symlink("nowhere", work.path("a-b"))))
	gittest.Commit(t, dir, "modes", nil)
	first := clonedRepo(t, dir)
	nodes := []node{first, openNode(t, first.root)}
	files := func() map[string]string {
		ids := map[string]string{}
		for line := range strings.Lines(first.git("ls-tree", "-r", "--format=%(objectname)%(path)", "main")) {
			if path := strings.TrimSuffix(line[40:], "\n"); !strings.HasSuffix(path, keeperName) {
				ids[path] = line[:40]
			}
		}
		return ids
	}
	replayed, saved := files(), 0

	for round := range 300 {
		existing := strings.Split(gittest.Run(t, dir, "ls-files"), "\n")
		var changes []Change
		var expected error
		for n := 1 + random.IntN(3)*random.IntN(3); n > 0 && expected == nil; n-- {
			changes = append(changes, randomChange(random, slices.DeleteFunc(existing, func(p string) bool { return p == "" })))
			expected = work.apply(changes[len(changes)-1])
		}
		n := nodes[random.IntN(len(nodes))]
		before := n.view("").Commit
		_, err := n.try(changes...)
		if expected != nil {
			require.ErrorIs(t, expected, errRefused)
			require.ErrorAs(t, err, new(*Error), "round %d: %+v", round, changes)
			require.Equal(t, before, n.view("").Commit)
			gittest.Run(t, dir, "clean", "-fdq")
			gittest.Run(t, dir, "reset", "-q", "--hard")
			continue
		}
		require.NoError(t, err, "round %d: %+v", round, changes)
		gittest.Commit(t, dir, "round", nil)
		require.Equal(t, gittest.Run(t, dir, "rev-parse", "HEAD^{tree}"), first.git("rev-parse", "main^{tree}"), "round %d: %+v", round, changes)
		saved++
	}
	require.Greater(t, saved, 50)
	gittest.Fsck(t, first.bare())

	// The events alone lead to the same files.
	for _, e := range nodes[1].events() {
		switch e.Topic {
		case TopicFileDelete:
			delete(replayed, e.Path)
		case TopicFileMove, TopicFileCreate, TopicFileUpdate:
			delete(replayed, e.From)
			replayed[e.Path] = e.ID
		}
	}
	require.Equal(t, files(), replayed)
	require.Equal(t, first.events(), nodes[1].events())
}
