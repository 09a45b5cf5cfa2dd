package repo

import (
	"container/heap"
	"context"
	"errors"
	"hash/crc32"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/repo/object"
)

// A branch that has changed more files than this is taken to have changed any.
const maxForkPaths = 2000

// forks remembers, for the tip of each branch, which paths it has changed since it left the default branch.
// So a question about a file reads only the tips that are new, and those that have changed that file.
type forks struct {
	mu    sync.Mutex
	byTip map[ObjectID]*fork
	// The default branch's tip in the newest snapshot that has asked.
	head     *object.Commit
	sequence uint64
}

// fork is a fact about two commits. As the default branch goes on, paths can only become too many.
type fork struct {
	against ObjectID // the default branch's tip
	base    ObjectID // zero if the two have no common history
	time    time.Time
	paths   []uint32 // their hashes, sorted
	wide    bool
}

func pathHash(path string) uint32 { return crc32.ChecksumIEEE([]byte(object.Fold(path))) }

func (f *fork) mayTouch(hash uint32) bool {
	_, found := slices.BinarySearch(f.paths, hash)
	return found || f.wide
}

// suspect is a branch that may have changed a file.
type suspect struct {
	branch    string
	tip, base ObjectID
	time      time.Time
}

// touching yields the default branch and then, newest first, the open branches that may have changed a path, if their tips matter.
func (f *forks) touching(ctx context.Context, s *Snapshot, path string, matters func(tip ObjectID) bool) iter.Seq2[suspect, error] {
	return func(yield func(suspect, error) bool) {
		f.mu.Lock()
		defer f.mu.Unlock()
		head, err := s.repo.objects.Commit(tip(s.state, s.DefaultBranch()))
		if err != nil {
			yield(suspect{}, err)
			return
		}
		trunk, hash := newTrunk(ctx, s.repo.objects, head), pathHash(path)
		if s.Sequence() >= f.sequence {
			f.forgetUnless(trunk)
			f.head, f.sequence = head, s.Sequence()
		}
		suspects, err := f.survey(s, trunk, hash)
		if err != nil {
			yield(suspect{}, err)
			return
		}
		if matters(head.ID) && !yield(suspect{s.DefaultBranch(), head.ID, head.ID, head.Committer.When}, nil) {
			return
		}
		for _, c := range suspects {
			if isSettled(s.state, c.branch) || !matters(c.tip) {
				continue
			}
			if err = nil; f.byTip[c.tip].against != head.ID {
				err = f.learn(trunk, c.tip)
			}
			if c.base = f.byTip[c.tip].base; (err != nil || f.byTip[c.tip].mayTouch(hash)) && !yield(c, err) {
				return
			}
		}
	}
}

// forgetUnless starts again unless the default branch has only gone on. It may have been rewound, or be another.
func (f *forks) forgetUnless(trunk *trunk) {
	if f.head != nil {
		if base, _ := trunk.baseOf(f.head); base == nil || base.ID != f.head.ID {
			f.byTip = nil
		}
	}
}

func (f *forks) survey(s *Snapshot, trunk *trunk, hash uint32) (suspects []suspect, _ error) {
	if f.byTip == nil || len(f.byTip) > 2*s.state.Refs.Len() {
		live := map[ObjectID]*fork{}
		for _, at := range branches(s.state) {
			live[at] = f.byTip[at]
		}
		f.byTip = live
	}
	for name, at := range branches(s.state) {
		if f.byTip[at] == nil {
			if err := f.learn(trunk, at); errors.Is(err, object.ErrMissing) {
				continue
			} else if err != nil {
				return nil, err
			}
		}
		if known := f.byTip[at]; known.mayTouch(hash) {
			suspects = append(suspects, suspect{branch: name, tip: at, time: known.time})
		}
	}
	slices.SortStableFunc(suspects, func(a, b suspect) int { return b.time.Compare(a.time) })
	return suspects, nil
}

func (f *forks) learn(trunk *trunk, at ObjectID) error {
	commit, err := trunk.objects.Commit(at)
	if err != nil {
		return err
	}
	known := &fork{against: trunk.head, time: commit.Committer.When}
	base, err := trunk.baseOf(commit)
	if err == nil && base != nil {
		known.base = base.ID
		err = walkChanges(trunk.objects, "", base.Tree, commit.Tree, func(d Difference) error {
			if known.paths = append(known.paths, pathHash(d.Path)); len(known.paths) > maxForkPaths {
				known.paths, known.wide = nil, true
				return errTooManyFiles()
			}
			return nil
		})
	}
	if err != nil && !known.wide {
		return err
	}
	slices.Sort(known.paths)
	f.byTip[at] = known
	return nil
}

// lineWalk goes back through commits, newest first.
type lineWalk struct {
	objects object.Source
	reached map[ObjectID]bool
	waiting newestFirst
}

func walkFrom(objects object.Source, c *object.Commit) lineWalk {
	return lineWalk{objects, map[ObjectID]bool{c.ID: true}, newestFirst{{Commit: c}}}
}

func (w *lineWalk) step() error {
	for _, id := range heap.Pop(&w.waiting).(*ancestor).Parents {
		if w.reached[id] {
			continue
		}
		parent, err := w.objects.Commit(id)
		if errors.Is(err, object.ErrMissing) { // a shallow history ends here
			continue
		} else if err != nil {
			return err
		}
		w.reached[id] = true
		heap.Push(&w.waiting, &ancestor{Commit: parent})
	}
	return nil
}

// trunk is the default branch's history, read once for any number of branches and only as far back as they need.
type trunk struct {
	lineWalk
	ctx  context.Context
	head ObjectID
}

func newTrunk(ctx context.Context, objects object.Source, head *object.Commit) *trunk {
	return &trunk{walkFrom(objects, head), ctx, head.ID}
}

// baseOf returns the newest commit that the trunk shares with another's history, or nil.
func (t *trunk) baseOf(c *object.Commit) (_ *object.Commit, err error) {
	for side := walkFrom(t.objects, c); len(side.waiting) > 0 && err == nil; {
		switch next := side.waiting[0]; {
		case t.reached[next.ID]:
			return next.Commit, nil
		case t.ctx.Err() != nil:
			err = context.Cause(t.ctx)
		case len(t.waiting) > 0 && !t.waiting[0].Committer.When.Before(next.Committer.When):
			err = t.step()
		default:
			err = side.step()
		}
	}
	return nil, err
}
