package topic

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/watch"
)

// member is a caller within one tenant. One who is no member has no role.
type member struct {
	name string
	role tenant.Role
}

func (r Rule) admits(m member) bool {
	return m.role != "" && r.Role != Operator && r.Role != Nobody && (m.role.Includes(r.Role) || slices.Contains(r.Users, m.name))
}

func enter(ctx context.Context, caller *tenant.Caller, name string) (member, error) {
	t, err := caller.Enter(ctx, name, viewer)
	return member{caller.User().Name, t.Role}, err
}

// MayFollow fails unless the caller may read events of a tenant at all. Those
// of repo.NoTenant and of watch.Everything are for operators.
func (r *Registry) MayFollow(ctx context.Context, caller *tenant.Caller, of string) error {
	if of == repo.NoTenant || of == watch.Everything {
		return caller.MustOperate()
	}
	_, err := enter(ctx, caller, of)
	return err
}

// Readable returns the events that a filter selects and that the caller may read
// now. Every way out for events goes through it. It does not change its input.
func (r *Registry) Readable(ctx context.Context, caller *tenant.Caller, filter watch.Filter, events []watch.Event) ([]watch.Event, error) {
	judge := judge{registry: r, caller: caller}
	kept, whole := events, true
	for i := range events {
		e := &events[i]
		readable := filter.Match(e.Topic)
		if readable && !caller.User().Operator {
			var err error
			if readable, err = judge.mayRead(ctx, e); err != nil {
				return nil, err
			}
		}
		if !readable && whole {
			kept, whole = append([]watch.Event{}, events[:i]...), false
		} else if readable && !whole {
			kept = append(kept, *e)
		}
	}
	return kept, nil
}

type origin struct{ tenant, journal string }

// judge remembers, for a run of events, what it has looked up about the last one's origin.
type judge struct {
	registry *Registry
	caller   *tenant.Caller

	origin origin
	member member
	ledger *repo.Snapshot
	topics map[string]record
}

func (j *judge) mayRead(ctx context.Context, e *watch.Event) (_ bool, err error) {
	if e.Tenant == repo.NoTenant {
		return false, nil
	}
	if from := (origin{e.Tenant, e.Journal}); from != j.origin {
		t, err := j.caller.Enter(ctx, e.Tenant, tenant.Guest)
		if err != nil && !errors.Is(err, repo.ErrNotFound) {
			return false, err
		}
		j.origin, j.ledger, j.member = from, nil, member{j.caller.User().Name, j.caller.RoleIn(t.Name, e.Journal)}
	}
	if reader, own := builtinReaders[e.Topic]; own {
		return Rule{Role: reader}.admits(j.member), nil
	}
	if j.member.role == admin || j.member.role == "" || !strings.HasPrefix(e.Topic, customPrefix) {
		return j.member.role == admin, nil
	}
	if j.ledger == nil {
		if j.ledger, err = j.registry.dir.Ledger(ctx, e.Tenant); err != nil {
			return false, err
		}
		j.topics = map[string]record{}
	}
	known, found := j.topics[e.Topic]
	if !found {
		if _, err := j.ledger.Entries().Get(recordKey+e.Topic, &known); err != nil {
			return false, err
		}
		j.topics[e.Topic] = known
	}
	// The messages of a deleted topic are left to admins, whoever takes its name.
	return known.Since > 0 && e.Sequence > known.Since && known.Policy.Read.admits(j.member), nil
}
