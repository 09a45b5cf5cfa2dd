package disk

import (
	"errors"
	"io"
	"time"

	"golang.org/x/sys/unix"
)

// Changes that lie this close together may get the same time: a few ticks of the
// kernel's clock, or more where a file system keeps whole seconds.
const fineGrain, coarseGrain = 50 * time.Millisecond, 3 * time.Second

// Device is a file system of this machine's own. The zero Device is none.
type Device uint64

// DeviceOf returns the device that holds path, which the caller knows to be local.
func DeviceOf(path string) Device {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0
	}
	return Device(stat.Dev)
}

// Calm is the state of a local folder that has not changed lately. Any name that
// then comes or goes gives the folder another. The zero Calm tells nothing.
type Calm struct {
	inode   uint64
	changed unix.Timespec
}

func (d Device) stateOf(path string) Calm {
	var stat unix.Stat_t
	if d == 0 || retry("stat", path, func() error { return unix.Stat(path, &stat) }) != nil || Device(stat.Dev) != d {
		return Calm{}
	}
	return Calm{stat.Ino, stat.Ctim}
}

// Still reports, with one system call, that the folder's names are as they were when was was taken.
func (d Device) Still(was Calm, path string) bool { return was != Calm{} && d.stateOf(path) == was }

// Since is Still, but otherwise returns what to pass once the caller has read the folder again.
func (d Device) Since(was Calm, path string) (now Calm, unchanged bool) {
	asked := time.Now()
	if now = d.stateOf(path); now == (Calm{}) || now == was {
		return now, now != Calm{}
	}
	grain := fineGrain
	if now.changed.Nsec == 0 {
		grain = coarseGrain
	}
	if asked.Sub(time.Unix(now.changed.Unix())) < grain || awaitRenames(path) != nil {
		return Calm{}, false
	}
	return now, false
}

// awaitRenames outlasts a rename that has set the folder's time and does not show yet.
// That holds the folder's lock, which a listing takes and a look-up may not.
func awaitRenames(path string) error {
	f, err := Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.Readdirnames(1); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
