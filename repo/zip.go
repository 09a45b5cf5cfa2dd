package repo

import (
	"archive/zip"
	"cmp"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"

	"github.com/cairnrepo/cairn/repo/object"
)

var zipModes = map[object.Mode]fs.FileMode{
	object.DirMode: fs.ModeDir | 0o755, object.SubmoduleMode: fs.ModeDir | 0o755, object.SymlinkMode: fs.ModeSymlink | 0o777,
}

// Zip checks that a folder has the named entries, and returns a function that
// writes them as a ZIP, or all of the folder's if none is named.
func (v View) Zip(folder string, names []string) (write func(io.Writer) error, err error) {
	if len(names) == 0 {
		names = []string{""}
	}
	chosen := map[string]object.Entry{}
	for _, name := range names {
		if chosen[name], _, err = findPath(v.repo.objects, v.Commit, strings.TrimSuffix(joinPath(folder, name), "/")); err != nil {
			return nil, err
		}
	}
	if whole, all := chosen[""]; all && !whole.IsDir() {
		return nil, Errorf(ErrWrongType, "%.200q is not a folder. Download it as it is.", folder)
	}
	z := zipper{view: v, folder: folder, time: v.repo.dir.Now()}
	return func(w io.Writer) error {
		z.out = zip.NewWriter(w)
		deflater, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for an unknown level
		z.out.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
			deflater.Reset(w)
			return deflater, nil
		})
		for _, name := range slices.Sorted(maps.Keys(chosen)) {
			if err := walk(v.repo.objects, name, chosen[name], z.add); err != nil {
				return err
			}
		}
		return z.out.Close()
	}, nil
}

type zipper struct {
	view   View
	folder string
	time   time.Time
	out    *zip.Writer
}

func (z zipper) add(at string, e object.Entry) error {
	if at == "" {
		return nil
	}
	// Windows would take a backslash, which a name from git can have, for a folder's end.
	header := &zip.FileHeader{Name: strings.ReplaceAll(at, `\`, "_"), Method: zip.Deflate, Modified: z.time}
	if _, err := splitPath(at); err != nil {
		return err
	}
	header.SetMode(cmp.Or(zipModes[e.Mode], fs.FileMode(e.Mode)&fs.ModePerm))
	if header.Mode().IsDir() {
		header.Name += "/"
	}
	w, err := z.out.CreateHeader(header)
	if err != nil || header.Mode().IsDir() {
		return err
	}
	_, content, err := z.view.Open(joinPath(z.folder, at))
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(w, content)
	return err
}
