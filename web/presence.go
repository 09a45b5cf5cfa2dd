package web

import (
	"cmp"
	"net/http"

	"github.com/cairnrepo/cairn/watch"
)

var presenceRoutes = []route{
	{put, inRepo + "/presence/:id", reader, arrive},
	{del, inRepo + "/presence/:id", reader, leave},
}

func (r *request) visit(spot watch.Spot) ([]string, error) {
	if len(r.param("id")) > 64 || len(spot.Path)+len(spot.Ref) > 8192 {
		return nil, invalid("A tab's id can have up to 64 bytes, and its path and ref 8,192.")
	}
	return r.Hub.Presence.Announce(watch.Visit{User: r.caller.User().Name, Tab: r.param("id"), Spot: spot, Time: r.Dir.Now()}), nil
}

func arrive(r *request) error {
	name := r.snapshot.Repo().Name()
	users, err := r.visit(watch.Spot{Tenant: name.Tenant, Repo: name.Repo, Ref: cmp.Or(r.query.Get("ref"), r.snapshot.DefaultBranch()), Path: r.query.Get("path")})
	return r.answer(http.StatusOK, object{"users": users}, err)
}

func leave(r *request) error {
	_, err := r.visit(watch.Spot{})
	return r.done(err)
}
