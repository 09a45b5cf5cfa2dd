package repo

import (
	"context"
	"errors"
	"time"
)

const (
	leaseKey  = "lease/"
	leaseLife = 6 * time.Second
	// The holder renews after a third of the life, and gives up this long before its end.
	leaseMargin = time.Second
	leasePoll   = time.Second / 2
)

// ErrLeaseLost means that another node does the work now.
var ErrLeaseLost = Errorf(ErrConflict, "Another node has taken over.")

// Lease makes one node at a time do some work. It is an entry in the cluster's ledger.
type Lease struct {
	Name string `json:"name"`
	Node string `json:"node"`
	// Fence is higher for each new holder, also after a restore from a backup.
	Fence   uint64    `json:"fence"`
	Claim   string    `json:"claim"` // tells two processes with one name apart
	Expires time.Time `json:"expires"`
}

// Lease returns the last lease with a name, which may have expired, or the zero Lease.
func (es Entries) Lease(name string) (l Lease) {
	_, _ = es.Get(leaseKey+name, &l) // one that does not decode is free
	return l
}

// Check fails with ErrLeaseLost if a change of the cluster's ledger comes after another node has taken over.
func (l Lease) Check(tx *Tx) error {
	if tx.Lease(l.Name).Claim != l.Claim {
		return ErrLeaseLost
	}
	return nil
}

// Lead waits until this node holds a lease, and calls work with a context that
// ends before the lease can pass to another. It frees the lease and returns once
// work has, or when ctx ends. A node that is frozen learns late that its time is
// over, so work guards its writes with Check or Fence.
func (d *Directory) Lead(ctx context.Context, name string, work func(context.Context, Lease)) {
	if lease, held := d.awaitLease(ctx, name); held {
		d.holdLease(ctx, lease, work)
	}
}

func (d *Directory) holdLease(ctx context.Context, lease Lease, work func(context.Context, Lease)) {
	holding, stop := context.WithCancel(ctx)
	renewing := make(chan struct{})
	go func() {
		defer close(renewing)
		d.keepLease(holding, lease, stop)
	}()
	work(holding, lease)
	stop()
	<-renewing
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseMargin)
	defer cancel()
	_, _ = d.extendLease(ctx, lease, 0) // or else it expires
}

func (d *Directory) awaitLease(ctx context.Context, name string) (Lease, bool) {
	claim := newID()
	free := func(es Entries, now time.Time) bool {
		l := es.Lease(name)
		return l.Claim == claim || !l.held(now)
	}
	for ctx.Err() == nil {
		if s, err := d.Ledger(ctx, NoTenant); err == nil && free(s.Entries(), d.Now()) {
			taken := new(Lease)
			err := d.Transact(ctx, NoTenant, func(tx *Tx) error {
				if !free(tx.Entries, tx.Now) {
					return ErrLeaseLost
				}
				*taken = d.takeLease(tx, name, claim)
				return nil
			})
			if err == nil {
				return *taken, true
			}
		}
		Sleep(ctx, leasePoll)
	}
	return Lease{}, false
}

// held is false also for a lease that ends too far ahead: it dates from before the server's clock was set back.
func (l Lease) held(now time.Time) bool {
	return l.Expires.After(now) && !l.Expires.After(now.Add(2*leaseLife))
}

func (d *Directory) takeLease(tx *Tx, name, claim string) Lease {
	l := Lease{name, d.node, max(tx.Lease(name).Fence+1, uint64(tx.Now.UnixMilli())), claim, tx.Now.Add(leaseLife)}
	tx.Set(leaseKey+name, l)
	return l
}

// keepLease renews a lease until ctx ends, and calls lost if it cannot do so in time.
func (d *Directory) keepLease(ctx context.Context, l Lease, lost func()) {
	left := func() time.Duration { return l.Expires.Sub(d.Now()) - leaseMargin }
	deadline := time.AfterFunc(left(), lost)
	defer deadline.Stop()
	for wait := leaseLife / 3; Sleep(ctx, wait); {
		switch renewed, err := d.extendLease(ctx, l, leaseLife); {
		case err == nil:
			l, wait = renewed, leaseLife/3
			deadline.Reset(left())
		case errors.Is(err, ErrLeaseLost):
			lost()
		default:
			wait = leasePoll
		}
	}
}

func (d *Directory) extendLease(ctx context.Context, l Lease, life time.Duration) (Lease, error) {
	l.Expires = d.Now().Add(life)
	return l, d.Transact(ctx, NoTenant, func(tx *Tx) error {
		if err := l.Check(tx); err != nil {
			return err
		}
		tx.Set(leaseKey+l.Name, l)
		return nil
	})
}
