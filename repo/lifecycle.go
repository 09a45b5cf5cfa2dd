package repo

// A repository's own journal cannot hold its first and last event, so its tenant's ledger does.
const (
	TopicRepoCreate = "cairn.content.repo.v1.create"
	TopicRepoPurge  = "cairn.content.repo.v1.purge"
)

// Repository names one in the data of an event.
type Repository struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}
