// Package mount tells whether a file system can hold the shared directory.
//
// Cairn's promises rest on two things that some NFS mounts give up: a file lock
// excludes other hosts, and opening a folder shows what other hosts have done in it.
package mount

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/sys/mountinfo"
)

// Mount is a mounted file system.
type Mount struct {
	Point, Type, Source string
	// Options maps each option to its value, which is empty for a flag.
	Options map[string]string
}

// Check refuses a path whose mount would break Cairn's promises, and names the fix.
// The path need not exist yet.
func Check(path string) error {
	m, err := Of(path)
	if err != nil {
		return err
	}
	return m.Check()
}

// Of returns the mount that holds path, or that would hold it once it is made.
func Of(path string) (Mount, error) {
	existing, err := Nearest(path)
	if err != nil {
		return Mount{}, err
	}
	info, err := mountinfo.MountOf(existing)
	if err != nil {
		return Mount{}, fmt.Errorf("find the mount that holds %s (on Linux, /proc must be mounted): %w", path, err)
	}
	return describe(info), nil
}

// Nearest returns the real path of the longest part of path that exists.
func Nearest(path string) (string, error) {
	path, err := filepath.Abs(path)
	for err == nil {
		// Looking inside a folder is what makes an automounter mount it.
		if _, err = os.Stat(path + "/."); err == nil {
			return filepath.EvalSymlinks(path)
		}
		if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
			path, err = parent, nil
		}
	}
	return "", err
}

func describe(info *mountinfo.Info) Mount {
	m := Mount{Point: info.Mountpoint, Type: info.FSType, Source: info.Source, Options: map[string]string{}}
	for option := range strings.SplitSeq(info.Options+","+info.VFSOptions, ",") {
		name, value, _ := strings.Cut(option, "=")
		m.Options[name] = value
	}
	return m
}

// NFS reports whether this is an NFS mount of any version.
func (m Mount) NFS() bool { return m.Type == "nfs" || m.Type == "nfs4" }

// Local reports whether this is known to be a Linux file system that only this kernel changes.
func (m Mount) Local() bool {
	return runtime.GOOS == "linux" && slices.Contains([]string{"ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs"}, m.Type)
}

// Has reports whether an option is set.
func (m Mount) Has(option string) bool {
	_, set := m.Options[option]
	return set
}

// Check names every option of the mount that breaks a promise.
func (m Mount) Check() error {
	if !m.NFS() {
		return nil
	}
	if !m.Has("vers") {
		return fmt.Errorf("%s is an NFS mount, and this system does not tell its version and options: "+
			"use a local disk here, or run Cairn on Linux", m.Point)
	}
	var faults, fixes []string
	refuse := func(fault, fix string) { faults, fixes = append(faults, fault), append(fixes, fix) }
	if version, err := strconv.ParseFloat(m.Options["vers"], 64); err != nil || version < 4.1 {
		refuse("vers="+m.Options["vers"]+", so a node can miss another's save or wait long for its lock", "with vers=4.1 or later")
	}
	switch local := m.Options["local_lock"]; {
	case m.Has("nolock"): // which implies local_lock=all
		refuse("nolock, so file locks do not reach other hosts", "without nolock")
	case local != "" && local != "none":
		refuse("local_lock="+local+", so file locks do not reach other hosts", "with local_lock=none")
	}
	if m.Has("nocto") {
		refuse("nocto, so a node can serve files that another has replaced", "without nocto")
	}
	if len(faults) == 0 {
		return nil
	}
	return fmt.Errorf("the NFS mount %s has %s: unmount it, and mount it %s", m.Point, strings.Join(faults, "; and "), strings.Join(fixes, " and "))
}
