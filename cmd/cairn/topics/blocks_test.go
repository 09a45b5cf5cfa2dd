package topics

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func (s *census) blocks() {
	admin, art, receipts := s.Admin, s.AddRepo(s, "default", "art"), tc.API+"/blocks/receipts"
	ok(s.T, admin.Put(art.File(".gitattributes"), "*.bin filter=lfs"), admin.Put(art.File("a.bin"), strings.Repeat("large", 100_000)))
	packs, _ := filepath.Glob(s.Path(".cairn/blocks/*/packs/*/*"))
	require.NoError(s, os.Truncate(packs[0], 1))
	ok(s.T, admin.Post(tc.API+"/blocks/scrub", nil))
	s.await("job.scrub.damage", "job.scrub.done")
	id := admin.Get(art.Path).Field(s, "id")
	ok(s.T, admin.Delete(art.Path), admin.Delete(inDefault+"/trash/"+id))
	for _, step := range []string{"/restore", "/purge"} {
		ok(s.T, admin.Post(receipts+"/"+admin.Post(receipts, `{"window":0}`).Field(s, "id")+step, nil))
	}
}
