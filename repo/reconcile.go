package repo

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/fence"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/refs"
)

// DormantAfter is how long after its last use a repository is still worth watching.
const DormantAfter = time.Minute

const (
	// A snapshot is taken from refs that were compared with the journal no longer ago than this.
	surveyEvery = 3 * time.Second
	// A reader waits this long for the journal to catch up, and then goes on without.
	surveyPatience = 2 * time.Second
	// A survey of more refs is likely to be overtaken by a save, and too slow to repeat under the lock for that.
	manyRefs = 256
	// A branch that moved by more commits gets one reset event, not events for its files.
	maxReplayedCommits = 10_000
)

// Survey brings the journal up to date with what stock git, a crash or the
// clock has done. It takes the lock only if there is something to record, and
// returns the folders in which stock git's next change would show.
func (r *Repo) Survey(ctx context.Context) ([]string, error) {
	dirs, err := r.surveyRefs(ctx)
	if err == nil {
		r.commitLeftovers(ctx)
	}
	return dirs, err
}

func (r *Repo) surveyRefs(ctx context.Context) ([]string, error) {
	began := uptime()
	var before *journal.State
	if s := r.Latest(); s != nil && s.state.Refs.Len() > manyRefs {
		if err := r.Refresh(ctx); err != nil {
			return nil, err
		}
		before = r.Latest().state
	}
	survey, err := r.refs.Survey()
	if err != nil && !disk.Gone(err) {
		return nil, err
	}
	if err := r.Refresh(ctx); err != nil {
		return nil, err
	}
	state := r.Latest().state
	if before != nil && before != state {
		overtake(survey, before, state)
	}
	if expired, _ := state.Expired(r.dir.Now()); len(expired) > 0 || !agrees(state, survey) {
		patience := surveyPatience
		if r.stuck.Load() {
			patience /= 20
		}
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		err := r.submit(ctx, &job{})
		if errors.Is(err, ErrNotFound) {
			return nil, err
		}
		// Files can still be read while the lock is stuck or the disk is full.
		if wasStuck := r.stuck.Swap(err != nil); err != nil && !wasStuck {
			r.dir.log.Warn("cannot bring the journal up to date", "repo", r.name, "error", err)
		}
	}
	r.surveyed.Store(began)
	return survey.Dirs, nil
}

// overtake gives a survey the refs that turns have set while it was made. Those turns compared them later than it began.
func overtake(survey refs.Survey, before, after *journal.State) {
	before.Refs.Scan(func(name string, _ journal.Ref) bool {
		if _, kept := after.Refs.Get(name); !kept {
			delete(survey.Loose, name)
		}
		return true
	})
	after.Refs.Scan(func(name string, ref journal.Ref) bool {
		if old, _ := before.Refs.Get(name); ref != old {
			if survey.Loose[name] = ref.Stamp; ref.Stamp == 0 {
				delete(survey.Loose, name)
			}
		}
		return true
	})
}

// agrees reports whether every file that holds refs is the one that the journal knows.
func agrees(state *journal.State, survey refs.Survey) bool {
	same, loose := state.Layout.Head == survey.Head && state.Layout.Packed == survey.Packed, 0
	state.Refs.Scan(func(name string, ref journal.Ref) bool {
		if same = same && ref.Stamp == survey.Loose[name]; ref.Stamp != 0 {
			loose++
		}
		return same
	})
	return same && loose == len(survey.Loose)
}

// reconcile records how the refs differ from the journal, with the events that this implies.
func (t *turn) reconcile() error {
	r := t.repo
	survey, err := r.refs.Survey()
	if err != nil {
		return err
	}
	if r.suspect {
		if err := r.clearMarks(survey.Locks); err != nil {
			return err
		}
	}
	if r.broken = map[string]bool{}; agrees(t.state, survey) {
		return nil
	}
	found, err := t.readRefs(survey)
	if err != nil {
		return err
	}
	layout := journal.Layout{Head: survey.Head, Packed: survey.Packed}
	if layout.Branch, err = r.refs.Head(); err != nil {
		return err
	}
	wasEmpty, flushed, left := anyBranch(t.state, "") == "", map[string]bool{}, map[string]ObjectID{}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		old, _ := t.state.Refs.Get(name)
		ref := found[name]
		if ref == old {
			continue
		}
		if branch, ok := strings.CutPrefix(name, refs.Heads); ok && ref.ID != old.ID {
			events, err := branchEvents(t.objects, branch, ObjectID(old.ID), ObjectID(ref.ID))
			if errors.Is(err, object.ErrMissing) || errors.Is(err, ErrDamaged) {
				// Its objects may still be on their way. A stamp that matches nothing brings us back.
				layout.Packed, r.broken[name] = 2, true
				continue
			}
			if err != nil {
				return err
			}
			if t.emit(events...); ObjectID(ref.ID).IsZero() {
				t.releaseBranch(branch, "")
			}
			left[branch] = ObjectID(old.ID)
		}
		// Whoever moved the ref may not have flushed it, and the journal must not get ahead.
		if dir := filepath.Dir(name); !flushed[dir] {
			flushed[dir] = true
			if err := r.refs.Flush(name); err != nil {
				return err
			}
		}
		t.announceTag(r.objects, name, ObjectID(ref.ID), System)
		t.setRef(name, ref)
		t.disturb(ref.ID != old.ID)
	}
	for _, branch := range slices.Sorted(maps.Keys(left)) {
		t.noticeMerges(branch, left[branch], "")
	}
	if !wasEmpty {
		t.announceDefault(layout.Branch, System)
	}
	if t.setLayout(layout); wasEmpty && r.madeByCairn() {
		t.setHead(defaultBranch(t.state))
	}
	return nil
}

func (t *turn) relyOn(branch string) {
	if name := refs.Heads + branch; !t.reconciled && !slices.Contains(t.reliedOn, name) {
		t.reliedOn = append(t.reliedOn, name)
	}
}

// confirm fails if stock git has just moved a branch on which saves were refused
// or changed nothing. A branch that the turn moves is compared as it moves.
func (t *turn) confirm() error {
	for _, name := range t.reliedOn {
		if _, moving := t.record.Refs[name]; moving {
			continue
		}
		known, _ := t.state.Refs.Get(name)
		if stamp, err := t.repo.refs.Stamp(name); err != nil || stamp != known.Stamp {
			return cmp.Or(err, refs.ErrChanged)
		}
	}
	return nil
}

// madeByCairn tells a new repository, whose first branch becomes its default,
// from one that is being copied in and whose default branch is still to come.
func (r *Repo) madeByCairn() bool {
	text, _ := disk.Read(filepath.Join(r.path, "config"))
	return string(text) == bareConfig
}

// readRefs returns every ref's value, and a zero Ref for each that is gone.
func (t *turn) readRefs(survey refs.Survey) (map[string]journal.Ref, error) {
	found := map[string]journal.Ref{}
	for name, stamp := range survey.Loose {
		known, isKnown := t.state.Refs.Get(name)
		if known.Stamp == stamp {
			found[name] = known
			continue
		}
		id, exists, err := t.repo.refs.Loose(name)
		switch {
		case err != nil:
			return nil, err
		case !id.IsZero():
			found[name] = journal.Ref{ID: journal.ID(id), Stamp: stamp}
		case exists && t.repo.refs.IsAlias(name):
			found[name] = journal.Ref{}
		case exists && isKnown: // half written by a copy, or emptied by a power cut
			found[name], t.repo.broken[name] = known, true
		}
	}
	packed, err := t.repo.refs.Packed()
	for name, id := range packed {
		if _, loose := found[name]; !loose {
			found[name] = journal.Ref{ID: journal.ID(id)}
		}
	}
	for _, name := range t.state.Refs.Keys() {
		if _, exists := found[name]; !exists {
			found[name] = journal.Ref{}
		}
	}
	return found, err
}

// branchEvents tells how a branch went from one commit to another without a save.
func branchEvents(objects object.Source, branch string, from, to ObjectID) ([]Event, error) {
	if to.IsZero() {
		return []Event{branchEvent(TopicBranchDelete, branch, from, to, "")}, nil
	}
	newest, err := objects.Commit(to)
	if err != nil {
		return nil, err
	}
	if from.IsZero() {
		return []Event{branchEvent(TopicBranchCreate, branch, from, to, committer(newest))}, nil
	}
	reset := []Event{branchEvent(TopicBranchReset, branch, from, to, committer(newest))}
	line := []*object.Commit{newest}
	for commit := newest; commit.ID != from; line = append(line, commit) {
		if len(commit.Parents) == 0 || len(line) > maxReplayedCommits {
			return reset, nil
		}
		if commit, err = objects.Commit(commit.Parents[0]); errors.Is(err, object.ErrMissing) {
			return reset, nil
		} else if err != nil {
			return nil, err
		}
	}
	var events []Event
	for i := len(line) - 2; i >= 0; i-- {
		changes, err := treeChanges(objects, line[i+1].Tree, line[i].Tree, maxChangedFiles-len(events))
		if errors.Is(err, ErrTooLarge) {
			return reset, nil
		} else if err != nil {
			return nil, err
		}
		events = append(events, fileEvents(pairIdentical(changes), branch, line[i], committer(line[i]))...)
	}
	return events, nil
}

// committer is the user who saved a commit, or the name that stock git was given.
func committer(c *object.Commit) string { return object.Show(c.Committer.Name) }

// clearMarks removes the lock and keep files of writers that stopped part-way. They are all fenced off by now.
func (r *Repo) clearMarks(paths []string) error {
	entries, err := disk.List(r.objects.PackDir())
	if err != nil && !disk.Gone(err) {
		return err
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".keep") {
			paths = append(paths, filepath.Join(r.objects.PackDir(), entry.Name()))
		}
	}
	for _, path := range paths {
		if fence.IsMark(path) {
			if err := r.stage.Remove(path); err != nil {
				return err
			}
		}
	}
	return nil
}
