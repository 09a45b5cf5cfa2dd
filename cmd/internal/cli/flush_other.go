//go:build !linux

package cli

import (
	"errors"
	"os"
)

func flushDisk(*os.File) error { return errors.ErrUnsupported }
