package gather

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// spy notes what the connection holds back once net/http has flushed.
type spy struct {
	http.ResponseWriter
	conn *conn
	held int
}

func (s *spy) Flush() {
	s.ResponseWriter.(http.Flusher).Flush()
	s.held = len(*s.conn.held)
}

func TestAnswersArriveWholeAndMiddlingOnesAreGathered(t *testing.T) {
	content := make([]byte, 2*largest)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	held := make(chan int, 1)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { //nolint:gosec // only this test calls it
		size, _ := strconv.Atoi(r.FormValue("size"))
		if r.FormValue("declared") == "true" {
			w.Header().Set("Content-Length", strconv.Itoa(size))
		}
		s := &spy{ResponseWriter: w, conn: r.Context().Value(connKey{}).(*conn)}
		n, err := Write(r.Context(), s, content[:size])
		assert.NoError(t, err)
		assert.Equal(t, size, n)
		held <- s.held
	})}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go func() { _ = Serve(server, l) }()
	defer server.Close()

	for _, size := range []int{0, smallest - 1, smallest, 4096, largest, 5000, largest + 1, len(content)} {
		for _, declared := range []bool{true, false} {
			answer, err := http.Get(fmt.Sprintf("http://%s/?size=%d&declared=%t", l.Addr(), size, declared))
			require.NoError(t, err)
			body, err := io.ReadAll(answer.Body)
			require.NoError(t, err)
			require.NoError(t, answer.Body.Close())
			require.True(t, bytes.Equal(content[:size], body), size)
			if declared && size >= smallest && size <= largest {
				require.Greater(t, <-held, size, "the header and the body")
			} else {
				require.Zero(t, <-held, size)
			}
		}
	}
}
