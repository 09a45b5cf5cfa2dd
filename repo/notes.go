package repo

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/cairnrepo/cairn/repo/journal"
)

// Limits on notes.
const (
	MaxTags      = 50
	MaxTagLength = 64     // characters
	MaxNoteText  = 20_000 // characters in a description or comment
	maxNoteBytes = 64 << 20
)

// Notes are what people have said about an asset.
type Notes struct {
	Tags        []string  `json:"tags"`
	Description string    `json:"description"`
	Version     int       `json:"version"` // of the description
	Comments    []Comment `json:"comments"`
}

// Comment is one remark on an asset.
type Comment struct {
	ID     string    `json:"id"`
	Author string    `json:"author"`
	Time   time.Time `json:"time"`
	Text   string    `json:"text"`
	Edited time.Time `json:"edited,omitzero"`
}

// Subject is the file or folder that a user says something about.
type Subject struct{ Ref, Path, User string }

// Description is a change of an asset's tags or description.
type Description struct {
	Text       *string  `json:"description"`
	Version    *int     `json:"version"` // if set, of the description that Text replaces
	AddTags    []string `json:"add_tags"`
	RemoveTags []string `json:"remove_tags"`
}

// Tag is a tag and the paths that have it.
type Tag struct {
	Name  string   `json:"name"`
	Paths []string `json:"paths"`
}

func commentsKey(asset string) string { return assetKey(asset) + "/" }

func notesOf(state *journal.State, asset string) Notes {
	about, _ := state.Notes.Get(assetKey(asset))
	notes := Notes{Tags: append([]string{}, about.Tags...), Description: about.Text, Version: about.Version, Comments: []Comment{}}
	for id, n := range notesUnder(state, commentsKey(asset)) {
		notes.Comments = append(notes.Comments, Comment{id, n.Author, n.Time, n.Text, n.Edited})
	}
	return notes
}

// Notes returns what has been said about a path, as a branch knows it.
func (s *Snapshot) Notes(branch, path string) Notes {
	return notesOf(s.state, assetAt(s.state, branch, path))
}

// Tags lists, by name, the tags of what a view has at and under a path.
func (s *Snapshot) Tags(v View, path string) []Tag {
	tags, at := []Tag{}, map[string]int{}
	for tie := range tiesOn(s.state, v.Ref, path) {
		about, _ := s.state.Notes.Get(assetKey(tie.Asset))
		if len(about.Tags) == 0 || !exists(s.repo.objects, v.Commit, tie.Path) {
			continue
		}
		for _, name := range about.Tags {
			folded := strings.ToLower(name)
			if _, known := at[folded]; !known {
				at[folded], tags = len(tags), append(tags, Tag{Name: name})
			}
			tags[at[folded]].Paths = append(tags[at[folded]].Paths, tie.Path)
		}
	}
	slices.SortFunc(tags, func(a, b Tag) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return tags
}

// note runs a change of notes, with an event that names its subject as it is stored.
func note[T any](ctx context.Context, r *Repo, s Subject, adds int, change func(t *turn, e Event) (T, error)) (T, error) {
	return decide(ctx, r, func(t *turn) (none T, _ error) {
		branch, err := t.writableBranch(s.Ref)
		if err != nil {
			return none, err
		}
		_, stored, err := findPath(t.objects, tip(t.state, branch), s.Path)
		if err != nil {
			return none, err
		}
		if err := t.roomForNotes(adds); err != nil {
			return none, err
		}
		return change(t, Event{Ref: branch, Path: showPath(stored), Actor: s.User})
	})
}

func (t *turn) roomForNotes(adds int) error {
	if adds > 0 && t.state.NoteBytes+adds > maxNoteBytes {
		return Errorf(ErrTooLarge, "A repository's tags, descriptions, comments and change requests can take up to %d MiB. Delete some.", maxNoteBytes>>20)
	}
	return nil
}

func checkNoteText(text string) error {
	if utf8.RuneCountInString(text) > MaxNoteText {
		return Errorf(ErrTooLarge, "A description or comment can have up to %d characters. Shorten it.", MaxNoteText)
	}
	return nil
}

// tidyTag gives tags that look alike one spelling, but for their case.
func tidyTag(name string) string { return norm.NFC.String(strings.Join(strings.Fields(name), " ")) }

// Describe changes an asset's tags and description. Locks do not stop it.
func (r *Repo) Describe(ctx context.Context, s Subject, d Description) (Notes, error) {
	if max(len(d.AddTags), len(d.RemoveTags)) > MaxTags {
		return Notes{}, errManyTags()
	}
	adds := len(d.AddTags)
	if d.Text != nil {
		if err := checkNoteText(*d.Text); err != nil {
			return Notes{}, err
		}
		adds += len(*d.Text)
	}
	return note(ctx, r, s, adds, func(t *turn, e Event) (Notes, error) {
		about, _ := t.state.Notes.Get(assetKey(assetAt(t.state, e.Ref, e.Path)))
		events, err := d.applyTo(&about, e)
		if err != nil {
			return Notes{}, err
		}
		if len(events) > 0 {
			t.setNote(assetKey(t.assetFor(e.Ref, e.Path)), &about)
			t.emit(events...)
		}
		return notesOf(t.state, assetAt(t.state, e.Ref, e.Path)), nil
	})
}

func errManyTags() error {
	return Errorf(ErrTooLarge, "An asset can have up to %d tags. Remove some.", MaxTags)
}

func (d Description) applyTo(about *journal.Note, e Event) (events []Event, err error) {
	if d.Text != nil && *d.Text != about.Text {
		if d.Version != nil && *d.Version != about.Version {
			return nil, Errorf(ErrStale, "Someone else has changed the description of %q. Read theirs, and apply your change to it.", e.Path)
		}
		about.Text, about.Version, e.Topic = *d.Text, about.Version+1, TopicDescription
		events = append(events, e)
	}
	about.Tags = slices.Clone(about.Tags)
	find := func(name string) int {
		return slices.IndexFunc(about.Tags, func(tag string) bool { return strings.EqualFold(tag, name) })
	}
	for _, name := range d.RemoveTags {
		if at := find(tidyTag(name)); at >= 0 {
			e.Topic, e.Tag = TopicTagRemove, about.Tags[at]
			about.Tags, events = slices.Delete(about.Tags, at, at+1), append(events, e)
		}
	}
	for _, name := range d.AddTags {
		if name = tidyTag(name); name == "" || utf8.RuneCountInString(name) > MaxTagLength || strings.ContainsFunc(name, unicode.IsControl) {
			return nil, Errorf(ErrInvalid, "%.80q cannot be a tag, which has 1 to %d characters and no control character.", name, MaxTagLength)
		}
		if find(name) < 0 {
			e.Topic, e.Tag = TopicTagAdd, name
			about.Tags, events = append(about.Tags, name), append(events, e)
		}
	}
	if len(about.Tags) > MaxTags {
		return nil, errManyTags()
	}
	return events, nil
}

func checkComment(text string) error {
	if strings.TrimSpace(text) == "" {
		return Errorf(ErrInvalid, "A comment needs some text.")
	}
	return checkNoteText(text)
}

// AddComment adds a comment to an asset.
func (r *Repo) AddComment(ctx context.Context, s Subject, text string) (Comment, error) {
	if err := checkComment(text); err != nil {
		return Comment{}, err
	}
	return note(ctx, r, s, len(text), func(t *turn, e Event) (Comment, error) {
		// Epochs sort by their age, so ids sort as comments were made.
		c := Comment{ID: fmt.Sprintf("%.12s%010d", t.journal.Epoch(), t.state.Sequence+1), Author: s.User, Time: t.now, Text: text}
		t.setNote(commentsKey(t.assetFor(e.Ref, e.Path))+c.ID, &journal.Note{Author: c.Author, Time: c.Time, Text: text})
		e.Topic, e.Comment = TopicCommentCreate, c.ID
		t.emit(e)
		return c, nil
	})
}

// ownComment returns a comment that the event's actor wrote or, with anyones, that anyone did.
func (t *turn) ownComment(e Event, anyones bool) (key string, n journal.Note, err error) {
	key = commentsKey(assetAt(t.state, e.Ref, e.Path)) + e.Comment
	n, found := t.state.Notes.Get(key)
	if !found {
		return key, n, Errorf(ErrNotFound, "%q has no such comment. It may have been deleted.", e.Path)
	}
	if n.Author != e.Actor && !anyones {
		return key, n, Errorf(ErrForbidden, "That comment is %s's. Add one of your own.", n.Author)
	}
	return key, n, nil
}

// EditComment changes the text of the user's own comment.
func (r *Repo) EditComment(ctx context.Context, s Subject, id, text string) (Comment, error) {
	if err := checkComment(text); err != nil {
		return Comment{}, err
	}
	return note(ctx, r, s, len(text), func(t *turn, e Event) (Comment, error) {
		e.Topic, e.Comment = TopicCommentUpdate, id
		key, n, err := t.ownComment(e, false)
		if err == nil {
			n.Text, n.Edited = text, t.now
			t.setNote(key, &n)
			t.emit(e)
		}
		return Comment{id, n.Author, n.Time, n.Text, n.Edited}, err
	})
}

// DeleteComment deletes the user's own comment or, with anyones, another's.
func (r *Repo) DeleteComment(ctx context.Context, s Subject, id string, anyones bool) error {
	_, err := note(ctx, r, s, 0, func(t *turn, e Event) (any, error) {
		e.Topic, e.Comment = TopicCommentDelete, id
		key, _, err := t.ownComment(e, anyones)
		if err == nil {
			t.setNote(key, nil)
			t.emit(e)
		}
		return nil, err
	})
	return err
}
