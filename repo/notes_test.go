package repo

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

func (n node) tag(ref, path string, tags ...string) {
	_, err := n.now().Repo().Describe(n.t.Context(), Subject{ref, path, "ana"}, Description{AddTags: tags})
	require.NoError(n.t, err)
}

// tagged returns the paths of each tag on a branch.
func (n node) tagged(ref string) map[string]string {
	paths := map[string]string{}
	for _, tag := range n.now().Tags(n.view(ref), "") {
		paths[tag.Name] = strings.Join(tag.Paths, " ")
	}
	return paths
}

func (n node) saveOn(ref string, changes ...Change) {
	_, err := n.now().Repo().Commit(n.t.Context(), Save{Ref: ref, Actor: Actor{Name: "ana"}, Changes: changes})
	require.NoError(n.t, err)
}

func moved(from, to string) Change { return Change{Op: Move, From: from, Path: to} }

func TestNotesFollowFilesAndFolders(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	first := n.save(create("d/e/a\u0307.txt", "a"), create("d/b.txt", "b"), create("other/c.txt", "c"), Change{Op: Mkdir, Path: "empty"})
	n.tag("", "d/e/\u0227.txt", "file")
	n.tag("", "d/e", "inner")
	n.tag("", "d", "outer")
	n.tag("", "empty", "bare")
	n.save(moved("d", "x/y"), moved("empty", "void"))
	require.Equal(t, map[string]string{"file": "x/y/e/a\u0307.txt", "inner": "x/y/e", "outer": "x/y", "bare": "void"}, n.tagged(""))

	n.save(moved("x/y/e/a\u0307.txt", "other/a\u0307.txt"), create("d/e/a\u0307.txt", "another"))
	want := map[string]string{"file": "other/a\u0307.txt", "outer": "x/y", "bare": "void"}
	require.Equal(t, want, n.tagged(""), "neither the folder that took the file, nor a new file at its old path, has notes")

	n.save(Change{Op: Delete, Path: "other"})
	require.NotContains(t, n.tagged(""), "file")
	n.save(Change{Op: Restore, From: "d/e/a\u0307.txt", Path: "other/a\u0307.txt", Commit: first.Commit.String()})
	require.Equal(t, want, n.tagged(""))
}

func TestTheTopFoldersTagsAreListed(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	n.save(create("a", "a"))
	n.tag("", "", "whole")
	require.Equal(t, []Tag{{"whole", []string{""}}}, n.now().Tags(n.view(""), ""))
}

func TestNotesFollowAMoveByStockGit(t *testing.T) {
	t.Parallel()
	work := gittest.Work(t, map[string]string{"a.txt": "a"})
	n := clonedRepo(t, work)
	n.tag("", "a.txt", "kept")
	gittest.Run(t, work, "mv", "a.txt", "b.txt")
	gittest.Commit(t, work, "move", nil)
	gittest.Run(t, work, "push", "-q", n.bare(), "main")
	_, err := n.now().Repo().Survey(t.Context())
	require.NoError(t, err)
	require.Equal(t, map[string]string{"kept": "b.txt"}, n.tagged(""))
}

func TestNotesOutliveACheckpointAndACopy(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	n.save(create("a.txt", "a"))
	for i := range 70 {
		_, err := n.now().Repo().AddComment(t.Context(), Subject{"", "a.txt", "ana"}, fmt.Sprint("comment ", i))
		require.NoError(t, err)
	}
	s := n.now()
	want := s.Notes("main", "a.txt")
	require.Equal(t, "comment 69", want.Comments[69].Text)
	require.NoError(t, s.journal.Compact(s.state, n.ScratchDir()))

	other := openNode(t, t.TempDir())
	require.NoError(t, os.CopyFS(filepath.Join(other.root, "acme", "copy.git"), os.DirFS(n.bare())))
	copied, err := other.Snapshot(t.Context(), Name{"acme", "copy"})
	require.NoError(t, err)
	require.NotEqual(t, s.ID(), copied.ID())
	require.JSONEq(t, asJSON(t, want), asJSON(t, copied.Notes("main", "a.txt")))
}

func TestEveryBranchKeepsEachTagWithItsFile(t *testing.T) {
	t.Parallel()
	n, random := emptyRepo(t), rand.New(rand.NewPCG(testSeed(t), 4))
	// Each file's content is its tag.
	model := map[string]map[string]string{"main": {}}
	for i := range 5 {
		name := fmt.Sprint("f", i)
		n.save(create(name, name))
		n.tag("", name, name)
		model["main"][name] = name
	}
	names := []string{"main"}
	for step := range 150 {
		branch := names[random.IntN(len(names))]
		if step%30 == 10 {
			name := fmt.Sprint("b", step)
			_, err := n.now().Repo().CreateBranch(t.Context(), name, branch, Actor{Name: "ana"})
			require.NoError(t, err)
			names, model[name] = append(names, name), maps.Clone(model[branch])
			continue
		}
		if step%7 == 6 {
			require.NoError(t, n.now().Repo().SetDefaultBranch(t.Context(), branch, Actor{Name: "ana"}))
		}
		tag, to := fmt.Sprint("f", random.IntN(5)), fmt.Sprint("p", random.IntN(8))
		if _, _, err := n.view(branch).Stat(to); err == nil {
			continue
		}
		n.saveOn(branch, moved(model[branch][tag], to))
		model[branch][tag] = to
		for _, name := range names {
			require.Equal(t, model[name], n.tagged(name), "%s after step %d", name, step)
		}
	}
}

func TestAMoveOntoADeletedFileLeavesOtherBranchesItsNotes(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	n.save(create("a", "a"), create("b", "b"))
	n.tag("", "a", "first")
	n.tag("", "b", "second")
	_, err := n.now().Repo().CreateBranch(t.Context(), "side", "", Actor{Name: "ana"})
	require.NoError(t, err)
	n.save(Change{Op: Delete, Path: "b"})
	n.save(moved("a", "b"))
	require.Equal(t, map[string]string{"first": "b"}, n.tagged(""))
	require.Equal(t, map[string]string{"first": "a", "second": "b"}, n.tagged("side"))
}

func asJSON(t *testing.T, value any) string {
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return string(data)
}
