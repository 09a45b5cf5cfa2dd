package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// noise is endless content that git cannot compress: one block, longer than zlib looks back, repeated.
type noise []byte

func newNoise(seed byte) noise {
	block := make(noise, 1<<20+1)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(block) // it never fails
	return block
}

func (n noise) ReadAt(p []byte, offset int64) (done int, err error) {
	for done < len(p) {
		done += copy(p[done:], n[(offset+int64(done))%int64(len(n)):])
	}
	return done, nil
}

func (n noise) part(offset, size int64) *io.SectionReader {
	return io.NewSectionReader(n, offset, size)
}

func digest(t *testing.T, content io.Reader) string {
	t.Helper()
	sum := sha256.New()
	_, err := io.Copy(sum, content)
	require.NoError(t, err)
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// transfer uploads two files of a size through one node, one of them chunked, and reads them from the other.
func (s *scene) transfer(size int64) {
	t := s.t
	for i, name := range []string{"sized.bin", "chunked.bin"} {
		content := newNoise(byte(i))
		var body io.Reader = content.part(0, size)
		if name == "chunked.bin" {
			body = io.MultiReader(body) // which hides the size
		}
		id := s.ana.Put(s.File(name), body).Want(t, http.StatusCreated).Field(t, "id")
		require.Equal(t, id, s.git("rev-parse", "main:"+name))

		response, err := s.bob.Open(t.Context(), http.MethodGet, s.File(name), nil)
		require.NoError(t, err)
		require.Equal(t, size, response.ContentLength)
		require.Equal(t, digest(t, content.part(0, size)), digest(t, response.Body))
		require.NoError(t, response.Body.Close())

		part := s.bob.With("Range", fmt.Sprintf("bytes=%d-%d", size-70_000, size-1001)).Get(s.File(name)).Want(t, http.StatusPartialContent)
		require.Equal(t, digest(t, content.part(size-70_000, 69_000)), digest(t, strings.NewReader(part.Text())))
	}
	s.fsck()
}

func TestClusterLargeFilesCrossNodes(t *testing.T) { newScene(t).transfer(12 << 20) }

func TestBrokenUploadChangesNothing(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "old")
	half, much := strings.Repeat("x", 50), strings.Repeat("x", 10<<20)
	s.writesNothing(func() {
		for _, row := range [][2]string{
			{"Content-Length: 100", half},
			{"Content-Length: 20000000", much},
			{"Transfer-Encoding: chunked", "64\r\n" + half},
			{"Transfer-Encoding: chunked", "32\r\n" + half + "\r\n"},
			{"Transfer-Encoding: chunked", "a00000\r\n" + much + "\r\n"},
		} {
			conn, answers := s.beginUpload("a.txt", row[0])
			_, err := io.WriteString(conn, row[1])
			require.NoError(t, err)
			require.NoError(t, conn.CloseWrite())
			require.Equal(t, http.StatusBadRequest, readStatus(t, answers), row[0])
		}
	})
	s.wantFile("a.txt", "old")
}

func TestSlowUploadHoldsNobodyUpAndIsCheckedAtItsEnd(t *testing.T) {
	s := newScene(t)
	s.create("a.txt", "old")
	conn, answers := s.beginUpload("a.txt", "Transfer-Encoding: chunked")
	s.lock(s.bob.On(0), "a.txt", "").Want(t, http.StatusOK)
	_, err := io.WriteString(conn, "3\r\nnew\r\n0\r\n\r\n")
	require.NoError(t, err)
	require.Equal(t, http.StatusLocked, readStatus(t, answers))
	s.wantFile("a.txt", "old")
}
