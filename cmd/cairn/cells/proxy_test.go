package cells_test

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/tenant/directory"
)

func cookieOf(t *testing.T, r tc.Response) string {
	t.Helper()
	cookie, err := http.ParseSetCookie(r.Want(t, http.StatusOK).Header.Get("Set-Cookie"))
	require.NoError(t, err)
	return cookie.Name + "=" + cookie.Value
}

func TestOneAddressServesEveryCell(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	home, far := addTenant(t, w.eu, "acme"), addTenant(t, w.us, "globex")
	front := w.eu.Nodes[1].URL
	bob := w.us.AddUser(t, "bob", "globex", "editor").Via(front)
	nobody := w.eu.Anonymous().Via(front)

	t.Run("REST and events", func(t *testing.T) {
		require.True(t, strings.HasPrefix(bob.Token, "cairn_us_"), bob.Token)
		events := bob.Events(t, far.Path+"/events")
		name, content := "a%m +b#.bin", strings.Repeat(rand.Text(), 100_000)
		saved := bob.With("Expect", "100-continue").Put(far.File(name), content).Want(t, http.StatusCreated)
		assert.Equal(t, name, events.Next(t).Path)
		for _, there := range w.everywhere(bob) {
			read := there.Get(far.File(name)).Want(t, http.StatusOK)
			assert.True(t, content == read.Text())
			assert.Equal(t, saved.ETag(), read.ETag())
			assert.Len(t, read.Header.Values("Cache-Control"), 1)
			assert.Equal(t, []string{"us"}, there.Get(tc.API+"/users/bob/tenants").Column(t, "tenants", "cell"))
			tc.Within(t, tc.Patience(), func(t *assert.CollectT) { // while it indexes the large file, a slow node says that it is behind
				assert.Contains(t, there.Get(tc.API+"/search?q=globex").Column(t, "hits", "path"), "a.txt")
			})
		}
		assert.Equal(t, content[5:10], bob.With("Range", "bytes=5-9").Get(far.File(name)).Want(t, http.StatusPartialContent).Text())
		bob.Put(far.File("chunked.txt"), io.MultiReader(strings.NewReader("of no known length"))).Want(t, http.StatusCreated)
		bob.Put(far.File(name), "no version").Want(t, http.StatusPreconditionRequired)
		bob.Get(far.File("a.txt")+"?ref=%zz").Want(t, http.StatusBadRequest)
	})

	t.Run("git and LFS", func(t *testing.T) {
		remote := strings.Replace(front, "://", "://bob:"+bob.Token+"@", 1) + "/git/globex/docs.git"
		run := func(script string) { bob.Bash(t, "set -e; export HOME=$PWD; "+script) }
		run(`git config --global user.name bob; git config --global user.email bob@example.com; git lfs install --skip-repo
			git clone -q ` + remote + ` one; cd one; git lfs track '*.big'; head -c 3000000 /dev/urandom > a.big; head -c 2000000 /dev/urandom > plain
			git add .; git commit -qm More; git push -q; git lfs lock a.big; cd ..
			git clone -q ` + remote + ` two; cmp one/a.big two/a.big; cmp one/plain two/plain`)
		assert.Len(t, w.us.Admin.Get(far.File("a.big")).Want(t, http.StatusOK).Body, 3_000_000)
		batch := bob.Post("/git/globex/docs.git/info/lfs/objects/batch", tc.Object{"operation": "upload", "objects": []tc.Object{{"oid": strings.Repeat("a", 64), "size": 1}}})
		assert.Contains(t, batch.Want(t, http.StatusOK).Text(), front+"/git/")
	})

	t.Run("WebDAV and Office", func(t *testing.T) {
		assert.Contains(t, nobody.Do("PROPFIND", "/dav/globex/docs/", nil).Want(t, http.StatusUnauthorized).Header.Get("WWW-Authenticate"), "Basic")
		drive := nobody.With("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("bob:"+bob.Token)))
		drive.Put("/dav/globex/docs/old.txt", "x").Want(t, http.StatusCreated)
		drive.With("Destination", front+"/dav/globex/docs/new.txt").Do("MOVE", "/dav/globex/docs/old.txt", nil).Want(t, http.StatusCreated)
		assert.Contains(t, drive.With("Depth", "1").Do("PROPFIND", "/dav/globex/docs/", nil).Want(t, http.StatusMultiStatus).Text(), "new.txt")
		link, isOurs := strings.CutPrefix(bob.Post(far.At("office-links", "new.txt"), nil).Field(t, "url"), front)
		require.True(t, isOurs)
		assert.Equal(t, "x", nobody.Get(link).Want(t, http.StatusOK).Text())
	})

	t.Run("passwords and invitations", func(t *testing.T) {
		link, err := url.Parse(w.us.Admin.Via(front).Post(tc.API+"/users/bob/invitation", nil).Field(t, "link"))
		require.NoError(t, err)
		const password = "a long enough password"
		nobody.Post(tc.API+"/invitations/accept", tc.Object{"token": link.Fragment, "password": password}).Want(t, http.StatusOK)
		nobody.Post(tc.API+"/session", tc.Object{"name": "bob", "password": password}).Want(t, http.StatusUnauthorized)
		cookie := cookieOf(t, nobody.Post(tc.API+"/session", tc.Object{"name": "bob@us", "password": password}))
		require.True(t, strings.HasPrefix(cookie, "cairn_us_"), cookie)
		browser := nobody.With("Cookie", cookie)
		for _, there := range w.everywhere(browser) {
			there.Get(far.File("a.txt")).Want(t, http.StatusOK)
		}
		browser.With("Origin", front).Put(far.File("own.txt"), "x").Want(t, http.StatusCreated)
		browser.With("Origin", "https://elsewhere.example").Put(far.File("forged.txt"), "x").Want(t, http.StatusForbidden)
		browser.Delete(tc.API+"/session").Want(t, http.StatusNoContent)
		browser.Get(far.File("a.txt")).Want(t, http.StatusUnauthorized)
	})

	t.Run("equal names prove nothing", func(t *testing.T) {
		namesake, wrong := w.eu.AddUser(t, "bob", "acme", "admin"), nobody.With("Authorization", "Bearer wrong")
		for _, who := range []tc.Client{namesake, w.eu.Admin, nobody, wrong} {
			for _, there := range w.everywhere(who) {
				for _, path := range []string{"/api/v1/repos/%s/docs/files/a.txt", "/api/v1/tenants/%s", "/git/%s/docs.git/info/refs?service=git-upload-pack", "/api/v1/search?q=x&repo=%s/docs"} {
					known, unknown := there.Get(fmt.Sprintf(path, "globex")), there.Get(fmt.Sprintf(path, "nobody"))
					require.Contains(t, []int{http.StatusUnauthorized, http.StatusNotFound}, known.Status, known)
					assert.Equal(t, unknown.Status, known.Status, known)
					assert.Equal(t, strings.ReplaceAll(unknown.Text(), "nobody", "globex"), known.Text())
				}
			}
		}
		bob.Get(home.File("a.txt")).Want(t, http.StatusNotFound)
		namesake.With("Cairn-Cell", "us").Get(tc.API+"/session").Want(t, http.StatusNotFound)
		id := w.us.Admin.Get(tc.API+"/cluster").Field(t, "id")
		w.us.Anonymous().With("Cairn-Via", id+" 1", "Cairn-Voucher", "e30.e30").Get(far.File("a.txt")).Want(t, http.StatusForbidden)
		namesake.With("Cairn-Via", id+" 1").Get(home.File("a.txt")).Want(t, http.StatusMisdirectedRequest)
	})

	t.Run("a name has one cell", func(t *testing.T) {
		w.eu.Admin.Post(tc.API+"/tenants", tc.Object{"name": "Globex"}).Want(t, http.StatusConflict)
		for i := range 5 {
			var won atomic.Int32
			var racing sync.WaitGroup
			for _, c := range []*tc.Cluster{w.eu, w.us} {
				racing.Go(func() {
					if c.Admin.On(i).Post(tc.API+"/tenants", tc.Object{"name": fmt.Sprint("race", i)}).Status == http.StatusCreated {
						won.Add(1)
					}
				})
			}
			racing.Wait()
			assert.EqualValues(t, 1, won.Load())
		}
		addTenant(t, w.us, "twice")
		require.NoError(t, os.Mkdir(w.eu.Path("twice"), 0o700))
		assert.Equal(t, []string{"[eu us]"}, w.eu.Admin.Get(tc.API+"/cells").Column(t, "conflicts", "cells"))
		eventually(t, func(t *assert.CollectT) {
			assert.Contains(t, w.us.Output(), "another cell has a tenant of the same name")
			assert.Contains(t, w.us.Admin.Get("/metrics").Text(), "\ncairn_tenant_name_conflicts 1")
		})
	})

	// The first operator's token names no cell, so each of these requests needs the directory.
	first := w.eu.Admin
	first.Token = tc.AdminToken

	t.Run("deleting the bucket fails no request", func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		var load sync.WaitGroup
		defer load.Wait()
		defer stop()
		for i, there := range w.everywhere(first) {
			load.Go(func() {
				for ctx.Err() == nil {
					answer := there.Get([]tc.Repo{far, home}[i/2].File("a.txt"))
					if !assert.Equal(t, http.StatusOK, answer.Status, answer) || !assert.Equal(t, http.StatusNotFound, there.Get(tc.API+"/tenants/nobody").Status) {
						return
					}
				}
			})
		}
		for i := range 3 {
			require.NoError(t, w.js.DeleteKeyValue(t.Context(), directory.BucketName))
			first.On(i).Get(addTenant(t, w.us, fmt.Sprint("new", i)).File("a.txt")).Want(t, http.StatusOK)
			w.settle(t)
		}
	})

	t.Run("a change that the other cell refuses is made here whole", func(t *testing.T) {
		tokens := w.us.Admin.Get(tc.API + "/users/admin/tokens")
		id := tokens.Column(t, "tokens", "id")[slices.Index(tokens.Column(t, "tokens", "name"), "first")]
		w.us.Admin.Delete(tc.API+"/users/admin/tokens/"+id).Want(t, http.StatusNoContent)
		addTenant(t, w.eu, "lent")
		first.Patch(tc.API+"/tenants/lent", tc.Object{"cell": "us"}).Want(t, http.StatusOK)
		addTenant(t, w.us, "lent")
		first.Patch(tc.API+"/tenants/lent", tc.Object{"state": "bogus"}).Want(t, http.StatusBadRequest)
	})

	t.Run("outages", func(t *testing.T) {
		w.us.Nodes[0].Kill()
		for range 10 {
			bob.Get(far.File("a.txt")).Want(t, http.StatusOK)
		}
		w.us.Nodes[1].Kill()
		away := bob.Get(far.File("a.txt")).Want(t, http.StatusServiceUnavailable)
		assert.Equal(t, "cell_unavailable", away.Field(t, "code"))
		assert.NotEmpty(t, away.Header.Get("Retry-After"))
		w.eu.Admin.Get(far.File("a.txt")).Want(t, http.StatusNotFound)
		wrong := nobody.With("Authorization", "Bearer wrong")
		assert.Equal(t, wrong.Get(tc.API+"/tenants/nobody").Text(), wrong.Get(tc.API+"/tenants/globex").Text())
		addTenant(t, w.eu, "meanwhile")
		assert.Equal(t, []string{"true", "false"}, w.eu.Admin.Get(tc.API+"/cells").Column(t, "cells", "up"))
		assert.Contains(t, w.eu.Admin.Get(tc.API+"/cells/us/tenants").Column(t, "tenants", "name"), "globex")

		w.eu.Admin.Shell(t).Must("cells", "forget", "us")
		assert.NotContains(t, w.eu.Admin.Shell(t).Must("cells"), "down")
		require.NoError(t, w.us.Nodes[0].Start())
		eventually(t, func(t *assert.CollectT) { bob.Get(far.File("a.txt")).Want(t, http.StatusOK) })
	})

	t.Run("a node of another cell is kept out of the directory", func(t *testing.T) {
		tc.NewShell(t).Run("serve", "--git-dir", w.eu.Path(), "--listen", "127.0.0.1:0").Want(1, "as the cell eu, not default")
	})

	t.Run("without NATS", func(t *testing.T) {
		w.broker.Stop()
		eventually(t, func(t *assert.CollectT) {
			assert.Equal(t, []string{"false", "true"}, w.eu.Admin.Get(tc.API+"/cells").Column(t, "cells", "unknown"))
		})
		require.NoError(t, w.eu.Nodes[0].Restart())
		restarted := w.eu.Nodes[0].URL
		assert.Equal(t, "cell_unavailable", bob.Via(restarted).Get(far.File("a.txt")).Want(t, http.StatusServiceUnavailable).Field(t, "code"))
		w.eu.Admin.Via(restarted).Get(home.File("a.txt")).Want(t, http.StatusOK)
	})
}

func TestASingleCellGivesTheSameAnswers(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{Nodes: 1})
	cells := c.Admin.Get(tc.API + "/cells")
	assert.Equal(t, []string{"default"}, cells.Column(t, "cells", "name"))
	assert.Equal(t, []string{"1"}, cells.Column(t, "cells", "tenants"))
	assert.Equal(t, []string{"default"}, c.Admin.Get(tc.API+"/cells/default/tenants").Column(t, "tenants", "name"))
	assert.Equal(t, []string{"default"}, c.Admin.With("Cairn-Cell", "default").Get(tc.API+"/users/admin/tenants").Column(t, "tenants", "cell"))
	c.Admin.With("Cairn-Cell", "us").Get(tc.API+"/session").Want(t, http.StatusNotFound)
}
