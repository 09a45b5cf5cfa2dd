package testcluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Shell runs the command line, with a home and a working folder of its own. Its methods return copies.
type Shell struct {
	Home, Dir string

	t     testing.TB
	env   []string
	input string
}

// NewShell returns a shell that is signed in nowhere.
func NewShell(t testing.TB) Shell {
	home := t.TempDir()
	return Shell{Home: home, Dir: t.TempDir(), t: t, env: []string{"HOME=" + home, "TMPDIR=" + home, "TZ=UTC"}}
}

// Shell returns a shell that has the client's node and token in its environment.
func (c Client) Shell(t testing.TB) Shell {
	return NewShell(t).With("CAIRN_SERVER="+c.URL(), "CAIRN_TOKEN="+c.Token)
}

// With adds KEY=value settings.
func (s Shell) With(env ...string) Shell {
	s.env = slices.Concat(s.env, env)
	return s
}

// Typing gives commands a standard input.
func (s Shell) Typing(input string) Shell {
	s.input = input
	return s
}

// Command prepares a run of cairn, which ends with the test at the latest.
func (s Shell) Command(args ...string) *exec.Cmd {
	s.t.Helper()
	binary, err := Binary()
	require.NoError(s.t, err)
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*Patience())
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir, cmd.Env = s.Dir, s.env
	return cmd
}

// Ran is the outcome of a command.
type Ran struct {
	Exit           int
	Stdout, Stderr string

	t    testing.TB
	args []string
}

func (r Ran) String() string {
	return fmt.Sprintf("cairn %.300q: exit %d\n%.2000s%.2000s", r.args, r.Exit, r.Stdout, r.Stderr)
}

// Run runs cairn to its end.
func (s Shell) Run(args ...string) Ran {
	s.t.Helper()
	var stdout, stderr strings.Builder
	cmd := s.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(s.input), &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(s.t, err)
	}
	return Ran{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String(), s.t, args}
}

// Must runs a command that has to succeed, and returns its output.
func (s Shell) Must(args ...string) string {
	s.t.Helper()
	return s.Run(args...).Want(0).Stdout
}

// JSON runs a command with --json, and decodes what it prints.
func (s Shell) JSON(into any, args ...string) {
	s.t.Helper()
	require.NoError(s.t, json.Unmarshal([]byte(s.Must(append(args, "--json")...)), into))
}

// Want fails the test unless the command had this status, and said these things on stderr.
func (r Ran) Want(exit int, said ...string) Ran {
	r.t.Helper()
	require.Equal(r.t, exit, r.Exit, "%s", r)
	for _, text := range said {
		require.Contains(r.t, r.Stderr, text, "%s", r)
	}
	return r
}

// Write makes a file in the working folder, with the folders above it.
func (s Shell) Write(name, content string) {
	s.t.Helper()
	name = filepath.Join(s.Dir, name)
	require.NoError(s.t, os.MkdirAll(filepath.Dir(name), 0o750))
	require.NoError(s.t, os.WriteFile(name, []byte(content), 0o600))
}

// Read returns a file of the working folder.
func (s Shell) Read(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(filepath.Join(s.Dir, name))
	require.NoError(s.t, err)
	return string(content)
}
