package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func (s *scene) joinDomain(name string) *scene {
	s.admin.Patch(s.tenantPath(), object{"domain": name}).Want(s.t, http.StatusOK)
	return s
}

func (s *scene) packFiles(domain string) []string {
	paths, err := filepath.Glob(s.cluster.Path(".cairn/blocks", domain, "packs/*/*"))
	require.NoError(s.t, err)
	return paths
}

func TestADomainSharesNothingUnlessTheServerAllowsIt(t *testing.T) {
	s, content, domain := newScene(t), randomText(1, 300_000), unique("pool")
	for _, member := range []*scene{s, sceneOn(t, s.cluster)} {
		member.joinDomain(domain).create(".gitattributes", trackBin)
		member.create("a.bin", content)
		require.Equal(t, len(content), member.blockBytes())
	}
	require.Empty(t, s.packFiles("shared-"+domain))
	require.Equal(t, "false", s.admin.Get(api+"/blocks/domains").Field(t, "sharing"))
}

func TestClusterTenantsShareBlocksAndNeverAccess(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{Args: []string{"--allow-block-sharing"}})
	owner, other := sceneOn(t, c).joinDomain("pool"), sceneOn(t, c).joinDomain("pool")
	secret, unknown, own := randomText(1, 1<<20), randomText(2, 1<<20), randomText(3, 1<<20)
	owner.create(".gitattributes", trackBin)
	other.create(".gitattributes", trackBin)
	owner.create("secret.bin", secret)
	other.member("chief", "admin").Patch(other.tenantPath(), object{"domain": "another"}).Want(t, http.StatusForbidden)

	answers := func(content string) (all []string) {
		oid, as := oidOf(content), other.bob.With("X-Request-Id", "same")
		for _, r := range []tc.Response{
			other.batch(as, "download", content), other.batch(as, "upload", content),
			as.Get(other.lfsPath("objects/" + oid)), as.Post(other.lfsPath("verify"), object{"oid": oid, "size": len(content)}),
			as.Put(other.File("guess.bin"), "version https://git-lfs.github.com/spec/v1\noid sha256:"+oid+"\nsize 1048576\n"),
			as.Put(other.lfsPath("objects/"+oid), content[:len(content)/2]), as.Put(other.lfsPath("objects/"+oid), content),
		} {
			all = append(all, http.StatusText(r.Status)+strings.ReplaceAll(r.Text(), oid, "OID"))
		}
		return all
	}
	require.Equal(t, answers(unknown), answers(secret), "no answer tells what another tenant has")
	require.Len(t, owner.packFiles("shared-pool"), 2, "the secret is stored once")
	other.create("a.bin", secret)

	other.joinDomain("").bob.Put(other.File("own.bin"), own).Want(t, http.StatusCreated)
	require.Equal(t, len(own), other.blockBytes(), "the change holds at once on the other node")
	owner.create("only.bin", randomText(4, 1<<20))
	owner.admin.Delete(owner.tenantPath()).Want(t, http.StatusOK)
	require.Less(t, owner.admin.Post(owner.tenantPath()+"/erase", nil).Status, 300)
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) { owner.admin.Get(owner.tenantPath()).Want(t, http.StatusNotFound) })
	require.Len(t, owner.packFiles("shared-pool"), 2, "what only the erased tenant had is gone")
	other.wantLarge("a.bin", secret)

	sh := c.Admin.On(1).Shell(t)
	require.Regexp(t, `shared-pool +2 packs \(2.0 MiB\) +0 packs \(0 B\) +none`, sh.Must("blocks", "domains"))
	require.Contains(t, sh.Must("blocks", "scrub"), "3 large files (3.0 MiB)")
	require.NoError(t, os.Truncate(other.packFiles("tenant-*")[0], 1000))
	require.Contains(t, sh.Run("blocks", "scrub").Want(1, "damaged").Stdout, "own.bin (main): the block at 0")
	require.Contains(t, sh.Run("blocks", "damage").Want(1).Stdout, other.FullName())

	require.Contains(t, sh.Must("blocks", "collect"), "No pack is spare")
	id := other.ana.Get(other.Path).Field(t, "id")
	other.admin.Delete(other.Path).Want(t, http.StatusNoContent)
	other.admin.Delete(other.tenantPath()+"/trash/"+id).Want(t, http.StatusNoContent)
	const advice = `cairn blocks purge (\w+)`
	receipt := find(t, `In quarantine: 2 packs.*`+advice, sh.Must("blocks", "collect", "shared-pool"))
	require.Contains(t, sh.Run("blocks", "purge", receipt).Stderr, "restore window")
	require.Contains(t, sh.Must("blocks", "restore", receipt), "Restored: 2 packs")
	require.Contains(t, sh.Must("blocks", "purge", find(t, advice, sh.Must("blocks", "collect", "--window=0"))), "Deleted: 3 packs")
	require.Regexp(t, receipt+` +restored +shared-pool`, sh.Must("blocks", "receipts"))
	left, err := filepath.Glob(c.Path(".cairn/blocks/*/*/*/*"))
	require.NoError(t, err)
	require.Empty(t, left)
	require.Contains(t, c.Admin.Get(api+"/audit").Text(), "blocks.purge")
}

func TestADamagedLargeFileSaysSoAndIsRepairedBySendingItAgain(t *testing.T) {
	for name, c := range map[string]struct{ size, at int }{"in one commit": {300_000, 10}, "as an upload": {9 << 20, 5 << 20}} {
		t.Run(name, func(t *testing.T) {
			s, content := newScene(t), randomText(1, c.size)
			s.create(".gitattributes", trackBin)
			sh, place := s.ana.Shell(t), s.FullName()+"/a.bin"
			sh.Write("a.bin", content)
			sh.Must("put", "a.bin", place)
			packs := s.packFiles("tenant-" + s.admin.Get(s.tenantPath()).Field(t, "id"))
			require.Len(t, packs, 1)
			pack, err := os.ReadFile(packs[0])
			require.NoError(t, err)
			pack[c.at] ^= 1
			require.NoError(t, os.WriteFile(packs[0], pack, 0o600))

			sh.Run("get", place, "copy.bin").Want(1, "damaged")
			require.Contains(t, sh.Must("put", "a.bin"), "1 unchanged")
			require.Equal(t, "1 updated.\n", sh.Must("put", "a.bin", "--resend"))
			s.wantLarge("a.bin", content)
		})
	}
}
