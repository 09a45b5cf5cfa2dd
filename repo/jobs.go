package repo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/cairnrepo/cairn/repo/disk"
)

// The topics of the work that Cairn does in the background or for an operator.
const (
	TopicImportStart = "cairn.job.import.v1.start"
	TopicImportDone  = "cairn.job.import.v1.done"
	TopicImportFail  = "cairn.job.import.v1.fail"
	TopicBackupDone  = "cairn.job.backup.v1.done"
	TopicBackupFail  = "cairn.job.backup.v1.fail"
	TopicUpkeepDone  = "cairn.job.upkeep.v1.done"
	TopicUpkeepFail  = "cairn.job.upkeep.v1.fail"
)

// BackupJob is the data of an event about a backup.
type BackupJob struct {
	Destination string `json:"destination"`
	Error       string `json:"error,omitempty"`
}

// UpkeepJob is the data of an event about upkeep.
type UpkeepJob struct {
	Repository
	Task  string `json:"task" jsonschema:"compact, merge or repack"`
	Error string `json:"error,omitempty"`
}

// recordUpkeep gives the outcome of a task an event, and passes it on. That of a ledger has none, which would call for more upkeep.
func (r *Repo) recordUpkeep(task string, err error) error {
	if r.name.Own() || disk.Gone(err) || r.dir.closing.Err() != nil {
		return err
	}
	topic, job := TopicUpkeepDone, UpkeepJob{Repository: Repository{r.Latest().ID(), r.name.Repo}, Task: task}
	if err != nil {
		topic, job.Error = TopicUpkeepFail, Explain(err).Text
	}
	r.dir.Record(r.dir.closing, r.name.Tenant, topic, System, job)
	return err
}

// RecordBackup gives the outcome of a backup of the directory at path an event.
// Only the directory's owner may: the nodes could not read another user's files.
func RecordBackup(ctx context.Context, path, dest string, outcome error, opts Options) error {
	info, err := os.Stat(filepath.Join(path, stateFolder, clusterFileName))
	if err != nil {
		return err
	}
	if int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return errors.New("this user is not the one that the nodes run as")
	}
	opts.MustExist = true
	d, err := Open(path, opts)
	if err != nil {
		return err
	}
	defer d.Close()
	topic, job := TopicBackupDone, BackupJob{}
	if job.Destination, err = filepath.Abs(dest); err != nil {
		return err
	}
	if outcome != nil {
		topic, job.Error = TopicBackupFail, outcome.Error()
	}
	return d.Transact(context.WithoutCancel(ctx), NoTenant, func(tx *Tx) error {
		tx.Emit(topic, System, job)
		return nil
	})
}
