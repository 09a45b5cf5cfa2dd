package cli

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/web/client"
)

func (s *scene) tokenNames() []string {
	return s.anaREST.Get(tc.API+"/users/"+s.anaREST.Name+"/tokens").Column(s.t, "tokens", "name")
}

func TestLoginAndLogout(t *testing.T) {
	s := newScene(t)
	name, server, shell := s.anaREST.Name, s.anaREST.URL(), tc.NewShell(t)
	s.ana.Typing(" pass wörd\n").Must("users", "password")
	shell.Run("ls").Want(denied, "cairn login")
	shell.Typing("wrong\n").Run("login", server, "-u", name).Want(denied)
	shell.Run("login", server).Want(misused, "standard input")

	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(name + "\r\n pass wörd\r\n")
	require.NoError(t, err)
	for _, typed := range []string{name + "\n pass wörd", "\ufeff" + name + "\r\n pass wörd\r\n", wide} {
		shell.Typing(typed).Must("login", server+"/")
		require.Len(t, s.tokenNames(), 2, "each login ends the one before")
	}
	require.Equal(t, name+" at "+server+"\n", shell.Must("whoami"))
	require.Contains(t, shell.Must("ls"), s.Tenant)
	require.Contains(t, shell.Must("ls", s.Tenant), s.FullName())

	require.NoError(t, filepath.WalkDir(shell.Home, func(name string, _ fs.DirEntry, _ error) error {
		info, err := os.Stat(name)
		require.True(t, name == shell.Home || info.Mode().Perm()&0o077 == 0, name)
		return err
	}))
	for _, content := range contents(t, shell.Home) {
		require.NotContains(t, content, "pass wörd")
	}

	shell.Must("logout")
	require.Equal(t, []string{"tests"}, s.tokenNames())
	shell.Run("whoami").Want(denied)

	shell.Typing(s.anaREST.Token+"\n").Must("login", "--with-token")
	shell.Must("logout")
	require.Equal(t, []string{"tests"}, s.tokenNames(), "a token that was brought along is not revoked")
}

func TestCredentialsGoOnlyToTheirServer(t *testing.T) {
	s := newScene(t)
	var calls atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer other.Close()
	shell := tc.NewShell(t)
	shell.Typing(s.anaREST.Token).Must("login", s.anaREST.URL(), "--with-token")
	shell.Run("whoami", "--server", other.URL).Want(denied)
	shell.With("CAIRN_SERVER=" + other.URL).Run("whoami").Want(denied)
	shell.Run("whoami", "--server", s.anaREST.URL()+"/elsewhere").Want(denied)
	shell.With("CAIRN_TOKEN=of-another-cluster").Run("whoami").Want(misused, "CAIRN_SERVER")

	moved := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer moved.Close()
	s.ana.Run("whoami", "--server", moved.URL).Want(1, other.URL)
	shell.Typing("ana\npassword\n").Run("login", moved.URL).Want(1, other.URL)
	require.Zero(t, calls.Load())
}

func TestAdministration(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{})
	admin := c.Admin.Shell(t)
	require.Contains(t, admin.Must("users", "add", "eva", "--full-name", "Eva Lund"), "/welcome#")
	require.Contains(t, admin.Must("users", "invite", "eva"), "/welcome#")
	admin.Run("users", "add", "eva").Want(conflicts)
	admin.Must("users", "set", "eva", "--email", "eva@example.com")
	require.Regexp(t, `eva +Eva Lund +eva@example.com +no +no`, admin.Must("users", "ls"))

	var token client.Token
	admin.JSON(&token, "tokens", "add", "scripts", "--user", "eva")
	eva := c.Admin.On(1).Shell(t).With("CAIRN_TOKEN=" + token.Secret)
	eva.With("CAIRN_TOKEN=mistyped").Run("whoami").Want(denied, "CAIRN_TOKEN was refused. The token is wrong")
	require.Contains(t, eva.Must("tokens", "ls"), token.ID)
	admin.Must("tenants", "add", "acme")
	admin.Must("members", "set", "acme", "eva", "admin")
	require.Regexp(t, `acme +admin`, eva.Must("tenants", "ls"))
	require.Regexp(t, `eva +admin`, eva.Must("members", "ls", "acme"))

	eva.Must("repos", "add", "acme/one")
	eva.Typing("kept").Must("put", "-", "acme/one/a.txt")
	eva.Must("repos", "rename", "acme/one", "two")
	trash := func(name string) string {
		var trashed []client.Trashed
		eva.Must("repos", "rm", name)
		eva.JSON(&trashed, "trash", "ls", "acme")
		require.Len(t, trashed, 1)
		return trashed[0].ID
	}
	eva.Must("trash", "restore", "acme", trash("acme/two"))
	eva.Must("trash", "restore", "acme", trash("acme/two"), "three")
	require.Equal(t, "kept", eva.Must("get", "acme/three/a.txt", "-"))

	admin.Run("maintenance", "maybe").Want(misused)
	admin.Must("maintenance", "on")
	require.Contains(t, eva.Must("maintenance"), "read-only")
	eva.Run("rm", "acme/three/a.txt").Want(unavailable)
	admin.Must("maintenance", "off")
	eva.Must("trash", "purge", "acme", trash("acme/three"))
	require.Empty(t, eva.Must("trash", "ls", "acme")+eva.Must("repos", "ls", "acme"))
	require.Regexp(t, `(?s)n0 +up.*n1 +up`, admin.Must("nodes"))

	admin.Must("members", "rm", "acme", "eva")
	eva.Run("ls", "acme").Want(notFound)
	admin.Must("users", "set", "eva", "--disabled")
	eva.Run("whoami").Want(denied)
	admin.Must("users", "set", "eva", "--disabled=false")
	eva.Must("tokens", "rm", token.ID)
	eva.Run("whoami").Want(denied)
}
