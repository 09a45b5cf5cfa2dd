package main

import (
	"errors"
	"fmt"
	"math"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/cairnrepo/cairn/tenant/admission"
)

const leastBufferMiB = 16

// limits are the flags of a node's admission.
type limits struct {
	bufferMiB, userRequests  uint32
	floodShare               int
	userUpload, userDownload string
}

func (l *limits) addFlags(flags *pflag.FlagSet) {
	flags.Uint32Var(&l.bufferMiB, "buffer-mib", admission.DefaultBufferBytes>>20, "the memory that uploads and downloads may buffer on this node")
	flags.IntVar(&l.floodShare, "flood-share", admission.DefaultFloodShare, "the percentage of this node's processor time that flooding tenants get while a lighter one is at work")
	flags.Uint32Var(&l.userRequests, "user-requests", 0, "the requests a second that one user may make in the cluster (default: no limit)")
	flags.StringVar(&l.userUpload, "user-upload", "", "the bytes a second that one user may upload, such as 20MiB (default: no limit)")
	flags.StringVar(&l.userDownload, "user-download", "", "the bytes a second that one user may download (default: no limit)")
}

func (l *limits) gate() (*admission.Gate, error) {
	if l.bufferMiB < leastBufferMiB {
		return nil, fmt.Errorf("--buffer-mib must be %d or more", leastBufferMiB)
	}
	if l.floodShare < 1 || l.floodShare > 100 {
		return nil, errors.New("--flood-share takes a percentage from 1 to 100")
	}
	up, upErr := byteRate("user-upload", l.userUpload)
	down, downErr := byteRate("user-download", l.userDownload)
	return admission.New(admission.Settings{
		BufferBytes: int64(l.bufferMiB) << 20, FloodShare: l.floodShare, ProcessorTime: processorTime,
		UserRequests: int64(l.userRequests), UserUploadBytes: up, UserDownloadBytes: down,
	}), errors.Join(upErr, downErr)
}

// processorTime is what this process has used, with its children that have ended.
func processorTime() (used time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // it fails only for bad arguments
		used += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return used
}

func byteRate(flag, text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	rate, err := humanize.ParseBytes(text)
	if err != nil || rate > math.MaxInt64 {
		return 0, fmt.Errorf("--%s takes bytes a second, such as 500kB or 20MiB, not %q", flag, text)
	}
	return int64(rate), nil
}
