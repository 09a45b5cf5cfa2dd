package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestClusterSearchHasNoGhostHits(t *testing.T) {
	s := newScene(t)
	first := s.seed(files{"d/a.txt": "pelican", "d/e/b.txt": "pelican", "d2/c.txt": "pelican"})
	s.wantHits("pelican", "d/a.txt", "d/e/b.txt", "d2/c.txt")
	s.branch("side")
	s.bob.Put(s.File("side.txt")+"?ref=side", "pelican").Want(t, http.StatusCreated)
	for _, step := range []struct {
		change object
		hits   []string
	}{
		{move("d", "m"), []string{"m/a.txt", "m/e/b.txt", "d2/c.txt"}},
		{remove("m"), []string{"d2/c.txt"}},
		{over("*", put("d2/c.txt", "heron")), nil},
		{restore("d", first), []string{"d/a.txt", "d/e/b.txt"}},
	} {
		s.commit(s.bob, step.change).Want(t, http.StatusCreated)
		s.wantHits("pelican", step.hits...)
	}
}

func TestSearchFindsTextAsWritten(t *testing.T) {
	s := newScene(t)
	all := files{
		"code.php": "list_users $e->getMessage() custom.css #97df14", "weather.txt": "東京都の天気予報",
		"page.html": "<b>pelican</b> & more", "quarterly.bin": "\x00\x01\x02",
	}
	var cut []string
	for _, offset := range []int{512, 1024, 8000, 8192} {
		cut = append(cut, fmt.Sprint("cut", offset))
		all[cut[len(cut)-1]] = strings.Repeat(" ", offset-1) + "é straddles"
	}
	s.seed(all)
	for _, word := range strings.Fields(all["code.php"]) {
		s.wantHits(word, "code.php")
	}
	s.wantHits("straddles", cut...)
	s.wantHits("quarterly", "quarterly.bin")
	s.wantHits(`"absent (AND [ \`)
	for text, fragment := range map[string]string{
		"天気": "東京都の<mark>天気</mark>予報", "pelican": "&lt;b&gt;<mark>pelican</mark>&lt;/b&gt; &amp; more",
	} {
		found := search(t, s.bob, url.Values{"q": {text}})
		require.Equal(t, []string{"[" + fragment + "]"}, found.Column(t, "hits", "fragments"))
		require.Equal(t, []string{"main"}, found.Column(t, "hits", "ref"))
	}
}

func TestClusterSearchSeesEverySaveThatHasAnswered(t *testing.T) {
	s := newScene(t)
	s.seed(files{"a.txt": "first"})
	s.branch("fix#1")
	nodes := s.everywhere()
	for i := range 30 {
		word, ref := fmt.Sprint("word", i), []string{"main", "fix#1"}[i%2]
		nodes[i%len(nodes)].With("If-Match", "*").Put(s.File("a.txt")+"?ref="+url.QueryEscape(ref), word).Want(t, http.StatusOK)
		found := search(t, nodes[(i+1)%len(nodes)], url.Values{"q": {word + " ref:" + ref}, "repo": {s.FullName()}})
		require.Equal(t, []string{ref}, found.Column(t, "hits", "ref"))
	}
	s.wantHits("word29")
	s.admin.Delete(s.At("branches", "fix#1")).Want(t, http.StatusNoContent)
	s.wantHits("word29 ref:fix#1")
}

func TestSearchReadsDocuments(t *testing.T) {
	s := newScene(t)
	read := func(name string) string {
		content, err := os.ReadFile("../../../index/extract/testdata/" + name)
		require.NoError(t, err)
		return string(content)
	}
	s.seed(files{".gitattributes": "*.xlsx filter=lfs"})
	for path, content := range (files{"a.docx": read("letter.docx"), "b.xlsx": read("rates.xlsx"), "torn.docx": read("letter.docx")[:3000]}) {
		s.ana.Put(s.File(path), content).Want(t, http.StatusCreated)
	}
	require.Contains(t, s.git("show", "main:b.xlsx"), "oid sha256:")
	s.wantHits("mortgage", "a.docx", "b.xlsx")
	s.wantHits("torn", "torn.docx")
}

func TestSearchTellsNothingOfOtherTenants(t *testing.T) {
	ours := newScene(t)
	theirs := sceneOn(t, ours.cluster)
	ours.seed(files{"plan.txt": "budget"})
	ask := func() (answers []string) {
		for _, text := range []string{"budget", "budg*", "takeovre", "mergr", "-absent", "repo:" + theirs.FullName()} {
			answers = append(answers, search(t, ours.bob, url.Values{"q": {text}, "facets": {"true"}}).Text())
		}
		return answers
	}
	before := ask()
	theirs.seed(files{"secret/merger.md": "budget takeover", "plan.txt": "budget"})
	require.Equal(t, "takeover", search(t, theirs.bob, url.Values{"q": {"takeovre"}}).Field(t, "suggestion"))
	require.Equal(t, before, ask())
	ours.bob.Get(theirs.At("usages", "plan.txt")).Want(t, http.StatusNotFound)
}

func TestAnIndexIsWatchedAndRebuiltThroughAnotherNode(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{})
	s := sceneOn(t, c)
	s.seed(files{"a.txt": "pelican", "b.md": "See a.txt"})
	var listed struct {
		Nodes []struct {
			Name  string
			Index struct {
				State string
				Files int
			}
		}
	}
	awaitAll := func() {
		for deadline, current := time.Now().Add(tc.Patience()), 0; current < len(c.Nodes); time.Sleep(10 * time.Millisecond) {
			require.True(t, time.Now().Before(deadline), "%v", listed)
			listed.Nodes, current = nil, 0
			s.admin.Get(api+"/search/nodes").Want(t, http.StatusOK).JSON(t, &listed)
			for _, n := range listed.Nodes {
				if n.Index.State == "current" && n.Index.Files == 2 {
					current++
				}
			}
		}
	}
	awaitAll()
	s.ana.Post(api+"/search/rebuild", nil).Want(t, http.StatusForbidden)
	other := listed.Nodes[1].Name
	require.Equal(t, "["+other+"]", s.admin.On(0).Post(api+"/search/rebuild?node="+other, nil).Want(t, http.StatusAccepted).Field(t, "nodes"))
	s.wantHits("pelican", "a.txt")
	awaitAll()
	require.Equal(t, 1, strings.Count(c.Output(), "an operator asked for it"))
	require.Equal(t, []string{"b.md"}, s.bob.Get(s.At("usages", "a.txt")).Want(t, http.StatusOK).Column(t, "usages", "path"))
}
