package repo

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
	Task  string `json:"task" jsonschema:"compact for the journal, merge or repack for packs"`
	Error string `json:"error,omitempty"`
}
