package doors

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func atEachDoor(t *testing.T, test func(t *testing.T, d door, ana, bob seat)) {
	for _, d := range doors {
		t.Run(d.name, func(t *testing.T) {
			ana, bob := seats(t)
			test(t, d, ana, bob)
		})
	}
}

func TestNamesAreKeptExactly(t *testing.T) {
	atEachDoor(t, func(t *testing.T, d door, anas, bobs seat) {
		top := []string{".gitattributes", "a%m.txt", "a%3Ab", "a:b", "a+b", "a b", "a#b", "a?b", "dir.", "dir "}
		paths := append([]string{"dir./a.txt", "dir /a.txt"}, top[1:8]...)
		ana, bob, witness := d.enter(anas), d.enter(bobs), rest{seat: bobs}
		for _, path := range paths {
			require.NoError(t, ana.save(path, "in "+path))
		}
		for _, v := range []visitor{witness, bob} {
			require.ElementsMatch(t, top, v.list(""))
			require.Equal(t, []string{"a.txt"}, v.list("dir "))
			for _, path := range paths {
				require.Equal(t, "in "+path, v.read(path))
			}
		}
		if !d.locks {
			ana = rest{seat: anas}
		}
		for _, path := range paths {
			require.NoError(t, ana.(locker).lock(path))
			require.Equal(t, []string{path}, bobs.user.Get(bobs.repo.Path+"/locks").Column(t, "locks", "path"))
			require.ErrorContains(t, bob.save(path, "past the lock"), common.ana.Name)
			ana.(locker).unlock(path)
		}
	})
}

func TestTwoSpellingsAreOneName(t *testing.T) {
	const stored, other = "e\u0301/a\u0307.txt", "\u00e9/\u0227.txt"
	atEachDoor(t, func(t *testing.T, d door, anas, bobs seat) {
		require.NoError(t, newClone(anas, false).save(stored, "pushed"))
		bob, script := d.enter(bobs), rest{seat: anas}
		require.NoError(t, script.lock(stored))
		holds(t, other, bob)
		script.unlock(other)
		if d.locks {
			ana := d.enter(anas).(locker)
			require.NoError(t, ana.lock(other))
			holds(t, stored, rest{seat: bobs})
			ana.unlock(other)
		}

		// A push cannot be respelt, since its commit would change.
		if d.name == "git" || d.name == "lfs" {
			require.ErrorContains(t, bob.save(other, "twin"), "another spelling")
		} else {
			require.Equal(t, "pushed", bob.read(other))
			require.NoError(t, bob.save(other, "saved"))
			require.Equal(t, "saved", script.read(stored))
		}
		for _, v := range []visitor{script, bob} {
			require.ElementsMatch(t, []string{".gitattributes", "e\u0301"}, v.list(""))
			require.Equal(t, []string{"a\u0307.txt"}, v.list("e\u0301"))
		}
	})
}

func TestBranchNames(t *testing.T) {
	atEachDoor(t, func(t *testing.T, d door, anas, bobs seat) {
		onMain := rest{seat: anas}
		for _, branch := range []string{"feature/1", "期日", "fix#1"} {
			anas.user.Post(anas.repo.Path+"/branches", tc.Object{"name": branch}).Want(t, http.StatusCreated)
			anas.branch, bobs.branch = branch, branch
			bob, script := d.enter(bobs), rest{seat: anas}
			require.NoError(t, bob.save("a.txt", branch))
			require.Equal(t, branch, script.read("a.txt"))
			require.NoError(t, script.lock("a.txt"))
			holds(t, "a.txt", bob)
			script.unlock("a.txt")
			require.ElementsMatch(t, []string{".gitattributes", "a.txt"}, bob.list(""))
		}
		require.Equal(t, []string{".gitattributes"}, onMain.list(""))
	})
}

func TestATrackedNameIsInLFSWhicheverDoorSavesIt(t *testing.T) {
	atEachDoor(t, func(t *testing.T, d door, anas, bobs seat) {
		var saver visitor = rest{seat: anas}
		if d.name != "git" {
			saver = d.enter(anas)
		}
		require.NoError(t, saver.save("a b.bin", "real bytes"))
		for _, reader := range doors {
			require.Equal(t, reader.seen("a b.bin", "real bytes"), reader.enter(bobs).read("a b.bin"), reader.name)
		}
	})
}
