package topic

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

const (
	// The schema has an entry of its own, so that a heartbeat does not write it again.
	recordKey, schemaKey = "topic/", "schema/"
	keptSchemas          = 128
)

// Registry is a node's access to the topics of its cluster.
type Registry struct {
	dir      *repo.Directory
	compiled *lru.Cache[string, *checker] // by the schema's text
}

// NewRegistry returns the registry of a directory.
func NewRegistry(dir *repo.Directory) *Registry {
	return &Registry{dir, must(lru.New[string, *checker](keptSchemas))}
}

// record is a custom topic in its ledger. It outlives its expiry, since its policy still guards its messages.
type record struct {
	Description string    `json:"description"`
	Owner       string    `json:"owner"`
	Policy      Policy    `json:"policy"`
	Expires     time.Time `json:"expires,omitzero"`
	Since       uint64    `json:"since"` // the event of its first registration
}

func (r record) liveAt(now time.Time) bool {
	return r.Since > 0 && (r.Expires.IsZero() || now.Before(r.Expires))
}

func (r record) shownTo(m member) bool {
	return r.Since > 0 && (r.Policy.Read.admits(m) || r.Policy.Publish.admits(m) || r.Policy.Delete.admits(m))
}

func (r record) describe(of, name string, dataSchema json.RawMessage) (Topic, error) {
	schema, err := customSchema(name, dataSchema)
	return Topic{name, r.Description, r.Policy, schema, of, r.Owner, dataSchema, r.Expires}, err
}

// load returns zero values for a topic that was never registered.
func load(entries repo.Entries, name string) (r record, dataSchema json.RawMessage, err error) {
	if _, err = entries.Get(recordKey+name, &r); err == nil {
		_, err = entries.Get(schemaKey+name, &dataSchema)
	}
	return r, dataSchema, err
}

func noTopic(name string) error {
	return repo.Errorf(repo.ErrNotFound, "There is no topic %.200q that is open to you, or it has expired. Register it, or ask its owner.", name)
}

// List returns Cairn's own topics, and then the custom ones that the caller has
// a right in: those of one tenant or, if that is empty, of all theirs.
func (r *Registry) List(ctx context.Context, caller *tenant.Caller, of string) ([]Topic, error) {
	tenants := make([]tenant.Tenant, 1)
	var err error
	if of == "" {
		tenants, err = caller.Served(ctx)
	} else {
		tenants[0], err = caller.Enter(ctx, of, viewer)
	}
	if err != nil {
		return nil, err
	}
	topics := slices.Clone(builtinTopics())
	for _, t := range tenants {
		if t.Role == tenant.Guest {
			continue
		}
		ledger, err := r.dir.Ledger(ctx, t.Name)
		if err != nil {
			return nil, err
		}
		for name := range ledger.Entries().Keys(recordKey) {
			known, dataSchema, err := load(ledger.Entries(), name)
			if err == nil && known.liveAt(r.dir.Now()) && known.shownTo(member{caller.User().Name, t.Role}) {
				topics = append(topics, Topic{})
				topics[len(topics)-1], err = known.describe(t.Name, name, dataSchema)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return topics, nil
}

// Get returns one of Cairn's own topics, or of a tenant's.
func (r *Registry) Get(ctx context.Context, caller *tenant.Caller, of, name string) (Topic, error) {
	m, err := enter(ctx, caller, of)
	if err != nil {
		return Topic{}, err
	}
	if at := slices.IndexFunc(builtins, func(b builtin) bool { return b.name == name }); at >= 0 {
		return builtinTopics()[at], nil
	}
	ledger, err := r.dir.Ledger(ctx, of)
	if err != nil {
		return Topic{}, err
	}
	known, dataSchema, err := open(ledger.Entries(), name, m, r.dir.Now())
	if err != nil {
		return Topic{}, err
	}
	return known.describe(of, name, dataSchema)
}

// open is load for a topic that must be live, and that a member must have a right in.
func open(entries repo.Entries, name string, m member, now time.Time) (record, json.RawMessage, error) {
	known, dataSchema, err := load(entries, name)
	if err == nil && (!known.liveAt(now) || !known.shownTo(m)) {
		err = noTopic(name)
	}
	return known, dataSchema, err
}
