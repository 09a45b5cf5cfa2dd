package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
	"github.com/cairnrepo/cairn/repo/journal"
)

func (n node) backup() string {
	dest := filepath.Join(n.t.TempDir(), "backup")
	report, err := Backup(n.t.Context(), n.root, dest, anyRecords)
	require.NoError(n.t, err)
	require.Empty(n.t, report.Problems)
	return dest
}

func restoredNode(t *testing.T, backup string) node {
	root := t.TempDir()
	report, err := RestoreBackup(t.Context(), backup, root, RestoreOptions{Checks: anyRecords})
	require.NoError(t, err)
	require.Empty(t, report.Problems)
	return openNode(t, root)
}

func TestRestoreKeepsAllButTheEpoch(t *testing.T) {
	n := variedRepo(t)
	require.NoError(t, n.CreateTenant("empty"))
	_, err := n.now().Repo().Lock(t.Context(), Claim{Path: "late", User: "omar"}, time.Hour)
	require.NoError(t, err)
	_, err = n.Create(t.Context(), Name{"acme", "old"})
	require.NoError(t, err)
	require.NoError(t, n.Delete(t.Context(), Name{"acme", "old"}, "ana"))
	require.NoError(t, os.WriteFile(filepath.Join(n.bare(), "hooks", "update"), []byte("#!/bin/sh\n"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(n.bare(), "refs", "heads", "other.lock"), nil, 0o600))
	foreign := filepath.Join(n.now().Repo().journalsPath(), "0")
	require.NoError(t, os.Mkdir(foreign, 0o700))
	segment, err := journal.Encode(&journal.Record{Identity: &journal.Identity{ID: "x", Home: "a/copy.git"}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(foreign, "1"), segment, 0o600))
	require.NoError(t, n.now().Drafts("ana").Keep(Draft{ID: "tab", Path: "new.txt"}, strings.NewReader("typed")))
	n.tag("", "late", "kept")

	restored := restoredNode(t, n.backup())
	draft, err := restored.now().Drafts("ana").Read("tab")
	require.NoError(t, err)
	require.Equal(t, "typed", string(draft))
	require.Equal(t, map[string]string{"kept": "late"}, restored.tagged(""))
	require.Equal(t, n.cluster, restored.cluster)
	require.Equal(t, n.now().ID(), restored.now().ID())
	require.NotEqual(t, n.now().Epoch(), restored.now().Epoch())
	require.Equal(t, n.events(), restored.events())
	require.Equal(t, n.git("for-each-ref"), restored.git("for-each-ref"))
	_, err = restored.try(replace("late", "under the lock"))
	require.ErrorIs(t, err, ErrLocked)
	trash, err := n.Trash(t.Context(), "acme")
	require.NoError(t, err)
	restoredTrash, err := restored.Trash(t.Context(), "acme")
	require.NoError(t, err)
	require.Equal(t, trash, restoredTrash)
	require.DirExists(t, filepath.Join(restored.root, "empty"))
	require.NoFileExists(t, filepath.Join(restored.bare(), "refs", "heads", "other.lock"))
	hook, err := os.Stat(filepath.Join(restored.bare(), "hooks", "update"))
	require.NoError(t, err)
	require.NotZero(t, hook.Mode()&0o100)
	gittest.Fsck(t, restored.bare())
}

func TestBackupTakesInBorrowedObjects(t *testing.T) {
	work := gittest.Work(t, map[string]string{"a": "borrowed"})
	n := clonedRepo(t, work, "--reference", work)
	_, err := n.Create(t.Context(), Control)
	require.NoError(t, err)
	backup := n.backup()
	require.NoError(t, os.RemoveAll(work))
	require.Equal(t, "borrowed", restoredNode(t, backup).read("", "a"))
}

// repeat runs step with 1, 2 and so on until the test ends, and counts those that are done.
func repeat(t *testing.T, step func(i int64) error) *atomic.Int64 {
	var done atomic.Int64
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		for t.Context().Err() == nil && assert.NoError(t, step(done.Load()+1)) {
			done.Add(1)
		}
	})
	return &done
}

func TestBackupAndVerifyBesideSavesUpkeepAndRenames(t *testing.T) {
	n, ctx := variedRepo(t), context.Background()
	wanderer, err := n.Create(ctx, Name{"acme", "w0"})
	require.NoError(t, err)
	_, err = wanderer.Repo().Commit(ctx, Save{Actor: Actor{Name: "ana"}, Changes: []Change{create("kept", "through every move")}})
	require.NoError(t, err)
	hot := n.now().Repo()
	saves := repeat(t, func(i int64) error {
		_, err := hot.Commit(ctx, Save{Actor: Actor{Name: "ana"}, Changes: []Change{replace("last", fmt.Sprint(i))}})
		if err == nil && i%16 == 0 { // far more often than upkeep would
			err = hot.Latest().journal.Compact(hot.Latest().state, n.ScratchDir())
		}
		return err
	})
	repacks := repeat(t, func(int64) error { // which, unlike upkeep, deletes packs without a delay
		time.Sleep(100 * time.Millisecond)
		_ = gittest.Command(n.bare(), "repack", "-adkq").Run() // it gives up if upkeep removes a pack under it
		return nil
	})
	moves := repeat(t, func(i int64) error {
		time.Sleep(20 * time.Millisecond)
		_, err := n.Rename(ctx, Name{"acme", fmt.Sprint("w", i-1)}, "between", "ana")
		err = errors.Join(err, n.Delete(ctx, Name{"acme", "between"}, "ana"))
		_, restoreErr := n.Restore(ctx, "acme", wanderer.ID(), fmt.Sprint("w", i), "ana")
		return errors.Join(err, restoreErr)
	})

	for round := 0; round < 4 || saves.Load() < 150 || repacks.Load() < 3 || moves.Load() < 3; round++ {
		require.False(t, t.Failed())
		live, err := Verify(ctx, n.root, anyRecords)
		require.NoError(t, err)
		require.Empty(t, live.Problems)
		require.Equal(t, 3, live.Repos)

		acknowledged := hot.Latest()
		restored := restoredNode(t, n.backup())
		restored.git("merge-base", "--is-ancestor", tip(acknowledged.state, "main").String(), "main")
		gittest.Fsck(t, restored.bare())
		events := restored.events()
		require.GreaterOrEqual(t, uint64(len(events)), acknowledged.Sequence())
		require.Equal(t, restored.git("rev-parse", "main"), events[len(events)-1].Commit)
		residents, err := restored.census(ctx, "acme")
		require.NoError(t, err)
		var ids []string
		for _, r := range residents {
			s, err := restored.snapshotAt(ctx, r.home)
			require.NoError(t, err)
			ids = append(ids, s.ID())
		}
		require.ElementsMatch(t, []string{acknowledged.ID(), wanderer.ID()}, ids)
	}
}

func TestRepositoriesThatSwapNamesDuringABackupKeepTheirJournals(t *testing.T) {
	n, first := variedRepo(t), Name{"acme", "first"}
	s, err := n.Create(t.Context(), first)
	require.NoError(t, err)
	firstID, loansID := s.ID(), n.now().ID()
	copied, err := inspect(filepath.Join(t.TempDir(), backupUnfinished))
	require.NoError(t, err)
	_, err = n.copyTo(t.Context(), copied, anyRecords.Records)
	require.NoError(t, err)
	residents, err := n.census(t.Context(), "acme")
	require.NoError(t, err)

	for _, move := range [][2]string{{"first", "spare"}, {"loans", "first"}, {"spare", "loans"}} {
		_, err := n.Rename(t.Context(), Name{"acme", move[0]}, move[1], "ana")
		require.NoError(t, err)
	}
	for _, r := range residents {
		_, err := n.copyResident(t.Context(), r, copied, anyRecords.Records)
		require.NoError(t, err)
	}
	require.NoError(t, seal(t.Context(), filepath.Dir(copied.root), manifest{}))

	restored := restoredNode(t, filepath.Dir(copied.root))
	require.Equal(t, loansID, restored.now().ID())
	events := restored.events()
	require.Equal(t, TopicRepoRename, events[len(events)-1].Topic)
	require.Equal(t, "archived", restored.read("", "early"))
	s, err = restored.Snapshot(t.Context(), first)
	require.NoError(t, err)
	require.Equal(t, firstID, s.ID())
}

func TestAnInterruptedBackupOrRestoreIsNeverTakenForWhole(t *testing.T) {
	n, dest, root := variedRepo(t), t.TempDir(), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Backup(ctx, n.root, dest, Checks{Records: func(*Repo, ObjectID) error {
		_, err := RestoreBackup(t.Context(), dest, root, RestoreOptions{Checks: anyRecords, Salvage: true})
		require.ErrorContains(t, err, "not a whole backup")
		cancel()
		return nil
	}})
	require.ErrorIs(t, err, context.Canceled)
	require.Len(t, treeListing(t, dest), 1)

	ctx, cancel = context.WithCancel(t.Context())
	_, err = RestoreBackup(ctx, n.backup(), root, RestoreOptions{Checks: Checks{Records: func(*Repo, ObjectID) error {
		_, err := Open(root, Options{})
		require.Error(t, err)
		_, err = Verify(t.Context(), root, anyRecords)
		require.ErrorContains(t, err, "has not finished")
		cancel()
		return nil
	}}})
	require.ErrorIs(t, err, context.Canceled)
	require.Len(t, treeListing(t, root), 1)
}

func TestBackupAndRestoreWriteOnlyToAnEmptyFolder(t *testing.T) {
	n, cluttered := variedRepo(t), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(cluttered, "notes"), nil, 0o600))
	backup, before := n.backup(), treeListing(t, n.root)
	for path, want := range map[string]string{n.root: "in use", n.root + "/new/deep": "in use", cluttered: "not empty", backup: "not empty"} {
		_, err := Backup(t.Context(), n.root, path, anyRecords)
		require.ErrorContains(t, err, want)
		_, err = RestoreBackup(t.Context(), backup, path, RestoreOptions{Checks: anyRecords})
		require.ErrorContains(t, err, want)
	}
	require.Equal(t, before, treeListing(t, n.root))
}

func TestADamagedBackupIsRestoredOnlyAsSalvage(t *testing.T) {
	n, root := variedRepo(t), t.TempDir()
	backup := n.backup()
	require.NoError(t, os.Remove(filepath.Join(backup, backupData, "acme/loans.git/description")))
	overwrite(t, filepath.Join(backup, backupData, "acme/loans.git/info/exclude"), flipLast)
	want := []Problem{
		{"acme/loans.git/description", "it is missing from the backup", fixBackup},
		{"acme/loans.git/info/exclude", "it has changed since the backup was made", fixBackup},
	}
	report, err := VerifyBackup(t.Context(), backup, anyRecords)
	require.NoError(t, err)
	require.Equal(t, want, report.Problems)

	report, err = RestoreBackup(t.Context(), backup, root, RestoreOptions{Checks: anyRecords})
	require.ErrorIs(t, err, ErrDamaged)
	require.Equal(t, want, report.Problems)
	require.Len(t, treeListing(t, root), 1)

	report, err = RestoreBackup(t.Context(), backup, root, RestoreOptions{Checks: anyRecords, Salvage: true})
	require.NoError(t, err)
	require.Equal(t, want, report.Problems)
	require.Equal(t, "archived", openNode(t, root).read("", "early"))
}

func TestABackupOfDamagedDataIsKeptAndReported(t *testing.T) {
	n, dest := variedRepo(t), t.TempDir()
	overwrite(t, n.packOfSave(0), flipLast)
	report, err := Backup(t.Context(), n.root, dest, anyRecords)
	require.NoError(t, err)
	require.Len(t, report.Problems, 1)
	restored, err := RestoreBackup(t.Context(), dest, t.TempDir(), RestoreOptions{Checks: anyRecords})
	require.NoError(t, err)
	require.Equal(t, report.Problems, restored.Problems)
}
