package repo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/fence"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/refs"
)

// Snapshot returns a repository as it is now.
func (d *Directory) Snapshot(ctx context.Context, name Name) (*Snapshot, error) {
	switch {
	case name == Control:
		return d.snapshotAt(ctx, controlHome)
	case !servable(name.Tenant) || !servable(name.Repo):
		return nil, noRepo(name)
	}
	return d.snapshotAt(ctx, name.home())
}

var controlHome = Control.home()

// NotFound is the error for a repository that is not there, or must seem not to be.
func (n Name) NotFound() error { return noRepo(n) }

func noRepo(name Name) error {
	return Errorf(ErrNotFound, "There is no repository %.200q. It may have been renamed or deleted.", name)
}

func (d *Directory) snapshotAt(ctx context.Context, home string) (*Snapshot, error) {
	return d.openAt(home, func(r *Repo) (*Snapshot, error) { return r.Snapshot(ctx) })
}

func (d *Directory) openAt(home string, look func(*Repo) (*Snapshot, error)) (*Snapshot, error) {
	// A handle whose repository has left gives way to one for whatever is there now.
	for range 3 {
		r, err := d.handle(home)
		if err != nil {
			return nil, err
		}
		if s, err := look(r); !errors.Is(err, ErrNotFound) {
			return s, err
		}
	}
	return nil, noRepo(nameAt(home))
}

func (d *Directory) handle(home string) (*Repo, error) {
	if r := d.held(home); r != nil {
		return r, nil
	}
	if err := d.checkRepository(home); err != nil {
		return nil, err
	}
	path := filepath.Join(d.root, home)
	inode := disk.Inode(path)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.wake(home) == nil {
		d.repos[home] = &Repo{
			dir: d, home: home, name: nameAt(home), path: path, inode: inode, refs: refs.Folder(path),
			objects: object.NewStore(filepath.Join(path, "objects"), d.cache),
			looks:   looks{checking: make(chan struct{}, 1)}, gone: make(chan struct{}),
			writer: writer{stage: fence.New(filepath.Join(path, "cairn", "stage")), suspect: true},
		}
	}
	return d.repos[home], nil
}

// forget ends a handle whose repository is no longer at its path.
func (d *Directory) forget(r *Repo) {
	d.mu.Lock()
	current := d.wake(r.home) == r
	if current {
		delete(d.repos, r.home)
		close(r.gone)
	}
	d.mu.Unlock()
	r.objects.Close()
}

// checkRepository makes sure that home is, at this moment and by exactly that
// name, a real folder with a repository in a format that Cairn reads.
func (d *Directory) checkRepository(home string) error {
	name, path := nameAt(home), filepath.Join(d.root, home)
	if name.Tenant != stateFolder {
		if ok, err := d.HasTenant(name.Tenant); !ok {
			return cmp.Or(err, noRepo(name))
		}
	}
	if found, err := disk.IsFolder(path); !found {
		return cmp.Or(err, noRepo(name))
	}
	if isPurged(home) { // it has only a journal
		return nil
	}
	text, err := disk.ReadFresh(filepath.Join(path, "config"))
	if err == nil || disk.Gone(err) {
		err = errors.Join(disk.Listed(filepath.Join(path, "HEAD")), disk.Listed(filepath.Join(path, "objects")))
	}
	if disk.Gone(err) {
		return Errorf(ErrNotFound, "%q is not a bare git repository, or is still being copied in. Make one with git clone --bare.", name)
	}
	if err != nil {
		return err
	}
	// Git's syntax is wider than this parser's; the extensions come early in the file.
	settings := config.New()
	_ = config.NewDecoder(bytes.NewReader(text)).Decode(settings)
	for key, known := range map[string]string{"objectformat": "sha1", "refstorage": "files"} {
		if value := settings.Section("extensions").Option(key); value != "" && value != known {
			return Errorf(ErrConflict, "%q has extensions.%s = %s, and Cairn reads only %s. Convert it with git.", name, key, value, known)
		}
	}
	return nil
}

func (r *Repo) journalsPath() string { return filepath.Join(r.path, "cairn", "journal") }

// findJournal loads the journal that the repository's folder has. It returns no state if there is none.
func (r *Repo) findJournal() (j journal.Journal, state *journal.State, err error) {
	for _, dir := range []string{filepath.Dir(r.journalsPath()), r.journalsPath()} {
		if err := disk.Listed(dir); disk.Gone(err) {
			return "", nil, nil
		} else if err != nil {
			return "", nil, err
		}
	}
	// A copy that is still arriving can add its journal to the one that it was given here. That one is newer.
	epochs, err := r.epochs()
	for _, epoch := range slices.Backward(epochs) {
		j = journal.Journal(filepath.Join(r.journalsPath(), epoch))
		if state, err = j.Load(); errors.Is(err, journal.ErrGone) {
			return "", nil, nil
		}
		if err != nil || r.owns(state) || arriving(state, r.home) {
			break
		}
	}
	return j, state, err
}

// adopt returns, under the lock, the journal of a repository that may be new
// here: just made, moved by Cairn, or copied in with or without a journal.
func (r *Repo) adopt() (journal.Journal, *journal.State, error) {
	if err := r.dir.checkRepository(r.home); err != nil {
		return "", nil, err
	}
	j, state, err := r.findJournal()
	if err != nil || state != nil && (r.owns(state) || arriving(state, r.home)) {
		return j, state, err
	}
	start := &journal.Record{Identity: &journal.Identity{ID: newID(), Home: r.home}}
	if state != nil { // it is the original's
		start.Notes = state.AllNotes()
		if err := r.stage.Remove(r.journalsPath()); err != nil {
			return "", nil, err
		}
	}
	first, err := journal.Encode(start)
	if err != nil {
		return "", nil, err
	}
	staged, epoch := r.stage.Path(), newID()
	for _, step := range []func() error{
		func() error { return disk.MkdirScratch(staged) },
		func() error { return disk.MkdirScratch(filepath.Join(staged, epoch)) },
		func() error { return disk.Write(journal.Journal(filepath.Join(staged, epoch)).SegmentPath(1), first) },
		func() error { return errors.Join(disk.SyncDir(filepath.Join(staged, epoch)), disk.SyncDir(staged)) },
		func() error { return disk.Rename(staged, r.journalsPath()) },
		func() error { return disk.SyncDir(filepath.Dir(r.journalsPath())) },
	} {
		if err := step(); err != nil {
			return "", nil, err
		}
	}
	j = journal.Journal(filepath.Join(r.journalsPath(), epoch))
	state, err = j.Load()
	return j, state, err
}

// owns reports whether a journal is this repository's, and not that of one which it is a copy of. A purge writes nothing to it.
func (r *Repo) owns(state *journal.State) bool {
	return state.Identity.Home == r.home || isPurged(r.home)
}

// arriving reports whether Cairn has moved a repository to home, and its journal does not say so yet.
func arriving(state *journal.State, home string) bool {
	return state.Identity.Home != home && state.Identity.Move != nil && state.Identity.Move.To == home
}

// arrive records the end of a move.
func (t *turn) arrive() {
	identity := t.state.Identity
	move := identity.Move
	identity.Home = move.To
	t.setIdentity(identity)
	switch {
	case inTrash(move.To):
		t.emit(Event{Topic: TopicRepoDelete, Actor: move.Actor})
	case inTrash(move.From):
		t.emit(Event{Topic: TopicRepoRestore, Actor: move.Actor})
	default:
		t.emit(Event{Topic: TopicRepoRename, From: nameAt(move.From).Repo, Actor: move.Actor})
	}
}
