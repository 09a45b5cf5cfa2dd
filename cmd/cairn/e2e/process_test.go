package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/nodeproc"
	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

const printedLink = `Set the password of \S+ at (\S+)`

// cairn runs a command of the binary to its end.
func cairn(t *testing.T, args ...string) (output string, err error) {
	t.Helper()
	binary, err := tc.Binary()
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), tc.Patience())
	defer cancel()
	out, err := exec.CommandContext(ctx, binary, args...).CombinedOutput()
	return string(out), err
}

// awaitView waits until a node says of exactly these nodes that they are up.
func awaitView(t *testing.T, as tc.Client, names ...string) {
	t.Helper()
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) {
		view, up := as.Get(api+"/cluster"), []string{}
		all := view.Column(t, "nodes", "name")
		for i, state := range view.Column(t, "nodes", "up") {
			if state == "true" {
				up = append(up, all[i])
			}
		}
		require.ElementsMatch(t, names, up)
	})
}

func TestClusterFoundedByAllNodesAtOnce(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{Nodes: 4})
	id := c.Admin.Get(api+"/tenants/default").Want(t, http.StatusOK).Field(t, "id")
	for i := range c.Nodes {
		c.Anonymous().On(i).Get("/readyz").Want(t, http.StatusOK)
		require.Equal(t, id, c.Admin.On(i).Get(api+"/tenants/default").Field(t, "id"))
		require.Equal(t, []string{"admin"}, c.Admin.On(i).Get(api+"/users").Column(t, "users", "name"))
		require.Len(t, c.Admin.On(i).Get(api+"/users/admin/tokens").Column(t, "tokens", "id"), 1)
		awaitView(t, c.Admin.On(i), "n0", "n1", "n2", "n3")
	}
	require.NotRegexp(t, printedLink, c.Output())
	require.NotContains(t, c.Output(), tc.AdminToken)

	require.NoError(t, c.Nodes[3].Stop())
	awaitView(t, c.Admin, "n0", "n1", "n2")
}

func TestClusterFirstStartPrintsALink(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{Configure: func(_ int, o *nodeproc.Options) { o.AdminToken = "" }})
	link, spare := find(t, printedLink, c.Nodes[0].Output()), find(t, printedLink, c.Nodes[1].Output())
	require.True(t, strings.HasPrefix(link, c.Nodes[0].URL+"/welcome#"), link)
	require.Contains(t, c.Anonymous().Get("/welcome").Want(t, http.StatusOK).Header.Get("Content-Type"), "text/html")

	browser := withCookie(t, c.Anonymous(), accept(c.Anonymous().On(1), link, password))
	require.Equal(t, "true", browser.Get(api+"/session").Field(t, "operator"))
	wantProblem(t, accept(c.Anonymous(), spare, "another password"), http.StatusNotFound)

	c.Nodes[0].Options.AdminToken = tc.AdminToken
	require.NoError(t, c.Nodes[0].Restart())
	require.NotRegexp(t, printedLink, c.Nodes[0].Output())
	wantProblem(t, c.Admin.Get(api+"/session"), http.StatusUnauthorized)
	browser.Get(api+"/session").Want(t, http.StatusOK)
}

func TestStartsWithDefaultsAndWithoutGit(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	c := tc.Start(t, tc.Options{Nodes: 1, Configure: func(_ int, o *nodeproc.Options) {
		o.GitDir, o.CacheDir, o.Name, o.Dir = "", "", "", home
		o.Env = []string{"PATH=", "HOME=" + home, "XDG_CACHE_HOME=", "CAIRN_NODE=from-environment"}
	}})
	s := sceneOn(t, c)
	s.create("a.txt", "pelican")
	s.wantHits("pelican", "a.txt")
	awaitView(t, c.Admin, "from-environment")
	s.Dir = filepath.Join(home, "cairn-data", s.Tenant, s.Name+".git")
	require.Equal(t, "pelican", s.git("show", "main:a.txt"))
}

func TestRefusesToStart(t *testing.T) {
	t.Parallel()
	taken := strings.TrimPrefix(common.Cluster(t).Nodes[0].URL, "http://")
	for want, configure := range map[string]func(*nodeproc.Options){
		"16 characters": func(o *nodeproc.Options) { o.AdminToken = "short" },
		"--public-url":  func(o *nodeproc.Options) { o.Args = []string{"--public-url", "example.com"} },
		"--listen":      func(o *nodeproc.Options) { o.Listen = taken },
		"cell":          func(o *nodeproc.Options) { o.Args = []string{"--cell", "a.b"} },
	} {
		node := tc.New(t, tc.Options{Nodes: 1}).Nodes[0]
		configure(&node.Options)
		err := node.Start()
		require.ErrorContains(t, err, "exit status 1")
		require.ErrorContains(t, err, want)
	}
}

func TestRefusesANewerFormat(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{Nodes: 1})
	require.NoError(t, c.Nodes[0].Stop())
	path, fields := c.Path(".cairn", "cluster.json"), object{}
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &fields))
	fields["format"] = 999
	data, err = json.Marshal(fields)
	require.NoError(t, err)
	require.NoError(t, os.Remove(path))
	require.NoError(t, os.WriteFile(path, data, 0o600))

	require.ErrorContains(t, c.Nodes[0].Start(), "format 999")
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, data, after)
}

// beginUpload sends the head of a PUT that replaces a file, and returns once the node reads its body.
func (s *scene) beginUpload(path, framing string) (*net.TCPConn, *bufio.Reader) {
	s.t.Helper()
	return s.beginPut(s.File(path), framing)
}

func (s *scene) beginPut(address, framing string) (*net.TCPConn, *bufio.Reader) {
	s.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.ana.URL(), "http://"))
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "PUT %s HTTP/1.1\r\nHost: cairn\r\nAuthorization: Bearer %s\r\nIf-Match: *\r\nExpect: 100-continue\r\n%s\r\n\r\n",
		address, s.ana.Token, framing)
	require.NoError(s.t, err)
	answers := bufio.NewReader(conn)
	require.Equal(s.t, http.StatusContinue, readStatus(s.t, answers))
	return conn.(*net.TCPConn), answers
}

func readStatus(t *testing.T, answers *bufio.Reader) int {
	t.Helper()
	response, err := http.ReadResponse(answers, nil)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode
}

func TestClusterSIGTERMFinishesASaveAndExitsCleanly(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{}))
	s.create("a.txt", "old")
	node, stream := s.cluster.Nodes[0], s.ana.Events(t, s.Path+"/events")
	conn, answers := s.beginUpload("a.txt", "Content-Length: 3")

	require.NoError(t, node.Signal(syscall.SIGTERM))
	require.Empty(t, stream.Rest(t))
	_, err := io.WriteString(conn, "new")
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, readStatus(t, answers))
	require.NoError(t, node.Wait())
	require.Equal(t, "new", s.bob.Get(s.File("a.txt")).Text())
}

func TestClusterKeepsEverythingWhenAllNodesAndCachesAreLost(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{}))
	s.create("a.txt", "pelican")
	s.lock(s.ana, "a.txt", "").Want(t, http.StatusOK)
	before := s.ana.Events(t, s.Path+"/events?after=0").Take(t, 3)
	for _, node := range s.cluster.Nodes {
		node.Kill()
	}
	require.NoError(t, os.RemoveAll(s.cluster.Nodes[0].Options.CacheDir))
	require.NoError(t, s.cluster.StartAll())

	s.wantHits("pelican", "a.txt")
	wantLocked(t, s.save(s.bob, "a.txt", "*", "bob"), s.ana)
	s.save(s.ana, "a.txt", "*", "heron").Want(t, http.StatusOK)
	after := s.bob.Events(t, s.Path+"/events?after=0").Take(t, 4)
	require.Equal(t, before, after[:3])
	require.Equal(t, []string{"file.update a.txt"}, gist(after[3]))
	s.fsck()
}

func TestAnswers503WhileTheDirectoryIsAway(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{Nodes: 1}))
	s.create("a.txt", "a")
	dir := s.cluster.Path()
	require.NoError(t, os.Rename(dir, dir+".away"))
	for _, r := range []tc.Response{s.ana.Get(s.File("a.txt")), s.ana.Put(s.File("b.txt"), "b"), s.ana.Get("/readyz")} {
		require.NotEmpty(t, wantProblem(t, r, http.StatusServiceUnavailable).Header.Get("Retry-After"))
	}
	require.NoDirExists(t, dir)
	require.NoError(t, os.Rename(dir+".away", dir))
	s.awaitFile("a.txt", "a")
	s.create("b.txt", "b")
}
