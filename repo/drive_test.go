package repo

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

// plainDisk is what a drive must look like to one user: each path's bytes and colour.
type plainDisk map[string]plainFile

type plainFile struct{ content, colour string }

const plainFolder = "(folder)"

func (m plainDisk) hasFolderOf(at string) bool {
	return folderOf(at) == "" || m[folderOf(at)].content == plainFolder
}

func (m plainDisk) remove(at string) {
	maps.DeleteFunc(m, func(name string, _ plainFile) bool { return within(name, at) })
}

func (n node) drive(tokens ...string) Drive {
	d, err := n.now().Drive("", Visitor{Actor: Actor{Name: "ana"}, Tokens: tokens})
	require.NoError(n.t, err)
	return d
}

func (n node) readDrive() plainDisk {
	d, found := n.drive(), plainDisk{}
	top, err := d.Find("")
	require.NoError(n.t, err)
	for folders := []Item{top}; len(folders) > 0; folders = folders[1:] {
		items, err := d.List(folders[0])
		require.NoError(n.t, err)
		for _, item := range items {
			require.NotContains(n.t, found, item.Path)
			file := plainFile{plainFolder, d.Properties(item)["colour"]}
			if item.IsFolder() {
				folders = append(folders, item)
			} else {
				_, content, err := d.Open(n.t.Context(), item.Path)
				require.NoError(n.t, err)
				data, err := io.ReadAll(content)
				require.NoError(n.t, err)
				require.NoError(n.t, content.Close())
				require.Len(n.t, data, int(item.Size))
				file.content = string(data)
			}
			found[item.Path] = file
		}
	}
	return found
}

// Whatever is scratch at the time, a drive behaves as a plain disk does, and in the end all but its litter is in history.
func TestDriveBehavesLikeAPlainDisk(t *testing.T) {
	random, ctx := rand.New(rand.NewPCG(testSeed(t), 0)), t.Context()
	a := emptyRepo(t)
	nodes, model := []node{a, openNode(t, a.root)}, plainDisk{}
	pick := func(names ...string) string { return names[random.IntN(len(names))] }
	anyPath := func() string {
		if random.IntN(6) == 0 {
			return pick("d", "e", "d/e")
		}
		return path.Join(pick("", "", "d", "d", "e", "d/e"), pick("a", "b", "t.tmp", "u.tmp", "0123abcd", "._a"))
	}
	var log []string
	movedAside := map[string]bool{}
	defer func() {
		if t.Failed() {
			t.Log(strings.Join(log[max(len(log)-25, 0):], "\n"))
		}
	}()
	for step := range 800 {
		n, at, to, text := nodes[step%2], anyPath(), anyPath(), fmt.Sprint(step)
		d, op := n.drive(), pick("put", "put", "put", "move", "move", "move", "move", "copy", "mkdir", "delete", "colour", "lock", "lock", "unlock")
		old, exists := model[at]
		log = append(log, fmt.Sprint(step, " ", op, " ", at, " ", to))
		var err error
		allowed := exists
		switch op {
		case "put":
			_, _, err = d.Put(ctx, at, DriveUpload{Body: strings.NewReader(text), Size: -1, Received: func() error { return nil }})
			if allowed = model.hasFolderOf(at) && old.content != plainFolder; allowed {
				if !exists && movedAside[path.Base(at)] { // it may be a document that keeps its colour through a save
					require.NoError(t, d.SetProperties(ctx, at, map[string]string{"colour": ""}, time.Time{}))
				}
				model[at] = plainFile{text, old.colour}
			}
		case "mkdir":
			at = pick("d", "e", "d/e")
			_, exists = model[at]
			if err, allowed = d.Mkdir(ctx, at), model.hasFolderOf(at) && !exists; allowed {
				model[at] = plainFile{content: plainFolder}
			}
		case "delete":
			err = d.Delete(ctx, at)
			model.remove(at)
		case "colour":
			if err = d.SetProperties(ctx, at, map[string]string{"colour": text}, time.Time{}); allowed {
				model[at] = plainFile{old.content, text}
			}
		case "move", "copy":
			if allowed = exists && model.hasFolderOf(to) && !within(at, to) && !within(to, at); allowed && old.colour == "" {
				// A scratch file with no colour would leave that of the file that it replaces.
				require.NoError(t, d.SetProperties(ctx, at, map[string]string{"colour": text}, time.Time{}))
				model[at] = plainFile{old.content, text}
			}
			if _, err = d.Transfer(ctx, Transfer{Op: Op(op), From: at, To: to, Overwrite: true}); allowed {
				model.remove(to)
				for name, file := range maps.Clone(model) {
					if within(name, at) {
						model[to+name[len(at):]] = file
					}
				}
				if op == "move" {
					model.remove(at)
					movedAside[path.Base(at)] = movedAside[path.Base(at)] || isTemporary(to)
				}
			}
		default:
			claim := Claim{Path: path.Join(pick("", "d", "e", "d/e"), "locked"), User: "ana"}
			if allowed = true; op == "lock" {
				_, err = d.view.repo.Lock(ctx, claim, time.Hour)
			} else {
				err = d.view.repo.Unlock(ctx, claim, false)
			}
		}
		require.Equal(t, allowed, err == nil, "%v", err)
		require.Equal(t, model, nodes[(step+1)%2].readDrive())
	}
	for _, h := range a.now().Holds(firstBranch, "") {
		require.NoError(t, a.now().Repo().Unlock(ctx, Claim{Path: h.Path, User: "ana"}, false))
	}
	require.Eventually(t, func() bool { return len(a.now().Repo().dueLeftovers()) == 0 }, time.Minute, time.Millisecond)
	require.Equal(t, model, a.readDrive())
	for name, file := range model {
		if file.content != plainFolder && !isLitter(name) {
			require.Equal(t, file.content, a.read("", name))
		}
	}
	gittest.Fsck(t, a.bare())
}

func TestLeftOverFileGoesToTheTopIfItsFolderIsLockedOrGone(t *testing.T) {
	n, ctx := emptyRepo(t), t.Context()
	n.save(create("d/a", "a"), create("e/a", "a"))
	r := n.now().Repo()
	for _, folder := range []string{"d", "e"} {
		_, err := r.Lock(ctx, Claim{Path: folder + "/a", User: "ana"}, time.Hour)
		require.NoError(t, err)
		_, _, err = n.drive().Put(ctx, folder+"/t.tmp", DriveUpload{Body: strings.NewReader(folder), Size: 1, Received: func() error { return nil }})
		require.NoError(t, err)
	}
	_, err := r.Lock(ctx, Claim{Path: "d", User: "bob", Force: true}, time.Hour)
	require.NoError(t, err)
	n.save(Change{Op: Delete, Path: "e"}, create("e", "a file now"))
	require.NoError(t, r.Unlock(ctx, Claim{Path: "e/a", User: "ana"}, false))
	require.Eventually(t, func() bool { return n.now().state.Scratch.Len() == 0 }, time.Minute, time.Millisecond)
	require.ElementsMatch(t, []string{"d", "e"}, []string{n.read("", "t (2).tmp"), n.read("", "t (3).tmp")})
}

func TestDocumentStaysIfItsProgramDiesWhileSaving(t *testing.T) {
	for _, locked := range []string{"a.docx", "~$a.docx"} {
		n, ctx := emptyRepo(t), t.Context()
		n.save(create("a.docx", "old"))
		h, _, err := n.drive().Lock(ctx, DriveLock{Path: locked, TTL: time.Hour})
		require.NoError(t, err)
		_, err = n.drive(h.ID).Transfer(ctx, Transfer{Op: Move, From: "a.docx", To: "t.tmp"})
		require.NoError(t, err)
		require.NoError(t, n.now().Repo().Unlock(ctx, Claim{Path: locked, User: "ana"}, false))
		require.Eventually(t, func() bool { return n.now().state.Scratch.Len() == 0 }, time.Minute, time.Millisecond)
		require.Equal(t, plainDisk{"a.docx": {content: "old"}, "t.tmp": {content: "old"}}, n.readDrive(), locked)
	}
}

func TestLitterGoesWithItsBranch(t *testing.T) {
	n, ctx := emptyRepo(t), t.Context()
	n.save(create("a", "a"))
	r := n.now().Repo()
	_, err := r.CreateBranch(ctx, "mai", firstBranch, Actor{Name: "ana"})
	require.NoError(t, err)
	for _, branch := range []string{"mai", firstBranch} {
		d, err := n.now().Drive(branch, Visitor{Actor: Actor{Name: "ana"}})
		require.NoError(t, err)
		_, _, err = d.Put(ctx, "~$a", DriveUpload{Body: strings.NewReader("ana"), Size: 3, Received: func() error { return nil }})
		require.NoError(t, err)
	}
	require.NoError(t, r.DeleteBranch(ctx, "mai", Actor{Name: "ana"}))
	require.Equal(t, 1, n.now().state.Scratch.Len())
	require.Contains(t, n.readDrive(), "~$a")
}

func TestUpkeepAndVerifyLookAfterScratchFiles(t *testing.T) {
	n := emptyRepo(t)
	_, _, err := n.drive().Put(t.Context(), "._a", DriveUpload{Body: strings.NewReader("kept"), Size: 4, Received: func() error { return nil }})
	require.NoError(t, err)
	r := n.now().Repo()
	kept, _ := scratchAt(r.Latest().state, firstBranch, "._a")
	for _, name := range []string{"orphan", "arriving"} {
		require.NoError(t, os.WriteFile(r.scratchFile(name), nil, 0o600))
	}
	for _, name := range []string{"orphan", kept.File} {
		require.NoError(t, os.Chtimes(r.scratchFile(name), time.Time{}, time.Now().Add(-2*scratchLife)))
	}
	require.NoError(t, r.sweepScratch())
	left, err := filepath.Glob(r.scratchFile("*"))
	require.NoError(t, err)
	require.ElementsMatch(t, []string{r.scratchFile("arriving"), r.scratchFile(kept.File)}, left)

	require.NoError(t, r.Latest().journal.Compact(r.Latest().state, n.ScratchDir()))
	require.Equal(t, plainDisk{"._a": {content: "kept"}}, openNode(t, n.root).readDrive())

	require.NoError(t, os.WriteFile(r.scratchFile(kept.File), []byte("kelp"), 0o600))
	report, err := n.verifyHome(t.Context(), loans.home(), nil)
	require.NoError(t, err)
	require.Len(t, report.Problems, 1)
}
