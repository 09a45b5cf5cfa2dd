package repo

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/mount"
	"github.com/cairnrepo/cairn/repo/object"
)

// FormatVersion is the version of the shared directory's layout that this build reads and writes.
const FormatVersion = 1

const (
	stateFolder     = ".cairn"
	clusterFileName = "cluster.json"
	cacheBudget     = 48 << 20
	closePatience   = 3 * time.Second
)

// Options are a node's settings for a Directory.
type Options struct {
	Node string // this node's name in events
	Log  *slog.Logger
	// MustExist refuses a directory that has no cluster yet, instead of founding one.
	MustExist bool
	// ClusterID, if set, is the only cluster to open, and implies MustExist.
	ClusterID string
	// Measure, if set, is told of each batch of changes.
	Measure func(BatchStats)
	Blocks  BlockOptions
}

// BatchStats says what one turn under a repository's lock cost.
type BatchStats struct {
	Changes  int
	LockWait time.Duration
	Flush    time.Duration // from the first staged file to the last flush
}

// Directory is the shared folder that holds every tenant's repositories.
type Directory struct {
	device disk.Device // if it is local

	root     string
	node     string
	log      *slog.Logger
	measure  func(BatchStats)
	cluster  clusterFile
	blocks   BlockOptions
	clock    clock
	cache    *object.Cache
	lineages *lineages

	registrar atomic.Pointer[Registrar]
	accounts  accounts

	observer atomic.Pointer[Observer]
	mu       sync.RWMutex
	repos    map[string]*Repo              // by home
	resting  map[string]weak.Pointer[Repo] // see restHandles

	closing context.Context
	close   context.CancelFunc
	working sync.WaitGroup
}

// Observer hears what this node does. Its methods must not block.
type Observer interface {
	// Opened says that a repository is in use.
	Opened(r *Repo)
	// Changed says that this node has added to a repository's journal.
	Changed(name Name, segment uint64)
}

type clusterFile struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	Secret []byte `json:"secret"`
}

func newDirectory(path string, opts Options) (*Directory, error) {
	root, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	d := &Directory{
		root: root, node: opts.Node, log: cmp.Or(opts.Log, slog.Default()), measure: opts.Measure, blocks: opts.Blocks,
		cache: object.NewCache(cacheBudget), lineages: newLineages(), repos: map[string]*Repo{}, resting: map[string]weak.Pointer[Repo]{},
	}
	d.closing, d.close = context.WithCancel(context.Background())
	return d, nil
}

// CacheIn names, before any repository is read, a folder of this node's own on local disk. It gets the
// indexes of history, and the large files that git has stored as deltas, while they are read.
func (d *Directory) CacheIn(folder string) {
	d.cache.SpoolIn(folder)
	d.lineages.keepIn(filepath.Join(folder, "history"))
}

// Open opens the directory at path, and founds a cluster there if it has none.
// Several nodes may do that at once.
func Open(path string, opts Options) (*Directory, error) {
	d, err := newDirectory(path, opts)
	if err != nil {
		return nil, err
	}
	if err := d.join(opts); err != nil {
		return nil, fmt.Errorf("open the git directory: %w", err)
	}
	d.working.Go(d.tend)
	return d, nil
}

func (d *Directory) join(opts Options) error {
	if err := mount.Check(d.root); err != nil {
		return err
	}
	if m, err := mount.Of(d.root); err == nil && m.NFS() {
		disk.Remote.Store(true)
	} else if m.Local() {
		d.device = disk.DeviceOf(m.Point)
	}
	err := d.readCluster(opts.ClusterID)
	if errors.Is(err, errNoCluster) {
		if opts.MustExist || opts.ClusterID != "" {
			return fmt.Errorf("%s: no cluster is there: check --git-dir, and that it is mounted", d.root)
		}
		if err = d.found(d.StatePath(clusterFileName)); err == nil || errors.Is(err, fs.ErrExist) {
			err = d.readCluster("")
		}
	}
	if err != nil {
		return err
	}
	if err := errors.Join(disk.Mkdir(d.ScratchDir()), disk.Mkdir(d.StatePath(ledgersFolder))); err != nil {
		return err
	}
	return d.clock.set(d.ScratchDir())
}

var errNoCluster = errors.New("has no cluster")

// readCluster loads and checks the file that makes the directory a cluster.
func (d *Directory) readCluster(wanted string) error {
	data, err := disk.ReadFresh(d.StatePath(clusterFileName))
	switch c := &d.cluster; {
	case disk.Gone(err):
		return fmt.Errorf("%s %w: check the path, and that it is mounted", d.root, errNoCluster)
	case err != nil:
		return err
	case string(data) == unfinishedRestore:
		return fmt.Errorf("%s holds a restore that has not finished: if none is running, empty it and restore again", d.root)
	case json.Unmarshal(data, c) != nil || c.Format <= FormatVersion && (c.ID == "" || len(c.Secret) == 0):
		return fmt.Errorf("%s is damaged: copy it from a backup; it never changes", d.StatePath(clusterFileName))
	}
	return d.cluster.check(d.root, wanted)
}

// check refuses a format that is too new and, if an id is wanted, any other cluster.
func (c clusterFile) check(path, wanted string) error {
	if c.Format > FormatVersion {
		return fmt.Errorf("%s has format %d and this Cairn knows only format %d: use a newer Cairn", path, c.Format, FormatVersion)
	}
	if wanted != "" && wanted != c.ID {
		return fmt.Errorf("%s holds the cluster %s, not %s: check the path and --cluster-id", path, c.ID, wanted)
	}
	return nil
}

func (d *Directory) found(path string) error {
	founding := clusterFile{Format: FormatVersion, ID: newID(), Secret: make([]byte, 32)}
	_, _ = rand.Read(founding.Secret) // it never fails
	data, err := json.Marshal(founding)
	if err != nil {
		return err
	}
	if err := disk.Mkdir(d.ScratchDir()); err != nil {
		return err
	}
	return disk.Publish(d.ScratchDir(), path, data)
}

// newID returns an id that sorts after those made earlier.
func newID() string {
	random := make([]byte, 5)
	_, _ = rand.Read(random) // it never fails
	return fmt.Sprintf("%012x%x", time.Now().UnixMilli(), random)
}

// Close waits for changes in progress and ends background work.
func (d *Directory) Close() {
	d.mu.Lock()
	d.close()
	d.mu.Unlock()
	ended := make(chan struct{})
	go func() {
		d.working.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(closePatience): // stopping at any point is safe
	}
	d.cache.Clear()
	d.accounts.unloadAll()
}

// spawn runs background work that Close waits for. It reports false once the directory is closing.
func (d *Directory) spawn(work func()) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.closing.Err() != nil {
		return false
	}
	d.working.Go(work)
	return true
}

// Rest frees the cache and the handles that nothing has used since the last call, and reports whether that was much.
func (d *Directory) Rest() bool {
	rested := d.restHandles()
	return d.cache.ClearIfIdle() || rested > keptHandles
}

// Observe sets the one observer.
func (d *Directory) Observe(o Observer) { d.observer.Store(&o) }

// ClusterID tells this directory from all others.
func (d *Directory) ClusterID() string { return d.cluster.ID }

// Secret is known only to those who can read the directory.
func (d *Directory) Secret() []byte { return d.cluster.Secret }

// StatePath returns the path of a file or folder among Cairn's own.
func (d *Directory) StatePath(name string) string { return filepath.Join(d.root, stateFolder, name) }

// ScratchDir is for files on their way into the directory. Upkeep deletes those a day old.
func (d *Directory) ScratchDir() string { return d.StatePath("tmp") }

func (d *Directory) scratchPath() string { return filepath.Join(d.ScratchDir(), disk.UniqueName()) }

// Now is the time by the file server's clock, on which all nodes agree.
func (d *Directory) Now() time.Time { return d.clock.now() }
