package cluster

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// pass moves the shared clock on, as if these nodes had lived through the time.
func (s *site) pass(d time.Duration, alive ...*Node) {
	s.Helper()
	s.ahead.Add(int64(d))
	for range 2 { // the first round may find a node cleared out by another
		for _, n := range alive {
			_, err := n.roster.refresh()
			require.NoError(s, err)
		}
	}
}

func (s *site) files() []string {
	s.Helper()
	files, err := filepath.Glob(filepath.Join(s.base.Dir, "*"))
	require.NoError(s, err)
	return files
}

func TestViewFollowsStartsAndStopsAtOnce(t *testing.T) {
	s := newSite(t)
	a, b := s.join("a"), s.join("b")
	require.Equal(t, []string{"a up", "b up"}, s.states(a))

	s.awaitLinked(a, b)
	view := s.view(a)
	require.True(t, view[0].Self && view[0].Linked)
	require.Equal(t, Member{
		Name: "b", URL: "http://b.invalid", Version: "1.2.3", Up: true, Linked: true,
		Started: b.roster.self.Started, Seen: view[1].Seen,
	}, view[1])
	require.WithinRange(t, view[1].Seen, view[1].Started, time.Now())

	require.NoError(t, b.Close())
	require.Equal(t, []string{"a up", "b down"}, s.states(a))
	require.False(t, s.view(a)[1].Linked)

	s.pass(time.Second)
	s.join("b")
	require.Equal(t, []string{"a up", "b up"}, s.states(a))
}

func TestKilledNodeGoesDownAndThenAway(t *testing.T) {
	s := newSite(t)
	a := s.join("a")
	s.kill(s.join("b"))
	s.pass(silence, a)
	require.Equal(t, []string{"a up", "b down"}, s.states(a))

	s.pass(retention, a)
	require.Equal(t, []string{"a up"}, s.states(a))
	require.NoError(t, a.Close())
	require.Len(t, s.files(), 2)
}

func TestRestartAfterKillReplacesTheEntry(t *testing.T) {
	s := newSite(t)
	s.kill(s.join("a"))
	s.pass(time.Second)
	a := s.join("a")
	view := s.view(a)
	require.Len(t, view, 1)
	require.True(t, view[0].Self)

	s.pass(silence, a)
	require.NoError(t, a.Close())
	require.Len(t, s.files(), 2)
}

func TestTwoNodesMayShareAName(t *testing.T) {
	s := newSite(t)
	first, second := s.join("twin"), s.join("twin")
	s.requireTalk(first, second)
	s.await("both in the view", func() bool { return len(s.view(first)) == 2 && len(s.view(second)) == 2 })
	require.Equal(t, []string{"twin up", "twin up"}, s.states(second))
}

func TestNodeThatWasClearedOutComesBack(t *testing.T) {
	for _, lost := range []string{"*.json", "*.up", "*"} {
		t.Run(lost, func(t *testing.T) {
			s := newSite(t)
			a := s.join("a")
			_, err := withTurn(a.roster, deadline, func() (bool, error) {
				files, err := filepath.Glob(filepath.Join(s.base.Dir, lost))
				for _, file := range files {
					_ = os.Remove(file)
				}
				return true, err
			})
			require.NoError(t, err)
			s.pass(time.Second, a)
			require.Equal(t, []string{"a up", "b up"}, s.states(s.join("b")))
		})
	}
}

func TestDamagedAndForeignFilesAreIgnored(t *testing.T) {
	s := newSite(t)
	a := s.join("a")
	damaged, halfMade := newCard(s.config("damaged")), newCard(s.config("half made"))
	for _, name := range []string{
		cardName(damaged.ID), beatName(damaged.ID, beat{seen: damaged.Started}), cardName(halfMade.ID), "README",
	} {
		require.NoError(t, os.WriteFile(a.roster.path(name), nil, 0o600))
	}
	require.Equal(t, []string{"a up"}, s.states(a))

	s.pass(2*retention, a)
	require.NoError(t, a.Close())
	require.Len(t, s.files(), 3)
	require.FileExists(t, a.roster.path("README"))
}

func TestEntriesArePrivate(t *testing.T) {
	s := newSite(t)
	require.NoError(t, s.join("a").Close())
	want := map[string]os.FileMode{s.base.Dir: 0o700}
	for _, file := range s.files() {
		want[file] = 0o600
	}
	require.Len(t, want, 3)
	for path, mode := range want {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, mode, info.Mode().Perm(), path)
	}
}

// Reading a named pipe blocks in the kernel, as reading a hung mount does.
func TestHungStorageBlocksNeitherMessagesNorClose(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	a, b := s.join("a"), s.join("b")
	s.awaitLinked(a, b)
	hung := newCard(s.config("hung"))
	pipe := a.roster.path(cardName(hung.ID))
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	writer, err := os.OpenFile(pipe, os.O_RDWR, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = os.Remove(pipe), writer.Close() })
	require.NoError(t, os.WriteFile(a.roster.path(beatName(hung.ID, beat{seen: hung.Started})), nil, 0o600))

	_, err = a.Nodes()
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	s.requireTalk(a, b)
	require.ErrorIs(t, a.Close(), os.ErrDeadlineExceeded)
}

func TestBadConfigurationIsRefused(t *testing.T) {
	s := newSite(t)
	garbage := filepath.Join(t.TempDir(), "garbage")
	require.NoError(t, os.WriteFile(garbage, []byte("neither key nor certificate"), 0o600))
	taken := listenLocally(t).Addr().String()
	external := func(e External) func(*Config) { return func(c *Config) { c.NATS = e } }

	for _, row := range []struct {
		want   string
		change func(*Config)
	}{
		{"no folder", func(c *Config) { c.Dir = "" }},
		{"not a directory", func(c *Config) { c.Dir = garbage }},
		{"no name", func(c *Config) { c.Name = "" }},
		{"hex digits", func(c *Config) { c.ClusterID = "a.>" }},
		{"must have 32", func(c *Config) { c.Secret = []byte("hunter2") }},
		{"not host:port", func(c *Config) { c.MeshListen = "127.0.0.1" }},
		{"not host:port", func(c *Config) { c.MeshListen = "127.0.0.1:70000" }},
		{"already in use", func(c *Config) { c.MeshListen = taken }},
		{"peers can dial", func(c *Config) { c.MeshAdvertise = "0.0.0.0" }},
		{"peers can dial", func(c *Config) { c.MeshAdvertise = "http://" + taken }},
		{"without a NATS URL", external(External{CAFile: garbage})},
		{"URL number 1", external(External{URL: "http://ana:hunter2@" + taken})},
		{"URL number 1", external(External{URL: "nats://ana:hunter2%zz@" + taken})},
		{"URL number 1", external(External{URL: "nats://" + taken + "/hunter2@" + taken})},
		{"URL number 2", external(External{URL: taken + ",nats://ana:hunter2"})},
		{"mix WebSocket", external(External{URL: taken + ",ws://" + taken})},
		{"NATS credentials", external(External{URL: taken, CredsFile: garbage})},
		{"NATS credentials", external(External{URL: taken, CredsFile: garbage + ".missing"})},
		{"NATS authorities", external(External{URL: taken, CAFile: garbage})},
		{"needs both", external(External{URL: taken, CertFile: garbage})},
		{"client certificate in", external(External{URL: taken, CertFile: garbage, KeyFile: garbage})},
	} {
		_, err := Join(s.config("a", row.change))
		require.ErrorContains(t, err, row.want)
		require.NotContains(t, err.Error(), "hunter2")
	}
	require.Empty(t, s.files())
}
