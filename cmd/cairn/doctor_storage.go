package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/mount"
)

const lowSpace = 1 << 30

// checkDirectory returns nil if the git directory cannot be used.
func (d *doctor) checkDirectory() *repo.Directory {
	m, err := mount.Of(d.gitDir)
	if err != nil {
		d.found("mount", "%v", err).fail(accessFix(err, "Check --git-dir."))
		return nil
	}
	if err := m.Check(); err != nil {
		d.found("mount", "%v", err).fail("No node starts on it until then.")
		return nil
	}
	d.judgeMount(m)
	dir, err := repo.Open(d.gitDir, repo.Options{Node: "cairn doctor", Log: slog.New(slog.DiscardHandler), MustExist: true, ClusterID: d.clusterID})
	if err != nil {
		d.found("directory", "%v", err).fail(accessFix(err, "If it is new, start cairn serve on it and ask again. If it is not, cairn verify says more."))
		return nil
	}
	d.found("directory", "%s holds the cluster %s", d.gitDir, dir.ClusterID()).ok()
	d.checkSpace("directory", d.gitDir)
	d.checkIdentity(dir)
	return dir
}

// accessFix is what to do if err is about access, and otherwise the given text.
func accessFix(err error, otherwise string) string {
	switch {
	case errors.Is(err, syscall.EROFS):
		return "Mount and export it for reading and writing."
	case disk.Full(err):
		return "Make room on the disk, or raise the quota."
	case !errors.Is(err, fs.ErrPermission):
		return otherwise
	case os.Geteuid() == 0:
		return "The file server denies root (root_squash). Run Cairn as the ordinary user that owns the directory."
	}
	return fmt.Sprintf("Run as the user that owns it, or give it to this one: chown -R %d.", os.Geteuid())
}

func (d *doctor) judgeMount(m mount.Mount) {
	switch {
	case m.NFS() && (m.Has("soft") || m.Has("softerr")):
		d.found("mount", "%s is a soft NFS mount", m.Point).warn("Mount it with hard: on a soft one, a slow server makes saves fail with their outcome unknown.")
	case m.NFS():
		d.found("mount", "%s is NFS %s from %s", m.Point, m.Options["vers"], m.Source).ok()
	case m.Type == "tmpfs" || m.Type == "ramfs" || m.Type == "overlay":
		d.found("mount", "%s is %s, which goes with its machine or container", m.Point, m.Type).warn("Put --git-dir on a volume that lasts.")
	case strings.HasPrefix(m.Type, "fuse") || strings.HasPrefix(m.Type, "smb") || m.Type == "cifs" || m.Type == "9p":
		d.found("mount", "%s is %s, on which Cairn's promises are not known to hold", m.Point, m.Type).warn("Use a local disk, or NFS 4.1 or later.")
	default:
		d.found("mount", "%s is %s", m.Point, m.Type).ok()
	}
}

func (d *doctor) checkSpace(topic, path string) {
	var stat unix.Statfs_t
	if unix.Statfs(path, &stat) == nil && stat.Blocks > 0 {
		if free := stat.Bavail * uint64(stat.Bsize); free < lowSpace {
			d.found(topic, "%s has only %d MiB free", path, free>>20).warn("Make room: merging packs and indexing both need some.")
		}
	}
}

func owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// checkIdentity finds out who the file server takes this process for.
func (d *doctor) checkIdentity(dir *repo.Directory) {
	path := filepath.Join(dir.ScratchDir(), disk.UniqueName())
	defer disk.Discard(path)
	var info fs.FileInfo
	err := disk.Write(path, []byte("cairn doctor\n"))
	if err == nil {
		info, err = os.Stat(path)
	}
	if err != nil {
		d.found("user", "%v", err).fail(accessFix(err, "Look for errors of the disk or the file server."))
		return
	}
	d.judgeIdentity(os.Geteuid(), owner(info))
}

func (d *doctor) judgeIdentity(user, storedAs int) {
	mapped := d.found("user", "files that user %d makes belong to user %d", user, storedAs)
	switch user {
	case storedAs:
		d.found("user", "user %d can write, and owns what it writes", user).ok()
	case 0:
		mapped.fail("The export has root_squash. Run Cairn as an ordinary user, with the same id on every host.")
	default:
		mapped.warn("Git refuses repositories that its user does not own. Remove all_squash from the export, " +
			"or give the hosts and the server the same NFSv4 id domain.")
	}
}

// tally counts paths, and remembers the first.
type tally struct {
	n     int
	first string
}

func (t *tally) add(path string) {
	if t.n++; t.n == 1 {
		t.first = path
	}
}

// checkOwners looks for what another user, often root with git or cp, has left in the directory.
func (d *doctor) checkOwners(ctx context.Context) {
	var closed, foreign tally
	user := os.Geteuid()
	// The top of a volume is often root's, and with the slash a link to it is followed.
	top := d.gitDir + "/"
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error { // its errors are counted
		if err != nil {
			return nil // the folder was counted on the way in, or has just gone
		}
		need := uint32(unix.R_OK)
		switch {
		case entry.Name() == "lost+found" || entry.Name() == ".snapshot":
			return fs.SkipDir
		case entry.IsDir():
			need |= unix.W_OK | unix.X_OK
		case entry.Name() == "cairn.lock":
			need |= unix.W_OK
		}
		if err := unix.Access(path, need); err != nil && !disk.Gone(err) {
			closed.add(path)
		} else if info, err := entry.Info(); err == nil && owner(info) != user && path != top {
			foreign.add(path)
		}
		return ctx.Err()
	})
	fix := fmt.Sprintf("If the nodes run as user %d: chown -R %d %s && chmod -R u+rwX %s. If not, run the doctor as their user.", user, user, d.gitDir, d.gitDir)
	if closed.n > 0 {
		d.found("ownership", "user %d cannot use %s, such as %s", user, count(closed.n, "path", "paths"), closed.first).fail(fix)
	}
	if foreign.n > 0 {
		d.found("ownership", "another user owns %s, such as %s", count(foreign.n, "path", "paths"), foreign.first).warn(fix)
	}
	if closed.n+foreign.n == 0 {
		d.found("ownership", "user %d owns and can use every file", user).ok()
	}
}

func (d *doctor) checkCache(clusterID string) {
	const fix = "Give each node a --cache-dir of its own, on a local disk that its user can write to."
	path, err := d.indexPath(clusterID)
	if err == nil {
		path, err = mount.Nearest(path)
	}
	if err == nil {
		if err = unix.Access(path, unix.R_OK|unix.W_OK|unix.X_OK); err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}
	var m mount.Mount
	if err == nil {
		m, err = mount.Of(path)
	}
	switch {
	case err != nil:
		d.found("cache", "%v", err).fail(fix)
	case m.NFS():
		d.found("cache", "%s is on NFS, where the search index is slow and unsafe", path).fail(fix)
	case d.cacheDir != "" && within(d.cacheDir, d.gitDir):
		d.found("cache", "%s is inside the git directory", d.cacheDir).fail(fix)
	default:
		d.found("cache", "%s is local and writable", path).ok()
		d.checkSpace("cache", path)
	}
}

func within(path, dir string) bool {
	path, pathErr := filepath.Abs(path)
	dir, dirErr := filepath.Abs(dir)
	return pathErr == nil && dirErr == nil && strings.HasPrefix(path+"/", dir+"/")
}
