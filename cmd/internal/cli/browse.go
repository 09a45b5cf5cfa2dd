package cli

import (
	"html"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) lsCommand() *cobra.Command {
	var long, recursive bool
	cmd := a.command("ls [TENANT[/REPO[/PATH]]]", "List tenants, a tenant's repositories, or a folder", cobra.MaximumNArgs(1), func(args []string) error {
		switch name := strings.TrimSuffix(optional(args, 0), "/"); {
		case name == "":
			return a.listTenants("")
		case !strings.Contains(name, "/"):
			return a.listRepos(name)
		}
		return a.onPlace(func(p place) error { return a.ls(p, long, recursive) })(args)
	})
	cmd.Flags().BoolVarP(&long, "long", "l", false, "also show versions and sizes")
	cmd.Flags().BoolVarP(&recursive, "recursive", "r", false, "also list the folders under it")
	return a.reading(cmd)
}

func (a *app) ls(p place, long, recursive bool) error {
	p, found, err := a.pin(p)
	nodes := []node{{found.Entry, found.Name}}
	if err == nil && found.Type == client.Dir {
		nodes, err = a.walk(p, func(string) bool { return recursive })
	}
	name := func(n node) string {
		if n.Type == client.Dir {
			return n.Path + "/"
		}
		return n.Path
	}
	if err != nil || long || a.json {
		return table(a, nodes, err, "VERSION SIZE NAME", func(n node) []string {
			if n.Type == client.File {
				return []string{n.ID, humanize.IBytes(uint64(n.Size)), name(n)}
			}
			return []string{n.ID, n.Type, name(n)}
		})
	}
	for _, n := range nodes {
		a.line("%s", name(n))
	}
	return nil
}

func (a *app) logCommand() *cobra.Command {
	var limit uint
	cmd := a.command("log TENANT/REPO[/PATH]", "List the commits that changed a file or folder, across renames", cobra.ExactArgs(1), a.onPlace(func(p place) error {
		var revisions []client.Revision
		for r, err := range p.History(a.ctx, p.path) {
			if err != nil {
				return err
			}
			if revisions = append(revisions, r); uint(len(revisions)) == limit {
				break
			}
		}
		return table(a, revisions, nil, "COMMIT TIME AUTHOR MESSAGE", func(r client.Revision) []string {
			subject, _, _ := strings.Cut(r.Message, "\n")
			return []string{r.ID, when(r.Time), r.Author, strings.TrimSpace(subject)}
		})
	}))
	cmd.Flags().UintVarP(&limit, "limit", "n", 50, "the most commits to list, or 0 for all")
	return a.reading(cmd)
}

var marks = strings.NewReplacer("<mark>", "", "</mark>", "", "\t", " ")

func (a *app) searchCommand() *cobra.Command {
	var q client.Query
	cmd := a.command("search WORDS...", `Find files by their names and text

The words are one query, as in the web UI. Write -- before one that excludes a word:
cairn search -- '"loan rate"' type:drl -draft`, cobra.MinimumNArgs(1), func(args []string) error {
		q.Text = strings.Join(args, " ")
		results, err := a.client.Search(a.ctx, q)
		if err != nil || a.json {
			return a.answer(results, err, "")
		}
		for _, hit := range results.Hits {
			a.line("%s/%s", hit.Repo, hit.Path)
			for _, l := range hit.Lines {
				at := strconv.Itoa(l.Number)
				if hit.Document && l.Where != "" {
					at = l.Where
				}
				a.line("    %s: %s", at, strings.TrimSpace(html.UnescapeString(marks.Replace(l.HTML))))
			}
		}
		if err := a.out.Flush(); err != nil {
			return err
		}
		if next := q.Offset + len(results.Hits); results.Suggestion != "" {
			a.notice("No file matches. This would: %s", results.Suggestion)
		} else if results.Total == 0 {
			a.notice("No file matches.")
		} else if next < results.Total {
			a.notice("%d of %d are shown. For more, add --offset %d.", len(results.Hits), results.Total, next)
		}
		if results.Behind {
			a.notice("The index is still catching up, so files may be missing.")
		}
		return nil
	})
	cmd.Flags().StringVar(&q.Repo, "repo", "", "search only this `TENANT/REPO`")
	cmd.Flags().StringVar(&q.Ref, "ref", "", "the `branch` (default: each default branch)")
	cmd.Flags().IntVarP(&q.Limit, "limit", "n", 20, "the most files to list")
	cmd.Flags().IntVar(&q.Offset, "offset", 0, "how many files to pass over")
	return cmd
}
