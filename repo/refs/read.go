// Package refs reads and changes a repository's branches and tags in step with
// stock git, which knows nothing of Cairn's file lock.
package refs

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

// The prefixes of the refs that Cairn serves.
const (
	Heads = "refs/heads/"
	Tags  = "refs/tags/"
)

const packedFile = "packed-refs"

// Folder is the path of a bare repository.
type Folder string

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// Valid reports whether git allows a full ref name, and JSON can carry it.
func Valid(name string) bool {
	return plumbing.ReferenceName(name).Validate() == nil && object.Show(name) == name
}

// Survey is what can be known of the refs without reading one. On NFS, reading
// a file makes whoever replaces it next wait for the server to recall it.
type Survey struct {
	Loose        map[string]disk.Stamp
	Packed, Head disk.Stamp
	Locks        []string // paths of lock files
	Dirs         []string // paths of the folders in which a change would show
}

// Survey lists the refs.
func (f Folder) Survey() (Survey, error) {
	s := Survey{Loose: map[string]disk.Stamp{}, Dirs: []string{string(f)}}
	if err := disk.Revalidate(f.path("refs")); err != nil && !disk.Gone(err) {
		return s, err
	}
	// Loose refs come first: git packs a ref before it removes the loose file.
	if err := errors.Join(f.walk(path.Clean(Heads), &s), f.walk(path.Clean(Tags), &s)); err != nil {
		return s, err
	}
	var headErr error
	packedErr := disk.Listed(f.path(packedFile))
	if packedErr == nil {
		s.Packed, packedErr = disk.StampAt(f.path(packedFile))
	} else if errors.Is(packedErr, os.ErrNotExist) {
		packedErr = nil
	}
	s.Head, headErr = disk.StampAt(f.path("HEAD"))
	s.Locks = append(s.Locks, f.path(packedFile+".lock"))
	return s, errors.Join(packedErr, headErr)
}

func (f Folder) walk(dir string, s *Survey) error {
	entries, err := disk.List(f.path(dir))
	if disk.Gone(err) {
		return nil
	}
	s.Dirs = append(s.Dirs, f.path(dir))
	for _, entry := range entries {
		if err != nil {
			break
		}
		switch name := dir + "/" + entry.Name(); {
		case entry.IsDir():
			err = f.walk(name, s)
		case strings.HasSuffix(name, ".lock"):
			s.Locks = append(s.Locks, f.path(name))
		case entry.Type().IsRegular() && Valid(name):
			var stamp disk.Stamp
			if stamp, err = disk.StampAt(f.path(name)); stamp != 0 {
				s.Loose[name] = stamp
			}
		}
	}
	return err
}

// Stamp returns the present stamp of a loose ref, or zero if there is none.
func (f Folder) Stamp(name string) (disk.Stamp, error) {
	if err := disk.Revalidate(f.path(path.Dir(name))); err != nil && !disk.Gone(err) {
		return 0, err
	}
	return disk.StampAt(f.path(name))
}

// Loose reads a loose ref. A file that holds no id, such as a symbolic ref, gives the zero id.
func (f Folder) Loose(name string) (id object.ID, found bool, err error) {
	text, err := disk.Read(f.path(name))
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.EISDIR) || errors.Is(err, syscall.ENOTDIR) {
		return id, false, nil
	}
	id, _ = object.ParseID(strings.TrimSpace(string(text)))
	return id, err == nil, err
}

// IsAlias reports whether a loose ref is a symbolic one. Cairn does not serve those.
func (f Folder) IsAlias(name string) bool {
	text, _ := disk.Read(f.path(name))
	return strings.HasPrefix(string(text), "ref:")
}

func (f Folder) packedText() (string, error) {
	text, err := disk.ReadFresh(f.path(packedFile))
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	return string(text), err
}

// Packed reads the packed branches and tags.
func (f Folder) Packed() (map[string]object.ID, error) { return f.PackedUnder(Heads, Tags) }

// All reads every branch and tag. It is not for a repository that Cairn saves to; see Survey.
func (f Folder) All() (map[string]object.ID, error) {
	survey, err := f.Survey()
	if err != nil {
		return nil, err
	}
	all, err := f.Packed()
	for name := range survey.Loose {
		if id, _, err := f.Loose(name); err != nil {
			return nil, err
		} else if !id.IsZero() {
			all[name] = id
		}
	}
	return all, err
}

// PackedUnder reads the packed refs that have one of the prefixes.
func (f Folder) PackedUnder(prefixes ...string) (map[string]object.ID, error) {
	text, err := f.packedText()
	packed := map[string]object.ID{}
	for line := range strings.Lines(text) {
		hex, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		wanted := slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if id, ok := object.ParseID(hex); ok && wanted && Valid(name) {
			packed[name] = id
		}
	}
	return packed, err
}

// Head returns the branch that HEAD names, or "" if it names none.
func (f Folder) Head() (string, error) {
	text, err := disk.Read(f.path("HEAD"))
	branch, ok := strings.CutPrefix(strings.TrimSpace(string(text)), "ref: "+Heads)
	if !ok || !Valid(Heads+branch) {
		branch = ""
	}
	return branch, err
}

// HeadText is the content of a HEAD that names a branch.
func HeadText(branch string) []byte { return []byte("ref: " + Heads + branch + "\n") }
