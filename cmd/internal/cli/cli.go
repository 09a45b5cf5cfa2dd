// Package cli holds the commands of cairn that work on a cluster through its REST API.
//
// A command prints its result on stdout, as text or as JSON, and all else on
// stderr. Whatever came from the server passes through printable on its way.
package cli

import (
	"bufio"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

// app is one run of a command.
type app struct {
	ctx context.Context
	// client is nil in the commands that sign in and out.
	client *client.Client
	out    *bufio.Writer
	stdin  *bufio.Reader

	server, ref, message      string
	json, insecureHTTP, force bool
}

// AddTo adds the commands to the program's root.
func AddTo(root *cobra.Command) {
	a := &app{out: bufio.NewWriter(os.Stdout)}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			flags := cmd.PersistentFlags()
			flags.StringVar(&a.server, "server", "", "the cluster's `address` (default: CAIRN_SERVER, or else that of the last login)")
			flags.BoolVar(&a.json, "json", false, "print JSON")
			flags.BoolVar(&a.insecureHTTP, "insecure-http", false, "allow credentials over plain HTTP to another machine")
			// The root would read every flag from the environment, where a CAIRN_FORCE does harm unseen.
			cmd.PersistentPreRun = func(*cobra.Command, []string) {}
			cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return a.misused(cmd, err) })
			root.AddCommand(cmd)
		}
	}
	group("Files", a.loginCommand(), a.logoutCommand(), a.whoamiCommand(), a.lsCommand(), a.getCommand(), a.putCommand(),
		a.transferCommand("mv", "Move or rename files and folders", client.Move), a.transferCommand("cp", "Copy files and folders", client.Copy),
		a.rmCommand(), a.mkdirCommand(), a.lockCommand(), a.unlockCommand(), a.locksCommand(), a.logCommand(), a.searchCommand(), a.watchCommand(), a.requestsCommand(),
		a.elsewhereCommand(), a.releasesCommand())
	group("Administration", a.usersCommand(), a.tokensCommand(), a.tenantsCommand(), a.stylesCommand(), a.membersCommand(), a.groupsCommand(), a.rolesCommand(), a.reposCommand(),
		a.branchesCommand(), a.protectionsCommand(), a.trashCommand(), a.oldVersionsCommand(), a.importCommand(), a.importsCommand(), a.topicsCommand(), a.subscriptionsCommand(),
		a.auditCommand(), a.nodesCommand(), a.cellsCommand(), a.blocksCommand(), a.admissionCommand(), a.maintenanceCommand())
}

// offline makes a command that needs no credentials. The first line of help is its summary.
func (a *app) offline(use, help string, args cobra.PositionalArgs, run func(args []string) error) *cobra.Command {
	summary, _, _ := strings.Cut(help, "\n")
	return &cobra.Command{
		Use: use, Short: summary, Long: help,
		Args: func(cmd *cobra.Command, given []string) error {
			if err := args(cmd, given); err != nil {
				return a.misused(cmd, err)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			a.ctx = cmd.Context()
			err := run(args)
			if flushErr := a.out.Flush(); err == nil {
				err = flushErr
			}
			return a.conclude(err)
		},
	}
}

// command makes a command that runs with a client.
func (a *app) command(use, help string, args cobra.PositionalArgs, run func(args []string) error) *cobra.Command {
	return a.offline(use, help, args, func(args []string) error {
		if err := a.connect(); err != nil {
			return err
		}
		return run(args)
	})
}

// family makes a command that only has others under it.
func (a *app) family(use, summary string, commands ...*cobra.Command) *cobra.Command {
	var cmd *cobra.Command
	cmd = a.offline(use, summary, cobra.NoArgs, func([]string) error { return cmd.Help() })
	cmd.AddCommand(commands...)
	return cmd
}

func (a *app) withRef(cmd *cobra.Command, what string) *cobra.Command {
	cmd.Flags().StringVar(&a.ref, "ref", "", what+" (default: the default branch)")
	return cmd
}

func (a *app) reading(cmd *cobra.Command) *cobra.Command {
	return a.withRef(cmd, "a `branch`, tag or commit")
}

func (a *app) committing(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVarP(&a.message, "message", "m", "", "the commit's `message` (default: made from the changes)")
	return a.withRef(cmd, "the `branch`")
}

func (a *app) withForce(cmd *cobra.Command, what string) *cobra.Command {
	cmd.Flags().BoolVarP(&a.force, "force", "f", false, what)
	return cmd
}
