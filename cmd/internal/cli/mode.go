package cli

import "io/fs"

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

// changedBit returns a file's executable bit if the user has changed it since an origin, or else nil.
func (f *departure) changedBit(last origin) *bool {
	here := executable(f.info.Mode())
	if f.info.IsDir() || f.known.Modeless || here == last.Executable && f.there.Type != "" {
		return nil
	}
	return &here
}
