//go:build !linux

package disk

import "os"

func beginFlush(*os.File, int64, int64) {}
