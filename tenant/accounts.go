package tenant

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/audit"
	"github.com/cairnrepo/cairn/tenant/directory"
	"github.com/cairnrepo/cairn/tenant/sso"
)

// The first user, and the tenant and cell that exist unless others are named.
const (
	FirstOperator = "admin"
	DefaultName   = "default"
)

const minTokenLength = 16

// system is the author of the changes that no user asked for.
var system = repo.Actor{Name: repo.System, Email: repo.System + "@" + emailDomain}

// Accounts is a node's access to the users and tenants of its cluster.
type Accounts struct {
	dir      *repo.Directory
	cell     string
	throttle *throttle
	sessions *sessions
	vigil    vigil
	looks    lookWatch
	version  cellVersion
	provider *sso.Provider
	audit    *audit.Log
	cells    cells

	latest   atomic.Pointer[records]
	loading  sync.Mutex
	eraseNow chan struct{}
	editing  chan struct{} // one edit at a time on this node, so that they do not void each other
}

// Open returns the accounts in a directory, and makes them its registrar. It writes nothing.
func Open(dir *repo.Directory, cell string) *Accounts {
	a := &Accounts{dir: dir, cell: cell, throttle: newThrottle(), sessions: newSessions(dir), editing: make(chan struct{}, 1)}
	a.audit = audit.Open(dir.StatePath(audit.Folder), dir.Now)
	a.eraseNow = make(chan struct{}, 1)
	a.cells.Directory = directory.New(directory.Config{Cell: cell, ClusterID: dir.ClusterID()})
	a.latest.Store(noRecords())
	dir.Consult(a)
	return a
}

// Found creates the first operator and tenant, unless another node has. A
// token, if given, becomes that operator's. While they have neither a password
// nor a token, each call returns an invitation to set the password.
func (a *Accounts) Found(ctx context.Context, token string) (invitation string, err error) {
	if _, err = a.dir.Snapshot(ctx, repo.Control); errors.Is(err, repo.ErrNotFound) {
		_, err = a.dir.Create(ctx, repo.Control)
	}
	if err != nil && !errors.Is(err, repo.ErrExists) {
		return "", err
	}
	err = a.change(ctx, system, func(e *edit) error {
		invitation, e.message = "", "Invite "+FirstOperator
		admin := e.users[FirstOperator]
		switch {
		case admin == nil:
			if token != "" && len(token) < minTokenLength {
				return repo.Errorf(repo.ErrInvalid, "The admin token needs %d characters or more.", minTokenLength)
			}
			admin, e.message = newUser(FirstOperator), "Found the cluster"
			admin.Operator = true
			e.putUser(admin)
			if a.cell == DefaultName {
				e.putTenant(newTenant(DefaultName))
				if err := a.dir.CreateTenant(DefaultName); err != nil {
					return err
				}
			}
			if token != "" {
				admin.addToken("first", token, a.dir.Now())
				return nil
			}
		case admin.Password != "" || len(admin.Tokens) > 0 || admin.Disabled || len(e.users) > 1:
			return nil
		default:
			admin, _ = e.user(FirstOperator)
		}
		invitation = admin.invite(a.dir.Now())
		return nil
	})
	return invitation, err
}

// records returns the control data as it is now.
func (a *Accounts) records(ctx context.Context) (*records, *repo.Repo, error) {
	s, err := a.dir.Snapshot(ctx, repo.Control)
	if errors.Is(err, repo.ErrNotFound) {
		err = repo.Errorf(repo.ErrUnavailable, "The git directory has no accounts. Check its path, and that it is mounted.")
	}
	if err != nil {
		return nil, nil, err
	}
	head, err := s.At("")
	if current := a.latest.Load(); err != nil || current.commit == head.Commit {
		return current, s.Repo(), err
	}
	a.loading.Lock()
	defer a.loading.Unlock()
	// The newest snapshot, so that a slow caller never takes the records back.
	if head, err = s.Repo().Latest().At(""); err != nil {
		return nil, nil, err
	}
	current := a.latest.Load()
	if current.commit != head.Commit {
		if current, err = current.advance(s.Repo(), head.Commit); err != nil {
			a.latest.Store(noRecords()) // the old commit may be the one that cannot be read
			return nil, nil, err
		}
		a.latest.Store(current)
	}
	return current, s.Repo(), nil
}

// Ready fails if the accounts cannot be read.
func (a *Accounts) Ready(ctx context.Context) error {
	_, _, err := a.records(ctx)
	return err
}

// change commits what decide writes. If another node changes the records
// first, decide runs again, so its checks hold at the moment of the commit.
func (a *Accounts) change(ctx context.Context, actor repo.Actor, decide func(*edit) error) error {
	busy := repo.Errorf(repo.ErrBusy, "The accounts are being changed by others. Nothing was saved; try again.")
	waiting, cancel := context.WithTimeout(ctx, repo.Deadline)
	defer cancel()
	select {
	case a.editing <- struct{}{}:
		defer func() { <-a.editing }()
	case <-waiting.Done():
		return busy
	}
	for waiting.Err() == nil {
		current, control, err := a.records(ctx)
		if err != nil {
			return err
		}
		e := &edit{records: current}
		if err := decide(e); err != nil {
			return err
		}
		changes, err := e.changes()
		if err != nil || len(changes) == 0 {
			return err
		}
		_, err = control.Commit(ctx, repo.Save{Actor: actor, Message: withAddress(ctx, e.message), Changes: changes, IfHead: &current.commit})
		if err == nil {
			_ = a.forward(ctx) // KeepForwarding makes up for a failure
			a.cells.Publish(ctx)
		}
		if !errors.Is(err, repo.ErrStale) {
			return err
		}
	}
	return busy
}
