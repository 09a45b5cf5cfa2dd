package repo

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
)

// Hold is an edit lock: while it lasts, other users cannot change its path or anything under it.
type Hold = journal.Hold

// AllBranches as a hold's ref locks the path on every branch.
const AllBranches = "*"

// The doors that a hold can come through.
const (
	DoorAPI = "api"
	DoorWeb = "web"
	DoorDAV = "webdav"
	DoorLFS = "lfs"
)

// party is who wants to change something, as holds see them.
type party struct {
	user, door string
	tokens     []string
}

func (p party) has(h Hold) bool {
	return h.Owner == p.user && (h.Door != DoorDAV || p.door != DoorDAV || slices.Contains(p.tokens, h.ID))
}

// beyondEntries reports whether a path at or under a folder lies deeper than its own entries.
func beyondEntries(folder, path string) bool {
	return strings.Count(path, "/") > strings.Count(folder, "/")+1
}

func sameBranch(a, b string) bool { return a == b || a == AllBranches || b == AllBranches }

// overlapping yields the holds on a branch that cover a path or lie under it. All of them do for the root.
func overlapping(state *journal.State, branch, path string, now time.Time) iter.Seq[Hold] {
	return func(yield func(Hold) bool) {
		if state.Holds.Len() == 0 {
			return
		}
		prefixes := []string{""}
		if path = object.Fold(path); path != "" {
			prefixes[0] = path + "/"
		}
		for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '/') {
			prefixes = append(prefixes, path[:end]+"\x00")
		}
		more := true
		for _, prefix := range slices.Backward(prefixes) {
			state.Holds.Ascend(prefix, func(key string, h Hold) bool {
				if !strings.HasPrefix(key, prefix) {
					return false
				}
				if sameBranch(h.Ref, branch) && h.LiveAt(now) && (!h.Shallow || !beyondEntries(h.Path, path)) {
					more = yield(h)
				}
				return more
			})
			if !more {
				return
			}
		}
	}
}

// Holds lists the holds on a branch that cover a path or lie under it, by path.
func (s *Snapshot) Holds(branch, path string) []Hold {
	return slices.AppendSeq([]Hold{}, overlapping(s.state, branch, path, s.repo.dir.Now()))
}

// refuseHeld is refuseChange for a change that may make or remove the path.
func (t *turn) refuseHeld(branch, path string, who party) error {
	return t.refuseChange(branch, path, who, false)
}

// refuseChange is the one place where a hold stops a change. A shallow hold on
// a folder guards which entries it has, and not what changes in place.
func (t *turn) refuseChange(branch, path string, who party, inPlace bool) error {
	for h := range t.inForce(branch, path) {
		if inPlace && !covers(h, path) {
			continue
		}
		if !who.has(h) && (!h.Shared || !t.shares(branch, path, h, who)) {
			return &LockedError{h}
		}
	}
	return nil
}

// inForce is overlapping for a change of a branch. That lands before the turn's segment, and may outlive
// a crash without it, so the holds that other jobs of the turn have ended still count.
func (t *turn) inForce(branch, path string) iter.Seq[Hold] {
	present := overlapping(t.state, branch, path, t.now)
	if len(t.endedBy) == 0 {
		return present
	}
	holds := slices.Collect(present)
	for h := range overlapping(t.base, branch, path, t.now) {
		if by := t.endedBy[h.Key()]; by != nil && by != t.job {
			holds, t.job.early = append(holds, h), true
		}
	}
	return slices.Values(holds)
}

// shares reports whether a party has a shared hold of their own on all of a path that another's covers.
func (t *turn) shares(branch, path string, other Hold, who party) bool {
	path = max(object.Fold(path), object.Fold(other.Path)) // one lies within the other
	for h := range overlapping(t.state, branch, path, t.now) {
		if h.Shared && who.has(h) && within(path, object.Fold(h.Path)) {
			return true
		}
	}
	return false
}

func (t *turn) release(topic, actor string, holds ...Hold) {
	for _, h := range holds {
		t.endHold(topic, actor, h)
		t.putBack(h)
	}
}

func (t *turn) endHold(topic, actor string, h Hold) {
	if t.endedBy == nil {
		t.endedBy = map[string]*job{}
	}
	t.endedBy[h.Key()] = t.job
	t.setHold(h.Key(), nil)
	t.emit(lockEvent(topic, h, cmp.Or(actor, h.Owner)))
}

// releaseVacated ends a user's holds at and under the paths that they have moved
// or deleted, unless something is there again. A hold on all branches ends only
// with its file on the default one, or on the one that it was taken on.
func (t *turn) releaseVacated(branch string, paths []string, user string) {
	for _, path := range paths {
		for _, h := range slices.Collect(overlapping(t.state, branch, path, t.now)) {
			if h.Owner != user || !within(object.Fold(h.Path), object.Fold(path)) || homeOf(h) != branch && branch != defaultBranch(t.state) {
				continue
			}
			if e, _, err := descend(t.objects, tip(t.state, branch), strings.Split(h.Path, "/")); err == nil && !e.Exists() {
				t.release(TopicLockRelease, user, h)
			}
		}
	}
}

// releaseBranch ends the holds on a branch that is gone, and its litter, whose files upkeep sweeps away.
func (t *turn) releaseBranch(branch, actor string) {
	for _, s := range slices.Collect(scratchFrom(t.state, journal.ScratchUnder(false, branch, ""))) {
		t.setScratch(s.Key(), nil)
	}
	t.release(TopicLockRelease, actor, slices.DeleteFunc(t.state.Holds.Values(), func(h Hold) bool { return homeOf(h) != branch })...)
}

func (t *turn) expireHolds() {
	expired, next := t.state.Expired(t.now)
	t.release(TopicLockExpire, "", expired...)
	t.state.NextExpiry = next
}

// NextExpiry is a time before which no hold expires. It is zero if none ever does.
func (s *Snapshot) NextExpiry() time.Time { return s.state.NextExpiry }
