package repo

import (
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/lfs"
)

const (
	settlesAtOnce = 16
	// A large file's record is placed again this often while other writers fence this one off.
	placeTries = 20
)

// errFenced fails a whole turn, whose jobs then get another.
var errFenced = fmt.Errorf("another writer has begun a turn: %w", fs.ErrNotExist)

// arrivalOf returns a job that pays for content which is not in git, and then has add put it in place under the lock.
func arrivalOf(b bill, add func() error) *job {
	return &job{finally: add, plan: func(t *turn) error {
		err := t.pay(b)
		if allowance := t.state.Quota.Allowance; err == nil {
			allowance.Arriving = b.bytes
			t.setAllowance(allowance)
		}
		return err
	}}
}

// keepPaying keeps a large file that no commit brings, in a turn of its own.
func (r *Repo) keepPaying(draft *lfs.Draft) error {
	var b bill
	b.add(largeContent(draft.Pointer()))
	staged, err := draft.Stage()
	if staged == nil {
		return err
	}
	defer staged.Close()
	for range placeTries {
		err = r.submit(r.dir.closing, arrivalOf(b, func() error { return staged.Place(r.linkFenced) }))
		if !disk.Gone(err) {
			break
		}
	}
	if err != nil {
		return err
	}
	return staged.Settle()
}

// linkFenced links a file into the repository, in a turn, unless another writer has begun one since.
func (r *Repo) linkFenced(from, to string) error {
	own := r.stage.Path()
	if err := disk.Link(from, own); err != nil {
		return err
	}
	defer disk.Discard(own)
	return disk.Link(own, to)
}

// placeFenced gives a new repository its home, in a turn of this one, unless another writer has begun one since.
func (r *Repo) placeFenced(from, home string) error {
	own := r.stage.Path()
	defer disk.Discard(own)
	err := disk.Rename(from, own)
	if err == nil {
		err = r.dir.place(own, home)
	}
	if disk.Gone(err) && !errors.Is(err, ErrOutcomeUnknown) {
		return Errorf(ErrBusy, "This node stood still for so long that the room for the repository may have gone to others. Start the import again.")
	}
	return err
}

// bring notes that the job's commit has a content, which may be the pointer of a staged object.
func (t *turn) bring(c *Content) {
	if c.staged == nil {
		return
	} else if t.job.brought == nil {
		t.job.brought = map[*lfs.Staged]bool{}
	}
	t.job.brought[c.staged] = true
}

// placeBrought gives the repository the large files that the job has paid for, durably, before its ref moves.
func (t *turn) placeBrought() error {
	if t.job == nil || len(t.job.brought) == 0 {
		return nil
	}
	r := t.repo
	var err error
	for staged := range t.job.brought {
		if err == nil && t.unpaid == "" { // if the turn dies now, the next one finds this: see writeOff
			t.unpaid = r.stage.Path()
			err = staged.Place(func(file, _ string) error { return disk.Link(file, t.unpaid) })
		}
		if err == nil {
			err = staged.Place(r.linkFenced)
		}
	}
	if err == nil {
		var settling errgroup.Group
		settling.SetLimit(settlesAtOnce)
		for staged := range t.job.brought {
			settling.Go(staged.Settle)
		}
		err = settling.Wait()
	}
	if disk.Gone(err) {
		return errFenced
	}
	return r.explainKeeping(err)
}

// writeOff ends what is left of the allowance, which a turn that stopped part-way may have spent.
func (t *turn) writeOff() {
	allowance := t.state.Quota.Allowance
	allowance.Left = 0
	t.setAllowance(allowance)
}
