package faults

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo/gittest"
)

// mainIfAny names the branch with a pattern, which is no error before the first save.
const mainIfAny = "--branches=mai[n]"

var errLostSave = errors.New("an acknowledged save is not in git")

// mustAudit fails the test if a promise was broken.
func (r *rig) mustAudit() {
	r.t.Helper()
	require.NoError(r.t, r.audit())
	counts := map[outcome]int{}
	for _, e := range r.history.copy().entries {
		counts[e.outcome]++
	}
	r.t.Logf("calls: %v", counts)
}

// audit checks every promise, once the faults and the load have ended.
func (r *rig) audit() error {
	if err := r.readBack(); err != nil {
		return err
	}
	if odd := r.history.where(func(e entry) bool { return e.outcome == wrong }); len(odd) > 0 {
		return fmt.Errorf("%d answers that the API does not allow, first: %s", len(odd), odd[0].text)
	}
	_, err := r.checkCommits()
	if err = errors.Join(err, linearizable(r.history)); err != nil {
		return err
	}
	last := r.do(r.nodes[0], r.history.newSave("ana", fmt.Sprint("end-", len(r.history.copy().entries)), ""))
	if last.outcome != succeeded {
		return fmt.Errorf("the repository takes no more saves: %s", last.text)
	}
	commits, err := r.checkCommits()
	if err != nil {
		return err
	}
	if _, err := r.git("fsck", "--strict", "--no-dangling"); err != nil {
		return err
	}
	return r.checkEvents(commits)
}

// readBack adds to the history what every node says of every file now.
func (r *rig) readBack() error {
	asked := map[string]bool{}
	for _, e := range r.history.copy().entries {
		if asked[e.path] {
			continue
		}
		asked[e.path] = true
		for _, m := range r.nodes {
			for _, k := range []kind{read, holder} {
				if a := r.do(m, call{kind: k, user: "ana", path: e.path}); a.outcome != succeeded {
					return fmt.Errorf("%s has not recovered: %s", m.Options.Name, a.text)
				}
			}
		}
	}
	return nil
}

// git runs stock git in the repository. On NFS that is at the server, because
// git trusts a client's stale caches.
func (r *rig) git(args ...string) (string, error) {
	return gittest.BesideUpkeep(atServer(r.nodes[0].repoDir()), args...)
}

// checkCommits compares the saves with the branch, and returns its commits, oldest first.
func (r *rig) checkCommits() (commits []string, err error) {
	log, err := r.git("log", mainIfAny, "--reverse", "--format=%H", "--raw", "--no-abbrev", "--no-renames")
	if err != nil {
		return nil, err
	}
	savedIn := map[[2]string][]string{} // commits by path and blob
	for line := range strings.Lines(log) {
		switch fields := strings.Fields(line); {
		case len(fields) == 1:
			commits = append(commits, fields[0])
		case strings.HasPrefix(line, ":"):
			key := [2]string{fields[5], fields[3]}
			savedIn[key] = append(savedIn[key], commits[len(commits)-1])
		}
	}
	for _, e := range r.history.where(func(e entry) bool { return e.kind == save }) {
		switch found := savedIn[[2]string{e.path, blobID(e.value)}]; {
		case e.outcome == succeeded && !slices.Contains(found, e.commit):
			return nil, fmt.Errorf("%w: %v, commit %s", errLostSave, e.call, e.commit)
		case len(found) > 1:
			return nil, fmt.Errorf("%v was made more than once: %v", e.call, found)
		case len(found) > 0 && e.outcome != succeeded && e.outcome != unknown:
			return nil, fmt.Errorf("%v is in git, but its answer was %s", e.call, e.text)
		}
	}
	return commits, nil
}

// checkEvents compares what the subscribers got, and what a new one gets on each node, with the branch.
func (r *rig) checkEvents(commits []string) error {
	followers := slices.Clone(r.followers)
	for _, m := range r.nodes {
		followers = append(followers, r.follow(m))
	}
	var agreed []testcluster.Event
	for _, f := range followers {
		events, err := f.until(commits[len(commits)-1])
		if err == nil && agreed == nil {
			agreed, err = events, checkSequence(events, commits)
		}
		if err == nil && !slices.EqualFunc(events, agreed, func(a, b testcluster.Event) bool { return a.Data == b.Data }) {
			err = errors.New("its events differ from those of the first subscriber")
		}
		if err != nil {
			return fmt.Errorf("a subscriber on %s: %w", f.node.Options.Name, err)
		}
	}
	return nil
}

// checkSequence relies on every commit changing one file.
func checkSequence(events []testcluster.Event, commits []string) error {
	var announced []string
	held := map[string]bool{}
	for i, e := range events {
		if e.Sequence != i+1 {
			return fmt.Errorf("event %d has the number %d", i+1, e.Sequence)
		}
		switch {
		case strings.HasPrefix(e.Topic, "cairn.content.lock."):
			acquired := strings.HasSuffix(e.Topic, ".acquire")
			if held[e.Path] == acquired {
				return fmt.Errorf("a lock event is missing or repeated before %s", e.Data)
			}
			held[e.Path] = acquired
		case e.Ref == "main" && e.Commit != commits[0]: // after a crash, the first may have only the branch's event
			announced = append(announced, e.Commit)
		}
	}
	if !slices.Equal(announced, commits[1:]) {
		return fmt.Errorf("the %d file events are not the branch's %d later commits in their order", len(announced), len(commits)-1)
	}
	return nil
}

// atServer returns the place in the NFS lab's export of a path on its first mount. Elsewhere it changes nothing.
func atServer(path string) string {
	if mounts := strings.Fields(os.Getenv("NFS_MOUNTS")); len(mounts) > 0 {
		return strings.Replace(path, mounts[0], os.Getenv("NFS_EXPORT"), 1)
	}
	return path
}
