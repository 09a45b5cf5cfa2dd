package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) listConflicts(q client.Request, _ []string) error {
	found, err := q.Conflicts(a.ctx)
	if a.json {
		return a.answer(found, err, "")
	}
	return table(a, found.Conflicts, err, "PATH HUNKS REASON", func(c client.Conflict) []string {
		return []string{c.Path, strconv.Itoa(len(slices.DeleteFunc(c.Hunks, func(h client.Hunk) bool { return h.Same != "" }))), c.Reason}
	})
}

// advise adds to a refusal over conflicts what to type next.
func advise(err error, q client.Request, command string) error {
	if refused, ok := errors.AsType[*client.Error](err); ok && len(refused.Conflicts) > 0 {
		return fmt.Errorf("%w Run: cairn requests "+command, err, q.Repo, q.ID)
	}
	return err
}

const resolving = "update %s %d with --take-source PATH, --take-target PATH or --resolutions FILE"

func readUpdate(path string) (u client.Update, err error) {
	file, err := os.Open(path)
	if err != nil {
		return u, err
	}
	defer file.Close()
	decoder := json.NewDecoder(transform.NewReader(file, unicode.BOMOverride(encoding.UTF8Validator)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&u); err != nil {
		return u, usage("%s is not the JSON of an update: %v.", path, err)
	}
	return u, nil
}

func (a *app) updateRequestCommand() *cobra.Command {
	var file string
	var source, target []string
	cmd := a.requestCommand("update", "", "Merge the target into a request's branch, and resolve their conflicts", func(q client.Request, _ []string) error {
		s, err := q.Status(a.ctx)
		u := client.Update{Commit: s.Commit, TargetCommit: s.TargetCommit}
		if err == nil && file != "" {
			u, err = readUpdate(file)
		}
		if err != nil {
			return err
		}
		for side, paths := range map[string][]string{"source": source, "target": target} {
			for _, path := range paths {
				if !slices.Contains(s.Conflicts, path) {
					return usage("%q has no conflict. See: cairn requests conflicts %s %d", path, q.Repo, q.ID)
				}
				u.Resolutions = append(u.Resolutions, client.Resolution{Path: path, Side: side})
			}
		}
		saved, err := q.Update(a.ctx, u)
		return a.answer(saved, advise(err, q, resolving), "%s is at commit %s, and has all of %s.", s.Source, short(saved.Commit), s.Target)
	})
	cmd.Flags().StringArrayVar(&source, "take-source", nil, "resolve a `path` with the whole file of the request's branch")
	cmd.Flags().StringArrayVar(&target, "take-target", nil, "resolve a `path` with the whole file of the target")
	cmd.Flags().StringVar(&file, "resolutions", "", "a JSON `file` with commit, target_commit and resolutions, which can go hunk by hunk")
	return cmd
}

func (a *app) mergeCommand() *cobra.Command {
	var order client.MergeOrder
	cmd := a.requestCommand("merge", "COMMIT", "Merge a request, if it is at the commit that you looked at", func(q client.Request, args []string) (err error) {
		if order.Commit, err = a.seenCommit(q, args[0]); err != nil {
			return err
		}
		outcome, err := q.Merge(a.ctx, order)
		if err == nil && order.DeleteBranch && !outcome.BranchDeleted {
			a.notice("The branch stays, because it is in use or may not be deleted.")
		}
		return a.answer(outcome, advise(err, q, resolving), "Merged as commit %s.", short(outcome.Commit))
	})
	cmd.Flags().StringVar(&order.Method, "method", "merge", "merge, squash or fast-forward")
	cmd.Flags().StringVarP(&order.Message, "message", "m", "", "the commit's `message` (default: the title and description)")
	cmd.Flags().BoolVar(&order.DeleteBranch, "delete-branch", false, "delete the request's branch afterwards")
	return cmd
}

func (a *app) revertCommand() *cobra.Command {
	var propose bool
	cmd := a.requestCommand("revert", "", "Undo a merge, and keep what has changed since", func(q client.Request, _ []string) error {
		outcome, err := q.Revert(a.ctx, propose)
		if outcome.Request != nil {
			return a.answer(outcome, err, "Opened request %d, which reverts it once it is merged.", outcome.Request.ID)
		}
		return a.answer(outcome, advise(err, q, "revert %s %d --propose"), "Reverted it with commit %s.", short(outcome.Commit))
	})
	cmd.Flags().BoolVar(&propose, "propose", false, "open a request for the revert, in which conflicts can be resolved")
	return cmd
}
