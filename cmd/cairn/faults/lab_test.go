//go:build nfs

package faults

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// lease is the server's lease and grace time.
const lease = 20 * time.Second

// inLab runs body on a machine with three clients of one NFS export. It boots
// that machine with the given flags, and runs the calling test again there.
func inLab(t *testing.T, flags []string, body func()) {
	if os.Getenv("NFS_MOUNTS") != "" {
		body()
		return
	}
	lab := os.Getenv("CAIRN_NFS_LAB")
	require.NotEmpty(t, lab, "set CAIRN_NFS_LAB: docs/faults.md says to what")
	node, err := faultBinary()
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)
	args := append([]string{"--lease", fmt.Sprint(lease.Seconds()), "--timeout", "1800"}, flags...)
	args = append(args, "--", "env", "CAIRN_FAULT_BIN="+node, fmt.Sprint("CAIRN_SEED=", seed), "CAIRN_FAULTS="+byForm("short", "long"),
		"sh", "-c", `CAIRN_TEST_MOUNTS=$NFS_MOUNTS exec "$0" -test.v -test.run "$1"`,
		self, "^"+strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^")+"$")
	output, err := exec.Command(lab, args...).CombinedOutput()
	t.Logf("in the lab:\n%s", output)
	require.NoError(t, err)
	require.Contains(t, string(output), "--- PASS: "+t.Name()+" ")
}

// operate runs one of the lab's commands.
func operate(t *testing.T, command string, args ...string) {
	t.Helper()
	output, err := exec.Command(command, args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func (m *member) mount() string { return filepath.Dir(m.Options.GitDir) }

// cutOff drops the packets between node i and the file server until heal is called.
func cutOff(t *testing.T, i int) (heal func()) {
	client, healed := fmt.Sprint(i+1), false
	operate(t, "nfs-cut", client)
	heal = func() {
		if !healed {
			healed = true
			operate(t, "nfs-heal", client)
		}
	}
	t.Cleanup(heal) // a node cannot be killed while it waits for the server
	return heal
}

// startUnsupervised is startRig for tests that hold no step. Asking before each is slow on an emulated machine.
func startUnsupervised(t *testing.T, nodes int) *rig {
	r := prepareRig(t, nodes)
	for _, m := range r.nodes {
		m.Options.Env = nil
	}
	r.start().mustSave(r.nodes[0], quietFile)
	return r
}
