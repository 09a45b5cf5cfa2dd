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
		var rows []indexed
		for i := range ids {
			if _, _ = random.Read(ids[i][:]); i%100 > 0 {
				clear(ids[i][:alike])
			}
			if ids[i][0] = 0; i%2 == 0 {
				rows = append(rows, indexed{id: ids[i], offset: int64(packHeader + i)})
			}
		}
		data := encodeIndex(rows, ID{})
		x, err := parseIndex(bytes.NewReader(data), int64(len(data)))
		require.NoError(t, err)

		for i, id := range ids {
			at, err := x.find(id)
			require.NoError(t, err)
			require.EqualValues(t, (packHeader+i)*(1-i%2), at)
		}
	}
}

func TestAnIndexIsTheOneThatGoGitWrites(t *testing.T) {
	t.Parallel()
	source := rand.NewChaCha8([32]byte{8})
	random, packSum := rand.New(source), ID{9}
	for _, count := range []int{0, 1, 2, 700} {
		var w idxfile.Writer
		rows := make([]indexed, count)
		for i := range rows {
			rows[i] = indexed{offset: packHeader + random.Int64N(4*farOffset), crc: random.Uint32()}
			if _, _ = source.Read(rows[i].id[:]); i%50 == 49 {
				rows[i].id = rows[i-1].id
			}
			w.Add(rows[i].id, uint64(rows[i].offset), rows[i].crc)
		}
		require.NoError(t, w.OnFooter(packSum))
		built, err := w.Index()
		require.NoError(t, err)
		var want bytes.Buffer
		_, err = idxfile.NewEncoder(&want).Encode(built)
		require.NoError(t, err)
		require.Equal(t, want.Bytes(), encodeIndex(rows, packSum))
	}
}
