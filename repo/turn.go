package repo

import (
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/fence"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/refs"
)

// A batch takes no more jobs once its new objects fill this much memory.
const maxBatchBytes = 32 << 20

// writer is what the goroutine that takes turns remembers between them.
type writer struct {
	stage   *fence.Stage
	suspect bool                       // the refs may be ahead of the journal
	broken  map[string]bool            // refs that held no readable commit when last reconciled
	busy    map[string]*refs.BusyError // by the branch that git's lock held up
}

// turn is one batch in the making. Each job sees the state that those before it left.
type turn struct {
	repo     *Repo
	journal  journal.Journal
	base     *journal.State // before the turn
	state    *journal.State
	record   journal.Record
	now      time.Time
	job      *job // being planned
	jobStart int  // the number of objects before it

	objects    *object.Batch
	uploads    []*Content
	received   []stagedPack // from pushes
	updates    []*refs.Update
	reliedOn   []string        // the branches that saves were checked against
	unpaid     string          // a file in the stage, while large files are in place and the segment that pays for them is not
	endedBy    map[string]*job // by the keys of holds
	reconciled bool
	newHead    string // the branch that HEAD is to name

	published bool // the segment may be in the journal
}

// landing lets a later turn find out whether a job's move of a branch happened.
type landing struct {
	branch   string
	from, to ObjectID
	update   *refs.Update
	// rest records what the job does beside moving the branch. Without it, the
	// job's plan runs again, and finds out by itself what has landed.
	rest func(t *turn)
}

// takeTurn answers the jobs, but for those that it returns.
func (r *Repo) takeTurn(jobs []*job, lockWait time.Duration) (again []*job) {
	if len(jobs) == 0 {
		return nil
	}
	t, err := r.begin(slices.ContainsFunc(jobs, func(j *job) bool { return j.plan == nil }))
	if err != nil {
		return r.setBack(jobs, nil, err)
	}
	var planned []*job
	planning := time.Now()
	for _, j := range jobs {
		if t.objects.Size() > maxBatchBytes || j.finally != nil && len(again) > 0 {
			again = append(again, j)
		} else if t.plan(j); j.blocked != nil || j.early && j.outcome != nil {
			again = append(again, j)
		} else {
			planned = append(planned, j)
		}
	}
	if slices.ContainsFunc(planned, func(j *job) bool { return errors.Is(j.outcome, errFenced) }) {
		return append(r.setBack(planned, t, errFenced), again...)
	}
	r.jobCost.Store(int64(time.Since(planning)+flushedAtOnce*min(r.lastTurn, flushCost)) / int64(len(jobs)))
	if err := t.confirm(); err != nil {
		return append(r.setBack(planned, t, err), again...)
	}
	flushing := time.Now()
	if err := t.publish(); err != nil {
		return append(r.setBack(planned, t, err), again...)
	}
	if t.unpaid != "" {
		disk.Discard(t.unpaid)
	}
	if t.published && r.dir.measure != nil {
		r.dir.measure(BatchStats{len(planned), lockWait, time.Since(flushing)})
	}
	for _, j := range planned {
		if j.finally != nil && j.outcome == nil {
			j.outcome = j.finally()
		}
		j.done <- j.outcome
	}
	return again
}

// begin fences off other writers, reads the state, and records whatever the journal lacks.
func (r *Repo) begin(reconcile bool) (*turn, error) {
	interrupted, err := r.stage.Enter()
	if r.suspect = r.suspect || interrupted; err != nil {
		return nil, err
	}
	var j journal.Journal
	var state *journal.State
	if r.Latest() == nil {
		j, state, err = r.adopt()
	} else if err = r.advance(); err == nil {
		j, state = r.Latest().journal, r.Latest().state
	}
	if errors.Is(err, ErrNotFound) {
		r.dir.forget(r)
	}
	if err != nil {
		return nil, err
	}
	t := r.newTurn(j, state)
	if reconcile || r.suspect || len(r.broken) > 0 {
		if arriving(state, r.home) {
			t.arrive()
		}
		if r.suspect {
			t.writeOff()
		}
		if err := t.reconcile(); err != nil {
			return nil, err
		}
		if err := t.publish(); err != nil {
			return nil, err
		}
		r.install(j, t.state, nil)
		r.suspect, t = false, r.newTurn(j, t.state)
		t.reconciled = true
	}
	t.expireHolds()
	return t, nil
}

func (r *Repo) newTurn(j journal.Journal, state *journal.State) *turn {
	return &turn{repo: r, journal: j, base: state, state: state.Fork(), now: r.dir.Now(), objects: r.objects.NewBatch()}
}

// plan runs one job. One that fails, fails alone.
func (t *turn) plan(j *job) {
	j.early = false
	t.job, j.landing, j.blocked, j.outcome, j.brought = j, nil, nil, nil, nil
	if j.doubt != nil && j.doubt.rest != nil {
		landed, err := t.landed(j.doubt)
		if err != nil {
			j.outcome = outcomeUnknown(err)
			return
		}
		if landed {
			j.doubt.rest(t)
			return
		}
		j.doubt = nil
	}
	if j.plan == nil {
		return
	}
	if !j.whileFrozen && frozen(t.state) {
		j.outcome = errFrozen
		return
	}
	if purged := t.state.Quota.Purged; j.purged != purged {
		j.purged, j.converted = purged, nil // its large files may have gone
	}
	t.jobStart = t.objects.Len()
	if j.outcome = j.plan(t); j.outcome != nil {
		t.objects.Truncate(t.jobStart)
		j.blocked, _ = errors.AsType[*refs.BusyError](j.outcome)
	}
}

// landed reports whether a branch has moved as a job meant it to, whatever happened since.
func (t *turn) landed(l *landing) (bool, error) {
	at := tip(t.state, l.branch)
	if l.to.IsZero() {
		return at.IsZero(), nil
	}
	seen, next := map[ObjectID]bool{l.from: true, {}: true}, []ObjectID{at}
	for len(next) > 0 && len(seen) < maxReplayedCommits {
		if at, next = next[0], next[1:]; at == l.to {
			return true, nil
		}
		if !seen[at] {
			seen[at] = true
			commit, err := t.objects.Commit(at)
			if err != nil {
				return false, err
			}
			next = append(next, commit.Parents...)
		}
	}
	if len(next) > 0 {
		return false, fmt.Errorf("branch %s has moved too far to tell", l.branch)
	}
	return false, nil
}

// setBack deals with a turn that failed. Jobs that lost only a race get another turn.
func (r *Repo) setBack(jobs []*job, t *turn, err error) (again []*job) {
	r.stage.Abandon()
	r.suspect = true
	_, busy := errors.AsType[*refs.BusyError](err)
	raced := busy || errors.Is(err, refs.ErrChanged) || disk.Gone(err) || errors.Is(err, syscall.ENOTEMPTY)
	if disk.Gone(err) && errors.Is(r.dir.checkRepository(r.home), ErrNotFound) {
		r.dir.forget(r)
		raced, err = false, noRepo(r.name)
	}
	for _, j := range jobs {
		if t != nil && j.landing != nil && j.landing.update.Attempted {
			j.doubt = j.landing
		}
	}
	if raced {
		r.dir.log.Debug("turn lost a race", "repo", r.name, "error", err)
		return jobs
	}
	if t != nil && t.published {
		err = outcomeUnknown(err)
	}
	fail(jobs, err)
	return nil
}

// claimBranch fails, for its own job alone, where moving the branch would fail the whole turn.
func (t *turn) claimBranch(branch string) error { return t.claimRef(refs.Heads + branch) }

func (t *turn) claimRef(name string) error {
	if t.repo.broken[name] {
		return Errorf(ErrConflict, "%q names no readable commit in the git directory. If it is still being copied in, try again; otherwise tell an operator.", name)
	}
	if busy := t.repo.busy[name]; busy != nil && busy.Held(t.now) {
		return busy
	}
	delete(t.repo.busy, name)
	return nil
}

// moveBranch records a branch's new tip; zero deletes it. It then runs rest.
func (t *turn) moveBranch(branch string, to ObjectID, rest func(t *turn)) {
	update := t.moveRef(refs.Heads+branch, to)
	t.job.landing = &landing{branch, update.Old, to, update, rest}
	rest(t)
}

// moveRef records a ref's new value, and returns the turn's one update of that ref.
func (t *turn) moveRef(name string, to ObjectID) *refs.Update {
	at := -1
	if _, moved := t.record.Refs[name]; moved {
		at = slices.IndexFunc(t.updates, func(u *refs.Update) bool { return u.Name == name })
	}
	if at < 0 {
		at, t.updates = len(t.updates), append(t.updates, &refs.Update{Name: name, Old: refID(t.state, name)})
	}
	t.setRef(name, journal.Ref{ID: journal.ID(to)})
	return t.updates[at]
}

func (t *turn) setRef(name string, ref journal.Ref) {
	if t.record.Refs == nil {
		t.record.Refs = map[string]journal.Ref{}
	}
	t.record.Refs[name] = ref
	t.state.SetRef(name, ref)
}

func (t *turn) setHold(key string, h *Hold) {
	if t.record.Holds == nil {
		t.record.Holds = map[string]*Hold{}
	}
	t.record.Holds[key] = h
	t.state.SetHold(key, h)
}

func (t *turn) setIdentity(identity journal.Identity) {
	t.record.Identity, t.state.Identity = &identity, identity
}

func (t *turn) setLayout(layout journal.Layout) {
	if layout != t.state.Layout {
		t.record.Layout, t.state.Layout = &layout, layout
	}
}

// setHead makes a branch the default one.
func (t *turn) setHead(branch string) {
	if layout := t.state.Layout; layout.Branch != branch {
		layout.Branch, t.newHead = branch, branch
		t.setLayout(layout)
	}
}

func (t *turn) emit(events ...Event) {
	for _, e := range events {
		t.state.Sequence++
		e.Sequence, e.Node, e.Time = t.state.Sequence, t.repo.dir.node, t.now
		t.record.Events = append(t.record.Events, e)
	}
	t.follow(events)
}
