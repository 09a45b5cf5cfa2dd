package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) blocksCommand() *cobra.Command {
	var window time.Duration
	collect := a.command("collect [DOMAIN]", "Put the packs that no repository needs into quarantine, of one domain or of all", cobra.MaximumNArgs(1), func(args []string) error {
		if window < 0 {
			return usage("--window cannot be negative. Give a time such as 24h, or 0.")
		}
		return a.showReceipt(a.client.CollectBlocks(a.ctx, optional(args, 0), window))
	})
	collect.Flags().DurationVar(&window, "window", 7*24*time.Hour, "the `time` before they can be purged")
	return a.family("blocks", "Look after the blocks of large files",
		a.command("domains [FILTER]", "List the sharing domains", cobra.MaximumNArgs(1), func(args []string) error {
			domains, err := a.client.Domains(a.ctx, optional(args, 0))
			return table(a, domains, err, "DOMAIN STORED QUARANTINED MEMBERS", func(d client.Domain) []string {
				return []string{d.Name, packs(d.Stored), packs(d.Quarantined), cmp.Or(strings.Join(d.Members, " "), "none")}
			})
		}),
		collect,
		a.command("receipts", "List the collections", cobra.NoArgs, func([]string) error {
			receipts, err := a.client.Receipts(a.ctx)
			return table(a, receipts, err, "RECEIPT STATE DOMAIN QUARANTINED DELETED UNTIL BY ERROR", func(r client.Receipt) []string {
				return []string{r.ID, r.State, cmp.Or(r.Domain, "all"), packs(r.Quarantined), packs(r.Deleted), when(r.Until), r.Actor, r.Error}
			})
		}),
		a.command("restore RECEIPT", "Take a receipt's packs out of quarantine", cobra.ExactArgs(1), func(args []string) error {
			return a.showReceipt(a.client.RestoreBlocks(a.ctx, args[0]))
		}),
		a.command("purge RECEIPT", "Delete a receipt's packs for good, once its window has ended", cobra.ExactArgs(1), func(args []string) error {
			return a.showReceipt(a.client.PurgeBlocks(a.ctx, args[0]))
		}),
		a.command("scrub", "Read all large files now, and name the damaged ones\nThe cluster goes on if this is interrupted.", cobra.NoArgs, func([]string) error {
			return a.showScrub(a.client.Scrub(a.ctx))
		}),
		a.command("damage", "Name the files that the last scrub found damaged", cobra.NoArgs, func([]string) error {
			return a.showScrub(a.client.LastScrub(a.ctx))
		}))
}

func packs(p client.Packs) string {
	return fmt.Sprintf("%s (%s)", count(p.Packs, "pack"), humanize.IBytes(uint64(p.Bytes)))
}

func (a *app) showReceipt(r client.Receipt, err error) error {
	switch {
	case err != nil:
		return err
	case r.Error != "":
		return fmt.Errorf("receipt %s: %s", r.ID, r.Error)
	case r.State == "empty":
		return a.answer(r, nil, "No pack is spare.")
	case r.State == "quarantined":
		return a.answer(r, nil, "In quarantine: %s. From %s on, delete that with: cairn blocks purge %s", packs(r.Quarantined), when(r.Until), r.ID)
	}
	return a.answer(r, nil, "Deleted: %s. Restored: %s.", packs(r.Deleted), packs(r.Restored))
}

func (a *app) showScrub(pass client.Scrub, err error) error {
	read := fmt.Sprintf("%s (%s)", count(pass.Objects, "large file"), humanize.IBytes(uint64(pass.Bytes)))
	summary := fmt.Sprintf("The scrub that ended %s read %s.", when(pass.Finished), read)
	if pass.Running {
		summary = fmt.Sprintf("A scrub is running on %s, and has read %s.", pass.Node, read)
	} else if pass.Started.IsZero() {
		summary = "There has been no scrub yet. Start one with: cairn blocks scrub"
	}
	if err := a.answer(pass, err, "%s", summary); err != nil || len(pass.Damage) == 0 {
		return err
	}
	for _, d := range pass.Damage {
		if !a.json {
			a.showDamage(d)
		}
	}
	return errors.New("large files are damaged: send a good copy with cairn put --resend, or copy their packs from a backup")
}

func (a *app) showDamage(d client.Damage) {
	name := d.Tenant + "/" + d.Repo
	if d.InTrash {
		name += " (in the trash)"
	}
	a.line("%s has %s:", name, count(d.Objects, "damaged large file"))
	for _, f := range d.Files {
		a.line("  %s (%s): %s", cmp.Or(f.Path, f.OID), cmp.Or(f.Ref, short(f.Commit), "in no commit"), f.Problem)
	}
}
