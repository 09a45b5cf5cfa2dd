package index

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/blevesearch/bleve/v2/index/scorch"
	bleveapi "github.com/blevesearch/bleve_index_api"
	zap "github.com/blevesearch/zapx/v17"

	"github.com/cairnrepo/cairn/repo"
)

const (
	schemaKey      = "schema"
	positionPrefix = "position/"
	unknownCommit  = "unknown"

	callbackName = "cairn"

	flushWait = 500 * time.Millisecond
	closeWait = 3 * time.Second
)

// failureHandlers maps the folder of each open store to its fail function.
// Bleve takes callbacks only by name, from a table that is not locked.
var failureHandlers sync.Map

func init() {
	// Left alone, zap sizes a segment's buffer as if every file were like those
	// of the last batch: hundreds of megabytes after one large file.
	zap.NewSegmentBufferNumResultsFactor = 0

	// This runs on bleve's merging goroutine, which recovers from panics but
	// would otherwise end the process at a mapped file that was cut short.
	scorch.RegistryEventCallbacks[callbackName] = func(event scorch.Event) bool {
		if event.Kind == scorch.EventKindPreMergeCheck {
			debug.SetPanicOnFault(true)
		}
		return true
	}
	scorch.RegistryAsyncErrorCallbacks[callbackName] = func(err error, folder string) {
		if fail, ok := failureHandlers.Load(folder); ok {
			fail.(func(error))(err)
		}
	}
}

// A store is one bleve index. Any error or panic inside bleve is taken for
// damage: it is kept, and ends the store's use.
type store struct {
	folder string
	engine *scorch.Scorch
	queue  *bleveapi.AnalysisQueue

	// failed ends, with the first error as its cause, when the store is damaged.
	failed context.Context
	fail   func(error)

	unflushed atomic.Int64 // batches that are searchable but not yet on disk

	inUse  sync.RWMutex
	closed bool
}

func openStore(folder string, readOnly bool) (*store, error) {
	s := &store{folder: folder, queue: bleveapi.NewAnalysisQueue(1)}
	s.failed, s.fail = context.WithCancelCause(context.Background())
	failureHandlers.Store(folder, s.fail)
	err := s.use(func() error {
		engine, err := scorch.NewScorch(scorch.Name, map[string]any{
			"path":                   folder,
			"read_only":              readOnly,
			"bolt_timeout":           "1s",
			"eventCallbackName":      callbackName,
			"asyncErrorCallbackName": callbackName,
			// A crash may lose the last batches, and loses their positions with them.
			"unsafe_batch": true,
			// By default segments are sized in documents, and a save of one file
			// is merged with thousands of others.
			"scorchMergePlanOptions": map[string]any{"FloorSegmentFileSize": 256 << 10},
		}, s.queue)
		if err != nil {
			return err
		}
		if err := engine.Open(); err != nil {
			return err
		}
		s.engine = engine.(*scorch.Scorch)
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// guard turns a panic into an error, as it does a fault in a mapped file that
// was cut short.
func guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return work()
}

func (s *store) use(work func() error) error {
	if err := context.Cause(s.failed); err != nil {
		return err
	}
	s.inUse.RLock()
	defer s.inUse.RUnlock()
	if s.closed {
		return ErrClosed
	}
	err := guard(work)
	if err != nil {
		s.fail(err)
	}
	return err
}

// read shows work an unchanging view of the store.
func (s *store) read(work func(*scorch.IndexSnapshot) error) error {
	return s.use(func() error {
		reader, err := s.engine.Reader()
		if err != nil {
			return err
		}
		return errors.Join(work(reader.(*scorch.IndexSnapshot)), reader.Close())
	})
}

// write applies a batch whole. The channel is closed once it is on disk.
func (s *store) write(batch *bleveapi.Batch) (<-chan struct{}, error) {
	flushed := make(chan struct{})
	s.unflushed.Add(1)
	batch.SetPersistedCallback(func(error) {
		s.unflushed.Add(-1)
		close(flushed)
	})
	return flushed, s.use(func() error { return s.engine.Batch(batch) })
}

// close gives up on a store that hangs, as one does whose loops have panicked.
func (s *store) close() error {
	defer failureHandlers.Delete(s.folder)
	for limit := time.Now().Add(flushWait); s.unflushed.Load() > 0 && s.failed.Err() == nil && time.Now().Before(limit); {
		time.Sleep(time.Millisecond)
	}
	done := make(chan error, 1)
	go func() {
		s.inUse.Lock()
		s.closed = true
		s.inUse.Unlock()
		s.queue.Close()
		if s.engine == nil {
			done <- nil
			return
		}
		done <- guard(s.engine.Close)
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(closeWait):
		return fmt.Errorf("close the search index in %q: no answer", s.folder)
	}
}

func positionKey(repoID string) []byte { return []byte(positionPrefix + repoID) }

// position returns the commit that a repository's documents amount to, which
// is zero if it has none. It is unknown after part of a catch-up.
func (s *store) position(repoID string) (commit repo.ObjectID, known bool, err error) {
	err = s.read(func(view *scorch.IndexSnapshot) error {
		value, err := view.GetInternal(positionKey(repoID))
		commit, known = repo.ParseObjectID(string(value))
		known = known || value == nil
		return err
	})
	return commit, known, err
}

// repositories returns the ids of the repositories that have a position.
func (s *store) repositories() (ids []string, err error) {
	err = s.read(func(view *scorch.IndexSnapshot) error {
		for key := range view.Internal() {
			if id, ok := strings.CutPrefix(key, positionPrefix); ok {
				ids = append(ids, id)
			}
		}
		return nil
	})
	return ids, err
}

// documents returns a repository's documents by their paths.
func (s *store) documents(repoID string) (map[string]docID, error) {
	docs := map[string]docID{}
	return docs, s.read(func(view *scorch.IndexSnapshot) error {
		return eachPosting(view, repoField, repoID, func(posting *bleveapi.TermFieldDoc) error {
			id, err := view.ExternalID(posting.ID)
			if err == nil {
				docs[docID(id).path()] = docID(id)
			}
			return err
		})
	})
}

// eachPosting visits the documents that have a term, in the order of their numbers.
func eachPosting(view *scorch.IndexSnapshot, field, term string, visit func(*bleveapi.TermFieldDoc) error) error {
	scored := field == textField
	postings, err := view.TermFieldReader(context.Background(), []byte(term), field, scored, scored, false)
	if err != nil {
		return err
	}
	for reused := new(bleveapi.TermFieldDoc); ; {
		posting, err := postings.Next(reused)
		if posting != nil && err == nil {
			err = visit(posting)
		}
		if posting == nil || err != nil {
			return errors.Join(err, postings.Close())
		}
	}
}
