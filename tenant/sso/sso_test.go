package sso

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGroupsAreReadAsProvidersWriteThem(t *testing.T) {
	var said object
	require.NoError(t, json.Unmarshal([]byte(`{"groups":["b","a","b",7,""],"one":"a b","none":[],
		"realm_access":{"roles":["r"]},"https://example.com/groups":["u"]}`), &said))
	for claim, want := range map[string][]string{
		"groups": {"a", "b"}, "one": {"a b"}, "none": nil, "realm_access.roles": {"r"}, "https://example.com/groups": {"u"},
	} {
		groups, found := groupsIn(said, claim)
		assert.True(t, found, claim)
		assert.Equal(t, want, groups, claim)
	}
	for _, claim := range []string{"absent", "one.deeper", "realm_access.absent", ""} {
		_, found := groupsIn(said, claim)
		assert.False(t, found, claim)
	}
}

func TestATicketHoldsOnlyUnchangedAndInTime(t *testing.T) {
	now := time.Now()
	provider := func(secret string) *Provider {
		p, err := New(Config{Issuer: "https://id.example", ClientID: "c", SessionLife: time.Hour}, []byte(secret), func() time.Time { return now })
		require.NoError(t, err)
		return p
	}
	holds := func(secret, sealed, state string) bool {
		_, ok := provider(secret).unseal(sealed, state)
		return ok
	}
	sealed := provider("ours").seal(ticket{State: "s", Expires: now.Add(FlowLife)})
	assert.True(t, holds("ours", sealed, "s"))
	assert.False(t, holds("theirs", sealed, "s"))
	assert.False(t, holds("ours", sealed, "t"))
	for i := range sealed {
		changed := []byte(sealed)
		changed[i] ^= 1
		assert.False(t, holds("ours", string(changed), "s"), i)
	}
	now = now.Add(FlowLife)
	assert.False(t, holds("ours", sealed, "s"))
}

func TestAnIssuerThatOthersCouldImitateIsRefused(t *testing.T) {
	for _, issuer := range []string{"", "id.example", "http://id.example", "http://localhost.example", "https://id.example?x=1", "https://u:p@id.example"} {
		_, err := New(Config{Issuer: issuer, ClientID: "c", SessionLife: time.Hour}, nil, time.Now)
		assert.ErrorContains(t, err, "must look like", issuer)
	}
}
