package tenant

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestSigningOutPutsOnlyThatSessionInDoubtAndThenTheVigilEnds(t *testing.T) {
	t.Parallel()
	operator, _ := accessFixture(t)
	a := operator.accounts
	var doubts [2]atomic.Int32
	secrets := [2]string{"leaves", "stays"}
	var releases [2]func()
	for _, secret := range secrets {
		require.NoError(t, a.sessions.keep(secret, session{User: FirstOperator, Expires: a.dir.Now().Add(time.Hour)}))
	}
	for i := range secrets {
		releases[i] = operator.OnDoubt(secrets[i], func() { doubts[i].Add(1) })
	}
	await := func(condition func() bool) { require.Eventually(t, condition, time.Minute, 10*time.Millisecond) }
	await(func() bool { return doubts[0].Load() == 1 && doubts[1].Load() == 1 }) // the first look checks each

	require.NoError(t, a.SignOut(secrets[0]))
	await(func() bool { return doubts[0].Load() > 1 })
	releases[0]()
	releases[1]()
	await(func() bool {
		a.vigil.mu.Lock()
		defer a.vigil.mu.Unlock()
		return !a.vigil.running
	})
	require.EqualValues(t, 1, doubts[1].Load())
}
