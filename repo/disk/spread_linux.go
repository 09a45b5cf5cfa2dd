package disk

import "golang.org/x/sys/unix"

const topDirFlag = 0x00020000 // FS_TOPDIR_FL, which chattr calls T

// Spread asks ext4 to put each new folder inside path in another part of the
// disk. Without a journal, ext4 makes a new file only after stepping over every
// inode that was lately freed nearby, which can take most of a save's time.
// It is a hint, and other file systems refuse it.
func Spread(path string) {
	f, err := Open(path)
	if err != nil {
		return
	}
	defer f.Close()
	if flags, err := unix.IoctlGetUint32(int(f.Fd()), unix.FS_IOC_GETFLAGS); err == nil && flags&topDirFlag == 0 {
		_ = unix.IoctlSetPointerInt(int(f.Fd()), unix.FS_IOC_SETFLAGS, int(flags|topDirFlag))
	}
}
