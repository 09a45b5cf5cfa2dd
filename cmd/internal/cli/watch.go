package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"github.com/cairnrepo/cairn/web/client"
)

type watching struct {
	after        uint64
	limit        uint
	positionFile string
}

func (a *app) watchCommand() *cobra.Command {
	var w watching
	var cmd *cobra.Command
	cmd = a.command("watch TENANT/REPO[/PATH]", `Print changes as they happen

It reconnects by itself, and neither skips nor repeats an event. With --position,
the next run goes on where this one stopped. With --json, each event is a line.`,
		cobra.ExactArgs(1), a.onPlace(func(p place) error {
			now, err := p.Describe(a.ctx)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("after") {
				now.Sequence = w.after
			}
			return a.watch(p, now.Position, w)
		}))
	cmd.Flags().Uint64Var(&w.after, "after", 0, "start after this event, or with 0 at the first (default: now)")
	cmd.Flags().UintVarP(&w.limit, "limit", "n", 0, "stop after this many events")
	cmd.Flags().StringVar(&w.positionFile, "position", "", "a `file` that keeps the position; once it exists, it wins over --after")
	cmd.Flags().StringVar(&a.ref, "ref", "", "only the events of this `branch` (default: all)")
	return cmd
}

func (a *app) watch(p place, at client.Position, w watching) error {
	keep := func(client.Position) error { return nil }
	if w.positionFile != "" {
		var kept client.Position
		if err := load(w.positionFile, &kept); err != nil {
			return err
		} else if kept.Epoch != "" {
			at = kept
		}
		keep = func(at client.Position) error { return store(w.positionFile, at) }
	}
	if err := keep(at); err != nil {
		return err
	}
	var printed uint
	for e, err := range p.Watch(a.ctx, at) {
		if err != nil {
			return err
		}
		if concerns(e, p) {
			printed++
			_ = a.answer(e.Raw, nil, "%s", describeEvent(e))
			if err := a.out.Flush(); err != nil {
				return err
			}
		}
		if err := keep(e.Position); err != nil || w.limit > 0 && printed == w.limit {
			return err
		}
	}
	return nil
}

// concerns reports whether an event may have touched a place. One without a path, such as a branch's reset, touches all.
func concerns(e client.Event, p place) bool {
	nested := func(a, b string) bool {
		a, b = norm.NFC.String(a)+"/", norm.NFC.String(b)+"/"
		return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
	}
	onBranch := p.Ref == "" || slices.Contains([]string{p.Ref, "", client.AllBranches}, e.Ref)
	return onBranch && (p.path == "" || e.Path == "" || nested(e.Path, p.path) || e.From != "" && nested(e.From, p.path))
}

func describeEvent(e client.Event) string {
	what := strings.Replace(strings.TrimPrefix(e.Topic, "cairn.content."), ".v1.", " ", 1)
	text := fmt.Sprintf("%d  %s  %s  %s", e.Sequence, when(e.Time), e.Actor, what)
	if e.Ref != "" {
		text += "  " + e.Ref
	}
	if e.Path != "" {
		text += "  " + e.Path
	}
	if e.From != "" {
		text += "  (was " + e.From + ")"
	}
	return text
}
