package index

import (
	"time"

	"github.com/blevesearch/bleve/v2/index/scorch"
)

// Progress is how far a node's index has come.
type Progress struct {
	State string `json:"state"` // current or indexing
	Repos int    `json:"repos"`
	Files int64  `json:"files"` // on default branches
	// Done and Pending count the files of the work that is under way. Equal files count once.
	Done    int64 `json:"done"`
	Pending int64 `json:"pending"`
	// Unreadable files are found only by name until their content can be read.
	Unreadable int64 `json:"unreadable"`
	Bytes      int64 `json:"bytes"`
	LagMillis  int64 `json:"lag_ms"` // the age of the oldest work
}

// Progress does not touch the git directory.
func (x *Index) Progress() Progress {
	p := Progress{State: "indexing"}
	ix := x.current.Load().indexer
	if ix == nil || ix.ctx.Err() != nil {
		return p
	}
	_ = ix.store.read(func(view *scorch.IndexSnapshot) error { // The store keeps its own failures.
		for _, segment := range view.Segments() {
			p.Bytes += segment.FileSize()
		}
		return nil
	})
	unvisited := ix.unvisited.Load()
	ix.mu.Lock()
	defer ix.mu.Unlock()
	for _, s := range ix.shelves {
		if files := s.files.Load(); files > 0 {
			p.Repos, p.Files = p.Repos+1, p.Files+files
		}
	}
	p.Done, p.Unreadable = ix.finished, ix.unreadable.Load()
	for j := range ix.jobs {
		stored := j.stored.Load()
		p.Done, p.Pending = p.Done+stored, p.Pending+j.size-stored
		p.LagMillis = max(p.LagMillis, (uptime() - j.asked).Milliseconds())
	}
	if p.Pending == 0 && !unvisited {
		p.State = "current"
	}
	return p
}

// Lag is the age of the oldest indexing work that is not done.
func (x *Index) Lag() time.Duration { return time.Duration(x.Progress().LagMillis) * time.Millisecond }
