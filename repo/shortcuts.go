package repo

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/lineage"
	"github.com/cairnrepo/cairn/repo/object"
)

const (
	openLineages = 256
	// A repository's index is extended after this many events, while their trees are still in memory.
	prepareEvery = 256
	// The index of a repository that has been out of use for this long is deleted.
	lineageLife = 30 * 24 * time.Hour
)

// lineages are a node's indexes of history, by repository id.
type lineages struct {
	folder    string
	opening   sync.Mutex
	open      *lru.Cache[string, *openLineage]
	extending sync.Mutex // one at a time, which leaves the other processors to requests
}

type openLineage struct {
	*lineage.Index
	asked    atomic.Bool   // it is being extended, or waits to be
	prepared atomic.Uint64 // the sequence number at which PrepareHistory is next due
}

func newLineages() *lineages {
	open, _ := lru.New[string, *openLineage](openLineages) // fails only for a size below one
	return &lineages{open: open}
}

func (ls *lineages) keepIn(folder string) {
	ls.folder = folder
	_ = disk.Sweep(folder, time.Now().Add(-lineageLife)) // it may not exist yet
}

func (r *Repo) lineage() *openLineage {
	ls, id := r.dir.lineages, r.Latest().ID()
	if l, known := ls.open.Get(id); known {
		return l
	}
	ls.opening.Lock()
	defer ls.opening.Unlock()
	l, known := ls.open.Get(id)
	if !known {
		folder := ""
		if ls.folder != "" {
			folder = filepath.Join(ls.folder, filepath.Base(id))
			_ = os.Chtimes(folder, time.Now(), time.Now()) // it may not exist yet
		}
		l = &openLineage{Index: lineage.Open(folder)}
		ls.open.Add(id, l)
	}
	return l
}

// PrepareHistory has the default branch's new commits indexed in the background, so
// that nobody has to wait for a walk through them. It is cheap to call after each change.
func (s *Snapshot) PrepareHistory() {
	if l := s.repo.lineage(); s.Sequence() >= l.prepared.Load() {
		l.prepared.Store(s.Sequence() + prepareEvery)
		l.extend(s.repo, tip(s.state, s.DefaultBranch()))
	}
}

func (l *openLineage) extend(r *Repo, from ObjectID) {
	// A commit that cannot be read is reported by the walk that needs it.
	if gap, _ := l.Gap(firstParents{r}, from); gap.IsZero() || l.asked.Swap(true) {
		return
	}
	r.dir.spawn(func() {
		defer l.asked.Store(false)
		r.dir.lineages.extending.Lock()
		defer r.dir.lineages.extending.Unlock()
		if err := l.Extend(r.dir.closing, firstParents{r}, from); err != nil && r.dir.closing.Err() == nil && !disk.Gone(err) {
			r.dir.log.Warn("cannot index history", "repo", r.name, "error", err)
		}
	})
}

// firstParents is a repository as its index reads it.
type firstParents struct{ *Repo }

func (h firstParents) Parent(id ObjectID) (ObjectID, error) {
	c, err := h.objects.Commit(id)
	if err != nil {
		return ObjectID{}, err
	}
	parents, err := h.parents(c)
	if len(parents) == 0 {
		return ObjectID{}, err
	}
	return parents[0].ID, nil
}

func (h firstParents) Changes(from, to ObjectID, visit func(path string)) error {
	before, after, err := rootsOf(h.objects, from, to)
	if err != nil {
		return err
	}
	return walkChangedEntries(h.objects, "", before, after, func(at string, _, _ object.Entry) error {
		visit(at)
		return nil
	})
}

// shortcuts take one walk past the commits that do not concern it, and have those indexed that it must wade through.
type shortcuts struct {
	repo    *Repo
	index   *openLineage
	unknown int      // how many commits in a row the index has not had
	since   ObjectID // the first of them
}

// skip is lineage.Index.Skip.
func (s *shortcuts) skip(cursor *lineage.Cursor, from *object.Commit, prefix string, names map[string]bool, stop ObjectID) (*object.Commit, error) {
	if s.index == nil {
		s.index = s.repo.lineage()
	}
	to, known := s.index.Skip(cursor, from.ID, prefix, names, stop)
	if known {
		s.unknown = 0
	} else if s.unknown++; s.unknown == 1 {
		s.since = from.ID
	} else if s.unknown > lineage.Stretch {
		s.index.extend(s.repo, s.since)
		s.unknown = 0
	}
	if to == from.ID {
		return from, nil
	}
	return s.repo.objects.Commit(to)
}
