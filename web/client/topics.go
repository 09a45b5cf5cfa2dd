package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/http"
	"time"
)

// Topic is one type of message at one version.
type Topic struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Policy      Policy `json:"policy"`
	// Schema is the JSON Schema of a whole message.
	Schema json.RawMessage `json:"schema"`

	// The rest is for custom topics.
	Tenant     string          `json:"tenant,omitempty"`
	Owner      string          `json:"owner,omitempty"`
	DataSchema json.RawMessage `json:"data_schema,omitempty"`
	Expires    time.Time       `json:"expires,omitzero"`
}

// Policy says who may read a topic, publish to it, and delete or change it. A zero
// rule stays as it is, which at first is for the topic's owner and the tenant's admins.
type Policy struct {
	Read    Rule `json:"read,omitzero"`
	Publish Rule `json:"publish,omitzero"`
	Delete  Rule `json:"delete,omitzero"`
}

// Rule admits the members who have at least a role, by default admin, and those whom it names.
type Rule struct {
	Role  string   `json:"role,omitempty"`
	Users []string `json:"users,omitempty"`
}

// Registration describes a custom topic.
type Registration struct {
	Description string `json:"description,omitempty"`
	// DataSchema is the JSON Schema of what is published.
	DataSchema json.RawMessage `json:"data_schema"`
	Policy     Policy          `json:"policy"`
	// TTL is the seconds after which the topic expires unless it is registered again, or 0 for never.
	TTL int `json:"ttl,omitempty"`
}

// Topics lists Cairn's own topics, and the custom ones of a tenant or, if that is empty, of all the user's.
func (c *Client) Topics(ctx context.Context, tenant string) ([]Topic, error) {
	return list[Topic](ctx, c, to(http.MethodGet, "topics").asking(params{"tenant": tenant}), "topics")
}

// Topic returns one of a tenant's topics, or of Cairn's own.
func (c *Client) Topic(ctx context.Context, tenant, name string) (Topic, error) {
	return fetch[Topic](ctx, c, to(http.MethodGet, "tenants", tenant, "topics", name))
}

// RegisterTopic adds or renews a topic, whose name is cairn.custom.TYPE.vN.ACTION.
func (c *Client) RegisterTopic(ctx context.Context, tenant, name string, r Registration) (Topic, error) {
	k := to(http.MethodPut, "tenants", tenant, "topics", name).with(r)
	k.repeatable = true
	return fetch[Topic](ctx, c, k)
}

// DeleteTopic removes a custom topic.
func (c *Client) DeleteTopic(ctx context.Context, tenant, name string) error {
	return c.run(ctx, to(http.MethodDelete, "tenants", tenant, "topics", name))
}

// Publish stores data, as JSON, in a message of a custom topic, and returns its place in the tenant's ledger.
func (c *Client) Publish(ctx context.Context, tenant, topic string, data any) (Position, error) {
	return fetch[Position](ctx, c, to(http.MethodPost, "tenants", tenant, "topics", topic, "messages").with(&data))
}

// Tail yields a tenant's events from now on or, if tenant is empty, the whole cluster's.
// A pattern, such as cairn.content.>, selects their topics unless it is empty.
// Tail cannot resume, so it ends with an error when its connection does.
func (c *Client) Tail(ctx context.Context, tenant, pattern string) iter.Seq2[Event, error] {
	k := to(http.MethodGet, "tenants", tenant, "events")
	if tenant == "" {
		k = to(http.MethodGet, "cluster", "events")
	}
	return func(yield func(Event, error) bool) {
		response, err := c.send(ctx, k.asking(params{"topic": pattern}))
		if err == nil {
			defer response.Body.Close()
			err = c.readEvents(response.Body, func(e Event) bool { return yield(e, nil) })
		}
		if err != nil {
			yield(Event{}, err)
		}
	}
}

// readEvents returns nil only once each wants no more.
func (c *Client) readEvents(stream io.Reader, each func(Event) bool) error {
	for lines := bufio.NewReader(stream); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return c.unanswered(err, true)
		} else if err != nil {
			return err
		}
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			if e, err := c.decodeEvent(data); err != nil || !each(e) {
				return err
			}
		}
	}
}

func (c *Client) decodeEvent(data []byte) (Event, error) {
	e := Event{Raw: bytes.TrimSpace(data)}
	if json.Unmarshal(data, &e) != nil {
		return e, &Error{Code: Unexpected, Detail: c.address + " sent something else in place of an event."}
	}
	return e, nil
}
