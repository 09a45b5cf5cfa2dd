package topics

import (
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestEachReaderGetsWhatThePoliciesAllow(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{})
	ok(t, c.Admin.Post(tc.API+"/tenants", `{"name":"acme"}`))
	vera, nina := c.AddUser(t, "vera", "default", "viewer"), c.AddUser(t, "nina", "default", "viewer")
	ana, bob, ada := c.AddUser(t, "ana", "default", "editor"), c.AddUser(t, "bob", "default", "editor"), c.AddUser(t, "ada", "default", "admin")
	olga := c.AddUser(t, "olga", "acme", "admin")
	const private, shared, last = builds, "cairn.custom.shared.v1.done", "cairn.custom.last.v1.done"
	const created, added = "cairn.content.repo.v1.create", "cairn.identity.member.v1.add"
	ok(t, register(ana, private, ""), register(ana, last, `,"policy":{"read":{"role":"viewer"}}`),
		register(ana, shared, `,"policy":{"read":{"role":"editor","users":["nina","olga"]},"publish":{"users":["vera"]}}`))

	readable := map[string][]string{
		"vera": {created, last},
		"nina": {created, shared, last},
		"bob":  {created, shared, last},
		"ana":  {created, private, shared, last},
		"ada":  {added, created, private, shared, last},
	}
	streams := map[string]*tc.Stream{}
	for _, reader := range []tc.Client{vera, nina, bob, ana, ada} {
		streams[reader.Name] = reader.On(1).Events(t, inDefault+"/events")
	}
	c.AddUser(t, "zoe", "default", "viewer")
	c.AddRepo(t, "acme", "theirs")
	c.AddRepo(t, "default", "ours")
	ok(t, publish(ana, private), publish(vera, shared), publish(ada, last))
	for name, want := range readable {
		assert.Equal(t, want, topicsOf(until(t, streams[name], last)), name)
	}

	require.NotContains(t, listed(t, bob), private)
	require.NotContains(t, listed(t, olga), shared)
	require.NotContains(t, bob.Get(tc.API+"/asyncapi.json").Want(t, http.StatusOK).Text(), private)
	for status, responses := range map[int][]tc.Response{
		http.StatusUnauthorized: {c.Anonymous().Get(tc.API + "/topics"), c.Anonymous().Get(tc.API + "/asyncapi.json"), c.Anonymous().Get(everything), publish(c.Anonymous(), last)},
		http.StatusForbidden: {
			ada.Get(everything), register(vera, "cairn.custom.mine.v1.done", ""), register(bob, shared, ""),
			publish(bob, shared), publish(ana, shared), vera.Delete(topicPath(shared)),
		},
		http.StatusNotFound: {
			bob.Get(topicPath(private)), publish(bob, private), bob.Delete(topicPath(private)),
			olga.Get(inDefault + "/events"), olga.Get(tc.API + "/topics?tenant=default"), olga.Get(topicPath(shared)), publish(olga, shared),
		},
	} {
		for _, r := range responses {
			r.Want(t, status)
		}
	}

	// A change of policy or membership holds on streams that are open.
	ok(t, register(ana, shared, `,"policy":{"read":{"role":"admin"}}`), c.Admin.Delete(inDefault+"/members/bob"), publish(vera, shared), publish(ada, last))
	require.Equal(t, []string{last}, topicsOf(until(t, streams["nina"], last)))
	require.Empty(t, streams["bob"].Rest(t))
}

func TestAnOperatorsStreamEndsWithTheirStanding(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{})
	ana := c.AddUser(t, "ana", "default", "admin")
	ok(t, c.Admin.Patch(tc.API+"/users/ana", `{"operator":true}`))
	stream := ana.On(1).Events(t, everything+"?topic=cairn.identity.%3E")
	ok(t, c.Admin.Patch(tc.API+"/users/ana", `{"operator":false}`))
	require.Empty(t, stream.Rest(t))
}

func TestARepositorysStreamSelectsByWildcards(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{Nodes: 1})
	r := c.AddRepo(t, "default", "loans")
	ok(t, c.Admin.Put(r.File("a"), "1"), c.Admin.Put(r.At("locks", "b"), nil), c.Admin.Delete(r.File("a")))
	events := c.Admin.Events(t, r.Path+"/events?after=0&topic=*.*.*.v1.delete&topic=cairn.content.lock.%3E").Take(t, 2)
	require.Equal(t, []string{"cairn.content.lock.v1.acquire", "cairn.content.file.v1.delete"}, topicsOf(events))
	require.Equal(t, []string{"3", "4"}, []string{events[0].ID, events[1].ID})
}

// It is not parallel, since the umask is the whole process's.
func TestOtherUsersOfTheSystemCanReadNothingWhateverTheUmask(t *testing.T) {
	_, err := tc.Binary()
	require.NoError(t, err)
	defer syscall.Umask(syscall.Umask(0))
	c := tc.Start(t, tc.Options{Nodes: 1})
	ana := c.AddUser(t, "ana", "default", "editor")
	ok(t, register(ana, builds, ""), publish(ana, builds), ana.Put(c.AddRepo(t, "default", "loans").File("a"), "1"),
		c.Admin.Put(tc.API+"/users/ana/password", `{"password":"correct horse"}`),
		c.Anonymous().Post(tc.API+"/session", `{"name":"ana","password":"correct horse"}`))
	backup := filepath.Join(t.TempDir(), "backup")
	tc.NewShell(t).Must("backup", backup, "--git-dir", c.Path())
	require.NoError(t, c.Nodes[0].Stop())

	var paths []string
	for _, root := range []string{c.Path(), backup} {
		require.NoError(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
			if paths = append(paths, path); err == nil {
				assert.Zero(t, info.Mode()&0o007, "%s has the mode %s", path, info.Mode())
			}
			return err
		}))
	}
	for _, part := range []string{"ledgers/default.git/cairn/journal/", "loans.git/cairn/journal/", "control.git/objects/pack/", "sessions/", "cluster.json"} {
		require.True(t, slices.ContainsFunc(paths, func(path string) bool { return strings.Contains(path, part) }), part)
	}
}
