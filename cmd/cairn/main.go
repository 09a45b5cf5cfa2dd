// Command cairn runs a node of a Cairn cluster, looks after its directory, and works on its files from afar.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cairnrepo/cairn/cmd/internal/cli"
	"github.com/cairnrepo/cairn/repo"
)

// version is set by the linker in a release build.
var version string

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func versionLine() string {
	return fmt.Sprintf("cairn %s (format %d, %s, %s/%s)", buildVersion(), repo.FormatVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and the format of the git directory that it writes",
		Args:  cobra.NoArgs,
		Run:   func(*cobra.Command, []string) { fmt.Println(versionLine()) },
	}
}

func main() {
	root := &cobra.Command{
		Use:               "cairn",
		Short:             "A clustered asset repository on plain git",
		Long:              "Cairn is a clustered asset repository on plain git.\nThe flags of the commands that run a node can also be set in the environment: --git-dir is CAIRN_GIT_DIR.",
		Version:           versionLine(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return readEnvironment(cmd.Flags()) },
	}
	root.SetVersionTemplate("{{.Version}}\n")
	cli.AddTo(root)
	root.AddGroup(&cobra.Group{ID: "node", Title: "Running a node:"})
	for _, cmd := range append(operatingCommands(), serveCommand()) {
		cmd.GroupID = "node"
		root.AddCommand(cmd)
	}
	root.AddCommand(versionCommand())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := root.ExecuteContext(ctx); err != nil {
		if exit, ok := errors.AsType[cli.Exit](err); ok {
			os.Exit(int(exit))
		}
		if explained, ok := errors.AsType[*repo.Error](err); ok && explained.Cause != nil {
			err = fmt.Errorf("%w (%w)", err, explained.Cause)
		}
		fmt.Fprintln(os.Stderr, "cairn:", err)
		os.Exit(1)
	}
}

// readEnvironment gives each flag that was not passed the value of its CAIRN_ variable.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		name := "CAIRN_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !f.Changed {
			if setErr := flags.Set(f.Name, value); setErr != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, setErr))
			}
		}
	})
	return err
}
