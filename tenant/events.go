package tenant

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo"
)

// The topics of changes to the accounts.
const (
	TopicUserCreate   = "cairn.identity.user.v1.create"
	TopicUserUpdate   = "cairn.identity.user.v1.update"
	TopicPassword     = "cairn.identity.user.v1.password"
	TopicTokenCreate  = "cairn.identity.token.v1.create"
	TopicTokenDelete  = "cairn.identity.token.v1.delete"
	TopicMemberAdd    = "cairn.identity.member.v1.add"
	TopicMemberUpdate = "cairn.identity.member.v1.update"
	TopicMemberRemove = "cairn.identity.member.v1.remove"
	TopicTenantCreate = "cairn.tenant.lifecycle.v1.create"
	TopicMaintenance  = "cairn.system.maintenance.v1.update"
)

// UserToken is the data of an event about a token.
type UserToken struct {
	User string `json:"user"`
	Token
}

// Label is the data of an event about a tenant.
type Label struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

const (
	// Under this key each ledger has the last of the control repository's events that it was told of.
	forwardedKey = "forwarded"
	// A node that stops between a change and its events leaves them for others to find this soon.
	forwardEvery = 5 * time.Second
	// One commit can concern thousands of tenants, and each ledger waits for its own flushes.
	ledgersAtOnce = 32
)

// derived is an event that a commit of the control repository implies.
type derived struct {
	after uint64 // the commit's last event
	topic string
	actor string
	data  any
	// cause is that last event, and tenantID is set if the commit changed the tenant's record.
	cause    repo.Event
	tenantID string
	before   *records // those that the commit changed
}

// KeepForwarding gives the ledgers, until ctx ends, the events of changes whose own node could not.
func (a *Accounts) KeepForwarding(ctx context.Context) {
	repo.Repeat(ctx, forwardEvery, func() { _ = a.forward(ctx) }) // the next round tries again
}

// forward derives events from the control repository's history. Each ledger
// takes each once, and the cluster's, which says where to go on from, comes last.
func (a *Accounts) forward(ctx context.Context) error {
	control, err := a.dir.Snapshot(ctx, repo.Control)
	if err != nil {
		return err
	}
	ledger, err := a.dir.Ledger(ctx, repo.NoTenant)
	if err != nil {
		return err
	}
	var done uint64
	if _, err := ledger.Entries().Get(forwardedKey, &done); err != nil || done >= control.Sequence() {
		return err
	}
	byTenant, err := deriveAfter(control, done)
	if err == nil {
		err = a.auditChanges(ctx, control, byTenant)
	}
	if err != nil {
		return err
	}
	var ledgers errgroup.Group
	ledgers.SetLimit(ledgersAtOnce)
	for tenant, events := range byTenant {
		if tenant == repo.NoTenant {
			continue
		}
		ledgers.Go(func() error {
			if err := a.forwardTo(ctx, tenant, events, control.Sequence()); !errors.Is(err, repo.ErrNotFound) { // an erased tenant has no ledger
				return err
			}
			return nil
		})
	}
	if err := ledgers.Wait(); err != nil {
		return err
	}
	return a.forwardTo(ctx, repo.NoTenant, byTenant[repo.NoTenant], control.Sequence())
}

// forwardTo gives a ledger those that it lacks of its events up to a sequence number.
func (a *Accounts) forwardTo(ctx context.Context, tenant string, events []derived, upTo uint64) error {
	return a.dir.Transact(ctx, tenant, func(tx *repo.Tx) error {
		var known uint64
		_, err := tx.Get(forwardedKey, &known)
		for _, e := range events {
			inherited := e.tenantID != "" && e.tenantID != a.dir.LatestTerms(tenant).TenantID
			if e.after > known && !inherited && !strings.HasPrefix(e.topic, auditOnly) {
				tx.Emit(e.topic, e.actor, e.data)
			}
		}
		tx.Set(forwardedKey, max(known, upTo))
		return err
	})
}

// deriveAfter returns, by tenant, the events of the commits that follow a sequence number.
func deriveAfter(control *repo.Snapshot, after uint64) (map[string][]derived, error) {
	byTenant := map[string][]derived{repo.NoTenant: nil}
	for after < control.Sequence() {
		events, err := control.Events(after)
		if err != nil {
			return nil, err
		}
		for _, e := range events {
			if after = e.Sequence; !e.Last {
				continue
			}
			before, now, err := changedRecords(control, e.Commit)
			if err != nil {
				return nil, err
			}
			now.compare(before, func(tenant, topic string, data any) {
				byTenant[tenant] = append(byTenant[tenant], derived{e.Sequence, topic, e.Actor, data, e, idOf(tenant, now, before), before})
			})
		}
	}
	return byTenant, nil
}

// changedRecords returns those that a commit changed, as they were and as it left them.
func changedRecords(control *repo.Snapshot, commit string) (before, after *records, err error) {
	view, err := control.At(commit)
	if err != nil {
		return nil, nil, err
	}
	parent, err := view.Parent()
	if err != nil {
		return nil, nil, err
	}
	between := func(from, to repo.ObjectID) (*records, error) {
		none := noRecords()
		none.commit = from
		changed, err := none.advance(control.Repo(), to)
		if errors.Is(err, repo.ErrDamaged) { // a later commit has mended it, or no request is served at all
			return noRecords(), nil
		}
		return changed, err
	}
	if before, err = between(view.Commit, parent.Commit); err == nil {
		after, err = between(parent.Commit, view.Commit)
	}
	return before, after, err
}

type emitter func(tenant, topic string, data any)

func (r *records) compare(before *records, emit emitter) {
	for _, name := range slices.Sorted(maps.Keys(r.users)) {
		r.users[name].compare(before.users[name], emit)
	}
	for _, name := range slices.Sorted(maps.Keys(r.tenants)) {
		r.tenants[name].compare(before.tenants[name], emit)
	}
	r.comparePolicies(before, emit)
	r.compareStyles(before, emit)
	if r.maintenance() != before.maintenance() {
		emit(repo.NoTenant, TopicMaintenance, r.maintenance())
	}
}

func (u *userRecord) compare(old *userRecord, emit emitter) {
	switch {
	case old == nil:
		old = &userRecord{}
		emit(repo.NoTenant, TopicUserCreate, u.public())
	case old.Password != u.Password:
		emit(repo.NoTenant, TopicPassword, u.public())
	case old.public() != u.public():
		emit(repo.NoTenant, TopicUserUpdate, u.public())
	}
	if n := len(u.Invitations); n > 0 && !slices.ContainsFunc(old.Invitations, func(i invitation) bool { return i.Hash == u.Invitations[n-1].Hash }) {
		emit(repo.NoTenant, auditInvitation, map[string]any{"user": u.Name, "expires": u.Invitations[n-1].Expires})
	}
	if !slices.Equal(old.ClaimGroups, u.ClaimGroups) {
		emit(repo.NoTenant, auditClaims, map[string]any{"user": u.Name, "groups": strings.Join(u.ClaimGroups, " | ")})
	}
	lacking := func(topic string, these, those []tokenRecord) {
		for _, token := range these {
			if !slices.ContainsFunc(those, func(other tokenRecord) bool { return other.ID == token.ID }) {
				emit(repo.NoTenant, topic, UserToken{u.Name, token.Token})
			}
		}
	}
	lacking(TopicTokenDelete, old.Tokens, u.Tokens)
	lacking(TopicTokenCreate, u.Tokens, old.Tokens)
}

func (t *tenantRecord) compare(old *tenantRecord, emit emitter) {
	// A tenant that arrives from another cell brings a ledger that has all this.
	if tell := emit; t.Policy.MovingTo != "" && (!old.here() || !t.here()) {
		emit = func(tenant, topic string, data any) {
			tell(tenant, auditOnly+strings.TrimPrefix(topic, "cairn."), data)
		}
	}
	if old == nil {
		old = &tenantRecord{}
		emit(t.Name, TopicTenantCreate, Label{t.ID, t.Name})
	}
	t.compareAccess(old, emit)
	for _, name := range slices.Sorted(maps.Keys(old.Members)) {
		if t.Members[name] == "" {
			emit(t.Name, TopicMemberRemove, Member{name, old.Members[name]})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Members)) {
		switch role := t.Members[name]; old.Members[name] {
		case role:
		case "":
			emit(t.Name, TopicMemberAdd, Member{name, role})
		default:
			emit(t.Name, TopicMemberUpdate, Member{name, role})
		}
	}
}
