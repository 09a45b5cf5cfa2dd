package cli

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/web/client"
)

func TestImport(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{Args: []string{"--allow-outbound", "127.0.0.1"}}))
	s.save("a.txt", "one", "a.txt", "two")
	admin, source := s.cluster.Admin.Shell(t), "/git/"+s.FullName()+".git"
	admin.Typing("wrong").Run("import", s.bobREST.URL()+source, "default/copy", "-u", s.bobREST.Name).Want(1, "the import failed")
	admin.Typing(s.bobREST.Token).Must("import", s.bobREST.URL()+source, "default/copy", "-u", s.bobREST.Name)
	require.Equal(t, s.bob.Must("log", s.at("a.txt")), admin.Must("log", "default/copy/a.txt"))
	require.Regexp(t, `copy +done`, admin.Must("imports", "ls", "default"))

	asked, left := make(chan struct{}), make(chan struct{})
	silent := through(t, func(_ http.ResponseWriter, r *http.Request, _ func(http.ResponseWriter, tc.Client)) {
		asked <- struct{}{}
		<-r.Context().Done()
		close(left)
	})
	var job client.Import
	admin.JSON(&job, "import", silent+source, "default/never", "--detach")
	<-asked
	admin.Must("imports", "cancel", "default", job.ID, "--server", s.bobREST.URL())
	<-left
	require.NotContains(t, admin.Must("ls", "default"), "never")
}
