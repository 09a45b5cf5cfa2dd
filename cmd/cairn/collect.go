package main

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/lfs"
)

func collectCommand() *cobra.Command {
	var s settings
	var purge bool
	var window time.Duration
	cmd := &cobra.Command{
		Use:   "collect",
		Short: "Free the large-file blocks of purged repositories",
		Long: "Move the packs of blocks that no repository needs into quarantine, and bring back any that are needed again.\n" +
			"With --purge, delete those that have been there for longer than --window. Nodes may keep running.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if window < 0 {
				return errors.New("--window cannot be negative: give a time such as 24h, or 0")
			} else if !purge {
				window = math.MaxInt64
			}
			quarantined, deleted, err := repo.CollectBlocks(cmd.Context(), s.gitDir, s.clusterID, window)
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "In quarantine: %s. Deleted: %s.\n", describePacks(quarantined), describePacks(deleted))
			}
			return err
		},
	}
	s.addDirectoryFlags(cmd.Flags())
	cmd.Flags().BoolVar(&purge, "purge", false, "delete the packs whose time in quarantine is up")
	cmd.Flags().DurationVar(&window, "window", 7*24*time.Hour, "how long a pack stays in quarantine")
	return cmd
}

func describePacks(t lfs.Tally) string {
	return fmt.Sprintf("%s (%.1f MiB)", count(t.Packs, "pack", "packs"), float64(t.Bytes)/(1<<20))
}
