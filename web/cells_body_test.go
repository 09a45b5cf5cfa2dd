package web

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestABodyThatIsTakenBackIsWholeOrFails(t *testing.T) {
	for _, c := range []struct{ size, passed int }{{100, 0}, {100, 40}, {100, 100}, {3 * freeBody, freeBody}, {3 * freeBody, freeBody + 1}} {
		text := strings.Repeat("abcdefg", c.size)[:c.size]
		for _, length := range []int64{int64(c.size), -1} {
			body := &passedBody{from: strings.NewReader(text), left: length}
			_, err := io.CopyN(io.Discard, body, int64(c.passed))
			require.NoError(t, err)
			again, err := io.ReadAll(takenBack{body})
			if c.passed > freeBody {
				require.ErrorIs(t, err, io.ErrUnexpectedEOF)
				continue
			}
			require.NoError(t, err)
			require.Equal(t, text, string(again))
		}
	}
}
