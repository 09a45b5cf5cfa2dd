package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) protectionsCommand() *cobra.Command {
	return a.family("protections", "Protect branches",
		a.command("ls TENANT/REPO", "List the protections", cobra.ExactArgs(1), a.onRepo(func(r client.Repo, _ []string) error {
			rules, err := r.Protections(a.ctx)
			return table(a, rules, err, "BRANCH SAVE MERGE APPROVALS", func(p client.Protection) []string {
				return []string{p.Branch, parties(p.Save), parties(p.Merge), strconv.Itoa(p.Approvals)}
			})
		})),
		a.protectCommand(),
		a.command("rm TENANT/REPO BRANCH", "Remove the protection for a name or pattern", cobra.ExactArgs(2), a.onRepo(func(r client.Repo, args []string) error {
			return a.done(r.Unprotect(a.ctx, args[0]), "Removed the protection %s.", args[0])
		})))
}

func parties(list []string) string {
	if len(list) == 0 {
		return "nobody"
	}
	return strings.Join(list, ",")
}

func (a *app) protectCommand() *cobra.Command {
	var p client.Protection
	var cmd *cobra.Command
	cmd = a.command("set TENANT/REPO BRANCH", "Protect a branch or a pattern such as 'release/*', or change what the flags name", cobra.ExactArgs(2), a.onRepo(func(r client.Repo, args []string) error {
		rules, err := r.Protections(a.ctx)
		if err != nil {
			return err
		}
		p.Branch = args[0]
		if at := slices.IndexFunc(rules, func(old client.Protection) bool { return old.Branch == p.Branch }); at >= 0 {
			if !cmd.Flags().Changed("save") {
				p.Save = rules[at].Save
			}
			if !cmd.Flags().Changed("merge") {
				p.Merge = rules[at].Merge
			}
			if !cmd.Flags().Changed("approvals") {
				p.Approvals = rules[at].Approvals
			}
		}
		p, err = r.Protect(a.ctx, p)
		return a.answer(p, err, "Protected %s. Save directly: %s. Merge: %s. Approvals: %d.", p.Branch, parties(p.Save), parties(p.Merge), p.Approvals)
	}))
	cmd.Flags().StringSliceVar(&p.Save, "save", nil, "`who` may save directly: role:admin, role:editor, user:NAME, group:NAME, or '' (default: nobody)")
	cmd.Flags().StringSliceVar(&p.Merge, "merge", []string{"role:editor"}, "`who` may merge a change request")
	cmd.Flags().IntVar(&p.Approvals, "approvals", 0, "how many approvals a merge needs")
	return cmd
}

func (a *app) elsewhereCommand() *cobra.Command {
	return a.command("elsewhere TENANT/REPO/PATH", "Show where a file is locked or changed on other branches", cobra.ExactArgs(1), func(args []string) error {
		p, err := a.place(args[0])
		if err != nil {
			return err
		}
		found, err := p.Elsewhere(a.ctx, p.path)
		if err != nil || a.json || len(found.Locks)+len(found.Changes) == 0 {
			return a.answer(found, err, "It is neither locked nor changed on another open branch.")
		}
		for _, l := range found.Locks {
			a.line("Locked by %s on %s", l.Owner, l.Ref)
		}
		for _, c := range found.Changes {
			deed, request := "Changed", ""
			if c.Deleted {
				deed = "Deleted or moved"
			}
			if c.Request != 0 {
				request = fmt.Sprintf(", for request %d: %s", c.Request, c.Title)
			}
			a.line("%s on %s%s", deed, c.Branch, request)
		}
		if found.More {
			a.line("There are more.")
		}
		return nil
	})
}

func (a *app) releasesCommand() *cobra.Command {
	var notes string
	add := a.command("add TENANT/REPO NAME [FROM]", "Name a branch's present version, or a commit", cobra.RangeArgs(2, 3), a.onRepo(func(r client.Repo, args []string) error {
		release, err := r.At(optional(args, 1)).CreateRelease(a.ctx, args[0], notes)
		return a.answer(release, err, "Released %.8s as %s.", release.Commit, release.Name)
	}))
	add.Flags().StringVarP(&notes, "message", "m", "", "what is new")
	return a.family("releases", "Name versions with git tags, and download them",
		a.command("ls TENANT/REPO", "List the releases", cobra.ExactArgs(1), a.onRepo(func(r client.Repo, _ []string) error {
			releases, err := r.Releases(a.ctx)
			return table(a, releases, err, "NAME COMMIT AUTHOR TIME NOTES", func(l client.Release) []string {
				first, _, _ := strings.Cut(l.Notes, "\n")
				return []string{l.Name, fmt.Sprintf("%.8s", l.Commit), l.Author, when(l.Time), first}
			})
		})),
		add,
		a.command("get TENANT/REPO NAME FILE", "Download a release as a ZIP, to a new file or to - for standard output", cobra.ExactArgs(3), a.onRepo(func(r client.Repo, args []string) error {
			return a.getRelease(r, args[0], args[1])
		})),
		a.command("rm TENANT/REPO NAME", "Delete a release", cobra.ExactArgs(2), a.onRepo(func(r client.Repo, args []string) error {
			return a.done(r.DeleteRelease(a.ctx, args[0]), "Deleted the release %s.", args[0])
		})))
}

// getRelease gives the file its name only once it is whole.
func (a *app) getRelease(r client.Repo, name, file string) error {
	if _, err := os.Lstat(file); err == nil && file != "-" {
		return conflict("%s exists already. Remove it, or name another file.", file)
	}
	zip, err := r.OpenRelease(a.ctx, name)
	if err != nil {
		return err
	}
	defer zip.Close()
	if file == "-" {
		_, err = io.Copy(a.out, zip)
		return err
	}
	out, err := os.Create(filepath.Join(filepath.Dir(file), partName()))
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(out.Name()) }() // it is gone if all went well
	_, err = io.Copy(out, zip)
	if err = errors.Join(err, out.Sync(), out.Close()); err == nil {
		err = os.Rename(out.Name(), file)
	}
	return a.done(err, "Saved %s.", file)
}
