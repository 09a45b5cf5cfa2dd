package main

import "github.com/spf13/cobra"

// operatingCommands work on the git directory itself, with or without nodes running.
func operatingCommands() []*cobra.Command {
	return []*cobra.Command{doctorCommand(), verifyCommand(), backupCommand(), restoreCommand(), moveCommand(), recoverCommand()}
}
