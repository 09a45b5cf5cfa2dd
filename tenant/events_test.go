package tenant

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// A change that was let in just before a move began lands in a tenant that is moving.
func TestAMoveSilencesOnlyTheEventsThatItsLedgerBrings(t *testing.T) {
	topics := func(old, now *tenantRecord) (told []string) {
		now.compare(old, func(_, topic string, _ any) { told = append(told, topic) })
		return told
	}
	moving := newTenant("acme")
	moving.Policy.MovingTo = "us"
	joined := *moving
	joined.Members = map[string]Role{"ana": Editor}

	require.Equal(t, []string{TopicMemberAdd}, topics(moving, &joined))
	arriving := topics(nil, &joined)
	require.NotEmpty(t, arriving, "the audit trail hears of it")
	require.NotContains(t, arriving, TopicMemberAdd)
	require.NotContains(t, arriving, TopicTenantCreate)
}
