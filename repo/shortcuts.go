package repo

import (
	"os"
	"path/filepath"
	"strings"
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
	// A repository's index is extended after this many commits, while their trees are still in memory.
	prepareEvery = 256
	// The index of a repository that has been out of use for this long is deleted.
	lineageLife = 30 * 24 * time.Hour
)

// lineages are a node's indexes of history, by repository id.
type lineages struct {
	folder    string
	opening   sync.Mutex
	open      *lru.Cache[string, *openLineage]
	extending sync.Mutex   // one at a time, which leaves the other processors to requests
	waiting   atomic.Int64 // how many are being extended, or wait to be
}

type openLineage struct {
	*lineage.Index
	asked atomic.Bool              // it is being extended, or waits to be
	next  atomic.Pointer[ObjectID] // the last tip of the default branch that was due

	preparing sync.Mutex
	seen      ObjectID // the default branch's tip at the last PrepareHistory
	room      int      // how many commits may follow that before it is due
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
	l, head := s.repo.lineage(), tip(s.state, s.DefaultBranch())
	if l.due(firstParents{s.repo}, head) && l.lacks(s.repo, head) {
		l.next.Store(&head)
		l.extend(s.repo, head)
	}
}

// HistoriesBehind is the number of repositories whose history this node is indexing, or has yet to.
func (d *Directory) HistoriesBehind() int { return int(d.lineages.waiting.Load()) }

// due counts commits, since one event of a push can stand for any number of them.
func (l *openLineage) due(h firstParents, head ObjectID) bool {
	l.preparing.Lock()
	defer l.preparing.Unlock()
	at := head
	for ; at != l.seen && !at.IsZero() && l.room > 0; l.room-- {
		at, _ = h.Parent(at) // zero for a commit that cannot be read
	}
	due := at != l.seen
	if l.seen = head; due {
		l.room = prepareEvery
	}
	return due
}

func (l *openLineage) lacks(r *Repo, from ObjectID) bool {
	gap, _ := l.Gap(firstParents{r}, from) // a commit that cannot be read is reported by the walk that needs it
	return !gap.IsZero()
}

// extend does nothing if the index is being extended already, but that work goes on to l.next.
func (l *openLineage) extend(r *Repo, from ObjectID) {
	if l.asked.Swap(true) {
		return
	}
	ls := r.dir.lineages
	ls.waiting.Add(1)
	r.dir.spawn(func() {
		defer ls.waiting.Add(-1)
		ls.extending.Lock()
		err := l.Extend(r.dir.closing, firstParents{r}, from)
		ls.extending.Unlock()
		if err != nil && r.dir.closing.Err() == nil && !disk.Gone(err) {
			r.dir.log.Warn("cannot index history", "repo", r.name, "error", err)
		}
		l.asked.Store(false)
		if next := l.next.Load(); next != nil && *next != from {
			l.extend(r, *next)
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
	c, err := h.objects.Commit(to)
	if err != nil {
		return err
	}
	if c.OnlyFile != "" && c.Parents[0] == from {
		for end := len(c.OnlyFile); end > 0; end = strings.LastIndexByte(c.OnlyFile[:end], '/') {
			visit(c.OnlyFile[:end])
		}
		return nil
	}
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
		if s.index.lacks(s.repo, s.since) {
			s.index.extend(s.repo, s.since)
		}
		s.unknown = 0
	}
	if to == from.ID {
		return from, nil
	}
	return s.repo.objects.Commit(to)
}
