package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) topicsCommand() *cobra.Command {
	return a.family("topics", "List, follow, register and publish to topics",
		a.command("ls [TENANT]", "List Cairn's topics, and the custom ones", cobra.MaximumNArgs(1), func(args []string) error {
			topics, err := a.client.Topics(a.ctx, strings.Join(args, ""))
			return table(a, topics, err, "TOPIC TENANT READERS DESCRIPTION", func(t client.Topic) []string {
				return []string{t.Name, t.Tenant, describeRule(t.Policy.Read), t.Description}
			})
		}),
		a.command("show TENANT TOPIC", "Print a topic's policy and schema", cobra.ExactArgs(2), a.showTopic),
		a.tailCommand(), a.registerCommand(),
		a.command("publish TENANT TOPIC FILE", "Publish the JSON in a file, or with - on standard input", cobra.ExactArgs(3), func(args []string) error {
			data, err := readJSON(args[2])
			if err != nil {
				return err
			}
			at, err := a.client.Publish(a.ctx, args[0], args[1], data)
			return a.answer(at, err, "Published as event %d.", at.Sequence)
		}),
		a.command("rm TENANT TOPIC", "Delete a custom topic", cobra.ExactArgs(2), func(args []string) error {
			return a.done(a.client.DeleteTopic(a.ctx, args[0], args[1]), "Deleted %s.", args[1])
		}))
}

func describeRule(r client.Rule) string {
	who := r.Role
	for _, user := range r.Users {
		who += ",@" + user
	}
	return who
}

func parseRule(who []string) (r client.Rule, err error) {
	for _, one := range who {
		if user, named := strings.CutPrefix(one, "@"); named {
			r.Users = append(r.Users, user)
		} else if r.Role == "" && slices.Contains([]string{"viewer", "editor", "admin"}, one) {
			r.Role = one
		} else {
			return r, &client.Error{Code: client.Invalid, Detail: fmt.Sprintf("%q does not fit a rule, which has at most one of viewer, editor and admin, and users as @NAME.", one)}
		}
	}
	return r, nil
}

func (a *app) showTopic(args []string) error {
	t, err := a.client.Topic(a.ctx, args[0], args[1])
	if err = a.answer(t, err, "%s", cmp.Or(t.Description, t.Name)); err != nil || a.json {
		return err
	}
	a.line("read: %s  publish: %s  delete: %s  expires: %s", describeRule(t.Policy.Read), describeRule(t.Policy.Publish), describeRule(t.Policy.Delete), when(t.Expires))
	var schema bytes.Buffer
	err = json.Indent(&schema, t.Schema, "", "  ")
	for line := range strings.SplitSeq(schema.String(), "\n") {
		a.line("%s", line)
	}
	return err
}

func (a *app) registerCommand() *cobra.Command {
	var r client.Registration
	var ttl time.Duration
	var read, publish, remove []string
	cmd := a.command("register TENANT TOPIC SCHEMA", `Register or renew a topic, with the JSON Schema in a file

TOPIC is cairn.custom.TYPE.v1.ACTION. A rule is a least role and users, as in
editor,@ana. At first each is for you and the tenant's admins.`, cobra.ExactArgs(3), func(args []string) error {
		var errs [4]error
		r.DataSchema, errs[0] = readJSON(args[2])
		r.Policy.Read, errs[1] = parseRule(read)
		r.Policy.Publish, errs[2] = parseRule(publish)
		r.Policy.Delete, errs[3] = parseRule(remove)
		if err := cmp.Or(errs[:]...); err != nil {
			return err
		}
		r.TTL = int(math.Ceil(ttl.Seconds()))
		t, err := a.client.RegisterTopic(a.ctx, args[0], args[1], r)
		return a.answer(t, err, "Registered %s.", t.Name)
	})
	cmd.Flags().StringVar(&r.Description, "description", "", "what its messages mean")
	cmd.Flags().DurationVar(&ttl, "ttl", 0, "let it expire unless it is registered again this soon (default: never)")
	cmd.Flags().StringSliceVar(&read, "read", nil, "`who` may read it")
	cmd.Flags().StringSliceVar(&publish, "publish", nil, "`who` may publish to it")
	cmd.Flags().StringSliceVar(&remove, "delete", nil, "`who` may delete, change and renew it")
	return cmd
}

func readJSON(name string) (json.RawMessage, error) {
	file := os.Stdin
	if name != "-" {
		var err error
		if file, err = os.Open(name); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	const limit = 1 << 20
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit))
	if err == nil && !json.Valid(data) {
		err = &client.Error{Code: client.Invalid, Detail: fmt.Sprintf("%s is not one JSON value of up to 64 KiB.", file.Name())}
	}
	return data, err
}

func describePlacedEvent(e client.Event) string {
	return fmt.Sprintf("%s  %s  %s  %s  %s%s", when(e.Time), e.Actor, e.Topic, cmp.Or(path.Join(e.Tenant, e.Repo), "-"), e.Path, e.Data)
}

func (a *app) tailCommand() *cobra.Command {
	var pattern string
	var limit uint
	cmd := a.command("tail [TENANT]", `Print a tenant's events as they happen or, for operators, the whole cluster's

It ends when its connection does, since it cannot resume. With --json, each event is a line.`, cobra.MaximumNArgs(1), func(args []string) error {
		for e, err := range a.client.Tail(a.ctx, strings.Join(args, ""), pattern) {
			if err != nil {
				return err
			}
			_ = a.answer(e.Raw, nil, "%s", describePlacedEvent(e))
			if err := a.out.Flush(); err != nil || limit == 1 {
				return err
			}
			limit -= min(limit, 1)
		}
		return nil
	})
	cmd.Flags().StringVar(&pattern, "topic", "", "only the topics that match a `pattern`, such as 'cairn.content.*.v1.delete' or 'cairn.job.>'")
	cmd.Flags().UintVarP(&limit, "limit", "n", 0, "stop after this many events")
	return cmd
}
