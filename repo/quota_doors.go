package repo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/tally"
)

// forecast refuses early, by a question to the tenant's contents, what the turn would refuse.
// The answer is the bytes that are sure to be new, and at most a given number.
func (r *Repo) forecast(most int64, ask question) error {
	terms := r.terms()
	if terms.MaxRetainedBytes == 0 || most <= 0 {
		return nil
	}
	a := r.account()
	if s := r.Latest(); s != nil && a.spendable(s.state.Quota.Allowance, terms) >= most {
		return nil
	}
	ctx, cancel := context.WithTimeout(r.dir.closing, Deadline)
	defer cancel()
	c, err := a.count(ctx, ask)
	if err == nil && c.asked > 0 && c.asked > terms.MaxRetainedBytes-c.total {
		return errOverQuota(terms, c.total, c.asked)
	}
	return err
}

// CheckFile refuses a file that is too large for Cairn or for the tenant.
func (r *Repo) CheckFile(size int64) error { return cmp.Or(CheckSize(size), r.terms().checkFile(size)) }

// MayTake refuses a file by its size alone: one over a limit, or one for which the tenant
// has no room and which it cannot have already. A size of -1 is unknown.
func (r *Repo) MayTake(size int64) error {
	if err := r.CheckFile(size); err != nil || size <= maxPlainPointer {
		return err
	}
	return r.forecast(size, func(_ context.Context, s reckoning, _ int64) (int64, error) {
		if s.set.HasSize(size, false) || s.set.HasSize(size, true) {
			return 0, nil
		}
		return size, nil
	})
}

// MayTakeLarge is MayTake for objects that are to come together.
func (r *Repo) MayTakeLarge(objects ...lfs.Pointer) error {
	var b bill
	for _, p := range objects {
		b.add(largeContent(p))
	}
	return r.mayTakeAll(b)
}

// MayStart refuses the first save of a repository that is yet to be made. It judges only content that is in memory.
func (d *Directory) MayStart(name Name, first Save) error {
	var b bill
	for _, change := range first.Changes {
		if c := change.Content; c != nil {
			b.add(tally.Content{Size: c.memory(), ID: c.id})
		}
	}
	return (&Repo{dir: d, name: name}).mayTakeAll(b)
}

func (r *Repo) mayTakeAll(b bill) error {
	if terms := r.terms(); !terms.limited() {
		return nil
	} else if err := b.checkFiles(terms); err != nil {
		return err
	}
	return r.forecast(b.bytes, b.cost)
}

// admit returns a file's bytes as they arrive, up to where the tenant's ceilings are sure to refuse it.
func (r *Repo) admit(from io.Reader, size int64) (io.Reader, error) {
	terms := r.terms()
	if size >= 0 || !terms.limited() {
		return from, r.MayTake(size)
	}
	var read int64
	most := terms.MaxRetainedBytes
	return readerFunc(func(p []byte) (int, error) {
		n, err := from.Read(p)
		read += int64(n)
		refusal := terms.checkFile(read)
		if refusal == nil && most > 0 && read > max(most, maxPlainPointer) {
			// Only a tenant that is over its ceiling can have such a file already.
			if most, refusal = r.dir.Retained(r.dir.closing, r.name.Owner()); refusal == nil && read > most {
				refusal = errOverQuota(terms, most, read)
			}
		}
		if refusal != nil {
			return 0, refusal
		}
		return n, err
	}), nil
}

// admitLarge is admit for content whose hash is known.
func (r *Repo) admitLarge(p lfs.Pointer, from io.Reader) (io.Reader, error) {
	switch err := CheckSize(p.Size); {
	case err != nil || r.home == "": // an import is judged as a whole
		return from, err
	case p.Size < 0:
		return r.admit(from, p.Size)
	}
	return from, r.MayTakeLarge(p)
}

// withConversions is the failure of a plan that needs conversions, under a ceiling.
type withConversions struct {
	conversions
	rest bill
}

func (w withConversions) Unwrap() error { return w.conversions }

// foresee adds to a need for conversions the rest of what the save brings.
func (d *draft) foresee(err error) error {
	needed, ok := errors.AsType[conversions](err)
	if !ok || !d.turn.repo.terms().limited() {
		return err
	}
	staying := map[ObjectID]int{} // the names under which a content keeps its form
	for _, a := range d.arrivals {
		if a.content != nil {
			staying[a.content.id]++
		}
	}
	for _, file := range needed {
		staying[file.id]--
	}
	w := withConversions{conversions: needed}
	for c := range d.turn.billFor(d.uploads).contents {
		if names, put := staying[c.ID]; !put || names > 0 {
			w.rest.add(c)
		}
	}
	return w
}

// mayConvert refuses a save that does not fit as a whole, before the first of its large files is kept.
func (r *Repo) mayConvert(ctx context.Context, planned error) error {
	w, ok := errors.AsType[withConversions](planned)
	if !ok {
		return nil
	}
	for _, file := range w.conversions {
		c, err := r.convertedContent(ctx, file)
		if err != nil {
			return err
		}
		w.rest.add(c)
	}
	return r.mayTakeAll(w.rest)
}

// convertedContent works out what a conversion will add. Only content that changes its form has to be read for that.
func (r *Repo) convertedContent(ctx context.Context, file conversion) (tally.Content, error) {
	sent := file.content != nil && file.content.large != nil
	if sent && file.tracked && file.content.large.Size() > lfs.MaxPointer {
		return largeContent(file.content.large.Pointer()), nil
	}
	from, size, err := r.source(file)
	if err != nil {
		return tally.Content{}, err
	}
	defer from.Close()
	start, err := io.ReadAll(io.LimitReader(from, min(size, lfs.MaxPointer+1)))
	if err != nil {
		return tally.Content{}, err
	}
	content := io.MultiReader(bytes.NewReader(start), from)
	switch p, isPointer := lfs.ParsePointer(start); {
	case file.tracked && isPointer:
		return tally.Content{}, nil
	case !file.tracked && !sent:
		pointed, err := r.openConverted(file, p)
		if err != nil {
			return tally.Content{}, err
		}
		defer pointed.Close()
		content, size = pointed, p.Size
	}
	return hashAs(ctx, content, size, file.tracked)
}
