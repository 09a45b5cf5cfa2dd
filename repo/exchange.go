package repo

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/cores"
	"github.com/cairnrepo/cairn/repo/fair"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/outbound"
	"github.com/cairnrepo/cairn/repo/refs"
	"github.com/cairnrepo/cairn/repo/stock"
	"github.com/cairnrepo/cairn/repo/wire"
)

// DefaultMaxPack is the size of the largest push or import, unless an operator sets another.
const DefaultMaxPack = 32 << 30

// MaxFetchRequest has room for some 600,000 objects or commits by name.
const MaxFetchRequest = 32 << 20

const placePatience = 45 * time.Second

// ExchangeOptions are a node's settings for an Exchange.
type ExchangeOptions struct {
	// Local is a folder on local disk that is the Exchange's alone.
	Local   string
	MaxPack int64
	// Guard and ImportFolders say what an import may reach beside public addresses.
	Guard         outbound.Guard
	ImportFolders []string
}

// Exchange trades packs with other gits: it serves fetches, takes pushes, and imports.
type Exchange struct {
	ExchangeOptions
	dir *Directory
	// Each place is one stock git. A fetch keeps its place while a slow client reads.
	fetching, checking, importing *fair.Pool
}

// NewExchange returns the node's one Exchange.
func NewExchange(dir *Directory, opts ExchangeOptions) (*Exchange, error) {
	local, err := filepath.Abs(opts.Local)
	if err != nil {
		return nil, err
	}
	opts.Local, opts.MaxPack = local, cmp.Or(opts.MaxPack, DefaultMaxPack)
	n := int64(cores.Count)
	return &Exchange{
		ExchangeOptions: opts, dir: dir,
		fetching: newPlaces(max(16, 4*n)), checking: newPlaces(max(4, n)), importing: newPlaces(importsAtOnce),
	}, os.RemoveAll(local)
}

// newPlaces lets a tenant have a number of places, and keeps half as many again for the others.
func newPlaces(each int64) *fair.Pool { return fair.NewPool(each+each/2, each) }

// enter waits for one of a limited number of places.
func enter(ctx context.Context, places *fair.Pool, tenant string) (leave func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, placePatience)
	defer cancel()
	if leave, err = places.Acquire(ctx, tenant, 1); err != nil {
		return nil, Errorf(ErrBusy, "This node is busy with other clones and pushes. Try again shortly.")
	}
	return leave, nil
}

// Listing returns the branches and tags. With peel, it follows each annotated tag.
func (s *Snapshot) Listing(peel bool) (wire.Listing, error) {
	l := wire.Listing{Head: refs.Heads + s.DefaultBranch(), Refs: make([]wire.Ref, 0, s.state.Refs.Len())}
	shallow, err := s.repo.objects.Shallow()
	l.Shallow = strings.Fields(string(shallow))
	s.state.Refs.Scan(func(name string, stored journal.Ref) bool {
		ref := wire.Ref{Name: name, ID: ObjectID(stored.ID)}
		if peel && strings.HasPrefix(name, refs.Tags) {
			switch target, targetErr := s.repo.objects.Target(ref.ID); {
			case errors.Is(targetErr, object.ErrMissing): // as git does, so that one broken tag stops no clone
				return true
			case targetErr != nil:
				err = targetErr
			case target.ID != ref.ID:
				ref.Peeled = target.ID
			}
		}
		l.Refs = append(l.Refs, ref)
		return err == nil
	})
	return l, err
}

func (x *Exchange) view(repository string, l wire.Listing) stock.View {
	return stock.View{Local: x.Local, Objects: filepath.Join(repository, "objects"), Listing: l}
}

// Fetch answers one request of a clone or fetch, in a version of git's protocol.
// If git refuses the request, it has said why in the answer where it could.
func (x *Exchange) Fetch(ctx context.Context, s *Snapshot, version int, from io.Reader, answer io.Writer) error {
	// Git answers while it reads, and HTTP/1 cannot do both at once.
	request, err := io.ReadAll(io.LimitReader(from, MaxFetchRequest+1))
	switch {
	case err != nil:
		return Errorf(ErrInvalid, "The request broke off. Fetch again.")
	case len(request) > MaxFetchRequest:
		return Errorf(ErrTooLarge, "A fetch can name at most %d MiB of refs and objects. Fetch fewer at a time.", MaxFetchRequest>>20)
	}
	var query *wire.RefQuery
	if version == 2 {
		if query, err = wire.ParseRefQuery(request); err != nil {
			return errNotGit()
		}
	}
	listing, err := s.Listing(query != nil && query.Peel)
	if err != nil {
		return err
	}
	if query != nil {
		_, err := answer.Write(query.Answer(listing))
		return err
	}
	leave, err := enter(ctx, x.fetching, s.repo.Name().Tenant)
	if err != nil {
		return err
	}
	defer leave()
	err = x.view(s.repo.path, listing).UploadPack(ctx, version, request, answer)
	if _, refused := errors.AsType[*stock.Failure](err); refused {
		if ctx.Err() == nil {
			x.dir.log.Warn("git ended a fetch", "repo", s.repo.name, "error", err)
		}
		return errNotGit()
	}
	return explainGit(err)
}

func errNotGit() error {
	return Errorf(ErrInvalid, "The request is not one that git's smart HTTP protocol allows. Use git 2.0 or later.")
}

func explainGit(err error) error {
	if errors.Is(err, stock.ErrNoGit) {
		return Errorf(ErrUnavailable, "Clones, pushes and imports need git on the node's PATH. Ask an operator to install it.")
	}
	return err
}
