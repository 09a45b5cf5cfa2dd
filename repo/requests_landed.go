package repo

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/object"
)

// squashTrailer ends the message of a squash, with the id of the commit that it stands for.
const squashTrailer = "\n\nSquashed-from: "

// A turn looks this long for the requests that a move has merged. One that it misses stays open, and merging it changes nothing.
const noticePatience = 2 * time.Second

// noticeMerges marks the open requests whose commits a branch has gained since an old tip: by a push, with stock
// git, as part of another request, or in a merge that a crash kept out of the journal. user is who moved it, if that is known.
func (t *turn) noticeMerges(branch string, old ObjectID, user string) {
	var sources []string
	for branches := range notesUnder(t.state, openPrefix) {
		if source, ok := strings.CutSuffix(branches, "\x00"+branch); ok {
			sources = append(sources, source)
		}
	}
	now := tip(t.state, branch)
	if sources == nil || old.IsZero() || now.IsZero() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), noticePatience)
	defer cancel()
	d, err := t.repo.diverge(ctx, t.objects, old, now)
	if err != nil {
		return
	}
	gained, merges := map[ObjectID]*object.Commit{}, map[ObjectID]Landed{}
	for _, c := range d.gained {
		gained[c.ID] = c
	}
	for c := gained[now]; c != nil && len(c.Parents) > 0; c = gained[c.Parents[0]] {
		// Anyone can write a trailer, so it is believed only of a move that nobody is known to have made.
		if source, method := mergedBy(c); method == Squash && user == "" || method == MergeCommit && gained[source] != nil {
			merges[source] = Landed{c.ID.String(), c.Parents[0].String(), method, cmp.Or(user, committer(c)), t.now}
		}
	}
	for _, name := range sources {
		source := tip(t.state, name)
		landed, found := merges[source]
		if !found && gained[source] != nil {
			if d, err := t.repo.diverge(ctx, t.objects, old, source); err == nil && len(d.bases) > 0 {
				landed, found = Landed{source.String(), d.bases[0].String(), FastForward, cmp.Or(user, System), t.now}, true
			}
		}
		if found {
			open, _ := t.state.Notes.Get(openKey(name, branch))
			t.adoptTies(branch, name, old)
			t.markMerged(open.Version, source, landed)
		}
	}
}

// mergedBy returns the commit that another has merged or squashed, if any.
func mergedBy(c *object.Commit) (ObjectID, Method) {
	if len(c.Parents) == 2 {
		return c.Parents[1], MergeCommit
	} else if at := strings.LastIndex(c.Message, squashTrailer); at >= 0 {
		if source, ok := ParseObjectID(strings.TrimSpace(c.Message[at+len(squashTrailer):])); ok {
			return source, Squash
		}
	}
	return ObjectID{}, ""
}

// markMerged may run again, in a turn that finds that the branch did move. It then knows better who merged.
func (t *turn) markMerged(id int, source ObjectID, landed Landed) {
	q, err := t.repo.loadRequest(t.state, id)
	if err != nil {
		return
	} else if q.Merged != nil {
		if q.Merged.Commit == landed.Commit && q.Merged.User == System {
			q.Merged.User = landed.User
			t.storeRequest(q)
		}
		return
	}
	q.State, q.Commit, q.Merged = RequestMerged, source.String(), &landed
	t.keepRequest(q, Event{Topic: TopicRequestMerge, Actor: landed.User, Commit: landed.Commit, Previous: landed.Previous})
	if q.Reverts != 0 {
		t.markReverted(q.Reverts, landed)
	}
}

func (t *turn) markReverted(id int, landed Landed) {
	if q, err := t.repo.loadRequest(t.state, id); err == nil && q.Reverted == nil {
		q.Reverted = &landed
		t.keepRequest(q, Event{Topic: TopicRequestRevert, Actor: landed.User, Commit: landed.Commit, Previous: landed.Previous})
	}
}
