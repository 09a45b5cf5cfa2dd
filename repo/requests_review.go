package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/merge"
)

// Limits on the discussion of a change request.
const (
	MaxRequestComments = 5000
	maxQuote           = 500 // characters
)

// Verdict is what a reviewer says of a commit.
type Verdict string

// The verdicts.
const (
	Approve    Verdict = "approve"
	AskChanges Verdict = "changes"
)

// Review is a user's verdict on one commit of a request.
type Review struct {
	User    string    `json:"user"`
	Verdict Verdict   `json:"verdict"`
	Commit  string    `json:"commit"`
	Time    time.Time `json:"time"`
	Void    bool      `json:"void"` // the source has moved since
}

// Saying returns the users whose verdict on the present commit is this one.
func (q ChangeRequest) Saying(verdict Verdict) (users []string) {
	for _, review := range q.Reviews {
		if !review.Void && review.Verdict == verdict {
			users = append(users, review.User)
		}
	}
	return users
}

// WaitsFor reports whether an open request needs something of a user: a review, or changes that were asked of its author.
func (q ChangeRequest) WaitsFor(user string) bool {
	if user == q.Author {
		return q.Saying(AskChanges) != nil
	}
	if at := slices.IndexFunc(q.Reviews, func(r Review) bool { return r.User == user }); at >= 0 {
		return q.Reviews[at].Void
	}
	return slices.Contains(q.Reviewers, user)
}

// Remark is what a comment says, and about what: the request, a file, or a line.
type Remark struct {
	Text   string `json:"text"`
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Side   string `json:"side,omitempty"`   // of a line: old or new
	Commit string `json:"commit,omitempty"` // of the source, as the author saw it
}

// RequestComment is a comment on a change request, or a review.
type RequestComment struct {
	ID     string    `json:"id"`
	Author string    `json:"author"`
	Time   time.Time `json:"time"`
	Remark
	Verdict  Verdict `json:"verdict,omitempty"`
	Quote    string  `json:"quote,omitempty"`
	Outdated bool    `json:"outdated,omitempty"` // its line has changed, or its file is no longer among the changes
}

type storedComment struct {
	RequestComment
	Blob string `json:"blob,omitempty"` // that has the line
}

const requestCommentsPrefix = "#c"

func requestCommentsKey(id int) string { return fmt.Sprintf("%s%010d/", requestCommentsPrefix, id) }

func requestCommentKey(id int, comment string) string {
	return fmt.Sprintf("%s%010s", requestCommentsKey(id), comment)
}

func (t *turn) addComment(q *storedRequest, c *storedComment, topic string) error {
	if q.Comments >= MaxRequestComments && c.Verdict == "" {
		return Errorf(ErrTooLarge, "A change request can have up to %d comments. Delete some.", MaxRequestComments)
	} else if err := t.roomForNotes(len(c.Text) + 1); err != nil {
		return err
	}
	q.LastComment, q.Comments = q.LastComment+1, q.Comments+1
	c.ID, c.Time = strconv.Itoa(q.LastComment), t.now
	t.setNote(requestCommentKey(q.ID, c.ID), noteOf(c))
	t.keepRequest(q, Event{Topic: topic, Actor: c.Author, Comment: c.ID, Path: c.Path, Verdict: string(c.Verdict)})
	return nil
}

// ReviewRequest records a verdict on the commit that the request's source is at.
func (r *Repo) ReviewRequest(ctx context.Context, id int, review Review, text string) (ChangeRequest, error) {
	if review.Verdict != Approve && review.Verdict != AskChanges {
		return ChangeRequest{}, Errorf(ErrInvalid, "The verdict must be approve or changes.")
	}
	return changeRequest(ctx, r, id, func(t *turn, q *storedRequest) (none ChangeRequest, _ error) {
		if review.User == q.Author {
			return none, Errorf(ErrForbidden, "You cannot review your own change request. Ask someone else.")
		}
		t.relyOn(q.Source)
		if err := cmp.Or(checkNoteText(text), q.mustBeAt(review.Commit)); err != nil {
			return none, err
		}
		review.Commit, review.Time = q.Commit, t.now
		if q.ReviewedAgainst == nil {
			q.ReviewedAgainst = map[string]string{}
		}
		q.ReviewedAgainst[review.User] = tip(t.state, q.Target).String()
		q.Reviews = append(slices.DeleteFunc(q.Reviews, func(old Review) bool { return old.User == review.User }), review)
		c := &storedComment{RequestComment: RequestComment{Author: review.User, Remark: Remark{Text: text, Commit: q.Commit}, Verdict: review.Verdict}}
		err := t.addComment(q, c, TopicRequestReview)
		return q.ChangeRequest, err
	})
}

// changedFiles returns what a request changes if its source is at a commit, by path. A file that moved is under both.
func (s *Snapshot) changedFiles(ctx context.Context, q *storedRequest, commit string) (map[string]Difference, error) {
	source, err := s.At(commit)
	if err != nil {
		return nil, err
	}
	base, err := s.baseOf(ctx, q, source.Commit)
	if err != nil {
		return nil, err
	}
	changes, err := source.changesSince(View{repo: s.repo, Commit: base}, "", quickRenameBytes)
	files := make(map[string]Difference, len(changes))
	for _, d := range changes {
		if files[d.Path] = d; d.From != "" && files[d.From].Path == "" {
			files[d.From] = d
		}
	}
	return files, err
}

// sideText returns the content that a comment's side means. Its text is empty if it has none.
func (r *Repo) sideText(d Difference, side string) (id ObjectID, text string, err error) {
	e := d.New
	if side == "old" {
		e = d.Old
	}
	if e.Type != File && e.Type != Symlink {
		return id, "", nil
	}
	text, err = r.textOf(e.ID)
	return e.ID, text, err
}

func (r *Repo) textOf(id ObjectID) (string, error) {
	content, err := r.ReadBlob(id, 2*maxComparedSize)
	if errors.Is(err, ErrTooLarge) {
		return "", nil
	}
	text, _ := Text(content)
	return text, err
}

// anchor checks the file and the line that a comment is about.
func (s *Snapshot) anchor(ctx context.Context, q *storedRequest, c *storedComment) error {
	if c.Path == "" && c.Line != 0 || c.Line < 0 || !slices.Contains([]string{"", "old", "new"}, c.Side) {
		return Errorf(ErrInvalid, "A comment on a line needs a path, a line from 1, and the side old or new.")
	}
	side := cmp.Or(c.Side, "new")
	if c.Side = ""; c.Path == "" {
		c.Commit = ""
		return nil
	}
	c.Commit = cmp.Or(c.Commit, q.Commit)
	if _, ok := ParseObjectID(c.Commit); !ok {
		return Errorf(ErrInvalid, "commit must be the full id of the source's commit that you looked at.")
	}
	files, err := s.changedFiles(ctx, q, c.Commit)
	if err != nil {
		return err
	}
	d, changed := files[c.Path]
	if !changed {
		return Errorf(ErrNotFound, "%.200q is not among the request's changed files.", c.Path)
	} else if c.Line == 0 {
		return nil
	}
	id, text, err := s.repo.sideText(d, side)
	line, found := merge.Line(text, c.Line)
	if err == nil && !found {
		return Errorf(ErrInvalid, "The %s version of %.200q has no line %d.", side, c.Path, c.Line)
	}
	c.Side, c.Blob, c.Quote = side, id.String(), fmt.Sprintf("%.*s", maxQuote, line)
	return err
}

// CommentOnRequest adds a comment.
func (s *Snapshot) CommentOnRequest(ctx context.Context, id int, remark Remark, user string) (RequestComment, error) {
	c := storedComment{RequestComment: RequestComment{Author: user, Remark: remark}}
	q, err := s.repo.loadRequest(s.state, id)
	if err = cmp.Or(err, checkComment(remark.Text)); err == nil {
		err = s.anchor(ctx, q, &c)
	}
	if err != nil {
		return RequestComment{}, err
	}
	return changeRequest(ctx, s.repo, id, func(t *turn, q *storedRequest) (RequestComment, error) {
		err := t.addComment(q, &c, TopicRequestComment)
		return c.RequestComment, err
	})
}

// DeleteRequestComment deletes one's own comment or, for an admin, anyone's. A review stays.
func (r *Repo) DeleteRequestComment(ctx context.Context, id int, comment string, by Actor) error {
	_, err := changeRequest(ctx, r, id, func(t *turn, q *storedRequest) (any, error) {
		key := requestCommentKey(id, comment)
		n, found := t.state.Notes.Get(key)
		if !found {
			return nil, Errorf(ErrNotFound, "Change request %d has no such comment. It may have been deleted.", id)
		}
		c, err := decodeNote[storedComment](n)
		switch {
		case err != nil:
			return nil, err
		case c.Author != by.Name && !by.Admin:
			return nil, Errorf(ErrForbidden, "That comment is %s's. Add one of your own.", c.Author)
		case c.Verdict != "":
			c.Text = ""
			t.setNote(key, noteOf(c))
		default:
			q.Comments--
			t.setNote(key, nil)
		}
		t.keepRequest(q, Event{Topic: TopicRequestUpdate, Actor: by.Name, Comment: c.ID})
		return nil, nil
	})
	return err
}

// RequestComments returns a request's comments, oldest first. They have the paths and line numbers of now.
func (s *Snapshot) RequestComments(ctx context.Context, id int) ([]RequestComment, error) {
	q, err := s.repo.loadRequest(s.state, id)
	if err != nil {
		return nil, err
	}
	var files map[string]Difference
	comments, followers := []RequestComment{}, map[string]func(int) int{}
	for _, n := range notesUnder(s.state, requestCommentsKey(id)) {
		c, err := decodeNote[storedComment](n)
		if err == nil && c.Path != "" && files == nil {
			files, err = s.changedFiles(ctx, q, q.Commit)
			if unreadable(err) {
				files, err = map[string]Difference{}, nil
			}
		}
		if err != nil {
			return nil, err
		}
		d, changed := files[c.Path]
		c.Path = cmp.Or(d.Path, c.Path)
		if c.Outdated = c.Path != "" && !changed; changed && c.Line > 0 {
			key := strings.Join([]string{c.Blob, c.Side, c.Path}, " ")
			if followers[key] == nil {
				if followers[key], err = s.repo.follower(c, d); err != nil {
					return nil, err
				}
			}
			now := followers[key](c.Line)
			c.Line, c.Outdated = cmp.Or(now, c.Line), now == 0
		}
		comments = append(comments, c.RequestComment)
	}
	return comments, nil
}

// follower tells where the lines of a comment's content are in a changed file.
func (r *Repo) follower(c storedComment, d Difference) (func(line int) int, error) {
	id, now, err := r.sideText(d, c.Side)
	if err != nil || id.String() == c.Blob {
		return func(line int) int { return line }, err
	}
	id, _ = ParseObjectID(c.Blob)
	then, err := r.textOf(id)
	if unreadable(err) {
		return func(int) int { return 0 }, nil
	}
	return merge.Follow(then, now), err
}
