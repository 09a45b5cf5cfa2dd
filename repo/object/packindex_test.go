package object

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/stretchr/testify/require"
)

func TestAnIndexFindsEvenAndUnevenIDs(t *testing.T) {
	t.Parallel()
	random := rand.NewChaCha8([32]byte{7})
	for _, alike := range []int{1, 3, 12} { // how many bytes nearly all ids begin with alike
		ids := make([]ID, 6000)
		var w idxfile.Writer
		require.NoError(t, w.OnHeader(uint32(len(ids)/2)))
		for i := range ids {
			if _, _ = random.Read(ids[i][:]); i%100 > 0 {
				clear(ids[i][:alike])
			}
			if ids[i][0] = 0; i%2 == 0 {
				w.Add(ids[i], uint64(packHeader+i), 0)
			}
		}
		require.NoError(t, w.OnFooter(ID{}))
		built, err := w.Index()
		require.NoError(t, err)
		var data bytes.Buffer
		_, err = idxfile.NewEncoder(&data).Encode(built)
		require.NoError(t, err)
		x, err := parseIndex(bytes.NewReader(data.Bytes()), int64(data.Len()))
		require.NoError(t, err)

		for i, id := range ids {
			at, err := x.find(id)
			require.NoError(t, err)
			require.EqualValues(t, (packHeader+i)*(1-i%2), at)
		}
	}
}
