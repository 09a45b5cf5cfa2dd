package web

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cluster"
)

func TestATokenThatCrossedTheNetworkInTheClearIsRefusedOverNATS(t *testing.T) {
	answer := Config{}.AnswerNATS(cluster.Request{Message: cluster.Message{Header: map[string][]string{"Authorization": {"Bearer secret"}}}})
	require.Equal(t, "insecure_transport", answer.Get("Nats-Service-Error"))
}
