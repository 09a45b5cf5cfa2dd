package disk

import (
	"errors"
	"syscall"
)

// Append adds flushed data to a file that exists. On NFS that is safe only if
// no other machine ever writes to the file.
func Append(path string, data []byte) error {
	opened, err := open("open", path, syscall.O_WRONLY|syscall.O_APPEND)
	if err != nil {
		return err
	}
	f := &File{opened}
	if _, err := f.Write(data); err != nil {
		return errors.Join(err, f.Close())
	}
	return f.Commit()
}
