package tenants

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestOnlyAnOperatorChangesAPolicyAndEachChangeHasARevision(t *testing.T) {
	s := newScene(t)
	fresh := s.ana.Get(s.path).Want(t, http.StatusOK)
	for field, want := range map[string]string{"state": "active", "revision": "1", "max_retained_bytes": "0", "max_concurrent": "0", "retained_bytes": "12"} {
		require.Equal(t, want, fresh.Field(t, field), field)
	}
	for _, refused := range []tc.Response{
		s.ana.Patch(s.path, `{"max_file_bytes":5}`), s.ana.Patch(s.path, `{"state":"active"}`), s.ana.Delete(s.path),
		s.ana.Post(s.path+"/restore", nil), s.ana.Post(s.path+"/erase", nil), s.ana.Get(tc.API + "/tenants"),
	} {
		refused.Want(t, http.StatusForbidden)
	}
	for body, cause := range map[string]string{
		`{"max_file_bytes":-1}`: "max_file_bytes", `{"max_requests":1.5}`: "max_requests", `{"max_transfers":"7"}`: "max_transfers",
		`{"max_concurrent":9007199254740992}`: "max_concurrent", `{"state":"deleted"}`: "deleted", `{"state":null}`: "state",
		`{"domain":"../up"}`: "domain", `{"max_file_bytes":9,"cell":"a b"}`: "cell", `{"max_retained_byte":9}`: "max_retained_byte",
	} {
		require.Contains(t, s.Admin.Patch(s.path, body).Want(t, http.StatusBadRequest).Field(t, "detail"), cause)
	}
	require.Equal(t, "1", s.set(`{"state":"active","cell":"default"}`).Field(t, "revision"), "nothing has changed")
	require.Equal(t, "2", s.set(`{"max_file_bytes":500,"max_transfers":9,"revision":1}`).Field(t, "revision"))
	s.Admin.On(1).Patch(s.path, `{"max_file_bytes":7,"revision":1}`).Want(t, http.StatusPreconditionFailed)
	s.set(`{"max_transfers":null}`)
	now := s.ana.Get(s.path)
	require.Equal(t, []string{"3", "500", "0"}, []string{now.Field(t, "revision"), now.Field(t, "max_file_bytes"), now.Field(t, "max_transfers")})
}

// unsent makes a request that declares a body, and returns the status that comes although it sends none.
func unsent(t *testing.T, c tc.Client, method, path string) int {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(c.URL(), "http://"))
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.SetDeadline(time.Now().Add(tc.Patience()/2)))
	_, err = fmt.Fprintf(conn, "%s %s HTTP/1.1\r\nHost: cairn\r\nAuthorization: Bearer %s\r\nContent-Length: 10000000\r\n\r\n", method, path, c.Token)
	require.NoError(t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // the connection is closed
	require.NoError(t, err, path)
	return response.StatusCode
}

func TestATenantThatIsNotServedRefusesEveryDoorBeforeItsBody(t *testing.T) {
	s := newScene(t)
	stranger, git := s.AddUser(t, "stranger", "default", "editor").On(1), "/git/"+s.loans.FullName()+".git"
	link := strings.TrimPrefix(s.ana.Post(s.loans.At("office-links", "rates"), nil).Field(t, "url"), s.ana.URL())
	uploads := map[string]string{
		s.loans.File("new"): "PUT", s.loans.Path + "/commits": "POST", "/dav/" + s.loans.FullName() + "/new": "PUT",
		git + "/git-receive-pack": "POST", git + "/info/lfs/objects/batch": "POST", s.path + "/imports": "POST",
	}
	for _, c := range []struct {
		stop, resume func()
		status       int
	}{
		{func() { s.set(`{"state":"suspended"}`) }, func() { s.set(`{"state":"active"}`) }, http.StatusServiceUnavailable},
		{func() { s.set(`{"cell":"far"}`) }, func() { s.set(`{"cell":null}`) }, http.StatusMisdirectedRequest},
		{func() { s.Admin.Delete(s.path).Want(t, http.StatusOK) }, func() { s.Admin.Post(s.path+"/restore", nil).Want(t, http.StatusOK) }, http.StatusNotFound},
	} {
		require.Equal(t, "four percent", s.ana.Get(link).Want(t, http.StatusOK).Text())
		require.Equal(t, "1", s.ana.Get(tc.API+"/search?q=four").Field(t, "total"))
		stream := s.ana.Events(t, s.loans.Path+"/events")
		c.stop()
		for path, method := range uploads {
			require.Equal(t, c.status, unsent(t, s.ana, method, path), path)
			require.Equal(t, c.status, unsent(t, s.Admin.On(1), method, path), path)
			require.Equal(t, http.StatusNotFound, unsent(t, stranger, method, path), path)
		}
		for _, path := range []string{s.path, s.loans.File("rates"), git + "/info/refs?service=git-upload-pack", s.path + "/events", s.path + "/subscriptions", tc.API + "/search?q=four&repo=" + s.loans.FullName()} {
			s.ana.Get(path).Want(t, c.status)
			unknown := stranger.Get(strings.ReplaceAll(path, s.name, "nowhere")).Want(t, http.StatusNotFound).Text()
			require.Equal(t, unknown, strings.ReplaceAll(stranger.Get(path).Want(t, http.StatusNotFound).Text(), s.name, "nowhere"))
		}
		require.GreaterOrEqual(t, s.ana.Get(link).Status, http.StatusForbidden)
		require.Equal(t, "0", s.ana.Get(tc.API+"/search?q=four").Field(t, "total"))
		require.NotContains(t, s.ana.With("Depth", "1").Do("PROPFIND", "/dav/", nil).Want(t, http.StatusMultiStatus).Text(), s.name)
		require.Empty(t, stream.Rest(t))
		s.Admin.On(1).Get(s.path).Want(t, http.StatusOK)
		c.resume()
	}
	require.Equal(t, "four percent", s.ana.Get(s.loans.File("rates")).Text())
}

func TestSuspensionHoldsUpNoOtherTenantAndLosesNoEvent(t *testing.T) {
	s := newScene(t)
	other := sceneIn(t, s.Cluster)
	s.Admin.Put(other.path+"/members/"+s.ana.Name, `{"role":"viewer"}`).Want(t, http.StatusOK)
	delivered := make(chan string, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var e tc.Event
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&e))
		delivered <- e.Topic
	}))
	t.Cleanup(receiver.Close)
	s.ana.Put(s.path+"/subscriptions/hook", tc.Object{"topics": []string{"cairn.tenant.policy.>"}, "url": receiver.URL}).Want(t, http.StatusOK)

	s.set(`{"state":"suspended"}`)
	refusal := s.ana.Get(s.loans.File("rates")).Want(t, http.StatusServiceUnavailable)
	require.Equal(t, "tenant_suspended", refusal.Field(t, "code"))
	require.NotEmpty(t, refusal.Header.Get("Retry-After"))
	require.ElementsMatch(t, []string{"active", "suspended"}, s.ana.Get(tc.API+"/users/"+s.ana.Name+"/tenants").Column(t, "tenants", "state"))
	both := s.ana.Events(t, tc.API+"/events?repo="+s.loans.FullName()+"&repo="+other.loans.FullName())
	opening := both.Take(t, 2)
	require.ElementsMatch(t, []string{"gone", "ready"}, []string{opening[0].Type, opening[1].Type})
	other.ana.Put(other.loans.File("news"), "x").Want(t, http.StatusCreated)
	require.Equal(t, "news", both.Next(t).Path)
	s.ana.Get(tc.API+"/locks").Want(t, http.StatusOK)
	s.ana.Get(tc.API+"/topics").Want(t, http.StatusOK)
	require.Empty(t, delivered)

	s.set(`{"state":"active"}`)
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) { assert.Len(t, delivered, 2) })
}

func TestTheCommandsOfTheManual(t *testing.T) {
	s := newScene(t)
	sh := s.Admin.Shell(t)
	for line := range strings.Lines(tc.Examples(t, "tenants.md", "sh", "")) {
		sh.Must(strings.Fields(line)[1:]...)
	}
	require.Regexp(t, `max-retained-bytes +20 GiB\n`, sh.Must("tenant", "show", "acme"))
	require.Contains(t, sh.Must("tenants", "set", "acme", "--max-file-bytes", "1GB"), "954 MiB (1000000000 bytes)")
	require.Regexp(t, `max-retained-bytes +none\n`, sh.Must("tenants", "set", "acme", "--max-retained-bytes", "none"))
	for _, size := range []string{"1,5GB", "0.5", "-1", "lots", "16EiB"} {
		sh.Run("tenants", "set", "acme", "--max-file-bytes="+size).Want(2, "--max-file-bytes takes a size")
	}
	sh.Run("tenants", "erase", "acme").Want(5, "Delete it first")
	require.Contains(t, sh.Must("tenants", "rm", "acme"), "can be restored until")
	require.Regexp(t, `^TENANT.*\nacme +deleted`, sh.Must("tenants", "find", "ACM", "--state", "deleted"))
	require.Contains(t, sh.Must("tenants", "restore", "acme"), "It is active")
}
