package cli

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// onTerminal runs a command on a pseudo-terminal, and returns all that was shown. It types a secret once the echo is off.
func onTerminal(t *testing.T, shell tc.Shell, secret string, args ...string) string {
	cmd := shell.Command(args...)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 100})
	require.NoError(t, err)
	defer terminal.Close()
	if secret != "" {
		tc.Within(t, time.Minute, func(t *assert.CollectT) {
			state, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS)
			require.NoError(t, err)
			require.Zero(t, state.Lflag&unix.ECHO)
		})
		_, err = terminal.WriteString(secret + "\n")
		require.NoError(t, err)
	}
	var shown strings.Builder
	_, _ = io.Copy(&shown, terminal) // its end is an error
	require.NoError(t, cmd.Wait(), shown.String())
	return shown.String()
}

func TestOnATerminal(t *testing.T) {
	s := newScene(t)
	s.ana.Typing("a long secret").Must("users", "password")
	shell := tc.NewShell(t)
	shown := onTerminal(t, shell, "a long secret", "login", s.anaREST.URL(), "-u", s.anaREST.Name)
	require.Contains(t, shown, "Password: ")
	require.NotContains(t, shown, "secret")

	shell.Write("a", noise(5, 1<<20))
	require.Regexp(t, `(?s)Uploading +\d+% .*1 created`, onTerminal(t, shell, "", "put", "a", s.FullName()))
	require.Regexp(t, `(?s)Downloading +\d+% .*1 created`, onTerminal(t, shell, "", "get", s.at("a"), "b"))
	require.Empty(t, shell.Run("get", s.at("a"), "c").Want(0).Stderr)
}
