package web

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPlainReadHasTheHeadersOfAConditionalOne(t *testing.T) {
	t.Parallel()
	n := newNeighbours(t)
	for name, size := range map[string]int{"empty.txt": 0, "small.pdf": 1, "full.html": smallContent, "over.bin": smallContent + 1} {
		content := strings.Repeat("x", size)
		n.must("ana", put, inLoans+"/files/"+name, content)
		read := func(header http.Header) http.Header {
			request, err := http.NewRequestWithContext(t.Context(), get, n.url+inLoans+"/files/"+name, nil)
			require.NoError(t, err)
			request.Header = header
			header.Set("Authorization", "Bearer "+n.tokens["ana"])
			header.Set(requestIDHeader, "same")
			response, err := http.DefaultClient.Do(request)
			require.NoError(t, err)
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			require.NoError(t, err)
			require.Equal(t, http.StatusOK, response.StatusCode)
			require.Equal(t, content, string(body))
			response.Header.Del("Date")
			return response.Header
		}
		want := read(http.Header{"If-None-Match": {`"other"`}})
		if size <= smallContent {
			want.Del("Accept-Ranges")
		}
		require.Equal(t, want, read(http.Header{}), name)
	}
}
