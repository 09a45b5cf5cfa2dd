package cells_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestAStyleIsWornUnderASubPathThroughAnotherCell(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "--public-url", "http://localhost/files")
	addTenant(t, w.us, "globex")
	const css = "a { color: red }"
	w.eu.Admin.Put(tc.API+"/styles/brand", tc.Object{"light_css": css}).Want(t, http.StatusOK)
	w.us.Admin.Patch(tc.API+"/tenants/globex", tc.Object{"style": "brand"}).Want(t, http.StatusOK)
	body := "/files" + tc.API + "/tenants/globex/style/" + hashOf(css) + ".css"
	for _, there := range w.everywhere(w.us.Admin) {
		assert.Contains(t, there.Get("/files/ui/globex/docs").Text(), `href="`+body+`"`)
		assert.Equal(t, css, there.Get(body).Text())
	}
}
