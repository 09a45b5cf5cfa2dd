package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) oldVersionsCommand() *cobra.Command {
	return a.family("old-versions", "Free the space of large files that no branch or tag has now",
		a.selectingVersions("ls", "List the largest of what a purge would delete", func(r client.Repo, which client.Oldness) error {
			old, err := r.OldVersions(a.ctx, which)
			if err != nil || a.json {
				return a.answer(old, err, "")
			}
			err = table(a, old.Versions, nil, "SIZE SAVED OID PATH", func(v client.OldVersion) []string {
				return []string{humanize.IBytes(uint64(v.Size)), when(v.Saved), short(v.OID), cmp.Or(v.Path, "(in no commit)")}
			})
			a.line("In all: %s.", versions(old))
			return err
		}),
		a.selectingVersions("purge", "Delete them for good", func(r client.Repo, which client.Oldness) error {
			purged, err := r.PurgeOldVersions(a.ctx, which)
			return a.answer(purged, err, "Purged %s.", versions(purged))
		}))
}

func versions(old client.OldVersions) string {
	return fmt.Sprintf("%s (%s)", count(old.Count, "version"), humanize.IBytes(uint64(old.Bytes)))
}

func (a *app) selectingVersions(verb, help string, run func(client.Repo, client.Oldness) error) *cobra.Command {
	var which client.Oldness
	var before string
	cmd := a.command(verb+" TENANT/REPO [PATH]", help, cobra.RangeArgs(1, 2), a.onRepo(func(r client.Repo, args []string) (err error) {
		if which.Path = optional(args, 0); before != "" {
			if which.Before, err = time.ParseInLocation(time.DateOnly, before, time.Local); err != nil {
				return usage("--before takes a day, such as 2030-01-31.")
			}
		}
		return run(r, which)
	}))
	cmd.Flags().StringVar(&before, "before", "", "only versions that were last saved before this `day`")
	cmd.Flags().BoolVar(&which.Uncommitted, "uncommitted", false, "also uploads that are in no commit, such as those of a refused push")
	return cmd
}
