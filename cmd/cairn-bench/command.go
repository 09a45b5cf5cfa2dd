package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// command runs a program with further KEY=value settings and returns its stdout.
func command(ctx context.Context, env []string, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), &stderr
	// A script gets the chance to clean up after itself.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	stdout, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout, nil
}

// plainGit returns the settings that keep the user's configuration from git.
func plainGit() []string { return []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"} }

// git runs stock git on a bare repository.
func git(ctx context.Context, gitDir string, args ...string) ([]byte, error) {
	return command(ctx, append(plainGit(), "GIT_DIR="+gitDir), "git", args...)
}
