package repo

import (
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/cairnrepo/cairn/repo/disk"
)

// ledgerPatience is how long a ledger's lock is waited for. With the life of a lease, it bounds a take-over.
const ledgerPatience = 2500 * time.Millisecond

func (r *Repo) newLock(name string) *flock.Flock { return newFileLock(filepath.Join(r.path, name)) }

// newFileLock is called for each use, because a Flock that failed to unlock believes that it is still held.
func newFileLock(path string) *flock.Flock {
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(disk.FileMode))
}

func (r *Repo) release(lock *flock.Flock) {
	if err := lock.Unlock(); err != nil {
		r.dir.log.Warn("cannot release the file lock", "repo", r.name, "error", err)
	}
}

// takeLock waits for this node's turn. The caller releases the lock even after an error.
//
// Ledgers hold the leases, so a frozen node must not keep one locked. Its lock file is
// deleted, and all go on with a new one; the fence stops the old holder if it wakes.
// Slow storage adds to the patience, or nodes could fence each other off without end.
func (r *Repo) takeLock() (*flock.Flock, error) {
	for {
		lock := r.newLock("cairn.lock")
		if disk.Omitted("lock") {
			return lock, nil
		}
		if !isLedger(r.home) {
			return lock, lock.Lock()
		}
		got := make(chan error, 1)
		go func() { got <- lock.Lock() }()
		select {
		case err := <-got:
			return lock, err
		case <-time.After(ledgerPatience + min(2*r.lastTurn, Deadline/2)):
		}
		r.dir.log.Warn("taking a ledger's lock from a node that is frozen or cut off", "repo", r.name)
		if disk.Remove(lock.Path()) != nil {
			return lock, <-got
		}
		go func() {
			if err := <-got; err == nil {
				r.release(lock)
			}
		}()
	}
}
