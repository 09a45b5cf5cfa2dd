package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) subscriptionsCommand() *cobra.Command {
	return a.family("subscriptions", "Manage durable subscriptions and webhooks; the tenant .cluster has the events of none",
		a.command("ls TENANT", "List them with their lag", cobra.ExactArgs(1), func(args []string) error {
			all, err := a.client.Subscriptions(a.ctx, args[0])
			return table(a, all, err, "NAME OWNER STATE LAG TOPICS URL", func(s client.Subscription) []string {
				return []string{s.Name, s.Owner, s.State, describeLag(s), strings.Join(s.Topics, ","), s.URL}
			})
		}),
		a.subscribeCommand(), a.pullCommand(),
		a.onSubscription("rewind TENANT NAME start|now|TIME", "Move one back or forward; a time is as 2027-01-02T15:04:05Z", cobra.ExactArgs(3),
			func(s client.Subscriber, rest []string) error {
				now, err := s.Rewind(a.ctx, rest[0])
				return a.answer(now, err, "Moved %s. Its lag is %s.", s.Name, describeLag(now))
			}),
		a.onSubscription("rm TENANT NAME", "Delete one", cobra.ExactArgs(2), func(s client.Subscriber, _ []string) error {
			return a.done(s.Delete(a.ctx), "Deleted %s.", s.Name)
		}),
		a.onSubscription("log TENANT NAME", "List a webhook's last deliveries", cobra.ExactArgs(2), func(s client.Subscriber, _ []string) error {
			log, err := s.Deliveries(a.ctx)
			return table(a, log, err, "ID TIME STATE ATTEMPTS TOPIC PLACE ERROR", func(d client.Delivery) []string {
				return []string{fmt.Sprint(d.ID), when(d.Time), d.State, fmt.Sprint(d.Attempts), d.Topic, strings.TrimSuffix(d.Repo+"/"+d.Path, "/"), d.Error}
			})
		}),
		a.onDelivery("redeliver", "Send a delivery once more, or try a failing one now", client.Subscriber.Redeliver, "Asked for it. The log will show the outcome."),
		a.onDelivery("skip", "Give up the delivery that is being retried", client.Subscriber.Skip, "Skipped it."))
}

func (a *app) onSubscription(use, help string, args cobra.PositionalArgs, run func(s client.Subscriber, rest []string) error) *cobra.Command {
	return a.command(use, help, args, func(args []string) error { return run(a.client.Subscriber(args[0], args[1]), args[2:]) })
}

func (a *app) onDelivery(verb, help string, run func(client.Subscriber, context.Context, uint64) error, outcome string) *cobra.Command {
	return a.onSubscription(verb+" TENANT NAME ID", help, cobra.ExactArgs(3), func(s client.Subscriber, rest []string) error {
		id, err := strconv.ParseUint(rest[0], 10, 64)
		if err != nil {
			return &client.Error{Code: client.Invalid, Detail: fmt.Sprintf("%q is no delivery's id. See: cairn subscriptions log %s %s", rest[0], s.Tenant, s.Name)}
		}
		return a.done(run(s, a.ctx, id), "%s", outcome)
	})
}

func describeLag(s client.Subscription) string {
	if s.LagExact {
		return fmt.Sprint(s.Lag)
	}
	return fmt.Sprint("up to ", s.Lag)
}

func (a *app) subscribeCommand() *cobra.Command {
	var o client.SubscriptionOptions
	cmd := a.onSubscription("set TENANT NAME PATTERN...", `Make one that starts now, or change one and keep its position

Quote each pattern, as in 'cairn.content.file.>'. A webhook's secret is printed once.`, cobra.MinimumNArgs(3), func(s client.Subscriber, topics []string) error {
		o.Topics = topics
		made, err := s.Put(a.ctx, o)
		if made.Secret != "" && !a.json {
			a.notice("This secret signs the messages of %s. It is not shown again.", s.Name)
		}
		return a.answer(made, err, "%s", cmp.Or(made.Secret, "Saved "+s.Name+"."))
	})
	cmd.Flags().StringVar(&o.URL, "url", "", "post each event to this `address`, as a webhook")
	cmd.Flags().BoolVar(&o.NewSecret, "new-secret", false, "replace the webhook's secret")
	cmd.Flags().BoolVar(&o.TakeOver, "take-over", false, "become the owner of another user's, as an admin")
	return cmd
}

func (a *app) pullCommand() *cobra.Command {
	var follow, peek bool
	show := func(events []client.Event) error {
		for _, e := range events {
			_ = a.answer(e.Raw, nil, "%s", describePlacedEvent(e))
		}
		return a.out.Flush()
	}
	cmd := a.onSubscription("pull TENANT NAME", `Print the events that wait, and acknowledge them

An event is acknowledged once it is written out. With --json, each is a line.`, cobra.ExactArgs(2), func(s client.Subscriber, _ []string) error {
		if follow {
			return s.Consume(a.ctx, show)
		}
		for {
			events, cursor, err := s.Pull(a.ctx, 0, 0)
			if err = cmp.Or(err, show(events)); err != nil || peek || len(events) == 0 {
				return err
			}
			if err := s.Acknowledge(a.ctx, cursor); err != nil {
				return err
			}
		}
	})
	cmd.Flags().BoolVar(&follow, "follow", false, "go on waiting for more")
	cmd.Flags().BoolVar(&peek, "peek", false, "print the first 1,000, and acknowledge none")
	cmd.MarkFlagsMutuallyExclusive("follow", "peek")
	return cmd
}
