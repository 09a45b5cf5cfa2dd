package doors

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

const tracking = "*.bin filter=lfs diff=lfs merge=lfs -text\n"

func TestEveryDoorHoldsTheCeilings(t *testing.T) {
	for _, d := range doors {
		for _, kind := range map[string][]string{"rest": {".txt", ".bin"}, "dav": {".txt", ".bin"}, "cli": {".txt"}, "git": {".txt"}, "lfs": {".bin"}}[d.name] {
			t.Run(d.name+kind, func(t *testing.T) {
				s, _ := seats(t)
				c, name := common.Cluster(t), s.repo.Name
				tenant := tc.API + "/tenants/" + name
				c.Admin.Post(tc.API+"/tenants", tc.Object{"name": name}).Want(t, http.StatusCreated)
				c.Admin.Put(tenant+"/members/"+s.user.Name, tc.Object{"role": "editor"}).Want(t, http.StatusOK)
				s.repo = c.AddRepo(t, name, "work")
				s.user.Put(s.repo.File(".gitattributes"), tracking).Want(t, http.StatusCreated)
				ceiling := len(tracking) + 3000
				c.Admin.On(1).Patch(tenant, tc.Object{"max_retained_bytes": ceiling, "max_file_bytes": 2000}).Want(t, http.StatusOK)

				v := d.enter(s)
				require.ErrorContains(t, v.save("huge"+kind, strings.Repeat("h", 2001)), "at most 2000 bytes")
				require.NoError(t, v.save("a"+kind, strings.Repeat("a", 2000)))
				require.ErrorContains(t, v.save("b"+kind, strings.Repeat("b", 1001)), "has 1000 bytes left")
				require.NoError(t, v.save("b"+kind, strings.Repeat("b", 1000)))
				require.ErrorContains(t, v.save("a"+kind, "c"), "has 0 bytes left")
				require.NoError(t, v.save("again"+kind, strings.Repeat("a", 2000)))
				require.Equal(t, []string{".gitattributes", "a" + kind, "again" + kind, "b" + kind}, v.list(""))
				var got struct {
					Retained int `json:"retained_bytes"`
				}
				c.Admin.On(1).Get(tenant).JSON(t, &got)
				require.Equal(t, ceiling, got.Retained)
			})
		}
	}
}
