package web

import (
	"cmp"
	"net/http"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

var lockRoutes = []route{
	{get, api + "/locks", user, listAllLocks},
	{get, inRepo + "/locks", viewer, listLocks},
	{put, inRepo + "/locks/*", editor, lock},
	{del, inRepo + "/locks/*", editor, unlock},
	{post, inRepo + "/lock-requests/*", editor, requestLock},
	{del, inRepo + "/lock-requests/*", editor, withdrawRequest},
	{post, inRepo + "/handovers/*", editor, handOver},
}

func (r *request) claim() repo.Claim {
	return repo.Claim{Path: r.folderPath(), Ref: r.query.Get("ref"), User: r.caller.User().Name, ID: r.query.Get("hold")}
}

// wanted reads the hold that a request is for, and how long it is to last.
func (r *request) wanted() (repo.Claim, time.Duration, error) {
	c := r.claim()
	if c.Door, c.Comment = cmp.Or(r.query.Get("door"), repo.DoorAPI), r.query.Get("comment"); c.Door != repo.DoorAPI && c.Door != repo.DoorWeb {
		return c, 0, invalid("door must be %s or %s.", repo.DoorAPI, repo.DoorWeb)
	}
	if r.query.Get("ttl") == "forever" {
		return c, repo.Forever, nil
	}
	ttl, err := r.number("ttl", int(repo.DefaultTTL.Seconds()), 1, int(repo.MaxTTL.Seconds()))
	return c, time.Duration(ttl) * time.Second, err
}

// forced reads the flag that only a repository's admins may set.
func (r *request) forced() (bool, error) {
	force, err := r.flag("force")
	if force {
		_, err = r.enter(admin)
	}
	return force, err
}

func listLocks(r *request) error {
	return r.JSON(http.StatusOK, object{"locks": r.snapshot.Holds(cmp.Or(r.query.Get("ref"), repo.AllBranches), r.query.Get("path"))})
}

func listAllLocks(r *request) error {
	type row struct {
		repo.Hold
		Repo string `json:"repo"`
	}
	names, err := r.caller.Readable(r.ctx)
	rows := []row{}
	for _, found := range r.openAll(names) {
		if found.err == nil {
			for _, h := range found.snapshot.Holds(repo.AllBranches, "") {
				rows = append(rows, row{h, found.name.String()})
			}
		}
	}
	return r.answer(http.StatusOK, object{"locks": rows}, err)
}

func lock(r *request) error {
	c, ttl, err := r.wanted()
	if err == nil {
		c.Renew, err = r.flag("renew")
	}
	if err == nil {
		c.Force, err = r.forced()
	}
	if err != nil {
		return err
	}
	hold, err := r.snapshot.Repo().Lock(r.ctx, r.auditBreaks(c), ttl)
	return r.answer(http.StatusOK, hold, err)
}

func unlock(r *request) error {
	force, err := r.forced()
	if err != nil {
		return err
	}
	return r.done(r.release(r.claim(), force))
}

func (r *request) release(c repo.Claim, force bool) error {
	return r.snapshot.Repo().Unlock(r.ctx, r.auditBreaks(c), force)
}

func requestLock(r *request) error {
	c, ttl, err := r.wanted()
	if err != nil {
		return err
	}
	hold, err := r.snapshot.Repo().RequestLock(r.ctx, c, ttl)
	return r.answer(http.StatusOK, hold, err)
}

func withdrawRequest(r *request) error {
	c := r.claim()
	return r.done(r.snapshot.Repo().WithdrawRequest(r.ctx, c, cmp.Or(r.query.Get("user"), c.User)))
}

func handOver(r *request) error {
	hold, err := r.snapshot.Repo().HandOver(r.ctx, r.claim(), r.query.Get("to"))
	return r.answer(http.StatusOK, hold, err)
}
