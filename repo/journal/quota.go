package journal

// Quota is a repository's part in keeping its tenant under a ceiling on retained bytes.
type Quota struct {
	Allowance
	// Disturbed is the last segment that recorded refs which had moved without a turn.
	Disturbed uint64 `json:"disturbed,omitempty"`
	// Purged is the last segment before which large files were purged.
	Purged uint64 `json:"purged,omitempty"`
}

// Allowance is the part of its tenant's room that a repository has set aside.
type Allowance struct {
	// Left is what its turns may still add without asking, while Basis holds.
	Left  int64 `json:"left,omitempty"`
	Basis Basis `json:"basis,omitzero"`
	// Wanted is what the holder of Ticket may add, once it has found that there is room.
	Wanted int64  `json:"wanted,omitempty"`
	Ticket string `json:"ticket,omitempty"`
	// Arriving is what a turn has paid for, and adds only after its segment.
	Arriving int64 `json:"arriving,omitempty"`
}

// Bytes is the most that the allowance can add to what the repository has.
func (a Allowance) Bytes() int64 { return a.Left + a.Wanted + a.Arriving }

// Basis is what an allowance relies on.
type Basis struct {
	Revision uint64 `json:"revision"` // of the tenant's policy
	Outside  uint64 `json:"outside"`  // a hash of when each of its repositories was last disturbed
}
