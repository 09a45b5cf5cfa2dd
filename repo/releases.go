package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/refs"
)

// The topics of releases' events. A tag that is moved has both.
const (
	TopicReleaseCreate = "cairn.workflow.release.v1.create"
	TopicReleaseDelete = "cairn.workflow.release.v1.delete"
)

// Release is a git tag of a commit. One without an annotation has its commit's author and time.
type Release struct {
	Name   string    `json:"name"`
	Commit string    `json:"commit"`
	Notes  string    `json:"notes"`
	Author string    `json:"author"`
	Time   time.Time `json:"time"`
}

func noRelease(name string) error { return Errorf(ErrNotFound, "There is no release %.200q.", name) }

func (r *Repo) readRelease(name string, id ObjectID) (Release, error) {
	commit, err := r.objects.Peel(id)
	if err != nil {
		return Release{}, err
	}
	a := &object.Annotation{Tagger: commit.Author}
	if commit.ID != id {
		if a, err = r.objects.Annotation(id); err != nil {
			return Release{}, err
		}
	}
	return releaseOf(name, commit.ID, *a), nil
}

func releaseOf(name string, commit ObjectID, a object.Annotation) Release {
	when := a.Tagger.When.UTC()
	if when.Year() < 0 || when.Year() > 9999 { // git takes times that JSON cannot
		when = time.Time{}
	}
	return Release{name, commit.String(), fmt.Sprintf("%.*s", MaxNoteText, strings.TrimSpace(a.Message)), a.Tagger.Name, when}
}

// Releases lists them, newest first. Tags of anything but a commit are left out.
func (s *Snapshot) Releases() (all []Release, err error) {
	all = []Release{}
	s.state.Refs.Ascend(refs.Tags, func(name string, ref journal.Ref) bool {
		name, ok := strings.CutPrefix(name, refs.Tags)
		if !ok {
			return false
		}
		var release Release
		if release, err = s.repo.readRelease(name, ObjectID(ref.ID)); err == nil {
			all = append(all, release)
		} else if errors.Is(err, object.ErrMissing) {
			err = nil
		}
		return err == nil
	})
	slices.SortFunc(all, func(a, b Release) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Name, a.Name)) })
	return all, err
}

// AtRelease returns the view of a release, even if a branch has its name.
func (s *Snapshot) AtRelease(name string) (View, error) {
	id := refID(s.state, refs.Tags+name)
	if id.IsZero() {
		return View{}, noRelease(name)
	}
	return s.At(id.String())
}

// CreateRelease makes an annotated tag of a branch, tag or commit; of the default branch if from is empty.
func (r *Repo) CreateRelease(ctx context.Context, name, from, notes string, by Actor) (Release, error) {
	if checkBranchName(name) != nil || name[0] == '-' {
		return Release{}, Errorf(ErrInvalid, `%.80q cannot be the name of a release. Use one such as v1.2, of up to %d bytes, without spaces, "..", or any of ~^:?*[\.`, name, maxBranchName)
	} else if err := cmp.Or(checkNoteText(notes), checkMessage(notes)); err != nil {
		return Release{}, err
	}
	var made Release
	var tag ObjectID
	return decide(ctx, r, func(t *turn) (Release, error) {
		if !tag.IsZero() && refID(t.state, refs.Tags+name) == tag { // an earlier turn got this far
			return made, nil
		}
		at, err := r.resolve(t.state, from)
		switch {
		case err != nil:
			return made, err
		case at.Commit.IsZero():
			return made, Errorf(ErrConflict, "The repository is empty, so there is nothing to release. Save a file first.")
		case at.RefType == "branch":
			t.relyOn(at.Ref)
		}
		if other := clashingRef(t.state, refs.Tags+name); other != "" {
			return made, Errorf(ErrExists, "There is a release %q already. Choose another name.", strings.TrimPrefix(other, refs.Tags))
		} else if !tip(t.state, name).IsZero() {
			return made, Errorf(ErrExists, "A branch is named %q. Choose another name.", name)
		}
		a := object.Annotation{Tagger: signature(cmp.Or(by.FullName, by.Name), by.Email, t.now), Message: strings.TrimSpace(notes) + "\n"}
		if err := t.claimRef(refs.Tags + name); err != nil {
			return made, err
		} else if tag, err = t.objects.AddTag(name, at.Commit, a); err != nil {
			return made, err
		}
		made = releaseOf(name, at.Commit, a)
		t.moveRef(refs.Tags+name, tag)
		t.emit(Event{Topic: TopicReleaseCreate, Tag: name, Commit: made.Commit, Actor: by.Name})
		return made, nil
	})
}

// DeleteRelease deletes a tag, which stays among the former tips.
func (r *Repo) DeleteRelease(ctx context.Context, name, user string) error {
	ref, tried := refs.Tags+name, false
	return r.submit(ctx, &job{plan: func(t *turn) error {
		old := refID(t.state, ref)
		if old.IsZero() && tried {
			return nil
		} else if old.IsZero() {
			return noRelease(name)
		} else if err := t.claimRef(ref); err != nil {
			return err
		}
		tried = true
		t.announceTag(r.objects, ref, ObjectID{}, user)
		t.keepFormer(t.moveRef(ref, ObjectID{}), old, user)
		return nil
	}})
}

// announceTag comes before a ref takes a value that a store has. It does nothing for a branch.
func (t *turn) announceTag(store *object.Store, ref string, to ObjectID, actor string) {
	name, isTag := strings.CutPrefix(ref, refs.Tags)
	announce := func(topic string, store *object.Store, id ObjectID) {
		if id.IsZero() {
			return
		}
		if commit, err := store.Peel(id); err == nil { // any other tag is no release
			t.emit(Event{Topic: topic, Tag: name, Commit: commit.ID.String(), Actor: actor})
		}
	}
	if old := refID(t.state, ref); isTag && old != to {
		announce(TopicReleaseDelete, t.repo.objects, old)
		announce(TopicReleaseCreate, store, to)
	}
}
