package web

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

func TestATokenThatCrossedTheNetworkInTheClearIsRefusedOverNATS(t *testing.T) {
	dir, err := repo.Open(t.TempDir(), repo.Options{})
	require.NoError(t, err)
	defer dir.Close()
	answer := Config{Accounts: tenant.Open(dir, tenant.DefaultName)}.AnswerNATS(cluster.Request{Message: cluster.Message{Header: map[string][]string{"Authorization": {"Bearer secret"}}}})
	require.Equal(t, "insecure_transport", answer.Get("Nats-Service-Error"))
}
