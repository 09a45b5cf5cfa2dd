package repo

import (
	"archive/zip"
	"bufio"
	"cmp"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
)

const zipBuffer = 128 << 10

var zipModes = map[object.Mode]fs.FileMode{
	object.DirMode: fs.ModeDir | 0o755, object.SubmoduleMode: fs.ModeDir | 0o755, object.SymlinkMode: fs.ModeSymlink | 0o777,
}

// Zip checks that a folder has the named entries, and returns a function that
// writes them as a ZIP, or all of the folder's if none is named. They bear the commit's time.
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
	z := zipper{view: v, folder: folder}
	if !v.Commit.IsZero() {
		commit, err := v.repo.objects.Commit(v.Commit)
		if err != nil {
			return nil, err
		}
		z.time = commit.Committer.When.UTC()
	}
	return func(w io.Writer) error {
		z.out, z.packer = zip.NewWriter(bufio.NewWriterSize(w, zipBuffer)), new(packer)
		z.packer.deflater, _ = flate.NewWriter(nil, flate.BestSpeed) // fails only for an unknown level
		z.out.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
			z.packer.to, z.packer.deflating = w, false
			return z.packer, nil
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
	packer *packer
}

// packer compresses an entry only if it is told to. Otherwise it lets the library count the
// content, while the pack's own deflate stream goes straight to the ZIP.
type packer struct {
	to        io.Writer
	deflater  *flate.Writer
	deflating bool
}

func (p *packer) Write(data []byte) (int, error) {
	if p.deflating {
		return p.deflater.Write(data)
	}
	return len(data), nil
}

func (p *packer) Close() error {
	if p.deflating {
		return p.deflater.Close()
	}
	return nil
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
	if size, err := z.view.repo.objects.Size(e.ID); err != nil {
		return err
	} else if size > lfs.MaxPointer {
		if copied, err := z.view.repo.objects.Unpack(e.ID, w, z.packer.to); copied || err != nil {
			return err
		}
	}
	z.packer.deflating = true
	z.packer.deflater.Reset(z.packer.to)
	_, content, err := z.view.Open(joinPath(z.folder, at))
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(w, content)
	return err
}
