package repo

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/tally"
)

// Under a ceiling, a repository sets part of its tenant's room aside, as an allowance in its
// own journal. A turn takes the full size of what it adds from that, in the segment that it
// writes anyway. So what a repository has, plus its allowance, never grows in a turn, and the
// tenant's sum of those is at most its ceiling. A job that the allowance does not cover fails
// with a shortfall. Only then is the tenant counted, outside the turn: see fund.

// ErrOverQuota means that a change would take its tenant past the ceiling on retained bytes.
var ErrOverQuota = errors.New("over the tenant's quota")

func errOverQuota(terms Terms, retained, needed int64) error {
	return Errorf(ErrOverQuota, "The change was refused: it needs %s, and the tenant has %s left of its %s. Erase (purge) deleted repositories or old versions of large files, or ask an operator for more room.",
		showBytes(needed), showBytes(max(terms.MaxRetainedBytes-retained, 0)), showBytes(terms.MaxRetainedBytes))
}

func showBytes(n int64) string {
	size, unit := float64(n), ""
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if size >= 1024 {
			size, unit = size/1024, larger
		}
	}
	if unit == "" {
		return fmt.Sprint(n, " bytes")
	}
	return fmt.Sprintf("%.1f %s", size, unit)
}

// limited reports whether any ceiling applies to storage.
func (t Terms) limited() bool { return t.MaxRetainedBytes > 0 || t.MaxFileBytes > 0 }

func (t Terms) checkFile(size int64) error {
	if t.MaxFileBytes > 0 && size > t.MaxFileBytes {
		return Errorf(ErrTooLarge, "In this tenant a file can have at most %d bytes. Nothing was saved; ask an operator for a higher ceiling.", t.MaxFileBytes)
	}
	return nil
}

// terms are those of the repository's tenant. They cost no look at the directory.
func (r *Repo) terms() Terms { return r.dir.LatestTerms(r.name.Owner()) }

// account is that of a tenant with a ceiling, which the node keeps.
func (r *Repo) account() *account {
	all, tenant := &r.dir.accounts.byTenant, r.name.Owner()
	a, ok := all.Load(tenant)
	if !ok {
		a, _ = all.LoadOrStore(tenant, r.dir.account(tenant))
	}
	return a.(*account)
}

// bill is the distinct contents that a job adds to its repository, with their sizes in all.
type bill struct {
	contents map[tally.Content]bool
	bytes    int64
}

func (b *bill) add(c tally.Content) {
	if b.contents == nil {
		b.contents = map[tally.Content]bool{}
	}
	if c.Size > 0 && !b.contents[c] {
		b.contents[c], b.bytes = true, b.bytes+c.Size
	}
}

// lacking returns the size of the contents that has does not know.
func (b bill) lacking(has func(tally.Content) bool) (bytes int64) {
	for c := range b.contents {
		if !has(c) {
			bytes += c.Size
		}
	}
	return bytes
}

func (b bill) checkFiles(terms Terms) error {
	for c := range b.contents {
		if err := terms.checkFile(c.Size); err != nil {
			return err
		}
	}
	return nil
}

// shortfall is a bill that the repository's allowance does not cover.
type shortfall struct{ bill }

func (shortfall) Error() string { return "the repository's allowance is too small" }

// ticket is a job's proof that its tenant has room for a bill, and for a new allowance.
type ticket struct {
	id   string
	paid bill
	next journal.Allowance
}

func (t *turn) setQuota(quota journal.Quota) {
	if quota != t.state.Quota {
		t.record.Quota, t.state.Quota = &quota, quota
	}
}

func (t *turn) setAllowance(allowance journal.Allowance) {
	quota := t.state.Quota
	quota.Allowance = allowance
	t.setQuota(quota)
}

// disturb notes that a ref has changed without a turn, which may also be one that died before it had paid.
func (t *turn) disturb(moved bool) {
	quota := t.state.Quota
	if quota.Allowance = (journal.Allowance{}); moved {
		quota.Disturbed = t.state.Segment + 1
	}
	t.setQuota(quota)
}

// billFor returns the blobs that the job has added to the batch, and some uploads.
func (t *turn) billFor(uploads []*Content) (b bill) {
	for id, data := range t.objects.BlobsSince(t.jobStart) {
		if !standsForLarge(data) {
			b.add(tally.Content{Size: int64(len(data)), ID: id})
		}
	}
	for _, c := range uploads {
		b.add(tally.Content{Size: c.size, ID: c.id})
	}
	if t.job != nil {
		for staged := range t.job.brought {
			b.add(largeContent(staged.Pointer))
		}
	}
	return b
}

// afford holds the blobs that a job has added to the batch, its uploads and its large files to the
// tenant's ceilings, and puts the last in place. A plan that adds any calls it after its other checks, and before it records anything.
func (t *turn) afford(uploads ...*Content) error {
	terms := t.repo.terms()
	if terms.limited() {
		b := t.billFor(uploads)
		if err := b.checkFiles(terms); err != nil {
			return err
		} else if err := t.pay(b); err != nil {
			return err
		}
	}
	return t.placeBrought()
}

// afford pays for a save that makes some changes. Content that it has put and then replaced is not stored.
func (d *draft) afford(changes []Difference) error {
	if t := d.turn; t.repo.terms().limited() {
		needed := map[ObjectID]bool{}
		for _, c := range changes {
			needed[c.New.ID] = true
		}
		t.objects.DropBlobsSince(t.jobStart, needed)
		d.uploads = slices.DeleteFunc(d.uploads, func(c *Content) bool { return !needed[c.id] })
	}
	return d.turn.afford(d.uploads...)
}

// pay takes a bill from the allowance, or fails with a shortfall.
func (t *turn) pay(b bill) error {
	terms := t.repo.terms()
	if terms.MaxRetainedBytes == 0 || b.bytes == 0 || t.job == nil {
		return nil
	}
	allowance, due, left := t.state.Quota.Allowance, b.bytes, int64(0)
	if held := t.job.ticket; held != nil && held.id == allowance.Ticket {
		allowance, left = held.next, held.next.Left
		due = b.lacking(func(c tally.Content) bool { return held.paid.contents[c] })
	} else {
		left = t.repo.account().spendable(allowance, terms)
	}
	if due > left {
		return shortfall{b}
	}
	allowance.Left, allowance.Arriving = left-due, 0 // an earlier turn has ended, or is fenced off
	t.setAllowance(allowance)
	return nil
}
