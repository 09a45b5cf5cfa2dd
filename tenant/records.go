package tenant

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

// Each record is a JSON file in one of these folders of the control repository.
const (
	usersFolder   = "users/"
	tenantsFolder = "tenants/"
	subfolders    = 64
	maxRecordSize = 64 << 20
)

type userRecord struct {
	Name     string `json:"name"`
	FullName string `json:"full_name"`
	Email    string `json:"email"`
	Operator bool   `json:"operator,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
	Password string `json:"password,omitempty"`
	// Generation rises with a new password, and on disabling. Sessions of an earlier one are void.
	Generation int           `json:"generation"`
	Tokens     []tokenRecord `json:"tokens,omitempty"`
	// Identity is set for a user who signs on through a provider.
	Identity Identity `json:"identity,omitzero"`
	// Claimed is when the token that ClaimGroups came from was issued.
	Claimed     time.Time    `json:"claimed,omitzero"`
	Invitations []invitation `json:"invitations,omitempty"`
	// ClaimGroups are the user's groups at their identity provider.
	ClaimGroups []string `json:"claim_groups,omitempty"`
	// Origin is the cluster and name of the account that a tenant's move has made this one from.
	Origin string `json:"origin,omitempty"`

	limit *limit // set only in a caller's copy
}

type tokenRecord struct {
	Token
	Hash     string `json:"hash"`
	TenantID string `json:"tenant_id,omitempty"`
	RepoID   string `json:"repo_id,omitempty"`
	// Proven is set if its user has made it, on the strength of a sign-on.
	Proven Identity `json:"proven,omitzero"`
}

type invitation struct {
	Hash    string    `json:"hash"`
	Expires time.Time `json:"expires"`
}

type tenantRecord struct {
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Policy  Policy          `json:"policy"`
	Members map[string]Role `json:"members"`
	Access  *accessRecord   `json:"access,omitempty"`
	Look    *look           `json:"look,omitempty"`
	// Grave is where its data goes while it is erased.
	Grave repo.Grave `json:"grave,omitempty"`
}

// records is the control repository at one commit. It never changes.
type records struct {
	commit  repo.ObjectID
	users   map[string]*userRecord
	tenants map[string]*tenantRecord
	cluster map[string]*Maintenance
	tokens  map[string]string // a token's hash, or an identity's key, to its user

	styles  styleRecords
	lookups lookups
}

func noRecords() *records {
	return &records{users: map[string]*userRecord{}, tenants: map[string]*tenantRecord{}, cluster: map[string]*Maintenance{}, tokens: map[string]string{}}
}

// advance returns the records at another commit, reading only the files that differ.
func (old *records) advance(r *repo.Repo, commit repo.ObjectID) (*records, error) {
	next := &records{commit, maps.Clone(old.users), maps.Clone(old.tenants), maps.Clone(old.cluster), maps.Clone(old.tokens), old.styles, lookups{}}
	err := r.Diff(old.commit, commit, func(d repo.Difference) error {
		if name, ok := recordName(d.Path, tenantsFolder); ok {
			return loadRecord(r, d, next.tenants, name)
		}
		if name, ok := recordName(d.Path, clusterFolder); ok {
			return loadRecord(r, d, next.cluster, name)
		}
		if taken, err := next.advanceStyles(r, d); taken {
			return err
		}
		name, ok := recordName(d.Path, usersFolder)
		if !ok {
			return nil
		}
		if u := next.users[name]; u != nil {
			for _, token := range u.Tokens {
				delete(next.tokens, token.Hash)
			}
			if next.tokens[u.Identity.key()] == name {
				delete(next.tokens, u.Identity.key())
			}
		}
		err := loadRecord(r, d, next.users, name)
		if u := next.users[name]; u != nil {
			for _, token := range u.Tokens {
				next.tokens[token.Hash] = name
			}
			if u.Identity != (Identity{}) {
				next.tokens[u.Identity.key()] = name
			}
		}
		return err
	})
	return next, err
}

func loadRecord[R any](r *repo.Repo, d repo.Difference, into map[string]*R, name string) error {
	if delete(into, name); d.New.ID.IsZero() {
		return nil
	}
	data, err := r.ReadBlob(d.New.ID, maxRecordSize)
	if err != nil {
		return err
	}
	into[name] = new(R)
	if err := json.Unmarshal(data, into[name]); err != nil {
		return fmt.Errorf("%w: control record %s: %w", repo.ErrDamaged, d.Path, err)
	}
	return nil
}

// recordPath spreads users and tenants over subfolders, since a commit rewrites the whole listing of each folder that it touches.
func recordPath(folder, name string) string {
	if folder == usersFolder || folder == tenantsFolder {
		folder += fmt.Sprintf("%02x/", sha256.Sum256([]byte(name))[0]%subfolders)
	}
	return folder + url.QueryEscape(name)
}

func recordName(path, folder string) (string, bool) {
	name, err := url.QueryUnescape(path[strings.LastIndexByte(path, '/')+1:])
	return name, err == nil && path == recordPath(folder, name)
}

// edit is a change of records in the making.
type edit struct {
	*records
	message string
	written []write
}

type write struct {
	path     string
	record   any
	replaces bool
}

// rawRecord is stored as it is, and not as JSON.
type rawRecord []byte

func (w write) encode() ([]byte, error) {
	if raw, ok := w.record.(rawRecord); ok {
		return raw, nil
	}
	data, err := json.MarshalIndent(w.record, "", "  ")
	return append(data, '\n'), err
}

// user returns a copy of a user's record that will be saved.
func (e *edit) user(name string) (*userRecord, error) {
	old := e.users[name]
	if old == nil {
		return nil, noUser(name)
	}
	u := *old
	u.Tokens, u.Invitations = append([]tokenRecord(nil), u.Tokens...), append([]invitation(nil), u.Invitations...)
	e.putUser(&u)
	return &u, nil
}

func (e *edit) putUser(u *userRecord)     { e.put(usersFolder, u.Name, u, e.users[u.Name] != nil) }
func (e *edit) putTenant(t *tenantRecord) { e.put(tenantsFolder, t.Name, t, e.tenants[t.Name] != nil) }

func (e *edit) put(folder, name string, record any, replaces bool) {
	e.written = append(e.written, write{recordPath(folder, name), record, replaces})
}

func (e *edit) remove(folder, name string) { e.put(folder, name, nil, true) }

// changes encodes the records as they are at the end of the edit.
func (e *edit) changes() (changes []repo.Change, err error) {
	for _, w := range e.written {
		if w.record == nil {
			changes = append(changes, repo.Change{Op: repo.Delete, Path: w.path})
			continue
		}
		data, err := w.encode()
		if err != nil {
			return nil, err
		}
		c := repo.Change{Op: repo.Put, Path: w.path, Content: repo.Bytes(data)}
		if w.replaces {
			c.IfMatch = repo.AnyVersion
		}
		changes = append(changes, c)
	}
	return changes, nil
}
