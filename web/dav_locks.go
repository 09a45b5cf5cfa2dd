package web

import (
	"bytes"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/web/dav"
)

const (
	tokenScheme = "opaquelocktoken:"
	davTTL      = time.Hour // of a lock that names no time
)

// holdOf returns the id of the hold that a token stands for. That of a foreign token is no hold's.
func holdOf(token string) string {
	if id, ok := strings.CutPrefix(token, tokenScheme); ok {
		return id
	}
	return ":"
}

// activeLock describes a hold. Only its own user is shown the owner that their client gave; all others get the user's name.
func (r *davRequest) activeLock(h repo.Hold, now time.Time) string {
	root, _ := r.drive.Find(h.Path) // it only decides on a slash
	l := dav.Lock{Root: r.mount.hrefOf(h.Path, root.IsFolder()), Owner: h.Detail, Shared: h.Shared, Shallow: h.Shallow}
	if h.Door == repo.DoorDAV {
		l.Token = tokenScheme + h.ID
	}
	if h.Door != repo.DoorDAV || h.Detail == "" || h.Owner != r.drive.Actor.Name {
		l.Owner = dav.Element("owner", dav.Text(h.Owner))
	}
	if !h.Expires.IsZero() {
		l.Left = h.Expires.Sub(now)
	}
	return l.XML()
}

func (r *davRequest) lock() error {
	body, err := r.xmlBody()
	if err != nil {
		return err
	}
	ttl := dav.ParseTimeout(r.Request().Header.Get("Timeout"), davTTL, repo.DefaultTTL)
	if len(bytes.TrimSpace(body)) == 0 {
		return r.refresh(ttl)
	}
	depth, err := r.depth(dav.Itself, dav.Infinity)
	if err != nil {
		return err
	}
	shared, owner, err := dav.ParseLock(body)
	if err != nil {
		return r.badXML(err)
	}
	h, reserved, err := r.drive.Lock(r.ctx, repo.DriveLock{Path: r.path, Shared: shared, Shallow: depth == dav.Itself, Detail: owner, TTL: ttl})
	if err != nil {
		return err
	}
	if r.Response().Header().Set("Lock-Token", "<"+tokenScheme+h.ID+">"); reserved {
		return r.sendLock(http.StatusCreated, h, ttl)
	}
	return r.sendLock(http.StatusOK, h, ttl)
}

func (r *davRequest) refresh(ttl time.Duration) error {
	if len(r.drive.Tokens) == 0 {
		return invalid("LOCK needs a lockinfo body to take a lock, or an If header with the token of one to renew.")
	}
	h, err := r.drive.Refresh(r.ctx, r.path, ttl)
	if errors.Is(err, repo.ErrConflict) {
		return repo.Errorf(repo.ErrStale, "%s", err)
	} else if err != nil {
		return err
	}
	return r.sendLock(http.StatusOK, h, ttl)
}

func (r *davRequest) sendLock(status int, h repo.Hold, ttl time.Duration) error {
	return r.Blob(status, dav.ContentType, dav.Document("prop", dav.Element("lockdiscovery", r.activeLock(h, h.Expires.Add(-ttl)))))
}

func (r *davRequest) unlock() error {
	token := strings.Trim(r.Request().Header.Get("Lock-Token"), "<> ")
	if token == "" {
		return invalid("UNLOCK needs the lock's token in Lock-Token.")
	}
	return r.done(r.drive.Unlock(r.ctx, r.path, holdOf(token)))
}
