package repo

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func (n node) unzip(fill func(*zip.Writer)) (*Bundle, error) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	fill(archive)
	require.NoError(n.t, archive.Close())
	bundle, err := n.now().NewBundle("", "", false)
	require.NoError(n.t, err)
	n.t.Cleanup(bundle.Close)
	return bundle, bundle.AddZip(&data, func(int64) error { return nil })
}

func TestAZipKeepsItsProgramsExecutable(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	bundle, err := n.unzip(func(archive *zip.Writer) {
		for name, mode := range map[string]fs.FileMode{"run.sh": 0o755, "text": 0o644, "Thumbs.db": 0o644} {
			header := &zip.FileHeader{Name: name}
			header.SetMode(mode)
			w, err := archive.CreateHeader(header)
			require.NoError(t, err)
			_, err = io.WriteString(w, name)
			require.NoError(t, err)
		}
	})
	require.NoError(t, err)
	n.save(bundle.Changes()...)
	require.Equal(t, "100755 run.sh\n100644 text", n.git("ls-tree", "--format=%(objectmode) %(path)", "main"))
}

func TestAZipsListOfFilesIsNotReadWithoutBound(t *testing.T) {
	t.Parallel()
	comment := strings.Repeat("c", 60_000)
	_, err := emptyRepo(t).unzip(func(archive *zip.Writer) {
		for range maxZipListing/len(comment) + 1 {
			_, err := archive.CreateHeader(&zip.FileHeader{Name: "d/", Comment: comment})
			require.NoError(t, err)
		}
	})
	require.ErrorIs(t, err, ErrTooLarge)
}
