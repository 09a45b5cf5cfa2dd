package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// pages follows a listing's cursors on alternating nodes, and returns each page's column.
func (s *scene) pages(path, list, column string) (pages [][]string) {
	s.t.Helper()
	for cursor := ""; ; {
		r := s.ana.On(len(pages)).Get(path + "&cursor=" + cursor)
		pages = append(pages, r.Column(s.t, list, column))
		var page struct{ Next *string }
		if r.JSON(s.t, &page); page.Next == nil {
			return pages
		}
		cursor = *page.Next
		require.Less(s.t, len(pages), 100, "the pages do not end")
	}
}

func TestListingsComeInPages(t *testing.T) {
	s := newScene(t)
	all, names := files{}, []string{}
	for i := range 1001 {
		names = append(names, fmt.Sprintf("%04d", i))
		all["big/"+names[i]] = "pelican"
	}
	commits := []string{s.seed(all)}
	require.Equal(t, [][]string{names[:1000], names[1000:]}, s.pages(s.At("tree", "big")+"?", "entries", "name"))
	require.Equal(t, [][]string{names}, s.pages(s.At("tree", "big")+"?limit=1001", "entries", "name"))

	// Git sorts the folder "a" after the file "a.txt".
	commits = append(commits, s.seed(files{"a/x": "", "a.txt": "", "a-b": "", "a0": ""}))
	require.ElementsMatch(t, [][]string{{"a"}, {"a-b"}, {"a.txt"}, {"a0"}, {"big"}}, s.pages(s.At("tree", "")+"?limit=1", "entries", "name"))

	for i := range 49 {
		commits = append(commits, s.create(fmt.Sprint("f", i), "").Field(t, "commit"))
	}
	slices.Reverse(commits)
	require.Equal(t, [][]string{commits[:50], commits[50:]}, s.pages(s.At("history", "")+"?", "commits", "id"))

	found := search(t, s.bob, map[string][]string{"q": {"pelican"}})
	require.Equal(t, "1001", found.Field(t, "total"))
	require.Len(t, found.Column(t, "hits", "path"), 20)
	require.Len(t, search(t, s.bob, map[string][]string{"q": {"pelican"}, "limit": {"7"}}).Column(t, "hits", "path"), 7)
}

func TestHistoryDiffAndRestore(t *testing.T) {
	s := newScene(t)
	created := s.seed(files{"d/a.txt": "one\ntwo\n"})
	edited := s.bob.With("If-Match", "*").Put(s.File("d/a.txt")+"?message=Count+in+French", "one\ndeux\n").Field(t, "commit")
	s.create("unrelated.txt", "u")
	renamed := s.commit(s.ana, move("d/a.txt", "d/b.txt")).Field(t, "commit")
	moved := s.commit(s.ana, move("d", "e")).Field(t, "commit")

	history := s.At("history", "e/b.txt")
	require.Equal(t, [][]string{{moved}, {renamed}, {edited}, {created}}, s.pages(history+"?limit=1", "commits", "id"))
	require.Equal(t, []string{s.ana.Name, s.ana.Name, s.bob.Name, s.ana.Name}, s.bob.Get(history).Column(t, "commits", "author"))
	require.Equal(t, "Count in French", s.bob.Get(history).Column(t, "commits", "message")[2])
	require.Equal(t, "one\ntwo\n", s.bob.Get(s.File("d/a.txt")+"?ref="+created).Text())

	patches := s.bob.Get(s.At("diff", "")+"?to="+edited).Column(t, "files", "patch")
	require.Len(t, patches, 1)
	require.Contains(t, patches[0], " one\n-two\n+deux\n")
	require.Equal(t, []string{"d/b.txt"}, s.bob.Get(s.At("diff", "")+"?from="+renamed).Column(t, "files", "from"))

	back := over("*", restore("e/b.txt", created))
	back["from"] = "d/a.txt"
	s.commit(s.bob, back).Want(t, http.StatusCreated)
	s.wantFile("e/b.txt", "one\ntwo\n")
	require.Equal(t, moved, s.git("rev-parse", "main~"), "a restore adds to the history")
}
