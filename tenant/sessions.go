package tenant

import (
	"context"
	"encoding/json"
	"path/filepath"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/disk"
)

// SessionLife is how long a sign-in lasts.
const SessionLife = 30 * 24 * time.Hour

// session is a file named by the hash of its secret. It never changes, and signing out deletes it.
type session struct {
	User       string    `json:"user"`
	Generation int       `json:"generation"`
	Expires    time.Time `json:"expires"`
	// Proven is set if the user has signed on through the provider.
	Proven Identity `json:"proven,omitzero"`
	// Link is set if the secret is that of a link, and no sign-in.
	Link *Link `json:"link,omitempty"`
}

type sessions struct {
	dir   *repo.Directory
	path  string
	known *lru.Cache[string, session]
	swept atomic.Int64 // the day of this node's last sweep
}

func newSessions(dir *repo.Directory) *sessions {
	known, _ := lru.New[string, session](10_000) // fails only for a size below one
	return &sessions{dir: dir, path: dir.StatePath("sessions"), known: known}
}

func (s *sessions) pathOf(secret string) string { return filepath.Join(s.path, hashSecret(secret)) }

// find returns the session with a secret, or the zero session.
func (s *sessions) find(secret string) (found session, err error) {
	path := s.pathOf(secret)
	if err = disk.Revalidate(s.path); disk.Gone(err) {
		if err = disk.Revalidate(filepath.Dir(s.path)); err == nil {
			err = disk.Revalidate(s.path)
		}
	}
	found, known := s.known.Get(path)
	if err == nil && known {
		err = disk.Exists(path)
	} else if err == nil {
		var data []byte
		if data, err = disk.Read(path); err == nil && json.Unmarshal(data, &found) == nil {
			s.known.Add(path, found)
		}
	}
	if disk.Gone(err) || err == nil && s.dir.Now().After(found.Expires) {
		return session{}, nil
	}
	return found, err
}

func (s *sessions) keep(secret string, kept session) error {
	now := s.dir.Now()
	data, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	if day := now.Unix() / (24 * 60 * 60); s.swept.Swap(day) != day {
		go func() { _ = disk.Sweep(s.path, now.Add(-SessionLife)) }() // tomorrow's sweep tries again
	}
	if err := disk.Mkdir(s.path); err != nil {
		return err
	}
	return disk.Publish(s.dir.ScratchDir(), s.pathOf(secret), data)
}

// SignIn checks a password and starts a session. The address is where the attempt came from.
func (a *Accounts) SignIn(ctx context.Context, name, password, address string) (_ User, secret string, err error) {
	current, _, err := a.records(ctx)
	if err != nil {
		return User{}, "", err
	}
	u := current.users[name]
	if u == nil || u.Disabled {
		u = &userRecord{}
	}
	if ok, err := a.tryPassword(ctx, name, u.Password, password, address); err != nil {
		return User{}, "", err
	} else if !ok {
		return User{}, "", repo.Errorf(ErrUnauthenticated, "The name or password is wrong. Try again, or ask an operator for a reset link.")
	}
	secret, err = a.startSession(u, SessionLife, "password", address)
	return u.public(), secret, err
}

// SignOut ends a session on every node.
func (a *Accounts) SignOut(secret string) error {
	if err := disk.Remove(a.sessions.pathOf(secret)); err != nil {
		return err
	}
	if err := disk.SyncDir(a.sessions.path); !disk.Gone(err) {
		return err
	}
	return nil
}
