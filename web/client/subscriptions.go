package client

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"time"
)

// NoTenant stands for a tenant in [Client.Subscriber], for operators who subscribe to the events of none.
const NoTenant = ".cluster"

// SubscriptionOptions say what a subscription is to be.
type SubscriptionOptions struct {
	// Topics are patterns, with the wildcards of NATS.
	Topics []string `json:"topics"`
	// URL makes it a webhook.
	URL       string `json:"url,omitempty"`
	NewSecret bool   `json:"new_secret,omitempty"`
	// TakeOver makes an admin the owner of another user's subscription.
	TakeOver bool `json:"take_over,omitempty"`
}

// Subscription describes a durable subscription or a webhook.
type Subscription struct {
	Name   string   `json:"name"`
	Owner  string   `json:"owner"`
	Topics []string `json:"topics"`
	URL    string   `json:"url,omitempty"`
	// Secret signs a webhook's messages. It is set only by the call that makes it.
	Secret  string    `json:"secret,omitempty"`
	Created time.Time `json:"created"`
	// State is active, or else stopped, retrying or paused for the reason in Detail.
	State  string `json:"state"`
	Detail string `json:"detail,omitempty"`
	// Lag is the number of events that wait or, unless LagExact, a bound above it.
	Lag          uint64    `json:"lag"`
	LagExact     bool      `json:"lag_exact"`
	Oldest       time.Time `json:"oldest,omitzero"`
	Acknowledged time.Time `json:"acknowledged,omitzero"`
}

// Delivery is an entry of a webhook's log.
type Delivery struct {
	ID         uint64 `json:"id"`
	MessageID  string `json:"message_id"`
	Sequence   uint64 `json:"sequence"`
	Topic      string `json:"topic"`
	Repo       string `json:"repo,omitempty"`
	Path       string `json:"path,omitempty"`
	Redelivery bool   `json:"redelivery,omitempty"`
	// State is delivered, retrying or skipped or, for a redelivery, queued or failed.
	State    string    `json:"state"`
	Attempts int       `json:"attempts"`
	Time     time.Time `json:"time"`
	Duration int64     `json:"duration_ms"`
	Status   int       `json:"status,omitempty"`
	Error    string    `json:"error,omitempty"`
	Next     time.Time `json:"next,omitzero"`
}

// Subscriptions lists the caller's subscriptions in a tenant or, for an admin, all.
func (c *Client) Subscriptions(ctx context.Context, tenant string) ([]Subscription, error) {
	return list[Subscription](ctx, c, to(http.MethodGet, "tenants", tenant, "subscriptions"), "subscriptions")
}

// Subscriber makes the calls about one subscription.
type Subscriber struct {
	Tenant, Name string
	client       *Client
}

// Subscriber names a subscription, which need not exist yet.
func (c *Client) Subscriber(tenant, name string) Subscriber { return Subscriber{tenant, name, c} }

func (s Subscriber) to(method string, more ...string) call {
	return to(method, append([]string{"tenants", s.Tenant, "subscriptions", s.Name}, more...)...)
}

// Put makes the subscription, which starts now, or changes it and keeps its position.
func (s Subscriber) Put(ctx context.Context, o SubscriptionOptions) (Subscription, error) {
	k := s.to(http.MethodPut).with(o)
	k.repeatable = o.URL == "" // a second answer would lack the secret
	return fetch[Subscription](ctx, s.client, k)
}

// Describe returns the subscription with its lag.
func (s Subscriber) Describe(ctx context.Context) (Subscription, error) {
	return fetch[Subscription](ctx, s.client, s.to(http.MethodGet))
}

// Delete removes the subscription.
func (s Subscriber) Delete(ctx context.Context) error {
	return s.client.run(ctx, s.to(http.MethodDelete))
}

// Rewind moves the subscription to "start", "now" or a time in RFC 3339.
func (s Subscriber) Rewind(ctx context.Context, place string) (Subscription, error) {
	return fetch[Subscription](ctx, s.client, s.to(http.MethodPost, "rewind").with(object{"to": place}))
}

// Pull returns up to limit of the oldest events that are not acknowledged, and the
// cursor that acknowledges them. While there are none it waits, for up to half the
// client's patience, and may then return none. A limit of 0 means 1,000.
func (s Subscriber) Pull(ctx context.Context, wait time.Duration, limit int) (events []Event, cursor string, err error) {
	query := params{"wait": number(int64(min(wait, s.client.patience/2) / time.Second)), "limit": number(limit)}
	answer, err := fetch[struct {
		Messages []json.RawMessage
		Cursor   string
	}](ctx, s.client, s.to(http.MethodGet, "messages").asking(query))
	for _, raw := range answer.Messages {
		e, err := s.client.decodeEvent(raw)
		if err != nil {
			return nil, "", err
		}
		events = append(events, e)
	}
	return events, answer.Cursor, err
}

// Acknowledge says that the events of a pull are handled, so that they do not come again.
func (s Subscriber) Acknowledge(ctx context.Context, cursor string) error {
	k := s.to(http.MethodPost, "ack").with(object{"cursor": cursor})
	k.repeatable = true
	return s.client.run(ctx, k)
}

// Consume passes each batch of events to handle, and acknowledges it if that returns
// nil. It outlasts nodes that stop, and ends with ctx, with handle's error, or when
// the subscription or access to it does. An event may come more than once.
func (s Subscriber) Consume(ctx context.Context, handle func([]Event) error) error {
	for {
		events, cursor, err := s.Pull(ctx, time.Minute, 0)
		if len(events) > 0 {
			if err := handle(events); err != nil {
				return err
			}
			err = s.Acknowledge(ctx, cursor)
		}
		// A conflict here is a rewind, after which the next pull starts elsewhere.
		if code := Code(err); passing(err) || code == OutcomeUnknown || code == "read_only" || code == "conflict" && len(events) > 0 {
			err = sleep(ctx, time.Second)
		}
		if err != nil {
			return err
		}
	}
}

// Deliveries returns a webhook's log, the latest first.
func (s Subscriber) Deliveries(ctx context.Context) ([]Delivery, error) {
	return list[Delivery](ctx, s.client, s.to(http.MethodGet, "deliveries"), "deliveries")
}

// Redeliver has a finished delivery sent once more, or a failing one tried now.
func (s Subscriber) Redeliver(ctx context.Context, id uint64) error {
	return s.client.run(ctx, s.to(http.MethodPost, "deliveries", strconv.FormatUint(id, 10), "redeliver"))
}

// Skip gives up the delivery that is being retried.
func (s Subscriber) Skip(ctx context.Context, id uint64) error {
	return s.client.run(ctx, s.to(http.MethodPost, "deliveries", strconv.FormatUint(id, 10), "skip"))
}
