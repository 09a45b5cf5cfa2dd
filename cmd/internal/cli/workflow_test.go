package cli

import (
	"archive/zip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestProtectionsAndReleases(t *testing.T) {
	s := newScene(t)
	s.save("rate.txt", "rate 4\n")
	repo, admin := s.FullName(), s.cluster.Admin.Shell(t)
	require.Contains(t, admin.Must("protections", "set", repo, "main", "--approvals", "2"), "Save directly: nobody. Merge: role:editor. Approvals: 2.")
	require.Contains(t, admin.Must("protections", "set", repo, "main", "--merge", "", "--save", "role:admin"), "Merge: nobody. Approvals: 2.")
	require.Contains(t, s.ana.Must("protections", "ls", repo), "role:admin")
	s.ana.Must("get", s.at("rate.txt"))
	s.ana.Write("rate.txt", "rate 5\n")
	require.Contains(t, s.ana.Run("put", "rate.txt").String(), "is protected")
	s.ana.Must("requests", "propose", "rate.txt", "-t", "Raise it")
	require.Equal(t, "Changed on proposal-1, for request 1: Raise it", strings.TrimSpace(s.bob.Must("elsewhere", s.at("rate.txt"))))
	admin.Must("protections", "rm", repo, "main")

	s.ana.Must("releases", "add", repo, "2027/v1", "-m", "The first\nof many")
	require.Contains(t, s.bob.Must("releases", "ls", repo), "The first")
	s.bob.Must("releases", "get", repo, "2027/v1", "v1.zip")
	s.bob.Run("releases", "get", repo, "2027/v1", "v1.zip").Want(5, "exists already")
	content := s.bob.Read("v1.zip")
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	require.NoError(t, err)
	require.Equal(t, "rate.txt", archive.File[0].Name)
	admin.Must("releases", "rm", repo, "2027/v1")
	require.NotContains(t, s.bob.Must("releases", "ls", repo), "v1")
}
