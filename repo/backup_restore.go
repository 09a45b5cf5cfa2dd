package repo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/mount"
)

// unfinishedRestore stands in for the cluster's file until a restore is
// complete. It is no JSON, so a node neither joins nor founds a cluster there.
const unfinishedRestore = "cairn restore has not finished here\n"

const restoreActor = "cairn restore"

// RestoreOptions say how to restore a backup.
type RestoreOptions struct {
	Checks
	// Salvage restores a backup even if files of it are missing or have changed.
	Salvage bool
}

// RestoreBackup makes the directory at path, which must be empty or absent, from a
// backup. Ids stay, and every journal gets a new epoch, because its sequence
// numbers will be used again. The report is that of checking the result. After
// an error the directory is empty again.
func RestoreBackup(ctx context.Context, backup, path string, opts RestoreOptions) (Report, error) {
	m, err := readManifest(backup, opts.ClusterID)
	if err == nil {
		err = mount.Check(path)
	}
	if err == nil {
		err = makeEmpty(path)
	}
	if err != nil {
		return Report{}, err
	}
	d, err := inspect(path)
	if err != nil {
		return Report{}, err
	}
	defer d.Close()
	if err := disk.Mkdir(d.ScratchDir()); err != nil {
		return Report{}, err
	}
	if err := disk.Publish(d.ScratchDir(), d.StatePath(clusterFileName), []byte(unfinishedRestore)); err != nil {
		return Report{}, fmt.Errorf("claim %s, which a node or another restore may have taken: %w", d.root, err)
	}
	report, err := d.restore(ctx, backup, m, opts)
	if err != nil {
		for _, folder := range m.Folders {
			if filepath.Dir(folder) == "." && folder != "." && folder != stateFolder {
				disk.Discard(filepath.Join(d.root, folder))
			}
		}
		disk.Discard(d.StatePath("")) // last, since it keeps nodes out
	}
	return report, err
}

func (d *Directory) restore(ctx context.Context, backup string, m manifest, opts RestoreOptions) (report Report, err error) {
	for _, folder := range m.Folders {
		if err := os.MkdirAll(filepath.Join(d.root, folder), disk.DirMode); err != nil {
			return report, err
		}
	}
	clusterPath, staged := d.StatePath(clusterFileName), d.scratchPath()
	report.Problems, err = m.check(ctx, backup, func(file backupFile, fill func(io.Writer) error) error {
		path := filepath.Join(d.root, file.Path)
		if path == clusterPath {
			path = staged
		}
		if err := disk.Stream(path, fill); err != nil || !file.Executable {
			return err
		}
		return os.Chmod(path, modeFor(true))
	})
	if err == nil && len(report.Problems) > 0 && !opts.Salvage {
		err = Errorf(ErrDamaged, "the backup is damaged, and nothing was restored")
	}
	if err == nil {
		err = m.flushFolders(d.root)
	}
	if err == nil {
		err = d.restartJournals(ctx)
	}
	if err == nil {
		err = d.eachResident(ctx, func(r resident) error { return d.folderOf(r).shelf().Rehint(ctx) })
	}
	if err != nil {
		return report, err
	}
	found, err := d.verify(ctx, opts.Records)
	if report.add(found); err != nil {
		return report, err
	}
	return report, errors.Join(disk.Rename(staged, clusterPath), disk.SyncDir(filepath.Dir(clusterPath)))
}

// restartJournals gives every journal a new epoch, and keeps it with its repository.
func (d *Directory) restartJournals(ctx context.Context) error {
	type stray struct {
		home    string
		journal journal.Journal
		state   *journal.State
	}
	var strays []stray
	placed := map[string]bool{}
	err := d.eachResident(ctx, func(res resident) error {
		r := d.folderOf(res)
		old, state, err := r.liveJournal()
		if old == "" {
			return err
		}
		j := journal.Journal(filepath.Join(r.journalsPath(), newID()))
		if err := r.replaceEpochs(old, j); err != nil {
			return err
		}
		switch {
		case state == nil: // the check that follows reports the damage
		case state.Identity.Home == res.home || arriving(state, res.home):
			placed[state.Identity.ID] = true
		case state.Identity.Move != nil:
			strays = append(strays, stray{res.home, j, state})
		}
		return nil
	})
	// A repository that was renamed during the backup is under its earlier name. A
	// node would take it for a copy, and start a new journal, but for a move that leads there.
	for _, s := range strays {
		if identity := s.state.Identity; err == nil && !placed[identity.ID] {
			placed[identity.ID] = true
			identity.Move = &journal.Move{From: identity.Home, To: s.home, Actor: restoreActor, Time: identity.Move.Time}
			err = appendIdentity(s.journal, s.state, identity)
		}
	}
	return err
}

// replaceEpochs renames one journal, and removes any other, which a copy brought along.
func (r *Repo) replaceEpochs(old, next journal.Journal) error {
	epochs, err := r.epochs()
	for _, epoch := range epochs {
		if epoch != old.Epoch() {
			err = errors.Join(err, disk.RemoveAll(filepath.Join(r.journalsPath(), epoch)))
		}
	}
	return errors.Join(err, disk.Rename(string(old), string(next)), disk.SyncDir(r.journalsPath()))
}

func appendIdentity(j journal.Journal, state *journal.State, identity journal.Identity) error {
	segment, err := journal.Encode(&journal.Record{Sequence: state.Sequence, Identity: &identity})
	if err != nil {
		return err
	}
	return errors.Join(disk.Write(j.SegmentPath(state.Segment+1), segment), disk.SyncDir(string(j)))
}
