package tenant

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
)

// operated is a node with no background work.
type operated struct {
	*Accounts
	t *testing.T
}

func operate(t *testing.T, root string) operated {
	dir, err := repo.Open(root, repo.Options{Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(dir.Close)
	n := operated{Open(dir, DefaultName), t}
	_, err = n.Found(t.Context(), "a-token-for-the-test")
	require.NoError(t, err)
	return n
}

func (n operated) operator() *Caller {
	c, err := n.OnBehalfOf(n.t.Context(), FirstOperator)
	require.NoError(n.t, err)
	return c
}

func (n operated) did(_ any, err error) { n.t.Helper(); require.NoError(n.t, err) }

var acmeLoans = repo.Name{Tenant: "acme", Repo: "loans"}

func (n operated) createAcme() {
	n.did(n.operator().CreateTenant(n.t.Context(), "acme"))
	n.did(n.dir.Create(n.t.Context(), acmeLoans))
}

// beginErasing leaves acme as a node does that stops after it has named the grave.
func (n operated) beginErasing() tenantRecord {
	n.did(n.operator().DeleteTenant(n.t.Context(), "acme", 0))
	record := *n.operator().records.tenants["acme"]
	var err error
	record.Grave, err = n.dir.DigGrave()
	require.NoError(n.t, err)
	record.Policy.State = Erasing
	require.NoError(n.t, n.change(n.t.Context(), system, func(e *edit) error {
		e.putTenant(&record)
		return nil
	}))
	return record
}

func TestErasingGoesOnFromAnyStepAndALateNodeDoesNoHarm(t *testing.T) {
	t.Parallel()
	root, ctx := t.TempDir(), t.Context()
	late, other := operate(t, root), operate(t, root)
	late.createAcme()
	for done := range 3 {
		old := late.beginErasing()
		steps := []func() error{func() error { return late.dir.Bury("acme", old.Grave) }, func() error { return late.dir.FillGrave(old.Grave) }}
		for _, step := range steps[:done] {
			require.NoError(t, step())
		}
		_, err := other.operator().RestoreTenant(ctx, "acme")
		require.ErrorIs(t, err, repo.ErrConflict)
		require.NoError(t, other.EraseDue(ctx))
		require.NotContains(t, other.operator().records.tenants, "acme")
		_, err = late.dir.Ledger(ctx, "acme")
		require.ErrorIs(t, err, repo.ErrNotFound)
		_, err = late.dir.Create(ctx, acmeLoans)
		require.ErrorIs(t, err, repo.ErrNotFound)

		other.createAcme()
		require.Error(t, late.dir.Bury("acme", old.Grave))
		require.ErrorIs(t, late.erase(ctx, old), errOvertaken)
		late.did(late.dir.Snapshot(ctx, acmeLoans))
		late.did(late.operator().Enter(ctx, "acme", Admin))
	}
}

func TestNothingIsErasedInTheWindowInMaintenanceOrAfterARestore(t *testing.T) {
	t.Parallel()
	n, ctx := operate(t, t.TempDir()), t.Context()
	n.createAcme()
	n.did(n.operator().DeleteTenant(ctx, "acme", time.Hour))
	n.did(n.operator().DeleteTenant(ctx, "acme", 0))
	require.NoError(t, n.EraseDue(ctx))
	n.did(n.operator().RestoreTenant(ctx, "acme"))

	n.did(n.operator().DeleteTenant(ctx, "acme", 0))
	due := *n.operator().records.tenants["acme"]
	require.NoError(t, n.operator().SetMaintenance(ctx, Maintenance{ReadOnly: true}))
	require.NoError(t, n.EraseDue(ctx))
	require.NoError(t, n.operator().SetMaintenance(ctx, Maintenance{}))
	n.did(n.operator().RestoreTenant(ctx, "acme"))
	require.ErrorIs(t, n.erase(ctx, due), errOvertaken)
	n.did(n.dir.Snapshot(ctx, acmeLoans))
}

func TestEveryTenantThatGivesARoleIsACandidate(t *testing.T) {
	t.Parallel()
	random, all := rand.New(rand.NewPCG(1, 2)), noRecords()
	some := func() int { return random.IntN(30) }
	for i := range 60 {
		record := newTenant(fmt.Sprint("t", i))
		record.Members[fmt.Sprint(some())], record.Access = Viewer, new(accessRecord)
		require.NoError(t, record.Access.UnmarshalJSON(fmt.Appendf(nil,
			`{"groups":{"g":{"role":"editor","members":["%d"],"claims":["%d"]}},"repos":{"r":{"user:%d":"viewer"}}}`, some(), some(), some())))
		all.tenants[record.Name] = record
	}
	for i := range 30 {
		u := &userRecord{Name: fmt.Sprint(i), ClaimGroups: []string{fmt.Sprint(some())}}
		want := slices.DeleteFunc(all.TenantNames(), func(name string) bool { return all.tenants[name].roleOf(u, "") == "" })
		require.NotEmpty(t, want)
		require.Equal(t, want, all.candidates(u))
	}
}
