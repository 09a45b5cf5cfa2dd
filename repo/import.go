package repo

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
)

// An import's status is a file, .cairn/imports/TENANT/ID.json, that its node
// replaces as it goes. Any node cancels it by making ID.cancel beside that.
const (
	importsFolder = "imports"
	statusSuffix  = ".json"
	cancelSuffix  = ".cancel"

	importTick    = 500 * time.Millisecond
	importPulse   = 5 * time.Second  // a status is written this often even if nothing has changed
	importSilence = 45 * time.Second // so the node of an older one has stopped
	importLife    = 7 * 24 * time.Hour
	// Upkeep must not take the unfinished repository for a leftover.
	longestImport = scratchLife / 2

	importsAtOnce     = 2  // of a tenant on a node; others wait
	maxRunningImports = 50 // of a tenant
)

// The states of an import.
const (
	ImportRunning = "running"
	ImportDone    = "done"
	ImportFailed  = "failed"
)

// The phases of an import, in order.
const (
	PhaseWaiting    = "waiting"
	PhaseConnecting = "connecting"
	PhaseReceiving  = "receiving history"
	PhaseChecking   = "checking history"
	PhaseLarge      = "copying large files"
	PhaseFinished   = "finished"
)

// ImportSource is where an import comes from. None of it is stored or logged.
type ImportSource struct{ URL, Username, Password string }

// Import is the status of one.
type Import struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	User  string `json:"user"`
	State string `json:"state"`
	Phase string `json:"phase"`
	// Done and Total are bytes of the phase. Total is zero if it is not known.
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
	// Absent is the number of LFS objects of old commits that the source does not have.
	Absent int       `json:"absent,omitempty"`
	Error  string    `json:"error,omitempty"`
	Time   time.Time `json:"time"` // of this status
}

// importing is an import that runs on this node.
type importing struct {
	exchange *Exchange
	name     Name
	source   source
	path     string // of its status, less the suffix

	mu     sync.Mutex
	status Import
}

func (d *Directory) importsOf(tenant string) string {
	return filepath.Join(d.StatePath(importsFolder), tenant)
}

// Permit fails if an import must end. It is asked while that runs, and a last time before the repository appears.
type Permit func(ctx context.Context, last bool) error

// StartImport begins to copy a repository, which appears whole or not at all.
func (x *Exchange) StartImport(ctx context.Context, name Name, from ImportSource, user string, allowed Permit) (Import, error) {
	d := x.dir
	if err := CheckName("repository", name.Repo); err != nil {
		return Import{}, err
	}
	if err := d.checkFree(name.home()); err != nil {
		return Import{}, err
	}
	source, err := x.openSource(ctx, from)
	if err != nil {
		return Import{}, err
	}
	if err := errors.Join(d.CreateTenant(name.Tenant), disk.Mkdir(d.importsOf(name.Tenant))); err != nil {
		return Import{}, err
	}
	others, err := x.Imports(name.Tenant)
	if err != nil {
		return Import{}, err
	}
	if len(slices.DeleteFunc(others, func(other Import) bool { return other.State != ImportRunning })) >= maxRunningImports {
		return Import{}, Errorf(ErrBusy, "A tenant can have at most %d imports running. Wait for one to end.", maxRunningImports)
	}
	status := Import{ID: newID(), Name: name.Repo, User: user, State: ImportRunning, Phase: PhaseWaiting, Time: d.Now()}
	im := &importing{exchange: x, name: name, source: source, path: filepath.Join(d.importsOf(name.Tenant), status.ID), status: status}
	if err := im.write(status); err != nil {
		return Import{}, err
	}
	if !d.spawn(func() { im.run(allowed) }) {
		return Import{}, Errorf(ErrBusy, "This node is stopping. Try again.")
	}
	return status, nil
}

const nodeStopped = "The node that ran the import has stopped. Unless the repository is there, which means that it is whole, start the import again."

var errCancelled = Errorf(ErrConflict, "The import was cancelled.")

func (im *importing) run(allowed Permit) {
	d := im.exchange.dir
	defer im.source.close()
	im.record(TopicImportStart, im.snapshot())
	ctx, stop := context.WithTimeoutCause(d.closing, longestImport, Errorf(ErrTooLarge, "The import took over %d hours. Copy the repository into the git directory instead.", longestImport/time.Hour))
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	var reporting sync.WaitGroup
	reporting.Go(func() { im.report(ctx, cancel, allowed) })
	err := im.copy(ctx, allowed)
	switch {
	case err == nil:
	case d.closing.Err() != nil:
		err = Errorf(ErrBusy, nodeStopped)
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	}
	cancel(nil)
	reporting.Wait()
	status, topic := im.snapshot(), TopicImportDone
	if err == nil {
		status.State, status.Phase = ImportDone, PhaseFinished
	} else {
		explained := Explain(err)
		status.State, status.Error, topic = ImportFailed, explained.Text, TopicImportFail
		d.log.Warn("import failed", "repo", im.name, "error", explained.Text, "cause", explained.Cause)
	}
	if err := errors.Join(im.write(status), disk.SyncDir(filepath.Dir(im.path)), disk.Remove(im.path+cancelSuffix)); err != nil {
		d.log.Warn("cannot record the end of an import", "repo", im.name, "error", err)
	}
	im.record(topic, status)
}

func (im *importing) record(topic string, status Import) {
	d := im.exchange.dir
	status.Time = d.Now()
	d.Record(d.closing, im.name.Tenant, topic, status.User, status)
}

func (im *importing) copy(ctx context.Context, allowed Permit) error {
	x, d := im.exchange, im.exchange.dir
	leave, err := x.importing.Acquire(ctx, im.name.Tenant, 1)
	if err != nil {
		return err
	}
	defer leave()
	scratch := d.scratchPath()
	defer disk.Discard(scratch)
	if err := im.build(ctx, scratch); err != nil {
		return err
	}
	if im.cancelled() {
		return errCancelled
	}
	if err := allowed(ctx, true); err != nil {
		return err
	}
	if err := d.placeImport(ctx, scratch, im.name); err != nil {
		return err
	}
	// The repository is there. If this fails, the first request completes its journal.
	if s, err := d.afterMove(context.WithoutCancel(ctx), im.name.home()); err == nil {
		_ = s.introduce(context.WithoutCancel(ctx), im.snapshot().User) // whoever follows the repository makes up for a failure
		d.announce(im.name, s.Segment())
	}
	return nil
}

func (im *importing) cancelled() bool { return disk.Listed(im.path+cancelSuffix) == nil }

// report keeps the status file fresh, and looks for a reason to stop.
func (im *importing) report(ctx context.Context, cancel context.CancelCauseFunc, allowed Permit) {
	written, at := im.snapshot(), time.Now()
	for Sleep(ctx, importTick) {
		if im.cancelled() {
			cancel(errCancelled)
		} else if err := allowed(ctx, false); err != nil {
			cancel(err)
		} else if status := im.snapshot(); (status != written || time.Since(at) > importPulse) && im.write(status) == nil {
			written, at = status, time.Now()
		}
	}
}

func (im *importing) write(status Import) error {
	d := im.exchange.dir
	status.Time = d.Now()
	data, err := json.Marshal(status)
	if err != nil {
		return err
	}
	scratch := d.scratchPath()
	if err = disk.Write(scratch, data); err == nil {
		err = disk.Rename(scratch, im.path+statusSuffix)
	}
	return err
}

func (im *importing) update(change func(*Import)) {
	im.mu.Lock()
	defer im.mu.Unlock()
	change(&im.status)
}

func (im *importing) snapshot() (status Import) {
	im.update(func(now *Import) { status = *now })
	return status
}

func (im *importing) enter(phase string, total int64) {
	im.update(func(status *Import) { status.Phase, status.Done, status.Total = phase, 0, total })
}

// counted returns a reader whose bytes are the import's progress.
func (im *importing) counted(ctx context.Context, from io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		n, err := from.Read(p)
		im.update(func(status *Import) { status.Done += int64(n) })
		return n, err
	})
}
