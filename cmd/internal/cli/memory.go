package cli

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"
)

// An origin says that a local file once had the content of a version in Cairn.
// That of a folder has no version.
type origin struct {
	// RepoID outlives a rename, and is the same through every node.
	RepoID  string `json:"repo_id"`
	Repo    string `json:"repo"`
	Ref     string `json:"ref"`
	Path    string `json:"path"`
	Version string `json:"version,omitempty"`
	SHA256  string `json:"sha256,omitempty"`
	// Executable is the bit as both sides last had it. The side that differs from it has changed it.
	Executable bool `json:"executable,omitempty"`
}

// samePath reports whether two origins are one path of one repository, on any branches.
func (o origin) samePath(other origin) bool {
	return o.RepoID == other.RepoID && norm.NFC.String(o.Path) == norm.NFC.String(other.Path)
}

func (o origin) samePlace(other origin) bool { return o.samePath(other) && o.Ref == other.Ref }

// A record is what is remembered of one local path.
type record struct {
	// Local is absolute, and has no symlinks in it.
	Local string `json:"local"`
	// Origins are where it was last got from, and then where it has been put since.
	Origins []origin `json:"origins,omitempty"`
	Upload  *pending `json:"upload,omitempty"`
	// Modeless is set on a disk that does not keep the executable bit.
	Modeless bool `json:"modeless,omitempty"`
}

// at returns the origin at the place of another.
func (r record) at(where origin) (origin, bool) {
	i := slices.IndexFunc(r.Origins, where.samePlace)
	if i < 0 {
		return origin{}, false
	}
	return r.Origins[i], true
}

func (r *record) add(o origin) {
	if i := slices.IndexFunc(r.Origins, o.samePlace); i >= 0 {
		r.Origins[i] = o
	} else {
		r.Origins = append(r.Origins, o)
	}
}

// memory keeps records in a log for each local folder.
// A record that is lost costs a refusal or an upload, and never any content.
type memory struct {
	dir  string
	logs *sync.Map // by the key of the folder
	// warn is told the first failure.
	warn func(error)
}

// forgetAfter is how often the records of files that are gone are looked for, and how old they must be.
const forgetAfter = 30 * 24 * time.Hour

func (a *app) openMemory() memory {
	var once sync.Once
	m := memory{logs: new(sync.Map), warn: func(err error) {
		once.Do(func() { a.notice("Versions cannot be remembered, so a later put may be refused: %v", err) })
	}}
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			m.warn(err)
			return m
		}
		state = filepath.Join(home, ".local", "state")
	}
	m.dir = filepath.Join(state, "cairn", "files")
	m.sweep()
	return m
}

func (m memory) logOf(local string) *folderLog {
	key := keyOf(filepath.Dir(local))
	log, _ := m.logs.LoadOrStore(key, &folderLog{file: filepath.Join(m.dir, key)})
	return log.(*folderLog)
}

func (m memory) recall(local string) (r record) {
	if m.dir != "" && local != "" {
		r = m.logOf(local).recall(local)
	}
	r.Local = local
	return r
}

func (m memory) keep(r record) {
	if m.dir != "" && r.Local != "" {
		if err := m.logOf(r.Local).keep(r); err != nil {
			m.warn(err)
		}
	}
}

func (m memory) sweep() {
	old := func(file string) bool {
		info, err := os.Stat(file)
		return err != nil || time.Since(info.ModTime()) > forgetAfter
	}
	if marker := m.dir + ".swept"; !old(marker) || store(marker, time.Now()) != nil {
		return
	}
	entries, _ := os.ReadDir(m.dir) // there may be none yet
	for _, e := range entries {
		if log := (&folderLog{file: filepath.Join(m.dir, e.Name())}); old(log.file) {
			log.load(func(data []byte) bool {
				var r record
				_ = json.Unmarshal(data, &r) // a damaged one names no file, and goes
				_, err := os.Lstat(r.Local)
				return !errors.Is(err, fs.ErrNotExist)
			})
		}
	}
}

// resolve returns the one name of a local path, whose last parts need not exist.
func resolve(local string) (string, error) {
	resolved, err := filepath.EvalSymlinks(local)
	if dir := filepath.Dir(local); errors.Is(err, fs.ErrNotExist) && dir != local {
		resolved, err = resolve(dir)
		return filepath.Join(resolved, filepath.Base(local)), err
	} else if err != nil || filepath.IsAbs(resolved) {
		return resolved, err
	}
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, resolved), err
}
