package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

func executable(mode fs.FileMode) bool { return mode&0o100 != 0 }

// withExecutable lets those who may read a file run it, or nobody.
func withExecutable(mode fs.FileMode, on bool) fs.FileMode {
	if on {
		return mode | mode&0o444>>2
	}
	return mode &^ 0o111
}

// mode returns the permissions that a file is to have. They follow a change of the bit in the repository, and else stay.
func (f *arrival) mode() fs.FileMode {
	switch {
	case f.before == nil:
		return withExecutable(0o666, f.executable)
	case f.modeChanged:
		return withExecutable(f.before.Mode().Perm(), f.executable)
	}
	return f.before.Mode().Perm()
}

// changedBit returns a file's executable bit if the user has changed it since an origin, or if the file is new, or else nil.
func (f *departure) changedBit(last origin, seen bool) *bool {
	here := executable(f.info.Mode())
	if f.info.IsDir() || f.known.Modeless || f.there.Type != "" && (!seen || here == last.Executable) {
		return nil
	}
	return &here
}

// modeless reports whether a source is on a disk that shows every file as executable, as FAT and SMB do.
// It makes a file there to find out, but only if all of the source's are.
func (s *source) modeless() bool {
	if slices.ContainsFunc(s.items, func(f *departure) bool { return f.info != nil && !executable(f.info.Mode()) }) {
		return false
	}
	folder := s.resolved
	if !s.info.IsDir() {
		folder = filepath.Dir(folder)
	}
	probe, err := os.OpenFile(filepath.Join(folder, partName()), os.O_CREATE|os.O_EXCL, 0o600) //nolint:gosec // the user named the folder
	if err != nil {
		return false
	}
	info, err := probe.Stat()
	return errors.Join(err, probe.Close(), os.Remove(probe.Name())) == nil && executable(info.Mode())
}
