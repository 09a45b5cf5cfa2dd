package cli

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) requestsCommand() *cobra.Command {
	setState := func(verb, help, state string) *cobra.Command {
		return a.requestCommand(verb, "", help, func(q client.Request, _ []string) error {
			edited, err := q.Edit(a.ctx, client.RequestEdit{State: state})
			return a.answer(edited, err, "Request %d is %s.", q.ID, state)
		})
	}
	return a.family("requests", "Propose, review and merge changes",
		a.listRequestsCommand(), a.addRequestCommand(), a.proposeCommand(), a.editRequestCommand(),
		a.requestCommand("show", "", "Show a request, what stops its merge, and its discussion", a.showRequest),
		a.requestCommand("diff", "", "Show a request's changes", a.diffRequest),
		a.commentCommand(),
		a.requestCommand("uncomment", "COMMENT", "Delete a comment", func(q client.Request, args []string) error {
			return a.done(q.DeleteComment(a.ctx, args[0]), "Deleted.")
		}),
		a.reviewCommand("approve", "Approve the commit that you looked at", client.Approve),
		a.reviewCommand("ask-changes", "Ask for changes to the commit that you looked at", client.AskChanges),
		setState("close", "Close a request without merging it", "closed"), setState("reopen", "Reopen a closed request", "open"),
		a.requestCommand("conflicts", "", "List a request's conflicts", a.listConflicts),
		a.updateRequestCommand(), a.mergeCommand(), a.revertCommand())
}

// requestCommand makes a command about one request, which takes further arguments.
func (a *app) requestCommand(verb, further, help string, run func(q client.Request, rest []string) error) *cobra.Command {
	use := strings.TrimSpace(verb + " TENANT/REPO NUMBER " + further)
	return a.command(use, help, cobra.ExactArgs(2+len(strings.Fields(further))), a.onRepo(func(r client.Repo, args []string) error {
		id, err := strconv.Atoi(args[0])
		if err != nil {
			return usage("%q is not the number of a request. See: cairn requests ls %s", args[0], r)
		}
		return run(r.Request(id), args[1:])
	}))
}

func gather[T any](items iter.Seq2[T, error]) ([]T, error) {
	all := []T{}
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

func (a *app) listRequestsCommand() *cobra.Command {
	var state string
	var mine bool
	show := func(requests []client.ChangeRequest, err error) error {
		return table(a, requests, err, "REPOSITORY NUMBER STATE AUTHOR SOURCE TARGET UPDATED TITLE", func(q client.ChangeRequest) []string {
			return []string{q.Tenant + "/" + q.Repo, strconv.Itoa(q.ID), q.State, q.Author, q.Source, q.Target, when(q.Updated), q.Title}
		})
	}
	cmd := a.command("ls [TENANT/REPO]", "List a repository's requests, or else all that wait for you", cobra.MaximumNArgs(1), func(args []string) error {
		switch {
		case len(args) == 0 && state != "" || len(args) > 0 && mine:
			return usage("--state needs a repository, and --mine takes none.")
		case len(args) > 0:
			return a.onRepo(func(r client.Repo, _ []string) error { return show(gather(r.Requests(a.ctx, state))) })(args)
		}
		all, err := a.client.MyRequests(a.ctx)
		if mine {
			return show(all.Mine, err)
		}
		return show(all.Waiting, err)
	})
	cmd.Flags().StringVar(&state, "state", "", "open, merged, closed or all (default: open)")
	cmd.Flags().BoolVar(&mine, "mine", false, "list your own that wait for others")
	return cmd
}

func wording(cmd *cobra.Command, p *client.Proposal) *cobra.Command {
	cmd.Flags().StringVarP(&p.Title, "title", "t", "", "what the change is, in a line")
	cmd.Flags().StringVarP(&p.Description, "description", "d", "", "why it is needed")
	cmd.Flags().StringSliceVarP(&p.Reviewers, "reviewers", "r", nil, "the `users` who are asked for a review")
	return cmd
}

func proposing(cmd *cobra.Command, p *client.Proposal) *cobra.Command {
	cmd.Flags().StringVar(&p.Target, "into", "", "the `branch` to merge into (default: the default branch)")
	return wording(cmd, p)
}

func (a *app) opened(q client.ChangeRequest, err error) error {
	return a.answer(q, err, "Opened request %d, from %s into %s.", q.ID, q.Source, q.Target)
}

func (a *app) addRequestCommand() *cobra.Command {
	var p client.Proposal
	return proposing(a.command("add TENANT/REPO BRANCH -t TITLE", "Ask for a branch to be merged", cobra.ExactArgs(2), a.onRepo(func(r client.Repo, args []string) error {
		p.Source = args[0]
		return a.opened(r.OpenRequest(a.ctx, p))
	})), &p)
}

func (a *app) editRequestCommand() *cobra.Command {
	var p client.Proposal
	var cmd *cobra.Command
	cmd = a.requestCommand("edit", "", "Change a request's title, description or reviewers", func(q client.Request, _ []string) error {
		edit := client.RequestEdit{Title: p.Title, Reviewers: p.Reviewers}
		if cmd.Flags().Changed("description") {
			edit.Description = &p.Description
		}
		edited, err := q.Edit(a.ctx, edit)
		return a.answer(edited, err, "Saved request %d.", q.ID)
	})
	return wording(cmd, &p)
}

func (a *app) indented(text string) {
	for line := range strings.Lines(text) {
		a.line("    %s", strings.TrimRight(line, "\r\n"))
	}
}

var verdicts = map[string]string{"": "wrote", client.Approve: "approved", client.AskChanges: "asked for changes"}

func (a *app) showRequest(q client.Request, _ []string) error {
	s, err := q.Status(a.ctx)
	if err != nil {
		return err
	}
	comments, err := q.Comments(a.ctx)
	if err != nil || a.json {
		return a.answer(struct {
			client.RequestStatus
			Discussion []client.RequestComment `json:"discussion"`
		}{s, comments}, err, "")
	}
	a.line("Request %d (%s): %s", s.ID, s.State, s.Title)
	a.line("By %s, from %s at commit %s into %s.", s.Author, s.Source, short(s.Commit), s.Target)
	a.indented(s.Description)
	if len(s.Reviewers) > 0 {
		a.line("Reviewers: %s.", strings.Join(s.Reviewers, ", "))
	}
	if s.State == "open" {
		a.line("It is %s ahead and %d behind, and has %s.", count(s.Ahead, "commit"), s.Behind, count(s.Approvals, "approval"))
	}
	for _, path := range s.Conflicts {
		a.line("Conflict: %s", path)
	}
	for _, blocker := range s.Blockers {
		a.line("%s", blocker)
	}
	if s.Merged != nil {
		a.line("%s merged it as commit %s.", s.Merged.User, short(s.Merged.Commit))
	}
	if s.Reverted != nil {
		a.line("%s reverted it with commit %s.", s.Reverted.User, short(s.Reverted.Commit))
	}
	for _, c := range comments {
		var about string
		if c.Line > 0 {
			about = fmt.Sprintf(" on %s:%d", c.Path, c.Line)
		} else if c.Path != "" {
			about = " on " + c.Path
		}
		if c.Outdated || c.Verdict != "" && c.Commit != s.Commit {
			about += " (outdated)"
		}
		a.line("")
		a.line("[%s] %s %s %s%s", c.ID, when(c.Time), c.Author, verdicts[c.Verdict], about)
		a.indented(c.Text)
	}
	return nil
}

func (a *app) diffRequest(q client.Request, _ []string) error {
	s, err := q.Status(a.ctx)
	if err != nil {
		return err
	}
	files, err := gather(q.Repo.Diff(a.ctx, s.Base, s.Commit))
	if err != nil || a.json {
		return a.answer(files, err, "")
	}
	a.line("commit %s", s.Commit)
	for _, f := range files {
		a.line("%s", strings.Join(slices.DeleteFunc([]string{f.Change, f.From, f.Path, f.Omitted}, func(word string) bool { return word == "" }), " "))
		for line := range strings.Lines(f.Patch) {
			a.line("%s", strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		}
	}
	return nil
}

func (a *app) commentCommand() *cobra.Command {
	var remark client.Remark
	cmd := a.requestCommand("comment", "TEXT", "Comment on a request, one of its files, or a line", func(q client.Request, args []string) error {
		remark.Text = args[0]
		c, err := q.Comment(a.ctx, remark)
		return a.answer(c, err, "Added comment %s.", c.ID)
	})
	cmd.Flags().StringVar(&remark.Path, "path", "", "the changed `file` that it is about")
	cmd.Flags().IntVar(&remark.Line, "line", 0, "the `number` of the line that it is about")
	cmd.Flags().StringVar(&remark.Side, "side", "", "the version that has the line: old or new (default: new)")
	return cmd
}

// seenCommit completes the start of the id that show and diff print, if the request is still at that commit.
func (a *app) seenCommit(q client.Request, start string) (string, error) {
	if len(start) < 7 {
		return "", usage("Give at least 7 digits of the commit that you looked at. See: cairn requests show %s %d", q.Repo, q.ID)
	}
	s, err := q.Status(a.ctx)
	if err == nil && !strings.HasPrefix(s.Commit, start) {
		err = conflict("The request is not at commit %s. Look at it again: cairn requests diff %s %d", start, q.Repo, q.ID)
	}
	return s.Commit, err
}

func (a *app) reviewCommand(verb, help, verdict string) *cobra.Command {
	cmd := a.requestCommand(verb, "COMMIT", help, func(q client.Request, args []string) error {
		commit, err := a.seenCommit(q, args[0])
		if err != nil {
			return err
		}
		reviewed, err := q.Review(a.ctx, verdict, commit, a.message)
		return a.answer(reviewed, err, "You %s at commit %s.", verdicts[verdict], short(commit))
	})
	cmd.Flags().StringVarP(&a.message, "message", "m", "", "a `text` to go with it")
	return cmd
}
