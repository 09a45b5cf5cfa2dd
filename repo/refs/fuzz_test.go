package refs

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzPackedRefs(f *testing.F) {
	id := strings.Repeat("ab", 20)
	f.Add("# pack-refs with: peeled\n" + id + " refs/tags/v1\n^" + id + "\n" + id + " refs/heads/main\n" + id + " refs/heads/../x\n")
	f.Fuzz(func(t *testing.T, text string) {
		folder := Folder(t.TempDir())
		require.NoError(t, os.WriteFile(folder.path(packedFile), []byte(text), 0o600))
		packed, err := folder.Packed()
		require.NoError(t, err)
		for name, id := range packed {
			require.True(t, strings.HasPrefix(folder.path(name), folder.path("refs")+"/"), name)
			require.Contains(t, strings.ToLower(text), id.String())
		}
	})
}
