package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestClusterUploadResumesThroughAnyNode(t *testing.T) {
	t.Parallel()
	const part = 3 << 20
	s, content := sceneOn(t, tc.Start(t, tc.Options{})), randomText(1, 3*part+5)
	s.seed(files{".gitattributes": trackBin, "a.bin": "old"})
	id := s.ana.Post(s.Path+"/uploads", object{"size": len(content)}).Want(t, http.StatusCreated).Field(t, "id")
	address := s.Path + "/uploads/" + id
	send := func(as tc.Client, offset int, body any) tc.Response {
		return as.Put(fmt.Sprint(address, "?offset=", offset), body)
	}
	from := func(path string) object { return object{"op": "put", "path": path, "upload": id} }
	offsetOn := func(node int) int {
		var upload struct{ Offset int }
		s.ana.On(node).Get(address).Want(t, http.StatusOK).JSON(t, &upload)
		return upload.Offset
	}
	s.writesNothing(func() {
		send(s.ana.On(1), 0, content[:part]).Want(t, http.StatusOK)
		require.Error(t, send(s.ana, part, io.MultiReader(strings.NewReader(randomText(2, part)), iotest.ErrReader(io.ErrClosedPipe))).Err)
		s.cluster.Nodes[1].Kill()
		require.Equal(t, part, offsetOn(0))
		send(s.ana, part, content[part:2*part]).Want(t, http.StatusOK)
		require.NoError(t, s.cluster.Nodes[1].Start())
		require.Equal(t, 2*part, offsetOn(1))

		wantProblem(t, send(s.ana, part, "again"), http.StatusConflict)
		wantProblem(t, send(s.ana, 2*part, content[2*part:]+"x"), http.StatusBadRequest)
		wantProblem(t, s.ana.Put(address, "no offset"), http.StatusBadRequest)
		wantProblem(t, s.commit(s.ana, from("b.bin")), http.StatusConflict)
		send(s.ana.On(1), 2*part, content[2*part:]).Want(t, http.StatusOK)

		for _, other := range []tc.Client{s.bob, s.admin} {
			for _, r := range []tc.Response{other.Get(address), send(other, len(content), ""), other.Delete(address), s.commit(other, from("b.bin"))} {
				wantProblem(t, r, http.StatusNotFound)
			}
		}
		wantProblem(t, s.ana.Get(s.cluster.AddRepo(t, s.Tenant, "other").Path+"/uploads/"+id), http.StatusNotFound)
		wantProblem(t, s.commit(s.ana, from("a.bin")), http.StatusPreconditionRequired)
		require.Zero(t, s.blockBytes())
	})
	saved := s.commit(s.ana, over("*", from("a.bin")), from("a.raw")).Want(t, http.StatusCreated)
	require.Equal(t, s.git("rev-parse", "main:a.raw"), saved.Field(t, "id"))
	s.wantLarge("a.bin", content)
	require.Equal(t, oidOf(content), oidOf(s.git("show", "main:a.raw")))
	wantProblem(t, s.ana.On(1).Get(address), http.StatusNotFound)
	s.fsck()
}
