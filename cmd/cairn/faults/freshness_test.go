//go:build nfs

package faults

import (
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Linux dates a cached "no such file" when the answer has come. If another
// thread has opened the folder meanwhile, the client goes on believing that
// answer after the file is made, and reads are stale until the next save. The
// race is too rare to wait for, so this test forbids what it needs.
func TestNFSNodesNeverProbeForTheNextSegment(t *testing.T) {
	inLab(t, nil, func() {
		r := startRig(t, 2)
		segment := regexp.MustCompile(`/cairn/journal/\w+/\d+$`)
		var opened atomic.Int64
		for _, m := range r.nodes {
			m.setHook(func(s step) syscall.Errno {
				if segment.MatchString(s.path) {
					opened.Add(1)
					_, err := os.Lstat(strings.Replace(s.path, m.mount(), os.Getenv("NFS_EXPORT"), 1))
					assert.NoError(t, err, "%s: %v", m.Options.Name, s)
				}
				return 0
			})
			defer m.setHook(nil)
		}
		for i := range 6 {
			r.mustSave(r.nodes[i%2], quietFile)
		}
		require.Positive(t, opened.Load())
		r.mustAudit()
	})
}
