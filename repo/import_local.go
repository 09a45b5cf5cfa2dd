package repo

import (
	"context"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/refs"
	"github.com/cairnrepo/cairn/repo/stock"
	"github.com/cairnrepo/cairn/repo/wire"
)

// localSource is a repository in a folder from which an operator allows imports.
type localSource struct {
	path string
	view stock.View
}

// liesIn reports whether a clean path is in a folder, by either of that folder's names.
func liesIn(path, folder string) bool {
	resolved, _ := filepath.EvalSymlinks(folder)
	return slices.ContainsFunc([]string{folder, resolved}, func(folder string) bool {
		relative, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(relative)
	})
}

func (x *Exchange) openLocal(path string) (*localSource, error) {
	// The git directory holds other tenants' repositories, and the accounts.
	allowed := func(path string) bool {
		return !liesIn(path, x.dir.root) && slices.ContainsFunc(x.ImportFolders, func(folder string) bool { return liesIn(path, folder) })
	}
	refusal := Errorf(ErrInvalid, "Cairn does not import from that folder. Give an http or https URL, or ask an operator for --allow-import-from.")
	if path = filepath.Clean(path); !allowed(path) { // before any look that could tell what is there
		return nil, refusal
	}
	for _, repository := range []string{filepath.Join(path, ".git"), path} {
		objects, err := filepath.EvalSymlinks(filepath.Join(repository, "objects"))
		switch {
		case err != nil:
		case !allowed(objects):
			return nil, refusal
		default:
			return &localSource{filepath.Dir(objects), x.view(filepath.Dir(objects), wire.Listing{})}, nil
		}
	}
	return nil, Errorf(ErrInvalid, "There is no git repository in that folder on the node. Check the path.")
}

func (*localSource) close() {}

func (l *localSource) list(context.Context) (wire.Listing, error) {
	folder := refs.Folder(l.path)
	all, refsErr := folder.All()
	head, err := folder.Head()
	if err := errors.Join(refsErr, err); err != nil {
		return wire.Listing{}, Errorf(ErrInvalid, "The source cannot be read (%s).", disk.Reason(err))
	}
	if head != "" {
		l.view.Head = refs.Heads + head
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		l.view.Refs = append(l.view.Refs, wire.Ref{Name: name, ID: all[name]})
	}
	return l.view.Listing, nil
}

func (l *localSource) pack(ctx context.Context, use func(io.Reader) error) error {
	offer := wire.Offer{Listing: l.view.Listing}
	answer, out := io.Pipe()
	defer answer.Close()
	go func() {
		err := l.view.UploadPack(ctx, 0, offer.Request(), out)
		if _, failed := errors.AsType[*stock.Failure](err); failed {
			err = errUnreadableSource
		}
		_ = out.CloseWithError(explainGit(err))
	}()
	pack, err := offer.Pack(answer)
	if _, refused := errors.AsType[wire.Refusal](err); refused {
		return errUnreadableSource
	} else if err != nil {
		return err
	}
	return use(pack)
}

var errUnreadableSource = Errorf(ErrInvalid, "Git cannot read the whole history of the source. Run git fsck there, and git fetch --unshallow if it is a shallow clone.")

func (l *localSource) locate(_ context.Context, wanted []lfs.Pointer) (map[lfs.OID]opener, error) {
	found := map[lfs.OID]opener{}
	for _, p := range wanted {
		found[p.OID] = func(context.Context) (io.ReadCloser, error) {
			content, _, err := lfs.Shelf{Repo: l.path}.Open(p.OID)
			if errors.Is(err, lfs.ErrMissing) {
				return nil, errAbsent
			}
			return content, err
		}
	}
	return found, nil
}
