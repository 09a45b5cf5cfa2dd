package repo

import (
	"context"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo/journal"
)

const (
	maxRequests = 20 // on one hold
	// A request for a folder is put to this many of the holds in it.
	maxAskedHolds = 20
)

func requestBy(h Hold, user string) int {
	return slices.IndexFunc(h.Requests, func(r journal.Request) bool { return r.User == user })
}

// withoutRequest returns a copy, because the snapshots share the original's list.
func withoutRequest(h Hold, user string) Hold {
	h.Requests = slices.DeleteFunc(slices.Clone(h.Requests), func(r journal.Request) bool { return r.User == user })
	return h
}

// RequestLock asks for the hold that Lock would take, with the claim's comment
// as a message. It returns the hold that is in the way or, if none is, the new one.
func (r *Repo) RequestLock(ctx context.Context, c Claim, ttl time.Duration) (Hold, error) {
	return decide(ctx, r, func(t *turn) (Hold, error) {
		w, err := t.wishFor(c, ttl)
		if err != nil {
			return Hold{}, err
		}
		if len(w.inWay) == 0 {
			w.Comment = ""
			return t.grant(w, c.User), nil
		}
		asked := w.inWay[:min(len(w.inWay), maxAskedHolds)]
		for i, h := range asked {
			if asked[i] = withoutRequest(h, c.User); len(asked[i].Requests) >= maxRequests {
				return Hold{}, Errorf(ErrTooLarge, "%d people are waiting for %q already. Try again later.", maxRequests, h.Path)
			}
		}
		for i := range asked {
			h := &asked[i]
			h.Requests = append(h.Requests, journal.Request{
				User: c.User, Message: c.Comment, Time: t.now, Path: w.Path, Ref: homeOf(w.Hold), ID: w.ID, Door: w.Door, TTL: int64(ttl / time.Second),
			})
			t.setHold(h.Key(), h)
			t.emit(lockEvent(TopicLockRequest, *h, c.User))
		}
		return asked[0], nil
	})
}

// askedBy returns the holds at a claim's path that carry a request of the asker's.
func (t *turn) askedBy(c Claim, asker string) (asked []Hold, err error) {
	named, _, err := t.holdFor(c)
	if err != nil {
		return nil, err
	}
	for h := range overlapping(t.state, named.Ref, named.Path, t.now) {
		if requestBy(h, asker) >= 0 && (c.User == asker || c.User == h.Owner) {
			asked = append(asked, h)
		}
	}
	return asked, nil
}

// WithdrawRequest takes back the claimant's own request or, for the holder, declines another's.
func (r *Repo) WithdrawRequest(ctx context.Context, c Claim, asker string) error {
	return r.submit(ctx, &job{plan: func(t *turn) error {
		asked, err := t.askedBy(c, asker)
		for _, h := range asked {
			h = withoutRequest(h, asker)
			t.setHold(h.Key(), &h)
			t.emit(lockEvent(TopicLockWithdraw, h, c.User))
		}
		return err
	}})
}

// HandOver ends the claimant's holds that are in an asker's way and gives the
// asker theirs, in one step. Others who wait now wait for the asker.
func (r *Repo) HandOver(ctx context.Context, c Claim, asker string) (Hold, error) {
	return decide(ctx, r, func(t *turn) (Hold, error) {
		asked, err := t.askedBy(c, asker)
		if err != nil {
			return Hold{}, err
		}
		if len(asked) == 0 || asker == c.User {
			return Hold{}, Errorf(ErrNotFound, "%.70q is not asking for a lock of yours on %.200q. Release the lock instead.", asker, c.Path)
		}
		request := asked[0].Requests[requestBy(asked[0], asker)]
		w, err := t.wishFor(Claim{Path: request.Path, Ref: request.Ref, User: asker, ID: request.ID, Door: request.Door}, time.Duration(request.TTL)*time.Second)
		if err != nil {
			return Hold{}, err
		}
		if i := slices.IndexFunc(w.inWay, func(h Hold) bool { return h.Owner != c.User }); i >= 0 {
			return Hold{}, &LockedError{w.inWay[i]}
		}
		w.Requests = slices.DeleteFunc(withoutRequest(asked[0], asker).Requests, func(r journal.Request) bool { return r.Path != w.Path })
		return t.grant(w, c.User), nil
	})
}
