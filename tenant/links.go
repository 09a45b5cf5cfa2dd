package tenant

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

// How long a link works, from when it was made: unopened; once it has been
// opened in time; and at most, while a lock that was taken through it lasts.
const (
	linkOpenLife = 15 * time.Minute
	linkWorkLife = 12 * time.Hour
	linkLockLife = 7 * 24 * time.Hour
)

// LinkPrefix starts the secret of every link.
const LinkPrefix = "k_"

// Link lets a program that cannot sign in work on one file as the user who made
// it. It is stored, and not signed, because Office opens only short addresses.
type Link struct {
	ID     string    `json:"id"` // eight hex digits
	Repo   repo.Name `json:"repo"`
	RepoID string    `json:"repo_id"`
	Ref    string    `json:"ref"`
	Path   string    `json:"path"`
	Token  string    `json:"token,omitempty"` // the hash of the one that it was made with
	OpenBy time.Time `json:"open_by"`
}

// CreateLink makes a link to a file, and returns its secret. The credentials are the caller's.
func (c *Caller) CreateLink(credentials Credentials, snapshot *repo.Snapshot, ref, path string) (link Link, secret string, err error) {
	if v := credentials.Voucher; v != nil && v.Token != nil { // the link would outlive the token
		return link, "", repo.Errorf(ErrForbidden, "A token of another cell cannot make a link here. Use the web page, or a token of the cell %s.", c.accounts.cell)
	}
	view, err := snapshot.At(ref)
	if err != nil {
		return link, "", err
	}
	entry, path, err := view.Stat(path)
	if err != nil {
		return link, "", err
	}
	if entry.Type != repo.File {
		return link, "", repo.Errorf(repo.ErrWrongType, "%q is not a file. A link is for one file.", path)
	}
	now, secret := c.accounts.dir.Now(), c.accounts.newSecret(LinkPrefix)
	link = Link{ID: hashSecret("id " + secret)[:8], Repo: snapshot.Repo().Name(), RepoID: snapshot.ID(), Ref: view.Ref, Path: path, OpenBy: now.Add(linkOpenLife)}
	if credentials.Token != "" {
		if link.Token = hashSecret(credentials.Token); c.records.tokens[link.Token] == "" {
			return Link{}, "", repo.Errorf(ErrForbidden, "A link ends with its token, so it needs one that this cluster has made. Use such a token, or sign in.")
		}
	}
	return link, secret, c.accounts.sessions.keep(secret, session{User: c.user.Name, Generation: c.user.Generation, Expires: now.Add(linkLockLife), Link: &link})
}

// Not 401, at which Office would ask for a password that cannot help.
var errDeadLink = repo.Errorf(ErrForbidden, "This link has expired, or its user's access has ended. Save a copy, and open the file from Cairn again.")

// FollowLink returns whom and what a secret stands for, if they still have a role there. A call that opens the file says so.
func (a *Accounts) FollowLink(ctx context.Context, secret string, need Role, opens bool) (*Caller, Link, *repo.Snapshot, error) {
	current, _, err := a.records(ctx)
	if err != nil {
		return nil, Link{}, nil, err
	}
	s, err := a.sessions.find(secret)
	if err != nil {
		return nil, Link{}, nil, err
	}
	u := current.users[s.User]
	if s.Link == nil || u == nil || u.Disabled || u.Generation != s.Generation {
		return nil, Link{}, nil, errDeadLink
	}
	if s.Link.Token != "" { // the link reaches no further than the token, and ends with it
		if u, _ = current.bearer(s.Link.Token, a.dir.Now()); u == nil {
			return nil, Link{}, nil, errDeadLink
		}
	}
	caller, link := &Caller{accounts: a, records: current, user: u}, *s.Link
	snapshot, t, err := caller.Open(ctx, link.Repo, need)
	if err == nil && need != Viewer {
		err = t.MayChange()
	}
	if errors.Is(err, repo.ErrNotFound) || err == nil && snapshot.ID() != link.RepoID {
		err = errDeadLink
	}
	if err == nil {
		err = a.checkLinkTime(secret, link, snapshot, opens)
	}
	return caller, link, snapshot, err
}

// openedMark names a session of nobody's, which says that a link was opened in time and lasts as long as that counts.
func openedMark(secret string) string { return "opened " + secret }

func (a *Accounts) checkLinkTime(secret string, link Link, snapshot *repo.Snapshot, opens bool) error {
	now, mark := a.dir.Now(), openedMark(secret)
	if now.Before(link.OpenBy) && !opens {
		return nil
	}
	opened, err := a.sessions.find(mark)
	switch {
	case err != nil || !opened.Expires.IsZero():
		return err
	case now.Before(link.OpenBy):
		if err := a.sessions.keep(mark, session{Expires: link.OpenBy.Add(linkWorkLife - linkOpenLife)}); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil
	case slices.ContainsFunc(snapshot.Holds(link.Ref, link.Path), func(h repo.Hold) bool { return h.Door == repo.DoorDAV && strings.HasPrefix(h.ID, link.ID) }):
		return nil
	}
	return errDeadLink
}
