package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/web"
)

func recoverCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "recover [USER]",
		Short: "Let a locked-out operator back in",
		Long: "Make USER (default: admin) an enabled operator, and print a link that sets their password.\n" +
			"It needs write access to the git directory. Nodes may keep running.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := s.public(); err != nil {
				return err
			}
			dir, err := repo.Open(s.gitDir, repo.Options{Node: "cairn recover", MustExist: true, ClusterID: s.clusterID})
			if err != nil {
				return err
			}
			defer dir.Close()
			name := append(args, tenant.FirstOperator)[0]
			accounts := tenant.Open(dir, s.cell)
			invitation, err := accounts.Recover(cmd.Context(), name)
			if err == nil {
				printInvitation(name, cmp.Or(s.publicURL, "http://"+defaultListen), accounts.Qualify(invitation))
			}
			return err
		},
	}
	s.addDirectoryFlags(cmd.Flags())
	s.addPublicURLFlag(cmd.Flags())
	cmd.Flags().StringVar(&s.cell, "cell", tenant.DefaultName, "the directory's cell, which the link then names")
	return cmd
}

func printInvitation(user, base, invitation string) {
	fmt.Printf("Set the password of %s at %s\n", user, web.WelcomeLink(base, invitation))
}
