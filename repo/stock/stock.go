// Package stock runs stock git on a repository's objects, but never in the
// repository. Git gets a throwaway folder on local disk with the refs that it is
// to see. So it reads no configuration or hook that came with a repository, sees
// no other refs, and opens no ref file on NFS.
package stock

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/cairnrepo/cairn/repo/wire"
)

const (
	maxComplaint = 2048 // bytes of git's errors that are kept
	// LargestHeld is the largest object that git may hold whole while it checks a
	// pack. By default a client makes deltas only of smaller ones.
	LargestHeld = 512 << 20
)

var settings = []string{
	"core.hooksPath=" + os.DevNull, "core.multiPackIndex=false", "core.fsync=none",
	"core.bigFileThreshold=16m", "core.deltaBaseCacheLimit=32m", "pack.windowMemory=64m", "pack.deltaCacheSize=32m",
	"pack.indexVersion=2", "pack.writeReverseIndex=false",
	"uploadpack.allowFilter=true", "uploadpackfilter.sparse:oid.allow=false",
	// Protocol 2 allows that anyway. A partial clone needs it, and so does a fetch whose branch has just moved.
	"uploadpack.allowAnySHA1InWant=true",
}

// Faults of old histories that harm no reader.
const oldFaults = "zeroPaddedFilemode=ignore,badFilemode=ignore,badTimezone=ignore,badDate=ignore,zeroPaddedDate=ignore,badEmail=ignore,badName=ignore," +
	"missingEmail=ignore,missingNameBeforeEmail=ignore,missingSpaceBeforeEmail=ignore,missingSpaceBeforeDate=ignore"

// ErrNoGit means that git is not on the PATH.
var ErrNoGit = errors.New("git is not installed")

// Failure is git's own refusal.
type Failure struct{ Said string }

func (f *Failure) Error() string { return "git: " + f.Said }

// View is a repository as git is to see it.
type View struct {
	Local   string // a folder of this node's own
	Objects string // the repository's objects folder
	wire.Listing
}

// UploadPack answers one request of a fetch.
func (v View) UploadPack(ctx context.Context, version int, request []byte, answer io.Writer) error {
	args := []string{"upload-pack", "--stateless-rpc", "--strict", "."}
	if wire.WantsAll(request) { // upkeep has found nearly all the deltas that a search would
		args = append([]string{"-c", "pack.window=0"}, args...)
	}
	return v.run(ctx, fmt.Sprint("GIT_PROTOCOL=version=", version), bytes.NewReader(request), answer, args...)
}

// IndexPack writes an index beside a pack, and returns the pack's name. It fails
// unless each object is sound, and all that it names is in the pack or the repository.
func (v View) IndexPack(ctx context.Context, pack string, allowOldFaults bool) (name string, err error) {
	strict := "--strict"
	if allowOldFaults {
		strict += "=" + oldFaults
	}
	var sum strings.Builder
	err = v.run(ctx, fmt.Sprint("GIT_ALLOC_LIMIT=", LargestHeld+1), nil, &sum, "index-pack", strict, "--threads=2", pack)
	return "pack-" + strings.TrimSpace(sum.String()), err
}

func (v View) run(ctx context.Context, variable string, in io.Reader, out io.Writer, args ...string) error {
	dir, err := os.MkdirTemp(v.Local, "")
	if errors.Is(err, os.ErrNotExist) && os.MkdirAll(v.Local, 0o700) == nil {
		dir, err = os.MkdirTemp(v.Local, "")
	}
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // the next start removes what is left
	if err := v.write(dir); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "git")
	for _, setting := range settings {
		cmd.Args = append(cmd.Args, "-c", setting)
	}
	var said complaint
	cmd.Args, cmd.Dir = append(cmd.Args, args...), dir
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, &said
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_DIR=.", "GIT_OBJECT_DIRECTORY=" + v.Objects, variable}
	// upload-pack has a child that does the work.
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Minute
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err = cmd.Run()
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case errors.Is(err, exec.ErrNotFound):
		return ErrNoGit
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case exited && exit.Exited():
		return &Failure{strings.TrimSpace(string(said))}
	}
	return err
}

func (v View) write(dir string) error {
	files := map[string][]byte{"HEAD": []byte("ref: refs/heads/main\n"), "packed-refs": v.PackedRefs()}
	if v.Head != "" {
		files["HEAD"] = []byte("ref: " + v.Head + "\n")
	}
	if len(v.Shallow) > 0 {
		files["shallow"] = []byte(strings.Join(v.Shallow, "\n") + "\n")
	}
	err := os.Mkdir(filepath.Join(dir, "refs"), 0o700)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	return err
}

// complaint keeps the start of what is written to it.
type complaint []byte

func (c *complaint) Write(p []byte) (int, error) {
	*c = append(*c, p[:min(len(p), maxComplaint-len(*c))]...)
	return len(p), nil
}
