package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/audit"
)

func verifyCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "verify [BACKUP]",
		Short: "Check all stored data, or a backup",
		Long: "Check every object, ref, journal and account record in the git directory, or in BACKUP.\n" +
			"In the git directory, also count each tenant's retained bytes afresh.\n" +
			"It writes nothing and needs no git. Nodes may keep running. It fails if anything is damaged.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			verify, path := repo.Verify, s.gitDir
			if len(args) > 0 {
				verify, path = repo.VerifyBackup, args[0]
			}
			report, err := verify(cmd.Context(), path, s.checks())
			if err == nil && len(args) == 0 { // a backup's manifest vouches for its copy
				err = verifyAudit(cmd.Context(), path, &report)
			}
			return conclude(cmd.OutOrStdout(), "Checked", path, report, err)
		},
	}
	s.addDirectoryFlags(cmd.Flags())
	return cmd
}

func verifyAudit(ctx context.Context, gitDir string, report *repo.Report) error {
	const fix = "Damaged entries are left out when the trail is read. Take the file from a backup, or delete those lines."
	folder := filepath.Join(".cairn", audit.Folder)
	return audit.Verify(ctx, filepath.Join(gitDir, folder), func(file, what string) {
		report.Problems = append(report.Problems, repo.Problem{Path: filepath.Join(folder, file), What: what, Fix: fix})
	})
}

func (s *settings) checks() repo.Checks {
	return repo.Checks{ClusterID: s.clusterID, Records: tenant.VerifyRecords}
}

// conclude prints a report, and fails if it has problems or the work behind it failed.
func conclude(out io.Writer, done, path string, report repo.Report, err error) error {
	for i, p := range report.Problems {
		_, _ = fmt.Fprintf(out, "damaged  %s: %s\n", p.Path, p.What)
		if i+1 == len(report.Problems) || report.Problems[i+1].Fix != p.Fix {
			_, _ = fmt.Fprintf(out, "         %s\n", p.Fix)
		}
	}
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(out, "%s %s: %s, %s (%.1f MiB), %s.\n", done, path, count(report.Repos, "repository", "repositories"),
		count(report.Objects, "object", "objects"), float64(report.Bytes)/(1<<20), count(report.Events, "event", "events"))
	for _, tenant := range slices.Sorted(maps.Keys(report.Retained)) {
		if retained := report.Retained[tenant]; retained > 0 {
			_, _ = fmt.Fprintf(out, "%s retains %d bytes.\n", tenant, retained)
		}
	}
	if len(report.Problems) > 0 {
		return fmt.Errorf("%s has %s", path, count(len(report.Problems), "problem", "problems"))
	}
	_, err = fmt.Fprintln(out, "Nothing is damaged.")
	return err
}

func count[N int | uint64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
