package index

import (
	"sync"
	"sync/atomic"

	bleveapi "github.com/blevesearch/bleve_index_api"
	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo"
)

// A batch is full when it weighs this much. A term weighs one; fileWeight and
// bytesPerWeight count the other costs of a file in terms.
const (
	quickBatchWeight = 30_000
	bulkBatchWeight  = 150_000
	fileWeight       = 20
	bytesPerWeight   = 64
)

// A change takes one path from one document to another. Either may be empty.
type change struct{ old, new docID }

// A catchUp is the work of one run.
type catchUp struct {
	*indexer
	run *run
	id  string

	target  head
	changes []change
	taken   atomic.Int64 // how many of the changes batches have claimed
	// building is set if there is no position to go on from. Such work is not
	// paced: it happens once, and searches are incomplete until it ends.
	building bool

	unreadOnce sync.Once
	unread     error // about the first file that could not be read
}

// perform finds the head, and brings the documents to it.
func (c *catchUp) perform(locate func() (head, error)) error {
	finished, err := c.start(locate)
	if finished || err != nil {
		return err
	}
	var group errgroup.Group
	for range workers() {
		group.Go(c.writeBulk)
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return c.finish(bleveapi.NewBatch())
}

// start plans the changes and writes the first of them.
func (c *catchUp) start(locate func() (head, error)) (finished bool, err error) {
	endTurn := c.pacer.turn(c.ctx, c.run.urgent)
	defer func() { endTurn(!c.building) }()
	if err := c.quickLanes.Acquire(c.ctx, 1); err != nil {
		return false, err
	}
	defer c.quickLanes.Release(1)
	if c.target, err = locate(); err != nil {
		return false, err
	}
	from, known, err := c.store.position(c.id)
	if err != nil || known && from == c.target.commit && c.target.id != "" {
		return true, err
	}
	// The old commit may have been pruned since a force-push.
	if !known || c.target.id == "" || c.planFrom(from) != nil {
		if err := c.planFromDocuments(); err != nil {
			return false, err
		}
	}
	c.building = !known || from.IsZero()
	batch, err := c.fill(quickBatchWeight)
	if err != nil {
		return false, err
	}
	if !c.remaining() {
		return true, c.finish(batch)
	}
	batch.SetInternal(positionKey(c.id), []byte(unknownCommit))
	_, err = c.store.write(batch)
	return false, err
}

// planFrom lists the changes since a commit.
func (c *catchUp) planFrom(commit repo.ObjectID) error {
	c.changes = nil
	id := func(path string, entry repo.Entry) docID {
		if entry.ID.IsZero() {
			return ""
		}
		return newDocID(c.id, path, entry)
	}
	return c.target.repo.Diff(commit, c.target.commit, func(d repo.Difference) error {
		if before, after := id(d.Path, d.Old), id(d.Path, d.New); before != after {
			c.changes = append(c.changes, change{before, after})
		}
		return c.ctx.Err()
	})
}

// planFromDocuments lists the changes by comparing every file with what the
// store holds. Files that an interrupted catch-up got to are not read again.
func (c *catchUp) planFromDocuments() error {
	if c.target.id != "" {
		if err := c.planFrom(repo.ObjectID{}); err != nil {
			return err
		}
	}
	stored, err := c.store.documents(c.id)
	if err != nil {
		return err
	}
	files := c.changes
	c.changes = nil
	for _, file := range files {
		path := file.new.path()
		if stored[path] != file.new {
			c.changes = append(c.changes, change{stored[path], file.new})
		}
		delete(stored, path)
	}
	for _, id := range stored {
		c.changes = append(c.changes, change{old: id})
	}
	return nil
}

func (c *catchUp) remaining() bool { return c.taken.Load() < int64(len(c.changes)) }

// fill claims changes until they make a batch of the given weight.
func (c *catchUp) fill(weight int) (*bleveapi.Batch, error) {
	batch := bleveapi.NewBatch()
	var a analyzer
	for weight > 0 && c.ctx.Err() == nil {
		i := int(c.taken.Add(1)) - 1
		if i >= len(c.changes) {
			break
		}
		weight -= fileWeight
		if old := c.changes[i].old; old != "" {
			batch.Delete(string(old))
		}
		if id := c.changes[i].new; id != "" {
			weight -= c.add(batch, &a, id)
		}
	}
	return batch, c.ctx.Err()
}

// add puts a file into a batch, and returns its weight. One that cannot be
// read goes in by name, without its blob, so that the next run tries again.
func (c *catchUp) add(batch *bleveapi.Batch, a *analyzer, id docID) (weight int) {
	put := func(text string) {
		doc, terms := a.document(id, text)
		batch.Update(doc)
		weight = terms + len(text)/bytesPerWeight
	}
	if err := c.texts.with(c.ctx, c.target.repo, id, put); err != nil {
		c.unreadOnce.Do(func() { c.unread = err })
		id = newDocID(c.id, id.path(), repo.Entry{})
		put("")
	}
	return weight
}

func (c *catchUp) writeBulk() error {
	for c.remaining() {
		if err := c.writeBulkBatch(); err != nil {
			return err
		}
	}
	return nil
}

func (c *catchUp) writeBulkBatch() error {
	if !c.building {
		defer c.pacer.turn(c.ctx, c.run.urgent)(true)
	}
	if err := c.bulkLanes.Acquire(c.ctx, 1); err != nil {
		return err
	}
	defer c.bulkLanes.Release(1)
	batch, err := c.fill(bulkBatchWeight)
	if err != nil {
		return err
	}
	flushed, err := c.store.write(batch)
	if err != nil {
		return err
	}
	// Waiting for the disk keeps batches from piling up in memory.
	select {
	case <-flushed:
		return nil
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
}

// finish writes the last batch, and the position with it.
func (c *catchUp) finish(batch *bleveapi.Batch) error {
	switch key := positionKey(c.id); {
	case c.target.id == "":
		batch.DeleteInternal(key)
	case c.unread != nil:
		batch.SetInternal(key, []byte(unknownCommit))
	default:
		batch.SetInternal(key, []byte(c.target.commit.String()))
	}
	if _, err := c.store.write(batch); err != nil {
		return err
	}
	return c.unread
}
