package topic

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/watch"
)

const builds = "cairn.custom.build.v1.done"

func TestTheMessagesOfADeletedTopicDoNotPassToItsSuccessor(t *testing.T) {
	ctx := t.Context()
	dir := must(repo.Open(t.TempDir(), repo.Options{}))
	defer dir.Close()
	accounts, r := tenant.Open(dir, tenant.DefaultName), NewRegistry(dir)
	const token, of = "token-of-the-operator", tenant.DefaultName
	must(accounts.Found(ctx, token))
	as := func(token string) *tenant.Caller {
		return must(accounts.Authenticate(ctx, tenant.Credentials{Token: token}))
	}
	operator := as(token)
	_, _, err := operator.CreateUser(ctx, "bob", "", tenant.UserPatch{})
	require.NoError(t, err)
	require.NoError(t, operator.SetMember(ctx, of, "bob", editor))
	_, secret, err := operator.CreateToken(ctx, "bob", "tests", tenant.TokenTerms{})
	require.NoError(t, err)
	bob := as(secret)
	readBy := func(c *tenant.Caller) (data []string) {
		ledger := must(dir.Ledger(ctx, of))
		for _, e := range must(r.Readable(ctx, c, watch.Filter{builds}, watch.Place(ledger, must(ledger.Events(0))))) {
			data = append(data, string(e.Data))
		}
		return data
	}

	for i, owner := range []*tenant.Caller{operator, bob} {
		must(r.Register(ctx, owner, of, builds, Registration{DataSchema: []byte(`{}`)}))
		must(r.Publish(ctx, owner, of, builds, fmt.Append(nil, i)))
		if owner == operator {
			require.NoError(t, r.Delete(ctx, owner, of, builds))
			require.Empty(t, readBy(bob))
		}
	}
	require.Equal(t, []string{"1"}, readBy(bob))
	require.Equal(t, []string{"0", "1"}, readBy(operator))
}
