package repo

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/tally"
)

// Git and LFS know the same bytes by different hashes. So where both have contents of one size, those of one
// form are read, once. Their holder then has each under both names, and a negative size that takes back the second.

// hashAs reads a content to find its name in a form.
func hashAs(ctx context.Context, from io.Reader, size int64, large bool) (tally.Content, error) {
	if large {
		sum := sha256.New()
		_, err := io.Copy(sum, interruptible{ctx, from})
		return largeContent(lfs.Pointer{OID: lfs.OID(sum.Sum(nil)), Size: size}), err
	}
	sum := plumbing.NewHasher(object.BlobKind, size)
	_, err := io.Copy(sum, interruptible{ctx, from})
	return tally.Content{Size: size, ID: sum.Sum()}, err
}

// readMark is a content of no size, which says that another has both its names.
func readMark(c tally.Content) tally.Content { return tally.Content{ID: c.ID, Large: c.Large} }

// stock is an inventory that is up to date, with the repositories in which its contents can be read.
type reckoning struct {
	*inventory
	holdings []holding
}

// matchTwins reads the large files that have the size of some content in git.
func (s reckoning) matchTwins(ctx context.Context) error {
	for size := range s.Unmatched {
		if all, err := s.rename(ctx, size, true); err != nil {
			return err
		} else if all {
			delete(s.Unmatched, size)
		}
	}
	return nil
}

// rename gives the contents of a size and a form their other names. It reports whether all were there to be read.
func (s reckoning) rename(ctx context.Context, size int64, large bool) (all bool, _ error) {
	all = true
	for _, held := range s.set.OfSize(size, large) {
		if s.set.Holds(held.By, readMark(held.Content)) {
			continue
		}
		from, err := s.open(held)
		var other tally.Content
		if err == nil {
			other, err = hashAs(ctx, from, size, !large)
			err = errors.Join(err, from.Close())
		}
		switch second := held.Content; {
		case err == nil:
			if !large {
				second = other
			}
			second.Size = -size
			for _, c := range []tally.Content{other, second, readMark(other), readMark(held.Content)} {
				s.set.Add(held.By, c)
			}
			s.unsaved += 1 + int(size>>20)
		case isLost(err): // it has no twin until it is mended
		case disk.Gone(err) || errors.Is(err, lfs.ErrMissing):
			all = false
		default:
			return false, err
		}
	}
	return all, nil
}

func (s reckoning) open(held tally.Held) (from io.ReadCloser, err error) {
	for _, h := range s.holdings {
		switch c := s.Repos[h.id]; held.By {
		case c.History:
			from, _, err = h.repo.objects.OpenBlob(held.ID)
			return from, err
		case c.Large:
			at, found := slices.BinarySearchFunc(h.large, held.ID, func(k lfs.Kept, id [20]byte) int { return slices.Compare(k.OID[:len(id)], id[:]) })
			if found {
				from, _, err = h.repo.shelf().Open(h.large[at].OID)
				return from, err
			}
		}
	}
	return nil, lfs.ErrMissing
}

// cost is what a bill adds to the tenant's retained bytes. Only if that is too much
// for the ceiling does it find out which contents the tenant has in their other form.
func (b bill) cost(ctx context.Context, s reckoning, ceiling int64) (int64, error) {
	if cost := b.lacking(s.set.Has); cost <= ceiling-s.set.Total() {
		return cost, nil
	}
	tried := map[tally.Content]bool{}
	for c := range b.contents {
		if kind := (tally.Content{Size: c.Size, Large: c.Large}); !tried[kind] && !s.set.Has(c) {
			tried[kind] = true
			if _, err := s.rename(ctx, c.Size, !c.Large); err != nil {
				return 0, err
			}
		}
	}
	return b.lacking(s.set.Has), nil
}

// question asks how many bytes something would add to a tenant with a ceiling.
type question func(ctx context.Context, s reckoning, ceiling int64) (int64, error)
