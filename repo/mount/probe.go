package mount

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A probe is these files in a shared folder. None changes once it has its name.
//
//	probe-ID.lock          locked by the asker
//	probe-ID.ask           made once the lock is held
//	probe-ID.NODE.answer   one from each node
const (
	probePrefix  = "probe-"
	lockSuffix   = ".lock"
	askSuffix    = ".ask"
	answerSuffix = ".answer"
)

// AnswerEvery is how often a node looks for probes.
const AnswerEvery = time.Second

// Answer is a node's reply to a probe.
type Answer[T any] struct {
	// Excluded means that the node could not take the lock, because the asker holds it.
	Excluded bool `json:"excluded"`
	// Failure is why the node could not even try.
	Failure string `json:"failure,omitempty"`
	// Node is what the node says of itself.
	Node T `json:"node"`
}

// Probe asks other processes, through a folder alone, whether a lock that this one holds excludes them.
type Probe[T any] struct {
	dir, name string
	lock      *flock.Flock
}

// Ask takes a lock in dir and invites the nodes to try it. Close the probe.
func Ask[T any](dir string) (*Probe[T], error) {
	p := &Probe[T]{dir: dir, name: probePrefix + rand.Text()}
	path := filepath.Join(dir, p.name)
	p.lock = newLock(path)
	err := writeShared(path+lockSuffix, nil)
	if err == nil {
		err = p.lock.Lock() // nobody else knows of it yet
	}
	if err == nil {
		err = writeShared(path+askSuffix, nil)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func newLock(probe string) *flock.Flock { return flock.New(probe+lockSuffix, flock.SetFlag(os.O_RDWR)) }

// writeShared makes a file that works between any two users: the folder says who may reach it.
func writeShared(path string, data []byte) error {
	return errors.Join(os.WriteFile(path, data, 0o600), os.Chmod(path, 0o666))
}

// files returns the paths in dir whose names have a prefix and a suffix.
func files(dir, prefix, suffix string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, err
}

// Answers returns those that have come so far.
func (p *Probe[T]) Answers() ([]Answer[T], error) {
	paths, err := files(p.dir, p.name, answerSuffix)
	answers := make([]Answer[T], len(paths))
	for i, path := range paths {
		data, readErr := os.ReadFile(path)
		err = errors.Join(err, readErr, json.Unmarshal(data, &answers[i]))
	}
	return answers, err
}

// Close removes the probe's files, and releases its lock.
func (p *Probe[T]) Close() error {
	_ = os.Remove(filepath.Join(p.dir, p.name+askSuffix)) // first, so that no node tries a lock that is free
	unlocked := p.lock.Unlock()
	paths, err := files(p.dir, p.name, "")
	for _, path := range paths {
		_ = os.Remove(path) // the folder is swept
	}
	return errors.Join(unlocked, err)
}

// AnswerProbes answers each probe in dir once, until ctx ends.
func AnswerProbes[T any](ctx context.Context, dir string, describe func() T) {
	ticker := time.NewTicker(AnswerEvery)
	defer ticker.Stop()
	for answered := map[string]bool{}; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		asks, err := files(dir, probePrefix, askSuffix)
		if err != nil {
			continue // the asker reports the silence
		}
		current := make(map[string]bool, len(asks))
		for _, ask := range asks {
			current[ask] = answered[ask] || answer(strings.TrimSuffix(ask, askSuffix), describe()) == nil
		}
		answered = current
	}
}

func answer[T any](probe string, node T) error {
	lock := newLock(probe)
	taken, err := lock.TryLock()
	reply := Answer[T]{Excluded: !taken && err == nil, Node: node}
	if err = errors.Join(err, lock.Unlock()); err != nil {
		reply.Failure = err.Error()
	}
	data, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	path := probe + "." + rand.Text()
	if err = writeShared(path, data); err == nil {
		err = os.Rename(path, path+answerSuffix)
	}
	if err != nil {
		_ = os.Remove(path) // the next look tries again
	}
	return err
}
