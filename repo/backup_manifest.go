package repo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/disk"
)

const (
	manifestName = "manifest.json"
	filesAtOnce  = 16 // flushed or restored side by side
	fixBackup    = "Use another copy of this backup, or an earlier one. cairn restore --salvage restores what is there."
)

// manifest lists all that a backup holds. It is written last, so a backup without one is not whole.
type manifest struct {
	Format  int          `json:"format"`
	Cluster string       `json:"cluster"`
	Began   time.Time    `json:"began"`
	Folders []string     `json:"folders"` // parents first
	Files   []backupFile `json:"files"`
}

type backupFile struct {
	Path       string `json:"path"`
	SHA256     string `json:"sha256"`
	Executable bool   `json:"executable,omitempty"`
}

// seal flushes an unfinished backup, gives it its name and adds its manifest.
func seal(ctx context.Context, dest string, m manifest) error {
	root := filepath.Join(dest, backupUnfinished)
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			m.Folders = append(m.Folders, path)
			return nil
		}
		info, err := entry.Info()
		m.Files = append(m.Files, backupFile{Path: path, Executable: err == nil && info.Mode()&0o100 != 0})
		return err
	})
	if err != nil {
		return err
	}
	err = sideBySide(len(m.Files), func(i int) (err error) {
		path := filepath.Join(root, m.Files[i].Path)
		m.Files[i].SHA256, err = digest(ctx, path, io.Discard)
		return errors.Join(err, disk.SyncDir(path)) // which flushes a file just as well
	})
	if err == nil {
		err = m.flushFolders(root)
	}
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(m, "", " ")
	if err != nil {
		return err
	}
	// By rename rather than by link, which not every backup medium has.
	staged := filepath.Join(dest, manifestName+"."+backupUnfinished)
	if err := errors.Join(disk.Write(staged, data), disk.Rename(root, filepath.Join(dest, backupData)), disk.SyncDir(dest)); err != nil {
		return err
	}
	return errors.Join(disk.Rename(staged, filepath.Join(dest, manifestName)), disk.SyncDir(dest))
}

func (m manifest) flushFolders(root string) error {
	return sideBySide(len(m.Folders), func(i int) error { return disk.SyncDir(filepath.Join(root, m.Folders[i])) })
}

// sideBySide calls do with each number below n, until a call fails.
func sideBySide(n int, do func(i int) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(filesAtOnce)
	for i := 0; i < n && failed.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

// digest returns a file's checksum, and passes its content on.
func digest(ctx context.Context, path string, also io.Writer) (string, error) {
	f, err := disk.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	sum := sha256.New()
	err = pour(ctx, io.MultiWriter(sum, also), f)
	return hex.EncodeToString(sum.Sum(nil)), err
}

func readManifest(backup, clusterID string) (m manifest, err error) {
	path := filepath.Join(backup, manifestName)
	data, err := disk.Read(path)
	if disk.Gone(err) {
		return m, fmt.Errorf("%s is not a whole backup, for it has no %s: check the path; if the backup was interrupted, delete it and make another", backup, manifestName)
	} else if err != nil {
		return m, err
	}
	err = json.Unmarshal(data, &m)
	paths := slices.Clone(m.Folders)
	for _, file := range m.Files {
		paths = append(paths, file.Path)
	}
	if err != nil || !slices.Contains(paths, stateFolder+"/"+clusterFileName) || slices.ContainsFunc(paths, func(p string) bool { return !filepath.IsLocal(p) }) {
		return m, fmt.Errorf("%s is damaged: use another copy of this backup, or an earlier one", path)
	}
	return m, clusterFile{Format: m.Format, ID: m.Cluster}.check(backup, clusterID)
}

// check compares each file of a backup with the manifest. It passes each content to what receive opens.
func (m manifest) check(ctx context.Context, backup string, receive func(backupFile, func(io.Writer) error) error) ([]Problem, error) {
	problems := make([]Problem, len(m.Files))
	err := sideBySide(len(m.Files), func(i int) error {
		file := m.Files[i]
		path := filepath.Join(backup, backupData, file.Path)
		if disk.Gone(disk.Exists(path)) {
			problems[i] = Problem{file.Path, "it is missing from the backup", fixBackup}
			return nil
		}
		return receive(file, func(to io.Writer) error {
			sum, err := digest(ctx, path, to)
			if sum != file.SHA256 {
				problems[i] = Problem{file.Path, "it has changed since the backup was made", fixBackup}
			}
			return err
		})
	})
	return slices.DeleteFunc(problems, func(p Problem) bool { return p == Problem{} }), err
}

// VerifyBackup checks that a backup is whole and unchanged, and then all that Verify does.
func VerifyBackup(ctx context.Context, backup string, checks Checks) (Report, error) {
	m, err := readManifest(backup, checks.ClusterID)
	if err != nil {
		return Report{}, err
	}
	problems, err := m.check(ctx, backup, func(_ backupFile, fill func(io.Writer) error) error { return fill(io.Discard) })
	if err != nil || len(problems) > 0 {
		return Report{Problems: problems}, err
	}
	return Verify(ctx, filepath.Join(backup, backupData), checks)
}
