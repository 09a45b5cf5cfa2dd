package cli

import (
	"path"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

// commit makes one commit with a change for each place, none of which may be a repository's root.
func (a *app) commit(places []place, change func(place) (client.Change, error)) error {
	changes := make([]client.Change, len(places))
	for i, p := range places {
		if p.path == "" {
			return usage("%s is a whole repository. Name a file or folder in it, or see: cairn repos", p)
		}
		var err error
		if changes[i], err = change(p); err != nil {
			return err
		}
	}
	saved, err := places[0].Commit(a.ctx, a.message, changes...)
	return a.answer(saved, err, "Saved as commit %s.", short(saved.Commit))
}

func (a *app) transferCommand(name, summary, op string) *cobra.Command {
	help := summary + "\n\nIf TO is a folder or ends in a slash, they go into it. All go in one commit."
	cmd := a.command(name+" FROM... TO", help, cobra.MinimumNArgs(2), func(args []string) error {
		places, err := a.places(args)
		if err != nil {
			return err
		}
		sources, to := places[:len(places)-1], places[len(places)-1]
		there, err := a.lookUp(to)
		if err != nil {
			return err
		}
		return a.commit(sources, func(from place) (c client.Change, err error) {
			target, there := to, there
			if to.slash || len(sources) > 1 || there.Type == client.Dir {
				target = to.child(path.Base(from.path))
				there, err = a.lookUp(target)
			}
			if there.Type != "" && there.Type != client.Dir && !a.force {
				return c, conflict("%s exists. Choose another name, or replace it with --force.", target)
			}
			return client.Change{Op: op, From: from.path, Path: target.path, IfMatch: there.ID}, err
		})
	})
	return a.committing(a.withForce(cmd, "replace a file that is there"))
}

func (a *app) rmCommand() *cobra.Command {
	var recursive bool
	cmd := a.command("rm TENANT/REPO/PATH...", "Delete files and folders, in one commit; their history stays", cobra.MinimumNArgs(1), func(args []string) error {
		places, err := a.places(args)
		if err != nil {
			return err
		}
		return a.commit(places, func(p place) (client.Change, error) {
			found, err := p.Stat(a.ctx, p.path)
			if found.Type == client.Dir && !recursive {
				err = usage("%s is a folder. To delete it with all that is in it, add -r.", p)
			}
			return client.Change{Op: client.Delete, Path: p.path, IfMatch: found.ID}, err
		})
	})
	cmd.Flags().BoolVarP(&recursive, "recursive", "r", false, "also delete folders")
	return a.committing(cmd)
}

func (a *app) mkdirCommand() *cobra.Command {
	return a.committing(a.command("mkdir TENANT/REPO/PATH...", "Make empty folders", cobra.MinimumNArgs(1), func(args []string) error {
		places, err := a.places(args)
		if err != nil {
			return err
		}
		return a.commit(places, func(p place) (client.Change, error) { return client.Change{Op: client.Mkdir, Path: p.path}, nil })
	}))
}
