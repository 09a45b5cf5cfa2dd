package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/repo"
)

func backupCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "backup DEST",
		Short: "Copy the git directory while nodes keep running",
		Long: "Copy the git directory into DEST, a new or empty folder, and verify the copy. It has every save\n" +
			"that was acknowledged before the command began. A backup of damaged data is kept, and the command fails.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := repo.Backup(cmd.Context(), s.gitDir, args[0], s.checks())
			err = conclude(cmd.OutOrStdout(), "Backed up to", args[0], report, err)
			host, _ := os.Hostname() // the event can do without
			if unrecorded := repo.RecordBackup(cmd.Context(), s.gitDir, args[0], err, repo.Options{Node: host, ClusterID: s.clusterID}); unrecorded != nil && err == nil {
				cmd.PrintErrf("The backup is complete, but has no event: %v.\n", unrecorded)
			}
			return err
		},
	}
	s.addDirectoryFlags(cmd.Flags())
	return cmd
}
