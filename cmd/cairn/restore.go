package main

import (
	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/repo"
)

func restoreCommand() *cobra.Command {
	var s settings
	var opts repo.RestoreOptions
	cmd := &cobra.Command{
		Use:   "restore BACKUP",
		Short: "Make a git directory from a backup",
		Long: "Make --git-dir, which must be new or empty, from BACKUP, and verify it. Ids stay the same,\n" +
			"and every journal gets a new epoch. Run it as the user that runs the nodes.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Checks = s.checks()
			report, err := repo.RestoreBackup(cmd.Context(), args[0], s.gitDir, opts)
			return conclude(cmd.OutOrStdout(), "Restored to", s.gitDir, report, err)
		},
	}
	s.addDirectoryFlags(cmd.Flags())
	cmd.Flags().BoolVar(&opts.Salvage, "salvage", false, "restore what there is, even if files of the backup are missing or have changed")
	return cmd
}
