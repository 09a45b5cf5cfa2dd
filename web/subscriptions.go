package web

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/subscription"
	"github.com/cairnrepo/cairn/watch"
)

const (
	ofSubscription = inTenant + "/subscriptions/:name"
	// noTenant stands in a URL for the events of none. No tenant's name starts with a dot.
	noTenant = ".cluster"
)

// The service checks the role, since noTenant has none.
var subscriptionRoutes = []route{
	{get, inTenant + "/subscriptions", user, listSubscriptions},
	{put, ofSubscription, user, putSubscription},
	{get, ofSubscription, user, getSubscription},
	{del, ofSubscription, user, deleteSubscription},
	{get, ofSubscription + "/messages", user, pullMessages},
	{post, ofSubscription + "/ack", user, acknowledge},
	{post, ofSubscription + "/rewind", user, rewindSubscription},
	{get, ofSubscription + "/deliveries", user, listDeliveries},
	{post, ofSubscription + "/deliveries/:id/redeliver", user, redeliver},
	{post, ofSubscription + "/deliveries/:id/skip", user, skipDelivery},
}

func (r *request) subscription() subscription.Name {
	name := subscription.Name{Tenant: r.param("tenant"), Name: r.param("name")}
	switch name.Tenant {
	case noTenant:
		name.Tenant = repo.NoTenant
	case repo.NoTenant, watch.Everything: // a URL can spell these, but they name no tenant
		name.Tenant = "."
	}
	return name
}

func listSubscriptions(r *request) error {
	list, err := r.Subscriptions.List(r.ctx, r.caller, r.subscription().Tenant)
	return r.answer(http.StatusOK, object{"subscriptions": list}, err)
}

func putSubscription(r *request) error {
	var body subscription.Definition
	if err := r.decode(&body); err != nil {
		return err
	}
	status, err := r.Subscriptions.Put(r.ctx, r.caller, r.subscription(), body)
	return r.answer(http.StatusOK, status, err)
}

func getSubscription(r *request) error {
	status, err := r.Subscriptions.Get(r.ctx, r.caller, r.subscription())
	return r.answer(http.StatusOK, status, err)
}

func deleteSubscription(r *request) error {
	return r.done(r.Subscriptions.Delete(r.ctx, r.caller, r.subscription()))
}

func pullMessages(r *request) error {
	wait, err := r.number("wait", 0, 0, math.MaxInt32)
	if err != nil {
		return err
	}
	limit, err := r.number("limit", subscription.DefaultLimit, 1, math.MaxInt32)
	if err != nil {
		return err
	}
	if wait > 0 {
		r.leaveGate()
	}
	messages, err := r.Subscriptions.Pull(r.ctx, r.subscription(), subscription.Request{
		Caller: func(ctx context.Context) (*tenant.Caller, error) { return r.Accounts.Authenticate(ctx, r.credentials) },
		Wait:   time.Duration(wait) * time.Second, Limit: min(limit, subscription.MaxLimit),
	})
	return r.answer(http.StatusOK, messages, cmp.Or(r.lifeline.broken(), err))
}

func acknowledge(r *request) error {
	var body struct{ Cursor string }
	if err := r.decode(&body); err != nil {
		return err
	}
	return r.done(r.Subscriptions.Acknowledge(r.ctx, r.caller, r.subscription(), body.Cursor))
}

func rewindSubscription(r *request) error {
	var body struct{ To string }
	if err := r.decode(&body); err != nil {
		return err
	}
	status, err := r.Subscriptions.Rewind(r.ctx, r.caller, r.subscription(), body.To)
	return r.answer(http.StatusOK, status, err)
}

func listDeliveries(r *request) error {
	log, err := r.Subscriptions.Deliveries(r.ctx, r.caller, r.subscription())
	return r.answer(http.StatusOK, object{"deliveries": log}, err)
}

func (r *request) deliveryID() (uint64, error) {
	id, err := strconv.ParseUint(r.param("id"), 10, 64)
	if err != nil {
		return 0, invalid("A delivery's id is a number, as in the webhook's log.")
	}
	return id, nil
}

func redeliver(r *request) error {
	id, err := r.deliveryID()
	if err != nil {
		return err
	}
	return r.answer(http.StatusAccepted, nil, r.Subscriptions.Redeliver(r.ctx, r.caller, r.subscription(), id))
}

func skipDelivery(r *request) error {
	id, err := r.deliveryID()
	if err != nil {
		return err
	}
	return r.done(r.Subscriptions.Skip(r.ctx, r.caller, r.subscription(), id))
}
