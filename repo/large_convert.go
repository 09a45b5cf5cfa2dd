package repo

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
)

// Whether a name is tracked is known only under the lock, once all of a save's
// changes are made, and converting a file takes too long for that. So a plan
// that finds files in the wrong form fails with conversions. submit carries
// them out, and the next plan uses the results.

const (
	maxConversionRounds = 5
	conversionsAtOnce   = 4
)

// placed is a blob at a path.
type placed struct {
	path string
	id   ObjectID
}

// conversion is a file that has to change its form.
type conversion struct {
	placed
	names   []string // of the path, as they are stored
	content *Content // if the blob came with the save
	tracked bool
}

type conversions []conversion

func (conversions) Error() string { return "files have to be converted" }

// submit returns when the job is on disk, has failed, or has run out of time.
func (r *Repo) submit(ctx context.Context, j *job) error {
	for range maxConversionRounds {
		err := r.enqueueFunded(ctx, j)
		needed, ok := errors.AsType[conversions](err)
		if !ok {
			return err
		}
		if err := r.mayConvert(ctx, err); err != nil {
			return err
		}
		contents, err := r.convertAll(ctx, needed)
		if j.converted == nil {
			j.converted = map[placed]*Content{}
		}
		for i, content := range contents {
			if j.converted[needed[i].placed] = content; content != nil {
				defer content.Close()
			}
		}
		if err != nil {
			return err
		}
	}
	return Errorf(ErrBusy, "Nothing was saved, because the files or their .gitattributes kept changing meanwhile. Try again.")
}

func (r *Repo) convertAll(ctx context.Context, needed conversions) ([]*Content, error) {
	slices.SortFunc(needed, func(a, b conversion) int { return strings.Compare(a.path, b.path) })
	contents := make([]*Content, len(needed))
	var held atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(conversionsAtOnce)
	for i := 0; i < len(needed) && ctx.Err() == nil; i++ {
		group.Go(func() (err error) {
			if needed[i].tracked {
				contents[i], err = r.toPointer(ctx, needed[i])
			} else {
				contents[i], err = r.toBlob(ctx, needed[i])
			}
			if err == nil && held.Add(contents[i].memory()) > maxSaveBytes {
				return errSaveTooLarge()
			}
			return err
		})
	}
	if err := group.Wait(); err != nil || !slices.Contains(contents, nil) {
		return contents, err
	}
	return contents, context.Cause(ctx)
}

// source returns a file's bytes: those that were sent, or else those in git.
func (r *Repo) source(file conversion) (io.ReadCloser, int64, error) {
	switch c := file.content; {
	case c == nil:
		return r.objects.OpenBlob(file.id)
	case c.large != nil:
		return c.large.Open(), c.large.Size(), nil
	case c.blob != nil:
		return io.NopCloser(bytes.NewReader(c.blob.Data)), int64(len(c.blob.Data)), nil
	default:
		return object.OpenBlobPack(c.path)
	}
}

// toPointer stores a file as an object. As with git lfs, one that is a pointer already stays that pointer.
func (r *Repo) toPointer(ctx context.Context, file conversion) (*Content, error) {
	from, size, err := r.source(file)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	start, err := io.ReadAll(io.LimitReader(from, min(size, lfs.MaxPointer+1)))
	if err != nil {
		return nil, err
	}
	p, isPointer := lfs.ParsePointer(start)
	c := file.content
	var staged *lfs.Staged
	switch {
	case isPointer:
		var has bool
		if has, err = r.HasLarge(p); err == nil && !has {
			err = Errorf(ErrInvalid, "What was sent for %.200q is a Git LFS pointer, and this repository lacks its content. Run git lfs pull where it came from, and send the real file.", file.path)
		}
	case c == nil || c.large == nil:
		if c, err = r.receiveBlocks(io.MultiReader(bytes.NewReader(start), interruptible{ctx, from})); err != nil {
			return nil, err
		}
		defer c.Close()
		fallthrough
	default:
		p = c.large.Pointer()
		staged, err = r.keepWithSave(c)
	}
	if err != nil {
		return nil, err
	}
	pointer := Bytes(p.Text())
	pointer.pointer, pointer.staged = true, staged
	return pointer, nil
}

// toBlob returns the real bytes of a pointer, for git to keep.
func (r *Repo) toBlob(ctx context.Context, file conversion) (*Content, error) {
	from, size, err := r.source(file)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	if file.content != nil && file.content.large != nil {
		return r.dir.receive(interruptible{ctx, from}, size)
	}
	text, err := io.ReadAll(from)
	if err != nil {
		return nil, err
	}
	p, _ := lfs.ParsePointer(text) // the plan has found it to be one
	content, err := r.openConverted(file, p)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return r.dir.receive(interruptible{ctx, content}, p.Size)
}

// openConverted returns the object of the pointer that a file holds, which the save itself may be bringing.
func (r *Repo) openConverted(file conversion, p lfs.Pointer) (io.ReadCloser, error) {
	if c := file.content; c != nil && c.staged != nil {
		return c.staged.Open()
	}
	return r.openPointed(file.path, p)
}

// interruptible is a reader that ends with a context.
type interruptible struct {
	ctx  context.Context
	from io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	if err := context.Cause(i.ctx); err != nil {
		return 0, err
	}
	return i.from.Read(p)
}
