package e2e

import (
	"archive/zip"
	"bytes"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func zipOf(t *testing.T, contents files) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		require.NoError(t, err)
		_, err = io.WriteString(w, contents[name])
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return out.Bytes()
}

func unzipped(t *testing.T, r tc.Response) files {
	archive, err := zip.NewReader(bytes.NewReader(r.Want(t, http.StatusOK).Body), int64(len(r.Body)))
	require.NoError(t, err)
	contents := files{}
	for _, f := range archive.File {
		content, err := f.Open()
		require.NoError(t, err)
		data, err := io.ReadAll(content)
		require.NoError(t, err)
		contents[f.Name] = string(data)
	}
	return contents
}

func TestZipGoesInAndComesOut(t *testing.T) {
	s := newScene(t)
	send := func(query string, data []byte) tc.Response {
		return s.ana.With("Content-Type", "application/zip").Post(s.At("batch", "in")+query, data)
	}
	large := strings.Repeat("large ", 300_000)
	sent := zipOf(t, files{"期日.txt": "a\r\n", "caf\x82.txt": "DOS", `w\x.txt`: large, "empty/": "", "__MACOSX/._a": "x", "p/.git/HEAD": "x"})
	send("", sent).Want(t, http.StatusCreated)
	require.Equal(t, files{"期日.txt": "a\r\n", "café.txt": "DOS", "w/": "", "w/x.txt": large, "empty/": ""}, unzipped(t, s.bob.Get(s.At("archive", "in"))))
	require.Equal(t, files{"café.txt": "DOS", "empty/": ""}, unzipped(t, s.bob.Get(s.At("archive", "in")+"?name=caf%C3%A9.txt&name=empty")))

	changed := zipOf(t, files{"new.txt": "new", "期日.txt": "b"})
	s.writesNothing(func() {
		send("", sent).Want(t, http.StatusOK)
		wantProblem(t, send("", changed), http.StatusPreconditionRequired)
		for _, bad := range [][]byte{
			sent[:len(sent)/2], zipOf(t, files{"ok": "", "../out": ""}), zipOf(t, files{"/etc/x": ""}),
			bytes.Replace(sent, []byte("DOS"), []byte("DOG"), 1), bytes.Replace(sent, []byte("large"), []byte("lorge"), 1),
		} {
			wantProblem(t, send("?replace=true", bad), http.StatusBadRequest)
		}
		form := s.ana.With("Content-Type", "multipart/form-data; boundary=b")
		part := "--b\r\nContent-Disposition: form-data; name=\"a.txt\"\r\n\r\ntext"
		for _, cut := range []string{part, part + "\r\n--b\r\n", part + "\r\n--b\r\nContent-Dispo"} {
			wantProblem(t, form.Post(s.At("batch", ""), cut), http.StatusBadRequest)
		}
		wantProblem(t, s.bob.Get(s.At("archive", "in")+"?name=absent"), http.StatusNotFound)
	})
	send("?replace=true", changed).Want(t, http.StatusCreated)
	require.Equal(t, "2", s.git("rev-list", "--count", "--all"))
	s.fsck()
}
