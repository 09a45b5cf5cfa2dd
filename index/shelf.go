package index

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

// Besides its default branch, a repository keeps up to maxRefs refs ready,
// whose trees may hold maxRefFiles files in all that they do not share with it.
const (
	maxRefs     = 256
	maxRefFiles = 1 << 20
)

// A shelf is what the index has of one repository.
type shelf struct {
	ix    *indexer
	id    string
	used  atomic.Int64 // the uptime at which it was last asked for
	dirty atomic.Int64 // the uptime since which it may have had something to sweep, or zero
	files atomic.Int64 // on the default branch

	history     turnstile // held while authors are worked out
	lastAuthors atomic.Pointer[authors]

	turn     turnstile // guards the rest
	contents map[contentKey]*content
	refs     map[string]*ref
	main     *ref // the default branch
}

// A ref is a branch, tag or commit as it was last asked for.
type ref struct {
	tree    *tree
	lacking []placed // the files whose contents were not indexed then
	used    time.Duration
	own     int           // how many files its tree may hold that no later one shares
	derived time.Duration // when its tree was made
	authors atomic.Pointer[authors]
}

// placed is a content at a path.
type placed struct {
	path string
	*content
}

func (ix *indexer) shelf(id string) *shelf {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	s := ix.shelves[id]
	if s == nil {
		s = &shelf{
			ix: ix, id: id, turn: make(turnstile, 1), history: make(turnstile, 1),
			contents: map[contentKey]*content{}, refs: map[string]*ref{},
		}
		ix.shelves[id] = s
	}
	s.used.Store(int64(uptime()))
	return s
}

func (s *shelf) content(key contentKey) *content {
	c := s.contents[key]
	if c == nil {
		c = &content{contentKey: key, serial: s.ix.serials.take()}
		s.contents[key] = c
	}
	c.unused = 0
	return c
}

// A scope is the files of one head, ready to search once its jobs have ended.
type scope struct {
	head
	shelf *shelf
	ref   *ref
	tree  *tree
	jobs  []*job
	first bool // the repository had no tree before
}

// scope makes a head's tree, and has what it lacks indexed. Only the wait for
// its turn ends with ctx: a tree that takes long is there for the next search.
func (ix *indexer) scope(ctx context.Context, h head) (*scope, error) {
	s := ix.shelf(h.snapshot.ID())
	if err := s.turn.enter(ctx); err != nil {
		return nil, err
	}
	defer s.turn.leave()
	first, r := s.main == nil, s.refs[h.Ref]
	if r == nil || r.tree.commit != h.Commit {
		var err error
		if r, err = s.advance(h); err != nil {
			return nil, err
		}
		h.snapshot.PrepareHistory()
	}
	if r.used = uptime(); h.Ref == h.snapshot.DefaultBranch() {
		s.main = r
		s.files.Store(int64(r.tree.files.Len()))
	}
	return &scope{head: h, shelf: s, ref: r, tree: r.tree, jobs: s.supply(r, h), first: first}, nil
}

// advance brings a ref to a head. One that is new starts from the default branch.
func (s *shelf) advance(h head) (*ref, error) {
	s.dirty.CompareAndSwap(0, int64(uptime()))
	var err error
	for _, base := range []*ref{s.refs[h.Ref], s.main, {tree: emptyTree()}} {
		if base == nil {
			continue
		}
		var next *tree
		var lacking []placed
		// The base's commit may have been pruned since a force-push.
		if next, lacking, err = s.derive(base.tree, h); err != nil {
			continue
		}
		for _, p := range base.lacking {
			if f, _ := next.files.Get(p.path); f.content == p.content {
				lacking = append(lacking, p)
			}
		}
		if s.refs[h.Ref] == nil {
			s.refs[h.Ref] = new(ref)
		}
		r := s.refs[h.Ref]
		r.tree, r.lacking, r.derived = next, lacking, uptime()
		s.charge(r, next.copied)
		s.makeRoom(r)
		return r, nil
	}
	return nil, err
}

// charge counts the files that a ref's new tree no longer shares. What the
// default branch leaves behind is held by the ref that was made from it last.
func (s *shelf) charge(r *ref, files int) {
	if r == s.main {
		for _, other := range s.refs {
			if other != s.main && (r == s.main || other.derived > r.derived) {
				r = other
			}
		}
	}
	r.own = min(r.own+files, r.tree.files.Len())
}

// makeRoom forgets the refs that were searched longest ago.
func (s *shelf) makeRoom(keep *ref) {
	for {
		oldest, count, files := "", 0, 0
		for name, r := range s.refs {
			if r == s.main {
				continue
			}
			if count, files = count+1, files+r.own; r != keep && (oldest == "" || r.used < s.refs[oldest].used) {
				oldest = name
			}
		}
		if oldest == "" || count <= maxRefs && files <= maxRefFiles {
			return
		}
		delete(s.refs, oldest)
	}
}

// supply returns the jobs for the contents that a ref lacks, and starts those
// that are needed. Documents are slow to read, and so get a job of their own.
func (s *shelf) supply(r *ref, h head) (jobs []*job) {
	if r.lacking = slices.DeleteFunc(r.lacking, func(p placed) bool { return p.indexed.Load() }); len(r.lacking) == 0 {
		r.lacking = nil
		return nil
	}
	fresh := map[bool]*job{}
	for _, p := range r.lacking {
		j := p.job.Load()
		if p.indexed.Load() {
			continue
		}
		if j == nil || j.worthRepeating(h) {
			if j != nil {
				s.ix.unreadable.Add(-1)
			}
			slow := p.format.Document()
			if fresh[slow] == nil {
				fresh[slow] = newJob(s, h, slow)
			}
			j = fresh[slow]
			j.work = append(j.work, p)
			p.job.Store(j)
		}
		if !slices.Contains(jobs, j) {
			jobs = append(jobs, j)
		}
	}
	for _, j := range fresh {
		j.start()
	}
	return jobs
}
