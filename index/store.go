package index

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/blevesearch/bleve/v2/index/scorch"
	bleveapi "github.com/blevesearch/bleve_index_api"
	zap "github.com/blevesearch/zapx/v17"

	"github.com/cairnrepo/cairn/index/extract"
)

const (
	schemaKey = "schema"

	callbackName = "cairn"

	flushWait = 500 * time.Millisecond
	closeWait = 3 * time.Second
)

// openStores has each open store under its folder and under its engine.
// Bleve takes callbacks only by name, from a table that is not locked.
var openStores sync.Map

func init() {
	// Left alone, zap sizes a segment's buffer as if every file were like those
	// of the last batch: hundreds of megabytes after one large file.
	zap.NewSegmentBufferNumResultsFactor = 0

	// This runs on bleve's merging goroutine, which recovers from panics but
	// would otherwise end the process at a mapped file that was cut short.
	scorch.RegistryEventCallbacks[callbackName] = func(event scorch.Event) bool {
		if event.Kind != scorch.EventKindPreMergeCheck {
			return true
		}
		debug.SetPanicOnFault(true)
		if s, ok := openStores.Load(event.Scorch); ok && s.(*store).mergeCanWait() {
			time.Sleep(mergePoll) // Bleve asks again at once.
			return false
		}
		return true
	}
	scorch.RegistryAsyncErrorCallbacks[callbackName] = func(err error, folder string) {
		if s, ok := openStores.Load(folder); ok {
			s.(*store).fail(err)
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

	unflushed  atomic.Int64 // batches that are searchable but not yet on disk
	bulkJobs   atomic.Int64 // that are writing one batch after another
	compacting atomic.Bool

	numberings sync.Map // by segment

	inUse  sync.RWMutex
	closed bool
}

func openStore(folder string, readOnly bool) (*store, error) {
	s := &store{folder: folder, queue: bleveapi.NewAnalysisQueue(1)}
	s.failed, s.fail = context.WithCancelCause(context.Background())
	openStores.Store(folder, s)
	err := s.use(func() error {
		engine, err := scorch.NewScorch(scorch.Name, map[string]any{
			"path":                   folder,
			"read_only":              readOnly,
			"bolt_timeout":           "1s",
			"eventCallbackName":      callbackName,
			"asyncErrorCallbackName": callbackName,
			// A crash may lose the last batches, whose contents are then indexed again.
			"unsafe_batch":           true,
			"scorchMergePlanOptions": mergePolicy,
		}, s.queue)
		if err != nil {
			return err
		}
		if err := engine.Open(); err != nil {
			return err
		}
		s.engine = engine.(*scorch.Scorch)
		openStores.Store(s.engine, s)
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
	defer openStores.Delete(s.folder)
	defer openStores.Delete(s.engine)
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

// eachDocument lends the id of every document to visit.
func (s *store) eachDocument(visit func(id []byte)) error {
	return s.read(func(view *scorch.IndexSnapshot) error {
		for _, segment := range view.Segments() {
			for numbers := segment.DocNumbersLive().Iterator(); numbers.HasNext(); {
				id, err := segment.DocID(uint64(numbers.Next()))
				if err != nil {
					return err
				}
				visit(id)
			}
		}
		return nil
	})
}

// stored returns a field of a document, or nothing if there is no such document.
func stored(view *scorch.IndexSnapshot, id, field string) (value []byte, err error) {
	doc, err := view.Document(id)
	if err != nil || doc == nil {
		return nil, err
	}
	doc.VisitFields(func(f bleveapi.Field) {
		if f.Name() == field {
			value = f.Value()
		}
	})
	return value, nil
}

// keptText returns the text that a document was stored with.
func (s *store) keptText(id string) (text extract.Text, err error) {
	err = s.read(func(view *scorch.IndexSnapshot) error {
		kept, err := stored(view, id, keptField)
		if len(kept) == 0 {
			return err
		}
		return gob.NewDecoder(bytes.NewReader(kept)).Decode(&text)
	})
	return text, err
}
