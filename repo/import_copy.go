package repo

import (
	"context"
	"errors"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/refs"
	"github.com/cairnrepo/cairn/repo/wire"
)

const (
	maxImportedRefs = 200_000
	largePerBatch   = 100 // as many as git lfs asks for
	largeAtOnce     = 4
)

// source is a repository to import. Its errors are fit to show.
type source interface {
	list(ctx context.Context) (wire.Listing, error)
	// pack passes on a pack of all that was listed.
	pack(ctx context.Context, use func(io.Reader) error) error
	// locate finds LFS objects. It, or an opener, may fail with errAbsent.
	locate(ctx context.Context, wanted []lfs.Pointer) (map[lfs.OID]opener, error)
	close()
}

type opener func(context.Context) (io.ReadCloser, error)

func isBranchOrTag(name string) bool {
	return strings.HasPrefix(name, refs.Heads) || strings.HasPrefix(name, refs.Tags)
}

func (x *Exchange) openSource(ctx context.Context, from ImportSource) (source, error) {
	address := strings.TrimSpace(from.URL)
	if filepath.IsAbs(address) {
		return x.openLocal(address)
	}
	switch u, err := url.Parse(address); {
	case err != nil: // its text would quote the credentials
	case u.Scheme == "http" || u.Scheme == "https":
		return x.openRemote(ctx, u, from)
	case u.Scheme == "file" && u.Host == "":
		return x.openLocal(u.Path)
	}
	return nil, Errorf(ErrInvalid, "Give the http or https URL that git clone takes, or the absolute path of a folder on the server. For a source that has only ssh or git://, clone it yourself and push to a new repository.")
}

// checkListing returns the state that a source's refs make, unless git could not keep them.
func checkListing(l wire.Listing) (*journal.State, error) {
	switch {
	case len(l.Shallow) > 0:
		return nil, errIncomplete()
	case len(l.Refs) > maxImportedRefs:
		return nil, Errorf(ErrTooLarge, "An import can have at most %d branches and tags.", maxImportedRefs)
	}
	state := journal.NewState()
	for _, ref := range l.Refs {
		if !refs.Valid(ref.Name) || len(ref.Name) > maxPath || ref.ID.IsZero() || clashingRef(state, ref.Name) != "" {
			return nil, Errorf(ErrInvalid, "The source has a branch or tag whose name Cairn cannot keep: %.200q. Rename it there.", ref.Name)
		}
		state.SetRef(ref.Name, journal.Ref{ID: journal.ID(ref.ID)})
	}
	if branch, ok := strings.CutPrefix(l.Head, refs.Heads); ok && refs.Valid(l.Head) {
		state.Layout.Branch = branch
	}
	return state, nil
}

// build makes the whole repository, flushed, in a scratch folder.
func (im *importing) build(ctx context.Context, path string) error {
	x := im.exchange
	im.enter(PhaseConnecting, 0)
	listing, err := im.source.list(ctx)
	if err != nil {
		return err
	}
	state, err := checkListing(listing)
	if err != nil {
		return err
	}
	if err := makeBare(path, defaultBranch(state)); err != nil || len(listing.Refs) == 0 {
		return err
	}
	r := x.dir.unplaced(im.name, path)
	defer r.objects.Close()
	var q quarantine
	defer q.discard()
	im.enter(PhaseReceiving, 0)
	if err := im.source.pack(ctx, func(pack io.Reader) error { return x.spool(&q, im.counted(ctx, pack)) }); err != nil {
		return err
	}
	im.enter(PhaseChecking, 0)
	if err := x.index(ctx, &q, x.view(path, wire.Listing{}), true); err != nil {
		return err
	}
	if q.objects == 0 {
		return errIncomplete()
	}
	if err := r.mayImport(ctx, &q, listing.Refs); err != nil {
		return err
	}
	if err := errors.Join(r.placePack(q.stagedPack), disk.SyncDir(r.objects.PackDir())); err != nil {
		return err
	}
	history := newStudy(ctx, r.objects, q.objects, nil)
	pointers, trees, err := examineImport(history, listing.Refs, tip(state, defaultBranch(state)))
	if errors.Is(err, object.ErrMissing) {
		return errIncomplete()
	} else if err != nil {
		return err
	}
	if len(pointers) > 0 {
		if err := im.copyLarge(ctx, r, pointers, history, trees); err != nil {
			return err
		}
	}
	return errors.Join(disk.Write(filepath.Join(path, "packed-refs"), listing.PackedRefs()), disk.SyncDir(path))
}

// examineImport checks that a history is whole. It returns its LFS pointers, and the tree of each branch.
func examineImport(history *study, all []wire.Ref, head ObjectID) (pointers []lfs.Pointer, trees []ObjectID, err error) {
	var tips []ObjectID
	for _, ref := range all {
		if tips = append(tips, ref.ID); strings.HasPrefix(ref.Name, refs.Heads) {
			commit, err := history.Commit(ref.ID)
			if err != nil {
				return nil, nil, err
			}
			trees = append(trees, commit.Tree)
		}
	}
	root, err := rootOf(history, head)
	if err == nil {
		_, err = history.countChanged(ObjectID{}, root.ID)
	}
	if err != nil {
		return nil, nil, err
	}
	seen := map[lfs.OID]bool{}
	err = history.complete(tips, nil, func(file pointed) error {
		if !seen[file.OID] {
			seen[file.OID], pointers = true, append(pointers, file.Pointer)
		}
		return nil
	})
	return pointers, trees, err
}

// copyLarge copies every LFS object that the source has. Old versions that it
// has lost are counted, but the files that its branches have now must be there.
func (im *importing) copyLarge(ctx context.Context, r *Repo, pointers []lfs.Pointer, history *study, trees []ObjectID) error {
	var total int64
	for _, p := range pointers {
		total += min(p.Size, MaxFileSize)
	}
	im.enter(PhaseLarge, total)
	if err := disk.Mkdir(filepath.Join(r.path, "cairn")); err != nil {
		return err
	}
	var absent sync.Map
	var cost int64
	for batch := range slices.Chunk(pointers, largePerBatch) {
		found, err := im.source.locate(ctx, batch)
		if err != nil && !errors.Is(err, errAbsent) {
			return err
		}
		if err := r.mayImportLarge(&cost, batch, found); err != nil {
			return err
		}
		copies, ctx := errgroup.WithContext(ctx)
		copies.SetLimit(largeAtOnce)
		for _, p := range batch {
			copies.Go(func() error {
				err := im.copyObject(ctx, r, p, found[p.OID])
				if errors.Is(err, errAbsent) {
					absent.Store(p.OID, true)
					im.update(func(status *Import) {
						status.Absent, status.Total = status.Absent+1, status.Total-min(p.Size, MaxFileSize)
					})
					return nil
				}
				return err
			})
		}
		if err := copies.Wait(); err != nil {
			return err
		}
	}
	if im.snapshot().Absent == 0 {
		return nil
	}
	return history.complete(trees, nil, func(file pointed) error {
		if _, lacking := absent.Load(file.OID); !lacking {
			return nil
		}
		if tracked, err := history.tracked(file); !tracked {
			return err
		}
		return Errorf(ErrInvalid, "The source lacks the content of %.200q (LFS object %s). Send it there with git lfs push --all, or delete the file from its branches.", object.Show(file.path), file.OID)
	})
}

func (im *importing) copyObject(ctx context.Context, r *Repo, p lfs.Pointer, open opener) error {
	if open == nil {
		return errAbsent
	}
	content, err := open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	if err = r.PutLarge(p, im.counted(ctx, content)); errors.Is(err, ErrInvalid) {
		return Errorf(ErrInvalid, "The LFS object %s broke off, or is damaged at the source. Try again.", p.OID)
	}
	return err
}
