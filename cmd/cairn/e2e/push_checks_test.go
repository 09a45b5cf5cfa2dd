package e2e

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

const pushType = "application/x-git-receive-pack-request"

// pushRequest is what git sends to move main, with a pack of exactly these objects.
func (w checkout) pushRequest(from, to string, objects ...string) string {
	command := from + " " + to + " refs/heads/main\x00report-status"
	var list strings.Builder
	for _, name := range objects {
		list.WriteString(w.git("rev-parse", name) + "\n")
	}
	return fmt.Sprintf("%04x%s0000", len(command)+4, command) + w.feed(list.String(), "pack-objects", "-q", "--stdout")
}

func (s *scene) sendPush(request string) tc.Response {
	return s.bob.With("Content-Type", pushType).Post(s.doorPath()+"/git-receive-pack", request)
}

// keepsNothing is writesNothing that also finds no new object in the repository.
func (s *scene) keepsNothing(do func()) {
	s.t.Helper()
	before := s.git("count-objects", "-v")
	s.writesNothing(do)
	require.Equal(s.t, before, s.git("count-objects", "-v"))
}

func TestBrokenPushChangesNothing(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{}))
	old := s.seed(files{"a.txt": "old"})
	w := s.checkOut(s.bob)
	next := w.commit(files{"a.txt": "new"})
	whole := w.pushRequest(old, next, "HEAD", "HEAD^{tree}", "HEAD:a.txt")
	s.keepsNothing(func() {
		for _, framing := range []string{fmt.Sprintf("Content-Length: %d\r\n\r\n", len(whole)+50), fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n", len(whole))} {
			for _, sent := range []int{50, len(whole) - 30, len(whole)} {
				conn, err := net.Dial("tcp", strings.TrimPrefix(s.bob.URL(), "http://"))
				require.NoError(t, err)
				_, err = fmt.Fprintf(conn, "POST %s/git-receive-pack HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nContent-Type: %s\r\n%s%s",
					s.doorPath(), s.bob.Token, pushType, framing, whole[:sent])
				require.NoError(t, err)
				require.NoError(t, conn.(*net.TCPConn).CloseWrite())
				answer, _ := io.ReadAll(conn)
				require.Contains(t, string(answer), "broke off")
				require.NoError(t, conn.Close())
			}
		}
		flipped := []byte(whole)
		flipped[len(flipped)-25] ^= 1
		for request, reason := range map[string]string{
			whole[:len(whole)-30]: "check of the history failed",
			string(flipped):       "check of the history failed",
			w.pushRequest(old, next, "HEAD", "HEAD^{tree}"):                   "incomplete",
			w.pushRequest(old, next):                                          "incomplete",
			w.pushRequest(next, next, "HEAD", "HEAD^{tree}", "HEAD:a.txt"):    "Someone else",
			strings.Replace(whole, "\x00\x00\x00\x03", "\x7f\x00\x00\x03", 1): "at most",
		} {
			require.Regexp(t, "ng refs/heads/main .*"+reason, s.sendPush(request).Want(t, http.StatusOK).Text())
		}
		wantProblem(t, s.sendPush("not git"), http.StatusBadRequest)
	})
	left, err := filepath.Glob(s.cluster.Path(".cairn", "tmp", "*.*"))
	require.NoError(t, err)
	require.Empty(t, left)
	require.Contains(t, s.sendPush(whole).Text(), "ok refs/heads/main")
	s.wantFile("a.txt", "new")
}

func TestPushCannotLeanOnAnIncompleteLeftover(t *testing.T) {
	s := newScene(t)
	old := s.seed(files{"a.txt": "old"})
	w := s.checkOut(s.bob)
	next := w.commit(files{"d/b.txt": "never sent"})
	checkout{t, s.Dir}.feed(w.feed("", "cat-file", "tree", "HEAD:d"), "hash-object", "-t", "tree", "-w", "--stdin")
	s.keepsNothing(func() {
		require.Contains(t, s.sendPush(w.pushRequest(old, next, "HEAD", "HEAD^{tree}")).Text(), "incomplete")
	})
}

func TestPushOfWhatGitRejectsIsRefused(t *testing.T) {
	s := newScene(t)
	s.seed(files{"a.txt": "a"})
	w := s.checkOut(s.bob)
	blob := w.git("rev-parse", "HEAD:a.txt")
	tree := func(listing string) string { return strings.TrimSpace(w.feed(listing, "mktree")) }
	modules := strings.TrimSpace(w.feed("[submodule \"x\"]\n\tpath = x\n\turl = --option\n", "hash-object", "-w", "--stdin"))
	// Ten levels of ten folders that are all the same one: ten billion files in a few hundred bytes.
	endless := "100644 blob " + blob
	var root string
	for range 10 {
		var listing string
		for i := range 10 {
			listing += fmt.Sprint(endless, "\t", i, "\n")
		}
		root = tree(listing)
		endless = "040000 tree " + root
	}
	s.keepsNothing(func() {
		for root, reason := range map[string]string{
			tree("100644 blob " + blob + "\t.git\n"):           "hasDotgit",
			tree("100644 blob " + modules + "\t.gitmodules\n"): "gitmodulesUrl",
			root: "at most 2000000 files",
		} {
			w.refused(reason, "push", "origin", w.git("commit-tree", "-m", "odd", "-p", "HEAD", root)+":main")
		}
	})
}

func TestLargePushStreamsAndHasALimit(t *testing.T) {
	const size = 128 << 20
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{Nodes: 1, Args: []string{"--max-pack-mib", "129"}}))
	s.seed(files{"a.txt": "a"})
	w := s.checkOut(s.bob, "--config=core.compression=0", "--config=core.bigFileThreshold=1m")
	for i, size := range []int64{size, 2 << 20} {
		f, err := os.Create(filepath.Join(w.dir, fmt.Sprint(i, ".bin")))
		require.NoError(t, err)
		_, err = io.CopyN(f, rand.NewChaCha8([32]byte{byte(i)}), size)
		require.NoError(t, err)
		require.NoError(t, f.Close())
		w.commit(nil)
	}
	s.keepsNothing(func() { w.refused("over the limit of 129 MiB", "push") })
	w.git("push", "-q", "origin", "HEAD^:main")
	w.git("push", "-q")
	require.Equal(t, w.head(), s.checkOut(s.ana, "--bare").head())
	if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cluster.Nodes[0].PID())); err == nil { // only Linux tells
		var peakKiB int
		_, err := fmt.Sscan(find(t, `VmHWM:\s*(\d+) kB`, string(status)), &peakKiB)
		require.NoError(t, err)
		assert.Less(t, peakKiB<<10, size)
	}
}

func TestPushOfAPointerNeedsItsContent(t *testing.T) {
	s := newScene(t)
	s.seed(files{".gitattributes": "*.bin filter=lfs\n"})
	s.create("saved.bin", "real bytes")
	w := s.checkOut(s.bob)
	unknown := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("ab", 32) + "\nsize 5\n"
	w.commit(files{"copy.bin": w.read("saved.bin"), "example.txt": unknown})
	w.git("push", "-q")
	s.wantFile("copy.bin", "real bytes")
	w.commit(files{"d/lost.bin": unknown})
	s.keepsNothing(func() { w.refused("git lfs push --all", "push") })
}
