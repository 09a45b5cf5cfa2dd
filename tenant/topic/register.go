package topic

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

const (
	topicRegister = "cairn.tenant.topic.v1.register"
	topicDelete   = "cairn.tenant.topic.v1.delete"
	customPrefix  = "cairn.custom."

	maxTopics      = 500 // of a tenant
	maxDescription = 1000
	maxNamedUsers  = 100
	maxTTL         = 366 * 24 * 60 * 60
)

var customName = regexp.MustCompile(`^cairn\.custom\.[a-z0-9][a-z0-9_-]{0,62}\.v[1-9][0-9]{0,3}\.[a-z0-9][a-z0-9_-]{0,62}$`)

// Registration is what a service says of its topic.
type Registration struct {
	Description string `json:"description"`
	// DataSchema is the JSON Schema of what is published.
	DataSchema json.RawMessage `json:"data_schema"`
	// A rule that is left out stays as it is, which at first is for the owner and the tenant's admins.
	Policy Policy `json:"policy"`
	// TTL is the seconds after which the topic expires unless it is registered again, or 0 for never.
	TTL int `json:"ttl"`
}

// Registered is the data of an event about a custom topic.
type Registered struct {
	Name   string `json:"name"`
	Owner  string `json:"owner"`
	Policy Policy `json:"policy"`
}

func invalid(format string, args ...any) error { return repo.Errorf(repo.ErrInvalid, format, args...) }

func (p *Policy) rules() []*Rule { return []*Rule{&p.Read, &p.Publish, &p.Delete} }

func (reg Registration) check() error {
	switch {
	case len(reg.DataSchema) == 0:
		return invalid("A topic needs data_schema, the JSON Schema of what is published. {} allows anything.")
	case utf8.RuneCountInString(reg.Description) > maxDescription:
		return invalid("A topic's description can have up to %d characters. Shorten it.", maxDescription)
	case reg.TTL < 0 || reg.TTL > maxTTL:
		return invalid("ttl is in seconds, up to a year's. Leave it out for a topic that stays.")
	}
	for _, rule := range reg.Policy.rules() {
		if !slices.Contains([]tenant.Role{"", viewer, editor, admin}, rule.Role) {
			return invalid("%.40q is not a role. Use viewer, editor or admin.", rule.Role)
		}
		if len(rule.Users) > maxNamedUsers || slices.ContainsFunc(rule.Users, func(name string) bool { return len(name) > 256 }) {
			return invalid("A rule can name up to %d users, each by their user name. Give it a role instead.", maxNamedUsers)
		}
	}
	return nil
}

// over returns the policy with the rules that it leaves out taken from another.
func (p Policy) over(old Policy) Policy {
	for i, rule := range p.rules() {
		if rule.Role == "" && rule.Users == nil {
			*rule = *old.rules()[i]
		}
		if rule.Role = cmp.Or(rule.Role, admin); len(rule.Users) == 0 {
			rule.Users = nil
		}
	}
	return p
}

// enterToChange refuses Cairn's own topics, which nobody can register, publish to or delete.
func enterToChange(ctx context.Context, caller *tenant.Caller, of, name string) (member, error) {
	m, err := enter(ctx, caller, of)
	if err = cmp.Or(err, caller.MayChangeIn(of)); err != nil {
		return m, err
	}
	if _, own := builtinReaders[name]; own {
		return m, repo.Errorf(tenant.ErrForbidden, "%s is Cairn's own. Register a topic of your own under %s", name, customPrefix)
	}
	if !customName.MatchString(name) {
		return m, invalid("%.200q cannot be the name of a topic. Use %sTYPE.v1.ACTION, with a TYPE and ACTION of lower-case letters, digits, - and _.", name, customPrefix)
	}
	return m, nil
}

// Register adds a topic to a tenant, for its editors. To repeat it renews the
// topic, or changes its description and policy, for those who may delete it.
func (r *Registry) Register(ctx context.Context, caller *tenant.Caller, of, name string, reg Registration) (Topic, error) {
	m, err := enterToChange(ctx, caller, of, name)
	if err = cmp.Or(err, reg.check()); err != nil {
		return Topic{}, err
	}
	dataSchema, err := tidySchema(reg.DataSchema)
	if err == nil {
		_, err = r.checker(ctx, dataSchema)
	}
	if err != nil {
		return Topic{}, err
	}
	var saved record
	err = r.dir.Transact(ctx, of, func(tx *repo.Tx) error {
		old, oldSchema, err := load(tx.Entries, name)
		switch {
		case err != nil:
			return err
		case old.Since == 0 && !m.role.Includes(editor):
			return repo.Errorf(tenant.ErrForbidden, "Registering a topic needs the role editor in %q. Ask its admin.", of)
		case old.Since == 0:
			if err := makeRoom(tx, m.name); err != nil {
				return err
			}
			owner := Rule{admin, []string{m.name}}
			old.Owner, old.Policy = m.name, Policy{owner, owner, owner}
			tx.Set(schemaKey+name, dataSchema)
		case !old.Policy.Delete.admits(m):
			return repo.Errorf(tenant.ErrForbidden, "%s is registered by %s, and its policy does not let you change it. Choose another name.", name, old.Owner)
		case !bytes.Equal(oldSchema, dataSchema):
			return repo.Errorf(repo.ErrConflict, "%s is registered with another schema, which its subscribers rely on. Register the next version, or delete the topic first.", name)
		}
		saved = record{Description: reg.Description, Owner: old.Owner, Policy: reg.Policy.over(old.Policy), Since: old.Since}
		if reg.TTL > 0 {
			saved.Expires = tx.Now.Add(time.Duration(reg.TTL) * time.Second)
		}
		if !old.liveAt(tx.Now) || !reflect.DeepEqual(old.Policy, saved.Policy) {
			saved.Since = cmp.Or(old.Since, tx.Emit(topicRegister, m.name, Registered{name, saved.Owner, saved.Policy}))
		}
		tx.Set(recordKey+name, saved)
		return nil
	})
	if err != nil {
		return Topic{}, err
	}
	return saved.describe(of, name, dataSchema)
}

// makeRoom forgets the topic that expired first, if the tenant has as many as it can.
func makeRoom(tx *repo.Tx, actor string) error {
	names := slices.Collect(tx.Keys(recordKey))
	if len(names) < maxTopics {
		return nil
	}
	oldest, first := "", record{Expires: tx.Now}
	for _, name := range names {
		var known record
		if _, err := tx.Get(recordKey+name, &known); err == nil && !known.Expires.IsZero() && known.Expires.Before(first.Expires) {
			oldest, first = name, known
		}
	}
	if oldest == "" {
		return repo.Errorf(repo.ErrTooLarge, "A tenant can have up to %d topics of its own. Delete some.", maxTopics)
	}
	forget(tx, oldest, first, actor)
	return nil
}

func forget(tx *repo.Tx, name string, known record, actor string) {
	tx.Delete(recordKey + name)
	tx.Delete(schemaKey + name)
	tx.Emit(topicDelete, actor, Registered{name, known.Owner, known.Policy})
}

// Delete removes a custom topic, also one that has expired. Its messages stay in the ledger, for admins.
func (r *Registry) Delete(ctx context.Context, caller *tenant.Caller, of, name string) error {
	m, err := enterToChange(ctx, caller, of, name)
	if err != nil {
		return err
	}
	return r.dir.Transact(ctx, of, func(tx *repo.Tx) error {
		known, _, err := load(tx.Entries, name)
		switch {
		case err != nil:
			return err
		case !known.shownTo(m):
			return noTopic(name)
		case !known.Policy.Delete.admits(m):
			return repo.Errorf(tenant.ErrForbidden, "The policy of %s does not let you delete it. Ask %s or an admin.", name, known.Owner)
		}
		forget(tx, name, known, m.name)
		return nil
	})
}
