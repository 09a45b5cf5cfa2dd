package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/mount"
)

func TestDoctorHasRunningNodesTryItsLockAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{})
	out := cairn(t, 0, "doctor", "--git-dir", c.Path())
	for _, node := range []string{"n0", "n1"} {
		require.Contains(t, out, "ok    locking    node "+node+" on this host cannot take a lock that is held here")
		require.Contains(t, out, "ok    peers      node "+node+" answers at 127.0.0.1:")
	}
	require.Regexp(t, `warn  git .*\n +Install git`, out)
	require.Equal(t, []string{"n0", "n1"}, c.Admin.Get(testcluster.API+"/cluster").Column(t, "nodes", "name"))
	left, err := filepath.Glob(c.Path(".cairn", "tmp", "probe-*"))
	require.NoError(t, err)
	require.Empty(t, left)

	out = cairn(t, 1, "doctor", "--git-dir", c.Path(), "--cache-dir", c.Path("cache"), "--nats-url", "amqp://ana:hunter2@nats", "--log-level", "loud")
	for _, want := range []string{`FAIL  cache `, `FAIL  nats `, `FAIL  flags .*loud`, `FAIL  peers .*only one has a --nats-url`} {
		require.Regexp(t, want, out)
	}
	require.NotContains(t, out, "hunter2")
}

func TestDoctorNamesAFrozenNode(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1})
	_, err := testcluster.Binary() // built before the node's heartbeat starts to age
	require.NoError(t, err)
	require.NoError(t, c.Nodes[0].Signal(syscall.SIGSTOP))
	out := cairn(t, 1, "doctor", "--git-dir", c.Path())
	require.Contains(t, out, "FAIL  locking    node n0 gave no answer")
	require.Contains(t, out, "FAIL  peers      node n0 cannot be reached")
}

func TestDoctorFoundsNoCluster(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.Regexp(t, `FAIL  directory .*no cluster is there`, cairn(t, 1, "doctor", "--git-dir", filepath.Join(dir, "absent")))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, entries)
}

func TestDoctorJudgesWhatOnlyAFileServerCanCause(t *testing.T) {
	me := nodeFacts{Name: "n1", Host: "far", User: os.Geteuid(), Connected: true}
	stranger, lonely, offline := me, me, me
	stranger.User, lonely.Unlinked, offline.Connected = me.User+1, []string{"n2"}, false
	for want, judge := range map[string]func(*doctor){
		`^FAIL .*\n.*root_squash`:               func(d *doctor) { d.judgeIdentity(0, 65534) },
		`^warn .*\n.*all_squash`:                func(d *doctor) { d.judgeIdentity(1000, 65534) },
		`^warn .*soft NFS`:                      func(d *doctor) { d.judgeMount(mount.Mount{Type: "nfs4", Options: map[string]string{"soft": ""}}) },
		`^warn .*fuse.sshfs`:                    func(d *doctor) { d.judgeMount(mount.Mount{Type: "fuse.sshfs"}) },
		`^FAIL .*n1 on far took a lock`:         func(d *doctor) { d.judgeAnswer(nodeAnswer{Node: me}) },
		`^FAIL .*cannot try a lock: no locks`:   func(d *doctor) { d.judgeAnswer(nodeAnswer{Node: me, Failure: "no locks"}) },
		`\nFAIL .*\n.*one user id`:              func(d *doctor) { d.judgeAnswer(nodeAnswer{Node: stranger, Excluded: true}) },
		`\nFAIL .*from node n1 do not reach n2`: func(d *doctor) { d.judgeAnswer(nodeAnswer{Node: lonely, Excluded: true}) },
		`\nFAIL .*no connection to NATS`:        func(d *doctor) { d.judgeAnswer(nodeAnswer{Node: offline, Excluded: true}) },
	} {
		var out strings.Builder
		d := &doctor{out: &out}
		judge(d)
		require.Regexp(t, want, out.String())
		require.Equal(t, strings.Count(out.String(), "FAIL"), d.failures)
	}
}

func TestDoctorFindsAFileThatItsUserCannotUse(t *testing.T) {
	var out strings.Builder
	d := &doctor{settings: &settings{gitDir: t.TempDir()}, out: &out}
	path := filepath.Join(d.gitDir, "cairn.lock")
	require.NoError(t, os.WriteFile(path, nil, 0o400))
	if os.Geteuid() == 0 { // root can use any file, but can also give one away
		require.NoError(t, os.Chown(path, 1, 1))
	}
	d.checkOwners(t.Context())
	require.Regexp(t, `ownership .* 1 path, such as .*/cairn.lock\n.*chown -R`, out.String())
}
