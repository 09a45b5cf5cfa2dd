package faults

import (
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/object"
)

// cut is what a power cut left, and what the users had been told by then.
type cut struct {
	before  string
	image   image
	history *history
}

// mains is one node whose flushes are recorded from its first start on.
type mains struct {
	*rig

	mu        sync.Mutex
	drive     drive
	cutBefore func(step) bool
	cuts      []cut
	seen      map[string]int // places in cuts, by fingerprint
}

func startMains(t *testing.T) *mains {
	p := &mains{rig: prepareRig(t, 1), seen: map[string]int{}}
	p.drive = drive{p.nodes[0].Options.GitDir, map[uint64]*inode{}}
	t.Cleanup(p.drive.close)
	t.Cleanup(func() { p.end() })
	p.nodes[0].setHook(func(s step) syscall.Errno {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.cutBefore != nil && p.cutBefore(s) {
			p.cut(s.String())
		}
		if s.op == "sync" && p.seen != nil {
			assert.NoError(t, p.drive.flush(s.path))
		}
		return 0
	})
	p.start()
	return p
}

// cutAt chooses the steps, from now on, before which the power fails.
func (p *mains) cutAt(match func(step) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cutBefore = match
}

// cut keeps the latest history for an image that it has seen, because that one promises most.
func (p *mains) cut(before string) {
	told := p.history.copy()
	images, err := p.drive.images()
	assert.NoError(p.t, err)
	for _, im := range images {
		fingerprint := im.fingerprint()
		if _, seen := p.seen[fingerprint]; !seen {
			p.seen[fingerprint], p.cuts = len(p.cuts), append(p.cuts, cut{})
		}
		p.cuts[p.seen[fingerprint]] = cut{before, im, told.copy()}
	}
}

// end cuts the power once more, stops recording, and returns every cut.
func (p *mains) end() []cut {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cutBefore != nil {
		p.cut("the end")
	}
	p.cutBefore, p.seen = nil, nil
	return p.cuts
}

// revive starts a node on what a cut left, and audits it.
func (p *mains) revive(t *testing.T, c cut) error {
	r := prepareRig(t, 1)
	r.users, r.repo, r.history = p.users, p.repo, c.history
	require.NoError(t, c.image.write(r.nodes[0].Options.GitDir))
	if _, err := r.git("fsck", "--strict", "--no-dangling"); err != nil {
		return err
	}
	r.nodes[0].start(t)
	return r.audit()
}

func (p *mains) mustRevive(cuts []cut) {
	p.t.Log(len(cuts), "different directories")
	for _, c := range cuts {
		p.t.Run(strings.Fields(c.before)[0], func(t *testing.T) { require.NoError(t, p.revive(t, c), "before %s", c.before) })
	}
}

func TestPowerCutAtEveryStep(t *testing.T) {
	t.Parallel()
	p := startMains(t)
	node := p.nodes[0]
	p.cutAt(step.changes)
	p.mustSave(node, quietFile)
	p.must(node, call{kind: lock, user: "bob", path: lockedFile})
	p.mustSave(node, quietFile)
	upload := p.edit(node, "large.txt") // it is streamed into a pack of its own
	upload.value += strings.Repeat(".", object.SmallBlob)
	p.must(node, upload)
	p.must(node, call{kind: unlock, user: "bob", path: lockedFile})
	cuts := p.end()
	require.Greater(t, len(cuts), 20)
	p.mustRevive(cuts)
}

func TestPowerCutDuringUpkeep(t *testing.T) {
	t.Parallel()
	p := startMains(t)
	node, dice := p.nodes[0], random(t.Name())
	// Only upkeep uses the scratch folder here. Its many deletions are alike, so a few stand for all.
	p.cutAt(func(s step) bool {
		return s.to != "" && strings.Contains(s.path, "/.cairn/tmp/") || s.op == "recall" && dice.IntN(byForm(40, 8)) == 0
	})
	p.mustSave(node, quietFile)
	for range 260 / 3 {
		p.mustSave(node, quietFile)
		p.must(node, call{kind: lock, user: "bob", path: lockedFile})
		p.must(node, call{kind: unlock, user: "bob", path: lockedFile})
	}
	require.Eventually(t, p.compacted, testcluster.Patience(), 10*time.Millisecond)
	cuts := p.end()
	require.True(t, slices.ContainsFunc(cuts, func(c cut) bool { return strings.HasPrefix(c.before, "recall") }), "no cut fell among the deletions")
	random(t.Name()).Shuffle(len(cuts), func(i, j int) { cuts[i], cuts[j] = cuts[j], cuts[i] })
	p.mustRevive(cuts[:min(len(cuts), byForm(6, len(cuts)))])
}
