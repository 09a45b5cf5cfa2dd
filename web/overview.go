package web

import (
	"context"
	"math"
	"net/http"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/watch"
)

// A listing's last changes come in parts if they take longer than this.
const latestPatience = 500 * time.Millisecond

var overviewRoutes = []route{
	{get, inRepo + "/latest/*", viewer, lastChanges},
	{get, inRepo + "/paths", viewer, findPaths},
	{get, inRepo + "/deleted/*", viewer, listDeleted},
	{get, inRepo + "/activity", viewer, activity},
}

func lastChanges(r *request) error {
	view, err := r.view()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.ctx, latestPatience)
	defer cancel()
	found, complete, err := view.Latest(ctx, r.folderPath())
	type summary struct {
		Author  string    `json:"author"`
		Time    time.Time `json:"time"`
		Message string    `json:"message"`
	}
	entries, commits := make(map[string]string, len(found)), map[string]summary{}
	for name, c := range found {
		entries[name], commits[c.ID] = c.ID, summary{c.Author, c.Time, c.Message}
	}
	return r.listing(object{"entries": entries, "commits": commits, "complete": complete}, err)
}

func findPaths(r *request) error {
	p, err := r.page("ref", 50, 1000)
	if err != nil {
		return err
	}
	paths, total, err := p.view.Find(r.query.Get("q"), p.limit)
	return r.answer(http.StatusOK, object{"paths": paths, "total": total}, err)
}

func listDeleted(r *request) error {
	p, err := r.page("ref", 50, 10_000)
	if err != nil {
		return err
	}
	files, next, err := p.view.Deleted(r.ctx, r.folderPath(), p.start, p.limit)
	if err != nil {
		return err
	}
	return r.answerPage("files", files, next)
}

func activity(r *request) error {
	before, err := r.number("before", math.MaxInt, 1, math.MaxInt)
	if err != nil {
		return err
	}
	limit, err := r.number("limit", 100, 1, math.MaxInt)
	if err != nil {
		return err
	}
	events, err := r.snapshot.EventsBefore(uint64(before), min(limit, repo.MaxEventsPage))
	if err != nil {
		return err
	}
	readable, err := r.Topics.Readable(r.ctx, r.caller, nil, watch.Place(r.snapshot, events))
	answer := object{"events": readable}
	if len(events) > 0 && events[len(events)-1].Sequence > 1 {
		answer["next"] = events[len(events)-1].Sequence
	}
	return r.listing(answer, err)
}
