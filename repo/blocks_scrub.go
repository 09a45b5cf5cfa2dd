package repo

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/lfs"
)

// The topics of the scrub. A tenant's admins hear of damage to its files.
const (
	TopicScrubDone   = "cairn.job.scrub.v1.done"
	TopicScrubDamage = "cairn.job.scrub.v1.damage"
)

const (
	scrubKey   = "scrub"
	damageKey  = "damage/" // and a repository's home
	scrubLease = "scrub"
	scrubPoll  = time.Minute
	// A pass records how far it has come this often, and whenever it finds damage.
	scrubCheckpoint = 10 * time.Second
	// An object costs at least this much of the rate, for the calls that open it.
	scrubLeastRead = 64 << 10
	scrubBurst     = 4 << 20
)

// Scrub is a pass that reads every large file, on one node at a time.
type Scrub struct {
	Running  bool      `json:"running"`
	Node     string    `json:"node,omitempty"`
	Started  time.Time `json:"started,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	Objects  int       `json:"objects"`
	Bytes    int64     `json:"bytes"`
	// After is the home of the last repository that is done, from which another node carries on.
	After string `json:"after,omitempty"`
}

// Scrub returns the running or last pass, and the damage that is known.
func (d *Directory) Scrub(ctx context.Context) (pass Scrub, damage []Damage, err error) {
	s, err := d.Ledger(ctx, NoTenant)
	if err != nil {
		return pass, nil, err
	}
	_, err = s.Entries().Get(scrubKey, &pass)
	damage = []Damage{}
	for home := range s.Entries().Keys(damageKey) {
		var found Damage
		_, getErr := s.Entries().Get(damageKey+home, &found)
		damage, err = append(damage, found), errors.Join(err, getErr)
	}
	return pass, damage, err
}

// StartScrub begins a pass, unless one is running.
func (d *Directory) StartScrub(ctx context.Context) error {
	if err := d.beginScrub(ctx, func(Scrub) bool { return true }); err != nil {
		return err
	}
	d.spawn(func() { d.joinScrub(d.closing) })
	return nil
}

func (d *Directory) beginScrub(ctx context.Context, due func(last Scrub) bool) error {
	return d.Transact(ctx, NoTenant, func(tx *Tx) error {
		var last Scrub
		_, err := tx.Get(scrubKey, &last)
		if !last.Running && due(last) {
			tx.Set(scrubKey, Scrub{Running: true, Node: d.node, Started: tx.Now})
		}
		return err
	})
}

// KeepScrubbing begins a pass when the last ended a time ago (never, if that is 0),
// and carries on one whose node has stopped. It returns when ctx ends.
func (d *Directory) KeepScrubbing(ctx context.Context, every time.Duration) {
	founded := d.Now()
	if info, err := os.Stat(d.StatePath(clusterFileName)); err == nil {
		founded = info.ModTime()
	}
	due := func(last Scrub) bool { return every > 0 && d.Now().Sub(cmp.Or(last.Finished, founded)) >= every }
	for Sleep(ctx, min(cmp.Or(every, scrubPoll), scrubPoll)) {
		if pass, _, err := d.Scrub(ctx); err == nil && (pass.Running || due(pass) && d.beginScrub(ctx, due) == nil) {
			d.joinScrub(ctx)
		}
	}
}

// joinScrub does the rest of the running pass, unless a node is at it.
func (d *Directory) joinScrub(ctx context.Context) {
	s, err := d.Ledger(ctx, NoTenant)
	if err != nil || s.Entries().Lease(scrubLease).held(d.Now()) {
		return
	}
	d.Lead(ctx, scrubLease, func(ctx context.Context, lease Lease) {
		if err := d.scrub(ctx, lease); err != nil && ctx.Err() == nil {
			d.log.Warn("cannot scrub large files, and will carry on later", "error", err)
		}
	})
}

// scrubbing is one node's part of a pass.
type scrubbing struct {
	Scrub
	dir     *Directory
	lease   Lease
	checker lfs.Checker
	saved   time.Time
}

func (d *Directory) scrub(ctx context.Context, lease Lease) error {
	pass, _, err := d.Scrub(ctx)
	if err != nil || !pass.Running {
		return err
	}
	s := &scrubbing{Scrub: pass, dir: d, lease: lease, checker: lfs.Checker{Objects: pass.Objects, Bytes: pass.Bytes}}
	if d.blocks.ScrubRate > 0 {
		limiter := rate.NewLimiter(rate.Limit(d.blocks.ScrubRate), scrubBurst)
		s.checker.Pace = func(ctx context.Context, bytes int) error { return limiter.WaitN(ctx, max(bytes, scrubLeastRead)) }
	}
	var residents []resident
	err = d.eachResident(ctx, func(r resident) error {
		if r.tenant != stateFolder && r.home > s.After {
			residents = append(residents, r)
		}
		return nil
	})
	slices.SortFunc(residents, func(a, b resident) int { return strings.Compare(a.home, b.home) })
	for _, r := range residents {
		if err == nil {
			err = s.visit(ctx, r)
		}
	}
	if err != nil {
		return err
	}
	s.Running, s.Finished, s.After = false, d.Now(), ""
	return s.save(ctx, func(tx *Tx, pass Scrub) {
		tx.dropDamage(func(old Damage) bool { return old.Found.Before(pass.Started) })
		tx.Emit(TopicScrubDone, System, pass)
		tx.Set(leaseKey+scrubLease, Lease{Name: scrubLease, Fence: lease.Fence}) // so that the next can start at once
	})
}

func (s *scrubbing) save(ctx context.Context, also func(*Tx, Scrub)) error {
	s.Node, s.Objects, s.Bytes, s.saved = s.dir.node, s.checker.Objects, s.checker.Bytes, time.Now()
	pass := s.Scrub
	return s.dir.Transact(ctx, NoTenant, func(tx *Tx) error {
		err := s.lease.Check(tx)
		tx.Set(scrubKey, pass)
		also(tx, pass)
		return err
	})
}

func (s *scrubbing) visit(ctx context.Context, r resident) error {
	d, place := s.dir, r.home
	problems, err := s.check(ctx, &r)
	if err != nil {
		return err
	}
	if s.After = place; len(problems) == 0 {
		if time.Since(s.saved) < scrubCheckpoint {
			return nil
		}
		return s.save(ctx, func(*Tx, Scrub) {})
	}
	damage := d.nameDamage(ctx, r, problems)
	for _, file := range damage.Files {
		d.log.Error("a large file is damaged", "tenant", damage.Tenant, "repo", damage.Repo, "path", file.Path, "oid", file.OID, "problem", file.Problem)
	}
	d.Record(ctx, r.tenant, TopicScrubDamage, System, damage)
	return s.save(ctx, func(tx *Tx, _ Scrub) { tx.Set(damageKey+r.home, damage) })
}

// check believes only a reading during which the repository stayed where it was, and leaves that home in r.
func (s *scrubbing) check(ctx context.Context, r *resident) (problems map[lfs.OID]string, err error) {
	for range verifyTries {
		problems = map[lfs.OID]string{}
		shelf := s.dir.folderOf(*r).shelf()
		err := s.checker.Check(ctx, shelf, func(oid lfs.OID, _ string, err error) {
			if problems[oid] = disk.Reason(err); errors.Is(err, ErrDamaged) {
				problems[oid] = strings.TrimPrefix(err.Error(), ErrDamaged.Error()+": ")
			}
		})
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil { // it must not keep the others from being read
			s.dir.log.Error("cannot list large files: run cairn verify", "repo", r.home, "error", err)
		}
		switch home, err := s.dir.locate(ctx, *r); home {
		case r.home:
			return problems, nil
		case "":
			return nil, err
		default:
			r.home = home
		}
	}
	return nil, Errorf(ErrBusy, "%s is renamed faster than it can be read.", r.home)
}
