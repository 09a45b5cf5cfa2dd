package cells_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

func (w *world) moveArgs(name string, more ...string) []string {
	return append([]string{"move-tenant", name, "--cell", "eu", "--git-dir", w.eu.Path(), "--to-cell", "us", "--to-git-dir", w.us.Path(), "--relay-wait", "0"}, more...)
}

// interrupt stops a move dead when it says something.
func (w *world) interrupt(t *testing.T, name, at string) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	require.ErrorIs(t, w.move(ctx, t, tenant.Move{Tenant: name}, at, stop), context.Canceled)
}

// move runs one in this process, and calls then when it says something.
func (w *world) move(ctx context.Context, t *testing.T, m tenant.Move, at string, then func()) error {
	t.Helper()
	open := func(c *tc.Cluster, cell string) (*tenant.Accounts, func()) {
		dir, err := repo.Open(c.Path(), repo.Options{MustExist: true})
		require.NoError(t, err)
		return tenant.Open(dir, cell), dir.Close
	}
	from, closeFrom := open(w.eu, "eu")
	defer closeFrom()
	to, closeTo := open(w.us, "us")
	defer closeTo()
	m.From, m.To, m.Arrive = from, to, func(context.Context, map[string]string) error { return nil }
	m.Say = func(format string, _ ...any) {
		if strings.Contains(format, at) {
			then()
		}
	}
	return m.Run(ctx)
}

func TestMovingATenant(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shell := tc.NewShell(t)
	first := w.eu.Admin
	first.Token = tc.AdminToken // which holds in both cells

	t.Run("under load", func(t *testing.T) {
		docs, large := addTenant(t, w.eu, "acme"), strings.Repeat(rand.Text(), 50_000)
		ana, bob := w.eu.AddUser(t, "ana", "acme", "editor"), w.eu.AddUser(t, "bob", "acme", "editor")
		addTenant(t, w.us, "globex")
		otherBob := w.us.AddUser(t, "bob", "globex", "admin")
		ana.Put(docs.File(".gitattributes"), "*.big filter=lfs diff=lfs merge=lfs -text\n").Want(t, http.StatusCreated)
		ana.Put(docs.File("a.big"), large).Want(t, http.StatusCreated)
		ana.Put(docs.At("locks", "a.txt"), nil).Want(t, http.StatusOK)
		w.eu.Admin.Delete(w.eu.AddRepo(t, "acme", "old").Path).Want(t, http.StatusNoContent)
		const acme, feed = tc.API + "/tenants/acme", tc.API + "/tenants/acme/subscriptions/feed"
		bob.Put(feed, tc.Object{"topics": []string{"cairn.content.file.>"}}).Want(t, http.StatusOK)
		ana.Put(docs.File("unread.txt"), "x").Want(t, http.StatusCreated)
		w.eu.Admin.Patch(acme, tc.Object{"max_retained_bytes": 1 << 30}).Want(t, http.StatusOK)
		before := ana.Get(docs.Path)

		shell.Run(w.moveArgs("acme")...).Want(1, "other users by the names bob")
		shell.Run(w.moveArgs("acme", "--to-cell", "uk")...).Want(1, "run as the cell us, not uk")
		shell.Run(w.moveArgs("acme", "--cell", "default")...).Want(1, "run as the cell eu, not default")
		shell.Run(w.moveArgs("nobody")...).Want(1, "has no tenant")
		ana.Put(docs.File("still.txt"), "x").Want(t, http.StatusCreated)

		// This upload begins before the move and ends after it.
		slowBody, slowly := io.Pipe()
		slow := make(chan tc.Response, 1)
		go func() { slow <- first.Put(docs.File("slow.txt"), slowBody) }()
		_, err := slowly.Write([]byte(large))
		require.NoError(t, err)

		ctx, stop := context.WithCancel(t.Context())
		var load sync.WaitGroup
		var saved sync.Map
		defer load.Wait()
		defer stop()
		for i, there := range w.everywhere(first)[1:3] {
			load.Go(func() {
				for n := 0; ctx.Err() == nil; n++ {
					name := fmt.Sprint("load/", i, "-", n)
					answer := there.Put(docs.File(name), name)
					if answer.Status == http.StatusCreated {
						saved.Store(name, true)
					}
					read := there.Get(docs.File("a.txt"))
					if !assert.Contains(t, []int{http.StatusCreated, http.StatusServiceUnavailable}, answer.Status, answer) || !assert.Equal(t, http.StatusOK, read.Status, read) {
						return
					}
					time.Sleep(10 * time.Millisecond)
				}
			})
		}
		said := shell.Must(w.moveArgs("acme", "--user", "bob=bob-eu")...)
		stop()
		load.Wait()
		assert.Contains(t, said, "ana@us")

		admin := w.us.Admin
		require.NoError(t, slowly.Close())
		if (<-slow).Status == http.StatusCreated {
			assert.True(t, large == admin.Get(docs.File("slow.txt")).Text())
		} else {
			admin.Get(docs.File("slow.txt")).Want(t, http.StatusNotFound)
		}
		for name := range saved.Range {
			assert.Equal(t, name, admin.Get(docs.File(name.(string))).Want(t, http.StatusOK).Text())
		}
		assert.True(t, large == admin.Get(docs.File("a.big")).Text())
		for _, field := range []string{"id", "epoch"} {
			assert.Equal(t, before.Field(t, field), admin.Get(docs.Path).Field(t, field))
		}
		assert.Equal(t, []string{"ana", "bob-eu"}, admin.Get(acme+"/members").Column(t, "members", "name"))
		assert.Equal(t, []string{"old"}, admin.Get(acme+"/trash").Column(t, "repos", "name"))
		assert.Equal(t, "us", first.Get(acme).Field(t, "cell"))
		assert.Equal(t, "1.073741824e+09", admin.Get(acme).Field(t, "max_retained_bytes"))
		admin.With("If-Match", "*").Put(docs.File("a.txt"), "x").Want(t, http.StatusLocked)
		otherBob.Get(docs.File("a.txt")).Want(t, http.StatusNotFound)
		bob.Token = admin.Post(tc.API+"/users/bob-eu/tokens", tc.Object{"name": "new"}).Field(t, "token")
		assert.Equal(t, "unread.txt", bob.Get(feed+"/messages").Column(t, "messages", "path")[0])
		bob.Put(docs.File("after.txt"), "x").Want(t, http.StatusCreated)

		assert.NoDirExists(t, w.eu.Path("acme"))
		assert.Empty(t, admin.Get(tc.API+"/cells").Column(t, "conflicts", "tenant"))
		shell.Must(w.moveArgs("acme")...)

		// Going back, each user finds the account that they came from.
		shell.Must("move-tenant", "acme", "--cell", "us", "--git-dir", w.us.Path(), "--to-cell", "eu", "--to-git-dir", w.eu.Path(), "--settle", "0")
		assert.Equal(t, []string{"ana", "bob"}, ana.Get(acme+"/members").Column(t, "members", "name"))
		assert.True(t, large == ana.Get(docs.File("a.big")).Text())
		ana.Get(docs.File("after.txt")).Want(t, http.StatusOK)
	})

	t.Run("rights follow users who swap names", func(t *testing.T) {
		docs := addTenant(t, w.eu, "swapped")
		cy, di := w.eu.AddUser(t, "cy", "swapped", "editor"), w.eu.AddUser(t, "di", "swapped", "editor")
		cy.Put(docs.At("locks", "a.txt"), nil).Want(t, http.StatusOK)
		di.Put(docs.At("locks", "b.txt"), nil).Want(t, http.StatusOK)
		w.eu.Admin.Put(docs.At("protections", "main"), tc.Object{"save": []string{"user:cy"}, "approvals": 1}).Want(t, http.StatusOK)
		cy.Post(docs.Path+"/proposals", `{"title":"New","changes":[{"op":"put","path":"c.txt","content":"x"}]}`).Want(t, http.StatusCreated)
		request := docs.Path + "/requests/1"
		cy.Post(request+"/comments", tc.Object{"text": "Please"}).Want(t, http.StatusCreated)

		// The second run must not swap them back.
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		require.ErrorIs(t, w.move(ctx, t, tenant.Move{Tenant: "swapped", Users: map[string]string{"cy": "di", "di": "cy"}}, "has verified it", stop), context.Canceled)
		shell.Must(w.moveArgs("swapped", "--settle", "0", "--user", "cy=di,di=cy")...)
		cy.Token = w.us.Admin.Post(tc.API+"/users/di/tokens", tc.Object{"name": "new"}).Field(t, "token")
		assert.Equal(t, []string{"di", "cy"}, cy.Get(docs.Path+"/locks").Column(t, "locks", "owner"))
		assert.Equal(t, []string{"di"}, cy.Get(request+"/comments").Column(t, "comments", "author"))
		own := cy.Post(request+"/reviews", tc.Object{"verdict": "approve", "commit": cy.Get(request).Field(t, "commit")})
		assert.Equal(t, http.StatusForbidden, own.Status, own)
		cy.With("If-Match", "*").Put(docs.File("a.txt"), "x").Want(t, http.StatusOK)
	})

	t.Run("what lands after the copy comes along", func(t *testing.T) {
		docs := addTenant(t, w.eu, "late")
		require.NoError(t, w.move(t.Context(), t, tenant.Move{Tenant: "late"}, "has verified it", sync.OnceFunc(func() {
			w.eu.Admin.Bash(t, "cd "+w.eu.Path("late")+" && git -C docs.git branch late main && git clone -q --bare docs.git more.git")
		})))
		assert.Equal(t, []string{"late", "main"}, w.us.Admin.Get(docs.Path+"/branches").Column(t, "branches", "name"))
		w.us.Admin.Get(tc.API+"/repos/late/more/files/a.txt").Want(t, http.StatusOK)
	})

	t.Run("its style comes along", func(t *testing.T) {
		addTenant(t, w.eu, "styled")
		const styled, css = tc.API + "/tenants/styled", "a { color: red }"
		w.eu.Admin.Put(tc.API+"/styles/brand", tc.Object{"light_css": css}).Want(t, http.StatusOK)
		w.eu.Admin.Patch(styled, tc.Object{"style": "brand"}).Want(t, http.StatusOK)
		shell.Must(w.moveArgs("styled", "--settle", "0")...)
		assert.Equal(t, css, w.us.Admin.Get(styled+"/style/"+hashOf(css)+".css").Text())
	})

	for i, at := range []string{"is read-only", "Copied", "has verified it", "serves", "takes changes"} {
		t.Run("stopped at "+at, func(t *testing.T) {
			name := fmt.Sprint("stopped", i)
			docs := addTenant(t, w.eu, name)
			w.eu.AddRepo(t, name, "more")
			w.interrupt(t, name, at)
			if i < 3 {
				w.eu.Admin.Put(docs.File("b.txt"), "x").Want(t, http.StatusServiceUnavailable)
				w.eu.Admin.Patch(tc.API+"/tenants/"+name, tc.Object{"cell": "us"}).Want(t, http.StatusServiceUnavailable)
				shell.Must(w.moveArgs(name, "--cancel")...)
				assert.NoDirExists(t, w.us.Path(name))
				w.eu.Admin.Put(docs.File("b.txt"), "x").Want(t, http.StatusCreated)
				w.interrupt(t, name, at)
			} else {
				shell.Run(w.moveArgs(name, "--cancel")...).Want(1, "over already")
			}
			shell.Must(w.moveArgs(name, "--settle", "0")...)
			assert.Len(t, w.us.Admin.Get(docs.Path+"/tree/").Column(t, "entries", "name"), 2-i/3)
			w.us.Admin.Put(docs.File("c.txt"), "x").Want(t, http.StatusCreated)
			assert.NoDirExists(t, w.eu.Path(name))
		})
	}
	shell.Must("verify", "--git-dir", w.eu.Path())
	shell.Must("verify", "--git-dir", w.us.Path())
}

func TestAMoveThatIsKilledGoesOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	docs, shell := addTenant(t, w.eu, "acme"), tc.NewShell(t)
	mover := shell.Command(w.moveArgs("acme", "--settle", "1h")...)
	require.NoError(t, mover.Start())
	eventually(t, func(t *assert.CollectT) { assert.DirExists(t, w.us.Path("acme", "docs.git")) })
	require.NoError(t, mover.Process.Kill())
	require.Error(t, mover.Wait())
	w.eu.Admin.Get(docs.File("a.txt")).Want(t, http.StatusOK)

	// Stock git knows no read-only mark. What it adds meanwhile comes along.
	w.eu.Admin.Bash(t, "git -C "+w.eu.Path("acme", "docs.git")+" branch late main")
	shell.Must(w.moveArgs("acme", "--settle", "0")...)
	assert.Equal(t, []string{"late", "main"}, w.us.Admin.Get(docs.Path+"/branches").Column(t, "branches", "name"))
	w.us.Admin.Put(docs.File("b.txt"), "x").Want(t, http.StatusCreated)
}
