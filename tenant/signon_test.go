package tenant

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/sso"
)

func TestWhateverAProviderSaysMakesAValidUserOfANewName(t *testing.T) {
	random, known := rand.New(rand.NewPCG(3, 4)), noRecords()
	pieces := []string{"Ana", "cairn", "_", "-", ".", "@", " ", "ë", "東", "<", "\n", "\xff", "7", "Ａ", strings.Repeat("x", 70)}
	text := func() (made string) {
		for range random.IntN(5) {
			made += pieces[random.IntN(len(pieces))]
		}
		return made
	}
	for range 500 {
		u := known.newcomer(Identity{}, sso.Claims{Username: text(), FullName: text(), Email: text()})
		require.NoError(t, repo.CheckName("user", u.Name))
		require.NoError(t, u.apply(UserPatch{}))
		require.NotEqual(t, repo.System, u.Name)
		require.Nil(t, known.users[u.Name])
		known.users[u.Name] = u
	}
}
