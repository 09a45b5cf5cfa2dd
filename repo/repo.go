package repo

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/refs"
)

const tailEvents = 1024 // kept in memory for subscribers that keep up

// Repo is a node's handle on the repository at one path. It ends when that repository leaves the path.
type Repo struct {
	dir     *Directory
	home    string
	name    Name
	path    string
	inode   uint64 // of the folder that was at path when the handle was made
	refs    refs.Folder
	objects *object.Store
	gone    chan struct{}

	current    atomic.Pointer[Snapshot]
	installing sync.Mutex

	surveyed atomic.Int64 // when the refs were last compared with the journal, on the monotonic clock
	stuck    atomic.Bool  // the last survey found something to record, and could not
	wanted   atomic.Bool  // it has been asked for since the directory last rested
	used     atomic.Int64 // when a snapshot was last asked for

	looks
	queue
	writer
	upkeep
	leftovers
	introduction
	forks forks
}

var processStart = time.Now()

// uptime is a monotonic time that fits in an atomic. It is never close to zero.
func uptime() int64 { return int64(time.Since(processStart) + 24*time.Hour) }

// Name is the repository's name.
func (r *Repo) Name() Name { return r.name }

// Gone is closed once the repository is known to have been renamed, deleted or replaced.
func (r *Repo) Gone() <-chan struct{} { return r.gone }

// Idle is the time since a snapshot was last asked for.
func (r *Repo) Idle() time.Duration { return time.Duration(uptime() - r.used.Load()) }

// Latest returns the newest snapshot that this node has seen, without asking the directory.
func (r *Repo) Latest() *Snapshot { return r.current.Load() }

// Snapshot returns the repository as it is now.
func (r *Repo) Snapshot(ctx context.Context) (*Snapshot, error) {
	now := uptime()
	dormant := time.Duration(now-r.used.Swap(now)) > DormantAfter
	if disk.Omitted("freshness") && r.Latest() != nil {
		return r.Latest(), nil
	}
	if err := r.Refresh(ctx); err != nil {
		if dormant {
			r.used.Store(0)
		}
		return nil, err
	}
	if observer := r.dir.observer.Load(); observer != nil && dormant {
		(*observer).Opened(r)
	}
	if last := r.surveyed.Load(); time.Duration(now-last) > surveyEvery {
		if _, err := r.Survey(ctx); err != nil {
			return nil, err
		}
	}
	r.commitLeftovers(ctx)
	return r.Latest(), nil
}

// install makes a state the current one, unless a later one is, and wakes
// subscribers. The events are the last ones that led to it.
func (r *Repo) install(j journal.Journal, state *journal.State, events []Event) {
	r.installing.Lock()
	defer r.installing.Unlock()
	old := r.Latest()
	next := &Snapshot{repo: r, journal: j, state: state, superseded: make(chan struct{})}
	if old != nil {
		if state.Segment <= old.state.Segment {
			return
		}
		defer close(old.superseded)
		added := int(state.Sequence - old.state.Sequence)
		if added <= len(events) && (added == 0 || events[len(events)-1].Sequence == state.Sequence) {
			next.tail = lastOf(old.tail)
			next.tail = append(next.tail, events[len(events)-added:]...)
			if added > 4*tailEvents {
				next.tail = nil
			}
		}
	}
	r.current.Store(next)
}

// lastOf returns as many of the last events as are worth their memory.
func lastOf(events []Event) []Event {
	from := len(events)
	for weight := 0; from > max(0, len(events)-tailEvents) && weight < journal.PageBytes; from-- {
		weight += len(events[from-1].Data)
	}
	return events[from:]
}

func (d *Directory) announce(name Name, segment uint64) {
	if observer := d.observer.Load(); observer != nil {
		(*observer).Changed(name, segment)
	}
}
