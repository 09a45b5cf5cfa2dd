package lineage

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/zeebo/xxh3"
)

// A run's file is named by the hash of its bytes. So it needs no flush: one that a crash has torn is not believed.
func fileName(hash uint64) string { return fmt.Sprintf("%016x.run1", hash) }

// load returns the whole runs in a folder, the longest first, and deletes all else.
func load(folder string) (runs []*run) {
	entries, _ := os.ReadDir(folder) // what cannot be read is worked out again
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if r, err := open(path); err == nil {
			runs = append(runs, r)
		} else {
			_ = os.Remove(path)
		}
	}
	slices.SortFunc(runs, longestFirst)
	return runs
}

func longestFirst(a, b *run) int { return cmp.Compare(b.count(), a.count()) }

// open maps a run, so that only the pages which a search touches take memory.
func open(path string) (*run, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	hash := xxh3.New()
	size, err := io.Copy(hash, f)
	if err != nil {
		return nil, err
	}
	if filepath.Base(path) != fileName(hash.Sum64()) {
		return nil, errors.New("a run is not what its name says")
	}
	mapped, err := syscall.Mmap(int(f.Fd()), 0, int(size), syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	r := &run{mapped, path}
	runtime.AddCleanup(r, func(data []byte) { _ = syscall.Munmap(data) }, mapped)
	return r, nil
}

// store moves a run from memory into a folder.
func store(folder string, r *run) (*run, error) {
	path := filepath.Join(folder, fileName(xxh3.Hash(r.data)))
	_ = os.Remove(path) // writing over it would cut off whoever has it mapped
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(path, r.data, 0o600)); err != nil {
		return nil, err
	}
	return open(path)
}

func (r *run) remove() {
	if r.file != "" {
		_ = os.Remove(r.file) // one that stays is still true
	}
}
