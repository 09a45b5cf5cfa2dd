package index

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cairnrepo/cairn/index/extract"
	"github.com/cairnrepo/cairn/repo"
)

// ErrClosed is what a search returns after Close.
var ErrClosed = errors.New("the search index is closed")

// timing holds the waits that tests shorten or lengthen.
type timing struct {
	patience time.Duration // of a search that waits for indexing
	checking time.Duration // that a search may spend on finding its matches
	listing  time.Duration // between looks for new repositories
	coalesce time.Duration // between looks at the notified ones
	retry    time.Duration // before a file that could not be read is tried again
	trifle   time.Duration // that every search may spend on looking for LFS objects that were missing
	grace    time.Duration // for which what is no longer used is kept
	keepRef  time.Duration // for which a ref is kept ready after its last search
}

var defaultTiming = timing{
	patience: 2 * time.Second,
	checking: 2 * time.Second,
	listing:  3 * time.Second,
	coalesce: 500 * time.Millisecond,
	retry:    3 * time.Second,
	trifle:   2 * time.Millisecond,
	grace:    time.Minute,
	keepRef:  24 * time.Hour,
}

// Index is a node's search index. It is safe for concurrent use.
type Index struct {
	root   string
	dir    *repo.Directory
	log    *slog.Logger
	timing timing

	notices notices
	pacer   pacer
	texts   *texts
	current atomic.Pointer[tenure]

	life  context.Context
	close func() error
}

// A tenure is the time for which one store is in use.
type tenure struct {
	indexer *indexer      // nil while there is no store
	over    chan struct{} // closed when the next tenure has begun
}

// Open starts to keep an index of dir in the local folder path, and returns
// before it is complete. It fails if another process is using the folder.
func Open(path string, dir *repo.Directory, log *slog.Logger) (*Index, error) {
	return open(path, dir, log, defaultTiming)
}

func open(path string, dir *repo.Directory, log *slog.Logger, t timing) (*Index, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("create the folder of the search index: %w", err)
	}
	release, err := claim(path)
	if err != nil {
		return nil, err
	}
	if log == nil {
		log = slog.Default()
	}
	life, stop := context.WithCancel(context.Background())
	x := &Index{
		root: path, dir: dir, log: log, timing: t, life: life,
		notices: notices{arrived: make(chan struct{}, 1)},
		pacer:   pacer{turns: make(turnstile, 1)},
		texts:   newTexts(extract.NewReader(filepath.Join(path, "compiled"), extract.DefaultLimits), log),
	}
	x.current.Store(&tenure{over: make(chan struct{})})
	stopped := make(chan error, 1)
	go func() { stopped <- x.supervise() }()
	x.close = sync.OnceValue(func() error {
		stop()
		err := <-stopped
		x.texts.documents.Close()
		return errors.Join(err, release())
	})
	return x, nil
}

// Notify tells the index that a repository has changed, or is new or gone.
// It never blocks. Searches are correct without it, but have more to wait for.
func (x *Index) Notify(name repo.Name) {
	x.pacer.saved.Store(int64(uptime()))
	x.notices.add(name)
}

var errRebuild = errors.New("an operator asked for it")

// Rebuild discards the index, which is then built again in the background.
func (x *Index) Rebuild() {
	// Without a store, an empty one is on its way.
	if ix := x.current.Load().indexer; ix != nil {
		ix.store.fail(errRebuild)
	}
}

// Close stops indexing. What is unfinished is taken up by the next Open.
func (x *Index) Close() error {
	return x.close()
}

// supervise keeps a sound store in use until Close. It pauses longer and
// longer between stores that do not last, as on a full disk.
func (x *Index) supervise() error {
	const longestPause = time.Minute
	var pause time.Duration
	s, err := recoverStore(x.life, x.root, x.log)
	for {
		began := time.Now()
		if err == nil {
			err = x.serve(s)
			if x.life.Err() != nil && !errors.Is(err, errRebuild) {
				return err
			}
		}
		if x.life.Err() != nil {
			return nil
		}
		x.log.Warn("rebuilding the search index", "reason", err)
		if time.Since(began) > longestPause || errors.Is(err, errRebuild) {
			pause = 0
		}
		if !repo.Sleep(x.life, pause) {
			return nil
		}
		pause = min(2*pause+100*time.Millisecond, longestPause)
		s, err = createStore(x.root)
	}
}

// serve uses a store until it fails or the index is closed.
func (x *Index) serve(s *store) error {
	ix := newIndexer(x, s)
	x.begin(ix)
	ix.watch()
	x.begin(nil)
	ix.wait()
	err := s.close()
	if damage := context.Cause(s.failed); damage != nil {
		return errors.Join(damage, removeStores(x.root))
	}
	return err
}

func (x *Index) begin(ix *indexer) {
	close(x.current.Swap(&tenure{indexer: ix, over: make(chan struct{})}).over)
}
