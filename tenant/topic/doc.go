// Package topic says which messages there are, and who may read and send them.
//
// A Topic carries one type of message at one version. Cairn's own are a table,
// whose schemas come from the Go types. A custom one belongs to a tenant, whose
// ledger holds both its registration and its messages. So every node knows it
// from the next request on, and a message is durable once Publish has returned.
package topic

import (
	"encoding/json"
	"time"

	"github.com/cairnrepo/cairn/tenant"
)

// Topic describes one.
type Topic struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Policy      Policy `json:"policy"`
	// Schema is that of a whole message.
	Schema json.RawMessage `json:"schema,omitempty"`

	// The rest is for custom topics.
	Tenant     string          `json:"tenant,omitempty"`
	Owner      string          `json:"owner,omitempty"`
	DataSchema json.RawMessage `json:"data_schema,omitempty"`
	Expires    time.Time       `json:"expires,omitzero"`
}

// Policy says who may read a topic's messages, publish them, and delete or change the topic.
type Policy struct {
	Read    Rule `json:"read"`
	Publish Rule `json:"publish"`
	Delete  Rule `json:"delete"`
}

// Rule admits the members who have at least a role, and those whom it names.
type Rule struct {
	Role  tenant.Role `json:"role"`
	Users []string    `json:"users,omitempty"`
}

// Only the rules of Cairn's own topics have these in place of a role.
const (
	Operator tenant.Role = "operator"
	Nobody   tenant.Role = "nobody"
)
