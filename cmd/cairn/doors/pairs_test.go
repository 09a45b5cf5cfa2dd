package doors

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
	"github.com/cairnrepo/cairn/web/client"
)

// seen is what a door shows of a file's content: git without LFS has only the pointer of a tracked one.
func (d door) seen(path, content string) string {
	if d.name == "git" && strings.HasSuffix(path, ".bin") {
		return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(content)), len(content))
	}
	return content
}

// holds checks that a lock of ana's stops a visitor, and that they are told whose it is.
func holds(t *testing.T, path string, v visitor) {
	t.Helper()
	require.ErrorContains(t, v.save(path, "past the lock"), common.ana.Name)
	if v, ok := v.(locker); ok {
		require.ErrorContains(t, v.lock(path), common.ana.Name)
		require.Equal(t, []string{common.ana.Name}, v.holders(path))
	}
}

// Ana comes through the first door on one node, and bob through the second on the other.
func TestEachPairOfDoors(t *testing.T) {
	for _, first := range doors {
		for _, second := range doors {
			t.Run(first.name+"-"+second.name, func(t *testing.T) {
				anas, bobs := seats(t)
				path := "rules/rate.txt"
				if first.name == "lfs" && second.name != "git" || second.name == "lfs" && first.name != "git" {
					path = "rules/rate.bin"
				}
				ana, bob := first.enter(anas), second.enter(bobs)
				require.NoError(t, ana.save(path, "created"))
				require.Equal(t, "created", bob.read(path))

				if first.locks {
					require.NoError(t, ana.(locker).lock(path))
					holds(t, path, bob)
					require.Equal(t, "created", ana.read(path))
				}
				var before client.Position
				bobs.user.Get(bobs.repo.Path).JSON(t, &before)
				require.NoError(t, ana.save(path, "an aubergine\r\n"))
				require.Equal(t, "an aubergine\r\n", bob.read(path))
				event, hits := bobs.news(bob, before, "aubergine")
				require.Equal(t, []string{"cairn.content.file.v1.update", path, common.ana.Name}, []string{event.Topic, event.Path, event.Actor})
				require.Equal(t, gittest.Run(t, anas.repo.Dir, "rev-parse", "main"), event.Commit)
				require.Equal(t, []string{path}, hits)

				if first.locks {
					require.ErrorContains(t, bob.save(path, "after her save"), common.ana.Name)
					ana.(locker).unlock(path)
				}
				require.NoError(t, bob.save(path, "bob's turn"))
				require.Equal(t, "bob's turn", ana.read(path))
				require.Equal(t, []string{"update", "update", "create"}, anas.user.Get(anas.at("history", path)).Column(t, "commits", "change"))
				gittest.Fsck(t, anas.repo.Dir)
			})
		}
	}
}

// news returns the next event and the hits for a word, on the seat's node. Doors that have neither use REST.
func (s seat) news(v visitor, after client.Position, word string) (event client.Event, hits []string) {
	var results client.Results
	if c, ok := v.(commandLine); ok {
		c.shell.JSON(&event, "watch", s.repo.FullName(), "--after", fmt.Sprint(after.Sequence), "-n", "1")
		c.shell.JSON(&results, "search", word, "--repo", s.repo.FullName())
	} else {
		stream := s.user.Events(s.t, fmt.Sprint(s.repo.Path, "/events?after=", after.Sequence))
		defer stream.Close()
		tc.Response{Body: []byte(stream.Next(s.t).Data)}.JSON(s.t, &event)
		query := url.Values{"q": {word}, "repo": {s.repo.FullName()}}
		s.user.Get(tc.API+"/search?"+query.Encode()).Want(s.t, http.StatusOK).JSON(s.t, &results)
	}
	if results.Behind {
		return s.news(v, after, word)
	}
	for _, hit := range results.Hits {
		hits = append(hits, hit.Path)
	}
	return event, hits
}
