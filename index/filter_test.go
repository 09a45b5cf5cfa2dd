package index

import (
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/gittest"
)

var bob = repo.Actor{Name: "bob"}

// furnish makes two repositories whose files all have the word "word".
func (n *node) furnish() []repo.Name {
	r := n.create("rules", files{"top.md": "word", "My Docs/a.TXT": "word", "src/b.drl": "word", "src/sub/c.drl": "word", "old/src/d.md": "word"})
	n.putOn(r, "", bob, files{"src/b.drl": "word again"})
	at := n.headOf(r).repo()
	for path, tag := range map[string]string{"top.md": "Needs review", "src": "core"} {
		_, err := at.Describe(n.Context(), repo.Subject{Path: path, User: "ana"}, repo.Description{AddTags: []string{tag}})
		require.NoError(n, err)
	}
	_, err := at.Lock(n.Context(), repo.Claim{Path: "src/sub", User: "bob"}, time.Hour)
	require.NoError(n, err)

	work := gittest.Work(n, files{"e.md": "word"})
	gittest.Run(n, work, "commit", "--amend", "-m", "Old", "--author=Zoë Quist <zq@example.com>", "--date=2020-03-15T12:00:00Z")
	n.adopt(named("past"), work)
	return []repo.Name{r, named("past")}
}

func TestFilters(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	names := n.furnish()
	for query, want := range map[string]string{
		"repo:past": "e.md", "repo:acme/past word": "e.md", "repo:other/past": "", "-repo:rules": "e.md", "repo:past repo:rules type:md": "top.md d.md e.md",
		"path:src": "b.drl c.drl d.md", "path:/src/": "b.drl c.drl", `path:"/my docs/"`: "a.TXT", "path:/src/*.drl -path:sub": "b.drl", "path:*.dr": "",
		"type:txt": "a.TXT", "TYPE:.drl type:txt": "a.TXT b.drl c.drl", "again type:drl": "b.drl", "again OR type:txt": "a.TXT b.drl",
		"tag:core": "b.drl c.drl", `tag:"needs review"`: "top.md", "tag:core tag:absent": "",
		"locked:true": "c.drl", "locked:bob": "c.drl", "locked:ana": "", "locked:false type:drl": "b.drl",
		"author:bob": "b.drl", "author:zoe": "e.md", `author:"Zoë Quist"`: "e.md", "author:zq@example.com author:bob": "b.drl e.md", "-author:ana": "b.drl e.md",
		"before:2021": "e.md", "before:2020-03-15": "", "after:2020-03-15 before:2020-03-16": "e.md", "date:2020-03": "e.md", "date:2020-04": "",
		"after:2020-03-15T13:30:00+01:00 type:md": "top.md d.md", "date:soon": "", "path:": "",
	} {
		var found []string
		for _, hit := range n.hits(query, names...) {
			found = append(found, filepath.Base(hit.Path))
		}
		require.ElementsMatch(t, strings.Fields(want), found, query)
	}
}

func TestAQuotedPathKeepsItsSpaces(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r := n.create("spaces", files{"a  b/two.txt": "some word", "a b/one.txt": "some word"})
	hits := n.hits(` path:"/a  b/"   "some  word"`, r)
	require.Len(t, hits, 1)
	require.Equal(t, "a  b/two.txt", hits[0].Path)
}

func TestFacetsCountWhatTheirFiltersFind(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	names := n.furnish()
	n.finds(n.create("secret", files{"hidden/z.key": "word"}), "word", "hidden/z.key")
	for query, want := range map[string]map[string]string{
		"word": {
			"repo": "acme/rules=5 acme/past=1", "path": "src=2 My Docs=1 old=1", "type": "md=3 drl=2 txt=1", "tag": "core=2 Needs review=1",
			"author": "ana=4 Zoë Quist=1 bob=1", "date": "day=5 week=5 month=5 year=5 older=1", "locked": "false=5 true=1",
		},
		"word path:/src/": {"path": "src/sub=1", "type": "drl=2"},
		"absent":          {"repo": "", "date": ""},
	} {
		facets := n.search(Query{Text: query, Repos: names, Facets: true, Page: Page{Limit: 1}}).Facets
		require.Len(t, facets, 7)
		for key, counts := range want {
			var got []string
			for _, v := range facets[key] {
				got = append(got, fmt.Sprintf("%s=%d", v.Value, v.Count))
				require.Len(t, n.hits(query+" "+v.Filter, names...), v.Count, v.Filter)
			}
			require.Equal(t, counts, strings.Join(got, " "), key)
		}
	}
	hit := n.search(Query{Text: "c.drl", Repos: names, Facets: true}).Hits[0]
	require.Equal(t, "ana [core] bob", fmt.Sprint(hit.Author, " ", hit.Tags, " ", hit.LockedBy))
}

func TestAuthorsAreThoseOfGitLog(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	r, work, random := named("r"), gittest.Work(t, files{"first": "x"}), rand.New(rand.NewSource(1))
	branches := []string{"main", "b1", "b2"}
	gittest.Run(t, work, "branch", "b1")
	gittest.Run(t, work, "branch", "b2")
	n.adopt(r, work)
	for i := range 40 {
		branch, author := branches[random.Intn(3)], fmt.Sprintf("--author=a%d <a@example.com>", i)
		gittest.Run(t, work, "checkout", "-q", branch)
		if random.Intn(4) == 0 {
			gittest.Run(t, work, "merge", "-q", "--no-edit", "-Xtheirs", branches[random.Intn(3)])
		} else {
			// So few contents that files often change back.
			require.NoError(t, os.WriteFile(filepath.Join(work, fmt.Sprint("f", random.Intn(4))), []byte{byte('a' + random.Intn(2))}, 0o600))
			gittest.Run(t, work, "add", ".")
			gittest.Run(t, work, "commit", "-q", "--allow-empty", "-m", "Edit", author)
		}
		if i%4 != 3 {
			continue
		}
		gittest.Run(t, work, "push", "-q", n.folder(r), branch)
		_, err := n.headOf(r).repo().Survey(t.Context())
		require.NoError(t, err)
		hits := n.search(Query{Text: "path:f", Ref: branch, Repos: []repo.Name{r}, Facets: true}).Hits
		require.NotEmpty(t, hits)
		for _, hit := range hits {
			require.Equal(t, gittest.Run(t, work, "log", "-1", "--format=%an", "--", hit.Path), hit.Author, "%s at step %d", hit.Path, i)
		}
	}
}

func TestBranchesShareWhatIsTheSame(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	content := files{}
	for i := range 50 {
		content[fmt.Sprintf("d/f%d", i)] = fmt.Sprint("common ", i)
	}
	r := n.create("r", content)
	first := n.headOf(r).Commit.String()
	n.finds(r, "f1", "d/f1")
	for i := range 100 {
		branch := fmt.Sprint("feature/期日#", i)
		n.branch(r, branch)
		n.putOn(r, branch, ana, files{"d/f1": fmt.Sprintf("changed b%d", i)})
		require.Len(t, n.hits("common ref:"+branch, r), 49)
		hits := n.hits(fmt.Sprintf("changed b%d ref:%s", i, branch), r)
		require.Len(t, hits, 1)
		require.Equal(t, branch, hits[0].Ref)
	}
	require.Equal(t, 150, n.documents(n.idOf(r)))
	n.finds(r, "changed", "")
	n.finds(r, "changed ref:absent", "")
	n.finds(r, "b1 OR b2 OR b3 ref:feature/期日#1 ref:feature/期日#2", "d/f1 d/f1")

	n.commit(r, repo.Change{Op: repo.Move, From: "d", Path: "moved"})
	n.finds(r, "f7", "moved/f7")
	n.finds(r, "f7 ref:"+first, "d/f7")
	require.Equal(t, 150, n.documents(n.idOf(r)), "a move reads nothing")
}

func TestARefIsChargedForWhatItKeeps(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	content := files{}
	for i := range 10 * nodeFiles {
		content[fmt.Sprint("f", i)] = "old"
	}
	r := n.create("r", content)
	n.finds(r, "f1", "f1")
	n.branch(r, "side")
	n.putOn(r, "side", ana, files{"f1": "new"})
	n.finds(r, "new ref:side", "f1")
	n.put(r, files{"f100": "new", "f200": "new"})
	n.finds(r, "new", "f100 f200")

	s := n.indexer().shelf(n.idOf(r))
	require.NoError(t, s.turn.enter(t.Context()))
	require.Equal(t, 3*nodeFiles, s.refs["side"].own, "its own node, and two that the default branch has left")
	s.refs["side"].own = maxRefFiles + 1
	s.makeRoom(s.main)
	require.Len(t, s.refs, 1)
	s.turn.leave()
	n.finds(r, "new ref:side", "f1")
}
