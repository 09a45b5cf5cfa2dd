package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestMetricsNameNoTenant(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "a")
	nobody := s.cluster.Anonymous()
	nobody.Get("/healthz").Want(t, http.StatusOK)
	figures := nobody.Get("/metrics").Want(t, http.StatusOK).Text()
	require.Regexp(t, `(?m)^cairn_batch_size_count [1-9]`, figures)
	require.NotContains(t, figures, s.Tenant)
	require.NotContains(t, figures, s.ana.Name)

	for status, c := range map[int]tc.Client{http.StatusUnauthorized: nobody, http.StatusForbidden: s.ana, http.StatusOK: s.admin} {
		c.With("X-Forwarded-For", "127.0.0.1").Get("/metrics").Want(t, status)
	}
}

func TestClusterReadOnlyModeHoldsOnEveryNode(t *testing.T) {
	const maintenance = api + "/maintenance"
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{}))
	s.create("a.txt", "a")
	wantProblem(t, s.ana.Put(maintenance, object{"read_only": true}), http.StatusForbidden)
	wantProblem(t, s.admin.Put(maintenance, object{}), http.StatusBadRequest)
	s.admin.Put(maintenance, object{"read_only": true}).Want(t, http.StatusOK)

	require.Equal(t, "true", s.bob.Get(maintenance).Field(t, "read_only"))
	s.writesNothing(func() {
		for _, r := range []tc.Response{s.save(s.bob, "a.txt", "*", "b"), s.lock(s.bob, "a.txt", ""), s.admin.On(1).Delete(s.Path)} {
			require.NotEmpty(t, wantProblem(t, r, http.StatusServiceUnavailable).Header.Get("Retry-After"))
		}
	})
	s.wantFile("a.txt", "a")

	s.admin.Put(maintenance, object{"read_only": false}).Want(t, http.StatusOK)
	s.save(s.bob, "a.txt", "*", "b").Want(t, http.StatusOK)
}
