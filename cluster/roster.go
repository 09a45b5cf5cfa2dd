package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
)

const (
	// retention is how long a node that is down stays in the view.
	retention = time.Hour
	// storageTimeout bounds the wait for a listing or a heartbeat.
	storageTimeout = 5 * time.Second
)

// The roster is the shared folder in which nodes leave their entries.
type roster struct {
	dir  string
	now  func() time.Time
	self card

	// turn admits one user of the folder and of the fields below, so that a
	// hung mount holds one thread however many callers give up on it.
	turn     chan struct{}
	beatFile string
	cardLost bool
	left     bool
	known    map[string]entry
	garbage  []string // files of nodes that the last listing found gone for good
}

func openRoster(cfg Config, self card) (*roster, error) {
	r := &roster{dir: cfg.Dir, now: cfg.Now, self: self, turn: make(chan struct{}, 1)}
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return nil, err
	}
	return r, r.register()
}

// CellOf returns the cell that the last node to start in a folder ran as, or "" if none has started there.
func CellOf(dir string) (string, error) {
	r := &roster{dir: dir}
	names, err := r.names()
	if disk.Gone(err) {
		return "", nil
	}
	traces := parseListing(names)
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(traces))) {
		if e, ok, err := r.read(id, traces[id]); ok || err != nil {
			return e.Cell, err
		}
	}
	return "", err
}

// withTurn runs job alone. After the timeout it returns without the result,
// though a job that has begun goes on.
func withTurn[T any](r *roster, timeout time.Duration, job func() (T, error)) (T, error) {
	var value, none T
	expired := time.After(timeout)
	select {
	case r.turn <- struct{}{}:
		done := make(chan error, 1)
		go func() {
			defer func() { <-r.turn }()
			var err error
			value, err = job()
			done <- err
		}()
		select {
		case err := <-done:
			return value, err
		case <-expired:
		}
	case <-expired:
	}
	return none, fmt.Errorf("%q did not answer within %s: %w", r.dir, timeout, os.ErrDeadlineExceeded)
}

// entries reads the folder as it is now.
func (r *roster) entries() ([]entry, error) {
	return withTurn(r, storageTimeout, r.list)
}

// refresh gives a sign of life, reads the folder, and clears out what is dead.
func (r *roster) refresh() ([]entry, error) {
	return withTurn(r, storageTimeout, func() ([]entry, error) {
		if r.left {
			return nil, nil
		}
		err := r.mark(beat{seen: r.now()})
		if disk.Gone(err) || r.cardLost {
			// The others cleared this node out while it was frozen or cut off.
			err = r.register()
		}
		if err != nil {
			return nil, err
		}
		entries, err := r.list()
		for _, name := range r.garbage {
			_ = os.Remove(r.path(name)) // every node tries, and tries again
		}
		return entries, err
	})
}

// leave marks this node as stopped.
func (r *roster) leave() error {
	_, err := withTurn(r, closeTimeout, func() (struct{}, error) {
		r.left = true
		return struct{}{}, r.mark(beat{seen: r.now(), stopped: true})
	})
	if disk.Gone(err) {
		return nil
	}
	return err
}

func (r *roster) path(name string) string {
	return filepath.Join(r.dir, name)
}

// register writes the card and then the first heartbeat. Nobody reads a card
// that has no heartbeat, so nobody sees half of one.
func (r *roster) register() error {
	data, err := json.Marshal(r.self)
	if err != nil {
		return err
	}
	// Only the last element: if the mount is gone, its parents must not be made.
	if err := os.Mkdir(r.dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := os.WriteFile(r.path(cardName(r.self.ID)), data, 0o600); err != nil {
		return err
	}
	if r.beatFile != "" {
		_ = os.Remove(r.path(r.beatFile)) // most likely gone with the card
	}
	r.beatFile = beatName(r.self.ID, beat{seen: r.now()})
	return os.WriteFile(r.path(r.beatFile), nil, 0o600)
}

func (r *roster) mark(b beat) error {
	next := beatName(r.self.ID, b)
	if err := os.Rename(r.path(r.beatFile), r.path(next)); err != nil {
		return err
	}
	r.beatFile = next
	return nil
}

func (r *roster) list() ([]entry, error) {
	r.garbage = nil
	names, err := r.names()
	if err != nil {
		return nil, err
	}
	now, traces := r.now(), parseListing(names)
	r.cardLost = !slices.Contains(names, cardName(r.self.ID))
	known := make(map[string]entry, len(traces))
	var entries []entry
	for id, t := range traces {
		if e, ok := r.known[id]; ok && !t.beating {
			// A long listing can miss a file that is being renamed.
			t.beat, t.beating = e.beat, true
		}
		if now.Sub(t.seen) > retention && id != r.self.ID {
			r.garbage = append(r.garbage, t.files...)
			continue
		}
		e, ok, err := r.read(id, t)
		if err != nil {
			return nil, err
		}
		if ok {
			e.up = !e.stopped && now.Sub(e.seen) < silence
			known[id], entries = e, append(entries, e)
		}
	}
	r.known = known
	for i, e := range entries {
		entries[i].replaced = e.ID != r.self.ID && slices.ContainsFunc(entries, e.replacedBy)
		if entries[i].replaced && !e.up {
			r.garbage = append(r.garbage, traces[e.ID].files...)
		}
	}
	return entries, nil
}

// names opens the folder anew, which makes an NFS client drop what it has cached.
func (r *roster) names() ([]string, error) {
	dir, err := os.Open(r.dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	return dir.Readdirnames(-1)
}

// read returns a node's entry, or false if it has none that can be used.
func (r *roster) read(id string, t trace) (entry, bool, error) {
	e, ok := r.known[id]
	e.beat = t.beat
	if ok || !t.beating {
		return e, ok, nil
	}
	data, err := os.ReadFile(r.path(cardName(id)))
	if disk.Gone(err) {
		return e, false, nil
	} else if err != nil {
		return e, false, err
	}
	// Cards are not flushed, so a power cut can leave a damaged one.
	return e, json.Unmarshal(data, &e.card) == nil && e.ID == id, nil
}
