package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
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
