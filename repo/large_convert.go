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
	content *Content // if the blob came with the save
	tracked bool
}

type conversions []conversion

func (conversions) Error() string { return "files have to be converted" }

// arrival is something that a change put at a place.
type arrival struct {
	to      []string
	content *Content // of a put; otherwise it is
	entry   object.Entry
	from    []string
	commit  ObjectID // whose attributes applied there
}

// arrive notes a change for conform.
func (d *draft) arrive(p place, a arrival) {
	a.to = p.names()
	d.arrivals = append(d.arrivals, a)
}

func (p place) names() []string {
	names := make([]string, len(p))
	for i, s := range p {
		names[i] = s.entry.Name
	}
	return names
}

// converted returns what an earlier plan of the job asked a blob to be turned into, or nil.
func (d *draft) converted(p place, id ObjectID) *Content {
	if j := d.turn.job; j != nil && j.converted != nil {
		return j.converted[placed{p.path(), id}]
	}
	return nil
}

// conformer finds the files of a save that are in the wrong form for their names.
type conformer struct {
	*draft
	contents map[ObjectID]*Content
	pointers map[ObjectID]bool // blobs that came from a tracked name
	wrong    map[string]conversion
	places   map[string][]string
	visited  int
}

// conform returns the save's tree with a pointer at each tracked name that it has filled, and real bytes at the others.
func (d *draft) conform(tree ObjectID) (ObjectID, error) {
	c := conformer{draft: d, contents: map[ObjectID]*Content{}, pointers: map[ObjectID]bool{}, wrong: map[string]conversion{}, places: map[string][]string{}}
	for _, a := range d.arrivals {
		if err := c.noteSource(a); err != nil {
			return tree, err
		}
	}
	for _, a := range d.arrivals {
		in, err := trackerAt(d.turn.objects, tree, parentOf(a.to))
		if err == nil {
			err = in.walk(in.tree.Find(a.to[len(a.to)-1]), c.check)
		}
		if err != nil {
			return tree, err
		}
	}
	if len(c.wrong) == 0 {
		return tree, nil
	}
	var needed conversions
	for path, file := range c.wrong {
		p, err := d.root.locate(d.turn.objects, c.places[path])
		if err != nil {
			return tree, err
		}
		if content := d.converted(p, file.id); content == nil {
			needed = append(needed, file)
		} else {
			d.add(content)
			p.set(p.last().entry.Mode, content.id)
		}
	}
	if needed != nil {
		return tree, needed
	}
	return d.root.write(d.turn.objects), nil
}

// isFile also bounds the walks, which copies of a folder into itself would make endless.
func (c *conformer) isFile(e object.Entry) (bool, error) {
	if c.visited++; c.visited > 8*maxChangedFiles {
		return false, errTooManyFiles()
	}
	return e.Exists() && typeOf(e.Mode) == File && e.ID != object.EmptyBlob, nil
}

func (c *conformer) noteSource(a arrival) error {
	if a.content != nil {
		if known := c.contents[a.content.id]; known == nil || known.large == nil {
			c.contents[a.content.id] = a.content
		}
		return nil
	}
	root, err := rootOf(c.turn.objects, a.commit)
	if err != nil {
		return err
	}
	in, err := trackerAt(c.turn.objects, root.ID, parentOf(a.from))
	if err != nil {
		return err
	}
	return in.walk(a.entry, func(in tracker, e object.Entry) error {
		file, err := c.isFile(e)
		if file && in.tracks(e.Name) {
			c.pointers[e.ID] = true
		}
		return err
	})
}

func (c *conformer) check(in tracker, e object.Entry) error {
	if file, err := c.isFile(e); !file {
		return err
	}
	content, tracked := c.contents[e.ID], in.tracks(e.Name)
	var wrong bool
	switch {
	case content != nil && content.pointer:
		wrong = !tracked
	case content != nil && (tracked || content.large != nil):
		wrong = true // even a pointer is not right until its object is known to be stored
	case tracked || c.pointers[e.ID]:
		_, isPointer, err := pointerIn(c.turn.objects, e.ID)
		if wrong = isPointer != tracked; err != nil {
			return err
		}
	}
	if wrong {
		names := in.pathOf(e.Name)
		path := showPath(names)
		c.wrong[path], c.places[path] = conversion{placed{path, e.ID}, content, tracked}, names
	}
	return nil
}

// submit returns when the job is on disk, has failed, or has run out of time.
func (r *Repo) submit(ctx context.Context, j *job) error {
	for range maxConversionRounds {
		err := r.enqueue(ctx, j)
		needed, ok := errors.AsType[conversions](err)
		if !ok {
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
			if c := contents[i]; err == nil && c.blob != nil && held.Add(int64(len(c.blob.Data))) > maxSaveBytes {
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

// source returns the bytes that a file stands for.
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
		p, err = c.large.Pointer(), r.Keep(c)
	}
	if err != nil {
		return nil, err
	}
	pointer := Bytes(p.Text())
	pointer.pointer = true
	return pointer, nil
}

// toBlob returns the real bytes of a pointer, for git to keep.
func (r *Repo) toBlob(ctx context.Context, file conversion) (*Content, error) {
	var from io.ReadCloser
	var p lfs.Pointer
	var err error
	if c := file.content; c != nil && c.large != nil {
		from, p = c.large.Open(), c.large.Pointer()
	} else {
		if c != nil {
			p, _ = lfs.ParsePointer(c.blob.Data)
		} else if p, _, err = pointerIn(r.objects.NewBatch(), file.id); err != nil {
			return nil, err
		}
		if from, err = r.openPointed(file.path, p); err != nil {
			return nil, err
		}
	}
	defer from.Close()
	return r.dir.receive(interruptible{ctx, from}, p.Size)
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
