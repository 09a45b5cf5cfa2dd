package object

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/cairnrepo/cairn/repo/disk"
)

const (
	hintCache      = 8 << 20
	lowestPriority = 19
)

// CanRepack reports whether stock git is there for Repack.
func CanRepack() bool {
	_, err := exec.LookPath("git")
	return err == nil
}

// Repack has stock git write one pack with every object of the given ones, which
// have one tag, searching for deltas as Merge does not. The pack's flushed files are left in
// dir, and their name is returned.
func (s *Store) Repack(ctx context.Context, dir string, packs []PackInfo) (string, error) {
	var list, stdout, stderr bytes.Buffer
	if err := NewStore(s.dir, NewCache(hintCache)).listObjects(ctx, &list, packs); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, "git", "--git-dir", filepath.Dir(s.dir), "--no-replace-objects",
		"-c", "core.hooksPath="+os.DevNull, "-c", "core.bigFileThreshold=16m", "-c", "pack.writeReverseIndex=true",
		"-c", "pack.indexVersion=2", "-c", "pack.packSizeLimit=0", "-c", "pack.deltaCacheSize=32m", "-c", "core.deltaBaseCacheLimit=32m",
		"pack-objects", "--quiet", "--threads=1", "--window-memory=64m", "--delta-base-offset", filepath.Join(dir, "pack"))
	if packs[0].Tag != Deep { // git would take whole objects of one pack for ones that it has tried in vain
		cmd.Args = append(cmd.Args, "--no-reuse-delta")
	}
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_NO_LAZY_FETCH=1"}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = &list, &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return "", err
	}
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, cmd.Process.Pid, lowestPriority) // only a courtesy to saves
	if err := cmd.Wait(); err != nil {
		return "", fmt.Errorf("git pack-objects: %w: %s", err, stderr.Bytes())
	}
	sum, ok := ParseID(strings.TrimSpace(stdout.String()))
	if !ok {
		return "", fmt.Errorf("git pack-objects named no pack, but said %q", stdout.Bytes())
	}
	name := "pack-" + sum.String()
	path := filepath.Join(dir, name)
	return name, errors.Join(disk.Sync(path+".pack"), disk.Sync(path+".idx"), disk.Sync(path+string(Deep)))
}

// listObjects writes the id of each object in the packs. A tree or blob that a
// commit there introduced comes with its path, by which git pairs its versions.
func (s *Store) listObjects(ctx context.Context, w *bytes.Buffer, packs []PackInfo) error {
	defer s.cache.Clear()
	unlisted := map[ID]bool{}
	var commits []ID
	for _, info := range packs {
		from, err := s.openSource(info)
		if err != nil {
			return err
		}
		for _, row := range from.rows {
			if unlisted[row.id] = true; info.Tag == Deep {
				continue // git has found its deltas already
			}
			e, err := from.pack.entryAt(row.offset)
			if err != nil {
				return err
			}
			if e.kind == CommitKind {
				commits = append(commits, row.id)
			}
		}
	}
	var list func(path string, before, after Entry) error
	list = func(path string, before, after Entry) error {
		if !unlisted[after.ID] {
			return nil
		}
		delete(unlisted, after.ID)
		// Git goes by a path's last bytes, so a checksum tells namesakes apart better than the path.
		fmt.Fprintf(w, "%s %08x\n", after.ID, crc32.ChecksumIEEE([]byte(path)))
		if !after.IsDir() {
			return nil
		}
		old, oldErr := s.Tree(before.ID)
		tree, err := s.Tree(after.ID)
		if err = errors.Join(oldErr, err); err != nil {
			return err
		}
		return old.Changes(tree, func(before, after Entry) error { return list(path+"/"+after.Name, before, after) })
	}
	for _, id := range commits {
		commit, err := s.Commit(id)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		before := Entry{}
		if len(commit.Parents) > 0 {
			if parent, err := s.Commit(commit.Parents[0]); err == nil {
				before.ID = parent.Tree
			}
		}
		// The paths are only hints, and a commit that no branch reached may lack objects.
		_ = list("", before, Entry{Mode: DirMode, ID: commit.Tree})
	}
	for id := range unlisted {
		fmt.Fprintln(w, id)
	}
	return nil
}
