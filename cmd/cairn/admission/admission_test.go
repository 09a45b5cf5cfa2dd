// Package admission tests ceilings, rates and fair shares on real nodes.
package admission

import (
	"compress/gzip"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestMain(m *testing.M) { tc.Main(m) }

// org is a tenant with one repository, one file and an admin.
type org struct {
	tc.Client
	cluster *tc.Cluster
	repo    tc.Repo
	path    string
}

func addOrg(t *testing.T, c *tc.Cluster, name string) org {
	c.Admin.Post(tc.API+"/tenants", tc.Object{"name": name}).Want(t, http.StatusCreated)
	o := org{c.AddUser(t, name+"-admin", name, "admin"), c, c.AddRepo(t, name, "work"), tc.API + "/tenants/" + name}
	o.Put(o.repo.File("a.txt"), "words").Want(t, http.StatusCreated)
	return o
}

func (o org) limit(t *testing.T, policy tc.Object) {
	o.cluster.Admin.Patch(o.path, policy).Want(t, http.StatusOK)
}

// holdUpload begins a save, and returns when the node reads its body. The result completes it.
func (o org) holdUpload(t *testing.T, name string) (finish func() tc.Response) {
	body, send := io.Pipe()
	t.Cleanup(func() { _ = send.Close() })
	answered := make(chan tc.Response, 1)
	go func() {
		answered <- o.Put(o.repo.File(name), body)
		_ = body.Close()
	}()
	_, err := send.Write(make([]byte, 16<<20)) // more than the connection holds
	require.NoError(t, err)
	return func() tc.Response {
		_ = send.Close()
		return <-answered
	}
}

func wantRefused(t tc.T, r tc.Response, text string) {
	t.Helper()
	assert.Contains(t, r.Want(t, http.StatusTooManyRequests).Text(), text)
	assert.Regexp(t, `^[1-9]\d*$`, r.Header.Get("Retry-After"))
}

func untilRefused(c tc.Client, path string) (r tc.Response) {
	for range 10_000 {
		if r = c.Get(path); r.Status != http.StatusOK {
			break
		}
	}
	return r
}

func limitsIn(t tc.T, r tc.Response) []string {
	return r.Want(t, http.StatusOK).Column(t, "decisions", "limit")
}

func TestCeilings(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{})
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) {
		for i := range c.Nodes {
			assert.NotContains(t, c.Admin.On(i).Get(tc.API+"/cluster").Text(), `"linked":false`)
		}
	})
	other := addOrg(t, c, "other")

	t.Run("operations, at every door and on every node", func(t *testing.T) {
		t.Parallel()
		o := addOrg(t, c, "busy")
		link := strings.TrimPrefix(o.Post(o.repo.At("office-links", "a.txt"), nil).Want(t, http.StatusCreated).Field(t, "url"), o.URL())
		o.limit(t, tc.Object{"max_concurrent": 2})
		first, second := o.holdUpload(t, "first"), o.holdUpload(t, "second")
		o.limit(t, tc.Object{"max_concurrent": 1})
		var doors sync.WaitGroup
		for _, path := range []string{
			o.repo.File("a.txt"), o.repo.Path + "/events", "/dav/busy/work/a.txt", link, tc.API + "/search?q=words", tc.API + "/search?q=words&repo=busy/work",
			"/git/busy/work.git/info/refs?service=git-upload-pack", "/git/busy/work.git/info/lfs/locks",
			o.path + "/subscriptions", tc.API + "/events?repo=busy/work&repo=other/work",
		} {
			doors.Go(func() { wantRefused(t, o.Get(path), "operations at one time") })
		}
		doors.Wait()
		tc.Within(t, tc.Patience(), func(t *assert.CollectT) { wantRefused(t, o.On(1).Get(o.repo.File("a.txt")), `"over_limit"`) })
		other.Get(other.repo.File("a.txt")).Want(t, http.StatusOK)
		other.Get(o.repo.File("a.txt")).Want(t, http.StatusNotFound)

		first().Want(t, http.StatusCreated)
		second().Want(t, http.StatusCreated)
		o.limit(t, tc.Object{"max_concurrent": nil})
		recent := o.On(1).Get(o.path + "/admission")
		assert.Subset(t, recent.Column(t, "decisions", "node"), []string{"n0", "n1"})
		assert.Contains(t, limitsIn(t, recent), "tenant_concurrent")
		assert.NotContains(t, other.Get(other.path+"/admission").Want(t, http.StatusOK).Text(), "busy")
		other.Get(o.path+"/admission").Want(t, http.StatusNotFound)
		o.Get(tc.API+"/admission").Want(t, http.StatusForbidden)
		assert.Regexp(t, `n0 +busy +busy-admin +refused +tenant_concurrent +10\n`, c.Admin.Shell(t).Must("admission"))
	})

	t.Run("streams and long polls hold no place", func(t *testing.T) {
		t.Parallel()
		o := addOrg(t, c, "watching")
		o.Put(o.path+"/subscriptions/all", tc.Object{"topics": []string{"cairn.content.file.>"}}).Want(t, http.StatusOK)
		o.limit(t, tc.Object{"max_concurrent": 1})
		stream, pulled := o.Events(t, o.repo.Path+"/events"), make(chan tc.Response)
		o.Events(t, o.repo.Path+"/events")
		go func() {
			r := tc.Response{Status: http.StatusTooManyRequests}
			for r.Status == http.StatusTooManyRequests { // it needs the place to begin
				r = o.Get(o.path + "/subscriptions/all/messages?wait=60")
			}
			pulled <- r
		}()
		tc.Within(t, tc.Patience(), func(t *assert.CollectT) { o.Put(o.repo.File("b.txt"), "more").Want(t, http.StatusCreated) })
		assert.Equal(t, "b.txt", stream.Next(t).Path)
		assert.Contains(t, (<-pulled).Text(), "b.txt")
	})

	t.Run("transfers", func(t *testing.T) {
		t.Parallel()
		o := addOrg(t, c, "moving")
		o.limit(t, tc.Object{"max_transfers": 1})
		finish := o.holdUpload(t, "large")
		wantRefused(t, o.Get(o.repo.At("archive", "")), "transfers at one time")
		wantRefused(t, o.Put("/dav/moving/work/b.txt", "more"), "transfers at one time")
		o.Get(o.repo.At("tree", "")).Want(t, http.StatusOK)
		finish().Want(t, http.StatusCreated)
		o.Get(o.repo.File("b.txt")).Want(t, http.StatusNotFound)
	})

	t.Run("requests, which the command waits out", func(t *testing.T) {
		t.Parallel()
		o := addOrg(t, c, "chatty")
		o.limit(t, tc.Object{"max_requests": 2})
		wantRefused(t, untilRefused(o.Client, o.repo.File("a.txt")), "requests a second")
		assert.Contains(t, o.Shell(t).Must("admission", "chatty"), "tenant_requests")
	})

	t.Run("egress slows a download and keeps it whole", func(t *testing.T) {
		t.Parallel()
		o, content := addOrg(t, c, "sending"), make([]byte, 3<<20)
		_, _ = rand.Read(content)
		o.Put(o.repo.File("large"), content).Want(t, http.StatusCreated)
		o.limit(t, tc.Object{"max_egress_bytes": 2 << 20})
		began := time.Now()
		assert.True(t, string(content) == o.Get(o.repo.File("large")).Want(t, http.StatusOK).Text())
		assert.GreaterOrEqual(t, time.Since(began), 450*time.Millisecond, "what is over a second's worth takes its time")
	})
}

func TestANodesOwnLimits(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{Nodes: 1, Args: []string{"--buffer-mib=64"}, Env: []string{"GOMAXPROCS=2"}})
	noisy, quiet := addOrg(t, c, "noisy"), addOrg(t, c, "quiet")

	finish := noisy.holdUpload(t, "large")
	assert.Contains(t, c.Admin.Get("/metrics").Text(), "\ncairn_buffered_bytes 1.048576e+07\n")
	finish().Want(t, http.StatusCreated)

	// A fetch is small on the wire, and counts once it has been inflated.
	inflating, send := io.Pipe()
	fetched := make(chan tc.Response)
	go func() {
		fetched <- noisy.With("Content-Type", "application/x-git-upload-pack-request", "Content-Encoding", "gzip").Post("/git/noisy/work.git/git-upload-pack", inflating)
	}()
	packer := gzip.NewWriter(send)
	_, err := packer.Write(make([]byte, 2<<20))
	require.NoError(t, errors.Join(err, packer.Flush()))
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) {
		assert.Contains(t, c.Admin.Get("/metrics").Text(), "\ncairn_buffered_bytes 5.0331648e+07\n", "all that a tenant may have")
	})
	require.NoError(t, send.Close())
	(<-fetched).Want(t, http.StatusBadRequest)

	flooding, stop := context.WithCancel(t.Context())
	var flood sync.WaitGroup
	for range 32 {
		flood.Go(func() {
			for flooding.Err() == nil {
				r := noisy.Put(noisy.repo.File(rand.Text()), "more")
				assert.Equal(t, http.StatusCreated, r.Status, "a flood is slowed, not refused: %s", r)
			}
		})
	}
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) {
		assert.Empty(t, limitsIn(t, quiet.Get(quiet.path+"/admission")))
		assert.Equal(t, []string{"fair_share"}, limitsIn(t, c.Admin.Get(noisy.path+"/admission?limit=1")))
	})
	stop()
	flood.Wait()
	assert.Contains(t, c.Admin.Get("/metrics").Text(), "\ncairn_buffered_bytes 0\n")
}

func TestAUsersRateIsTheirOwn(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{Nodes: 1, Env: []string{"CAIRN_USER_REQUESTS=10"}})
	ana, ben := c.AddUser(t, "ana", "default", "viewer"), c.AddUser(t, "ben", "default", "viewer")
	wantRefused(t, untilRefused(ana, tc.API+"/session"), "one user")
	ben.Get(tc.API+"/repos/default").Want(t, http.StatusOK)
}

func TestBadSettingsNameTheirFlag(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--buffer-mib=1", "--flood-share=0", "--user-upload=fast", "--user-download=-1"} {
		name, _, _ := strings.Cut(flag, "=")
		tc.NewShell(t).Run("serve", "--listen=127.0.0.1:0", flag).Want(1, name)
	}
}
