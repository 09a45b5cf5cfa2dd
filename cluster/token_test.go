package cluster

import (
	"math/rand/v2"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
)

func TestEveryNameIsOneTokenOfItsOwn(t *testing.T) {
	for name, want := range map[string]string{"": "_", "_": "%5F", "Loans_2-b": "Loans_2-b", "a.b c": "a%2Eb%20c", "é": "%C3%A9", "%2E": "%252E"} {
		require.Equal(t, want, Escape(name))
	}
	random, signs := rand.New(rand.NewPCG(7, 7)), []rune("aZ0_-.*> \t\r\n%2E$é/")
	for range 5000 {
		name := make([]rune, random.IntN(5))
		for i := range name {
			name[i] = signs[random.IntN(len(signs))]
		}
		token := Escape(string(name))
		require.True(t, server.IsValidPublishSubject(token) && server.SubjectMatchesFilter(token, "*"), token)
		require.Equal(t, string(name), Unescape(token))
	}
	require.Empty(t, Unescape("%61cme"))
}
