package web

import (
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASignOnReturnsOnlyToCairn(t *testing.T) {
	const page = "ui/a/b/%E6%9D%B1%20%25.txt?ref=x%2Fy#L3"
	require.Equal(t, page, ownPage(page))
	require.Empty(t, ownPage("%2felsewhere.example/ "), "the space has it encoded anew, with the slash as a slash")
	random, pieces := rand.New(rand.NewPCG(5, 6)), []string{"/", `\`, ".", "..", "%2e", "%2f", "%5c", "\t", " ", ":", "https:", "@", "?", "#", "a"}
	for range 5000 {
		var asked string
		for range random.IntN(6) {
			asked += pieces[random.IntN(len(pieces))]
		}
		for _, root := range []string{"/", "/assets/"} {
			// Browsers drop tabs, and read a backslash as a slash and %2e as a dot.
			seen := strings.NewReplacer("\t", "", `\`, "/", "%2e", ".").Replace(root + ownPage(asked))
			to, err := (&url.URL{Scheme: "https", Host: "cairn.example"}).Parse(seen)
			require.NoError(t, err, "%q", asked)
			require.True(t, strings.HasPrefix(to.String(), "https://cairn.example"+root), "%q leads to %s", asked, to)
		}
	}
}
