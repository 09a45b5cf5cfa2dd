package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func writeWork(t *testing.T, work string, all files) {
	t.Helper()
	for name, content := range all {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(work, name)), 0o750))
		require.NoError(t, os.WriteFile(filepath.Join(work, name), []byte(content), 0o600))
	}
}

func (s *scene) scratchFiles() []string {
	found, err := filepath.Glob(filepath.Join(s.Dir, "cairn", "scratch", "*"))
	require.NoError(s.t, err)
	return found
}

// saveLikeOffice takes each step on the other node, and checks that the file stays locked.
func (s *scene) saveLikeOffice(d drive, name, owner, next, previous, content string) {
	s.t.Helper()
	token, old := d.lock(name), d.get(name).Text()
	held, path := d.holding(token).with("Overwrite", "F"), s.admin.Get(s.Path+"/locks").Column(s.t, "locks", "path")[0]
	for i, step := range []func(d drive){
		func(drive) { d.put(owner, "ana").Want(s.t, http.StatusCreated) },
		func(drive) { d.on(1).put(next, content).Want(s.t, http.StatusCreated) },
		func(d drive) { d.colour(next, "new").Want(s.t, http.StatusMultiStatus) },
		func(d drive) { d.move(name, previous).Want(s.t, http.StatusCreated) },
		func(d drive) {
			d.get(name).Want(s.t, http.StatusNotFound)
			d.wantBytes(previous, old)
			s.wantFile(path, old)
			s.drive(s.bob).wantBytes(path, old)
		},
		func(d drive) { d.move(next, name).Want(s.t, http.StatusCreated) },
		func(d drive) { d.remove(previous).Want(s.t, http.StatusNoContent) },
		func(d drive) { d.remove(owner).Want(s.t, http.StatusNoContent) },
	} {
		step(held.on(i))
		wantLocked(s.t, s.save(s.bob, path, "*", "bob's"), s.ana)
	}
	d.on(1).unlock(name, token).Want(s.t, http.StatusNoContent)
}

func TestClusterOfficeSaveKeepsHistoryLockAndNotes(t *testing.T) {
	s := newScene(t)
	d := s.drive(s.ana)
	s.create("a.docx", "first")
	s.ana.Patch(s.At("notes", "a.docx"), object{"add_tags": []string{"final"}}).Want(t, http.StatusOK)
	events := s.bob.Events(t, s.Path+"/events")
	s.saveLikeOffice(d, "a.docx", "~$a.docx", "t1.tmp", "t2.tmp", "second")
	s.saveLikeOffice(d, "a.docx", "~$a.docx", "5A3F01BC", "0e9d77a2", strings.Repeat("third ", 400_000))
	s.saveLikeOffice(d, "a.docx", ".~lock.a.docx#", "~WRD0001.TMP", "~WRL0002.tmp", "fourth")
	s.saveLikeOffice(d, "a.docx", "._a.docx", "t1.tmp", "t2.tmp", "fourth")
	require.Equal(t, []string{"lock.acquire a.docx", "file.update a.docx", "lock.release a.docx"}, gist(events.Take(t, 3)...))
	require.Equal(t, []string{"Create a.docx", "Update a.docx", "Update a.docx", "Update a.docx"}, s.subjects())
	require.Equal(t, "new", d.stat("a.docx").Colour)

	// A program that takes no lock commits its temporary file, and the document still keeps its notes.
	d.put("lu1.tmp", "fifth").Want(t, http.StatusCreated)
	d.colour("lu1.tmp", "unlocked").Want(t, http.StatusMultiStatus)
	d.move("lu1.tmp", "a.docx").Want(t, http.StatusNoContent)
	require.Equal(t, "[final]", s.bob.Get(s.At("notes", "a.docx")).Field(t, "tags"))
	require.Len(t, s.bob.Get(s.At("history", "a.docx")).Column(t, "commits", "id"), 5)
	s.wantFile("a.docx", "fifth")
	d.wantNames("", "a.docx")
	s.wantLocks()
	require.Empty(t, s.scratchFiles())
	s.fsck()
}

func TestClusterLitterWorksAndNeverEntersHistory(t *testing.T) {
	s := newScene(t)
	s.seed(files{"d/a.txt": "a", "old/.DS_Store": "came through another door"})
	d, litter := s.drive(s.ana), []string{"~$a.txt", ".~lock.a.txt#", "._a.txt", ".DS_Store"}
	s.writesNothing(func() {
		for _, name := range litter {
			d.put("d/"+name, "ana's").Want(t, http.StatusCreated)
			s.drive(s.bob).put("d/"+name, name).Want(t, http.StatusNoContent)
		}
	})
	d.copy("d", "e").Want(t, http.StatusCreated)
	d.move("d", "f").Want(t, http.StatusCreated)
	d.remove("e").Want(t, http.StatusNoContent)
	s.git("gc", "-q", "--prune=now")
	d.wantNames("f", append(litter, "a.txt")...)
	d.wantBytes("f/._a.txt", "._a.txt")
	require.Equal(t, "DS", d.with("Range", "bytes=1-2").get("f/.DS_Store").Want(t, http.StatusPartialContent).Text())
	s.wantTree("f", "a.txt")
	d.move("f/~$a.txt", "kept").Want(t, http.StatusCreated)
	s.wantFile("kept", "~$a.txt")
	d.put("old/.DS_Store", "saved").Want(t, http.StatusNoContent)
	s.wantFile("old/.DS_Store", "saved")
	d.remove("f").Want(t, http.StatusNoContent)
	require.Empty(t, s.scratchFiles())
}

func TestClusterTemporaryNamesAreScratchOnlyBesideALock(t *testing.T) {
	s := newScene(t)
	s.seed(files{"d/a.txt": "a", "d/known.tmp": "k", "d/sub/b.txt": "b"})
	d, bob := s.drive(s.ana), s.drive(s.bob)
	d.put("d/before.tmp", "x").Want(t, http.StatusCreated)
	token := d.lock("d/a.txt")
	for _, name := range []string{"d/t.tmp", "d/deadbeef", "d/deadbeef1", "d/deadbeeg", "d/known.tmp", "d/sub/t.tmp", "t.tmp"} {
		require.Less(t, d.put(name, name).Status, 300)
	}
	bob.put("d/bob.tmp", "x").Want(t, http.StatusCreated)
	require.Equal(t, s.ana.Name, wantProblem(t, bob.put("d/t.tmp", "x"), http.StatusLocked).Field(t, "owner"))
	committed := []string{"a.txt", "before.tmp", "bob.tmp", "deadbeef1", "deadbeeg", "known.tmp", "sub"}
	s.wantTree("d", committed...)
	for _, name := range []string{"d/known.tmp", "d/sub/t.tmp", "t.tmp"} {
		s.wantFile(name, name)
	}
	d.unlock("d/a.txt", token).Want(t, http.StatusNoContent)
	s.wantTree("d", append(committed, "t.tmp", "deadbeef")...)
	s.wantFile("d/deadbeef", "d/deadbeef")
	require.Empty(t, s.scratchFiles())
}

func TestClusterLeftOverFilesAreCommitted(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{})
	for name, end := range map[string]func(s *scene, d drive, token string){
		"unlocked": func(s *scene, d drive, token string) { d.unlock("a.docx", token).Want(s.t, http.StatusNoContent) },
		"forced": func(s *scene, _ drive, _ string) {
			s.unlock(s.admin, "a.docx", "?force=true").Want(s.t, http.StatusNoContent)
		},
		"node killed and expired": func(s *scene, d drive, token string) {
			c.Nodes[0].Kill()
			d.on(1).holding(token).with("Timeout", "Second-1").do("LOCK", "a.docx", nil).Want(s.t, http.StatusOK)
			require.NoError(s.t, c.Nodes[0].Start())
			s.awaitFile("t2.tmp", "old")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := sceneOn(t, c)
			s.create("a.docx", "old")
			d := s.drive(s.ana)
			token := d.lock("a.docx")
			d.put("t1.tmp", "new").Want(t, http.StatusCreated)
			d.put("clash.tmp", "ana's").Want(t, http.StatusCreated)
			s.bob.Put(s.File("clash.tmp"), "bob's").Want(t, http.StatusCreated)
			d.holding(token).move("a.docx", "t2.tmp").Want(t, http.StatusCreated)
			end(s, d, token)
			for name, content := range (files{"t1.tmp": "new", "t2.tmp": "old", "clash.tmp": "bob's", "clash (2).tmp": "ana's"}) {
				s.wantFile(name, content)
			}
			left := []string{"t1.tmp", "t2.tmp", "clash.tmp", "clash (2).tmp"}
			if name == "unlocked" { // only then has the program meant its move
				d.wantNames("", left...)
				require.Equal(t, []string{s.ana.Name, s.ana.Name}, s.bob.Get(s.At("history", "t2.tmp")).Column(t, "commits", "author"))
			} else {
				d.wantNames("", append(left, "a.docx")...)
				s.wantFile("a.docx", "old")
				require.Len(t, s.bob.Get(s.At("history", "a.docx")).Column(t, "commits", "id"), 1)
			}
			s.fsck()
		})
	}
}

func TestScratchFilesSurviveBackup(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{Nodes: 1}))
	d := s.drive(s.ana)
	token := d.lock("a.docx")
	d.put("t.tmp", "unsaved").Want(t, http.StatusCreated)
	d.colour("t.tmp", "red").Want(t, http.StatusMultiStatus)
	backup, restored := filepath.Join(t.TempDir(), "backup"), tc.New(t, tc.Options{Nodes: 1})
	for _, args := range [][]string{{"backup", "--git-dir", s.cluster.Path(), backup}, {"restore", "--git-dir", restored.Path(), backup}} {
		out, err := cairn(t, args...)
		require.NoError(t, err, out)
	}
	require.NoError(t, restored.StartAll())
	d.Client = d.Via(restored.Nodes[0].URL)
	d.unlock("a.docx", token).Want(t, http.StatusNoContent)
	require.Equal(t, "unsaved", d.Get(s.File("t.tmp")).Text())
	require.Equal(t, "red", d.stat("t.tmp").Colour)
}
