package index

import (
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"
)

// claim keeps other processes out of a folder until release is called or this
// process ends.
func claim(folder string) (release func() error, err error) {
	lock := flock.New(filepath.Join(folder, "lock"))
	held, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the search index in %q: %w", folder, err)
	}
	if !held {
		return nil, fmt.Errorf("the search index in %q is in use by another process; give each node its own cache folder", folder)
	}
	return lock.Unlock, nil
}
