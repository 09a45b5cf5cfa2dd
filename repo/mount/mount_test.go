package mount

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/moby/sys/mountinfo"
	"github.com/stretchr/testify/require"
)

func TestCheckNamesEachFix(t *testing.T) {
	for _, c := range []struct{ kind, options, fix string }{
		{"ext4", "rw,nolock", ""},
		{"nfs4", "rw,vers=4.1,hard,proto=tcp,local_lock=none", ""},
		{"nfs4", "rw,vers=4.2,hard,proto=tcp,local_lock=none", ""},
		{"nfs4", "rw,vers=4.0,local_lock=none", "mount it with vers=4.1 or later$"},
		{"nfs4", "rw,vers=4,local_lock=none", "mount it with vers=4.1 or later$"},
		{"nfs", "rw,vers=3,mountvers=3,local_lock=none", "mount it with vers=4.1 or later$"},
		{"nfs", "rw,vers=3,nocto,nolock,local_lock=all", "mount it with vers=4.1 or later and without nolock and without nocto$"},
		{"nfs4", "rw,vers=4.2,local_lock=flock", "mount it with local_lock=none$"},
		{"nfs4", "rw,vers=4.2,local_lock=posix", "mount it with local_lock=none$"},
		{"nfs4", "rw,vers=4.2,nocto,local_lock=none", "mount it without nocto$"},
		{"nfs", "", "run Cairn on Linux$"},
	} {
		t.Run(c.kind+" "+c.options, func(t *testing.T) {
			err := describe(&mountinfo.Info{Mountpoint: "/srv/assets", FSType: c.kind, VFSOptions: c.options}).Check()
			if c.fix == "" {
				require.NoError(t, err)
				return
			}
			require.ErrorContains(t, err, "/srv/assets")
			require.Regexp(t, c.fix, err.Error())
		})
	}
}

func TestOfFollowsLinksToAPathThatIsNotMadeYet(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "devices")
	require.NoError(t, os.Symlink("/dev", link))

	behindLink, err := Of(filepath.Join(link, "not", "made"))
	require.NoError(t, err)
	require.Equal(t, "/dev", behindLink.Point)

	require.NoError(t, Check(filepath.Join(dir, "not", "made")))
	require.NoDirExists(t, filepath.Join(dir, "not"))
}
