package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

const inRequest = inRepo + "/requests/:id"

var requestRoutes = []route{
	{get, api + "/requests", user, listMyRequests},
	{get, inRepo + "/requests", viewer, listRequests},
	{post, inRepo + "/requests", editor, openRequest},
	{post, inRepo + "/proposals", editor, propose},
	{get, inRepo + "/reviewers", editor, listReviewers},
	{get, inRequest, viewer, getRequest},
	{patch, inRequest, editor, editRequest},
	{get, inRequest + "/comments", viewer, listRequestComments},
	{post, inRequest + "/comments", viewer, commentOnRequest},
	{del, inRequest + "/comments/:comment", viewer, deleteRequestComment},
	{post, inRequest + "/reviews", editor, reviewRequest},
	{get, inRequest + "/conflicts", viewer, listConflicts},
	{post, inRequest + "/update", editor, updateRequest},
	{post, inRequest + "/merge", editor, mergeRequest},
	{post, inRequest + "/revert", editor, revertRequest},
}

// requestID returns the URL's change request, after it has read the body, if one is wanted.
func (r *request) requestID(body any) (int, error) {
	id, err := strconv.Atoi(r.param("id"))
	if err != nil {
		return 0, repo.Errorf(repo.ErrNotFound, "There is no change request %.40q. They are numbered from 1.", r.param("id"))
	} else if body != nil {
		err = r.decode(body)
	}
	return id, err
}

func listMyRequests(r *request) error {
	names, err := r.caller.Readable(r.ctx)
	if err != nil {
		return err
	}
	me, waiting, mine := r.caller.User().Name, []repo.ChangeRequest{}, []repo.ChangeRequest{}
	for _, found := range r.openAll(names) {
		if found.err != nil {
			continue
		}
		open, _, err := found.snapshot.ChangeRequests(repo.RequestFilter{State: repo.RequestOpen})
		if err != nil {
			return err
		}
		for _, q := range open {
			if q.WaitsFor(me) {
				waiting = append(waiting, q)
			} else if q.Author == me {
				mine = append(mine, q)
			}
		}
	}
	for _, list := range [][]repo.ChangeRequest{waiting, mine} {
		slices.SortStableFunc(list, func(a, b repo.ChangeRequest) int { return b.Updated.Compare(a.Updated) })
	}
	return r.listing(object{"waiting": waiting, "mine": mine}, nil)
}

func listRequests(r *request) error {
	p, err := r.page("", 50, 1000)
	if err != nil {
		return err
	}
	filter := repo.RequestFilter{State: cmp.Or(repo.RequestState(r.query.Get("state")), repo.RequestOpen), Source: r.query.Get("source"), Limit: p.limit}
	if filter.From, err = strconv.Atoi(cmp.Or(p.start, "0")); err != nil {
		return invalid("The cursor is not one that this list gave. Start again without it.")
	}
	if filter.State == "all" {
		filter.State = ""
	} else if !slices.Contains([]repo.RequestState{repo.RequestOpen, repo.RequestMerged, repo.RequestClosed}, filter.State) {
		return invalid("state must be open, merged, closed or all.")
	}
	requests, next, err := r.snapshot.ChangeRequests(filter)
	if err != nil {
		return err
	} else if next == 0 {
		return r.answerPage("requests", requests, "")
	}
	return r.answerPage("requests", requests, strconv.Itoa(next))
}

func listReviewers(r *request) error {
	return r.listing(object{"reviewers": r.caller.Reviewers(r.snapshot)}, nil)
}

func openRequest(r *request) error {
	var body repo.Proposal
	if err := r.decode(&body); err != nil {
		return err
	} else if err := r.caller.CheckReviewers(r.snapshot, body.Reviewers, nil); err != nil {
		return err
	}
	q, err := r.snapshot.OpenRequest(r.ctx, body, r.caller.User().Name)
	return r.answer(http.StatusCreated, q, err)
}

type proposalBody struct {
	Title, Description, Target, Message string
	Reviewers                           []string
	Changes                             changeList
}

func (b *proposalBody) decodeFrom(data []byte) error { return b.Changes.decodeAmong(data, b) }

func propose(r *request) error {
	if err := r.bufferWhole(r.Request().ContentLength); err != nil {
		return err
	}
	var body proposalBody
	if err := r.decodeUpTo(maxCommitJSON, &body); err != nil {
		return err
	}
	save, err := r.saveOf(commitBody{body.Message, body.Changes})
	if err := cmp.Or(err, r.caller.CheckReviewers(r.snapshot, body.Reviewers, nil)); err != nil {
		return err
	}
	var q repo.ChangeRequest
	err = r.withUploads(save, body.Changes, func() (err error) {
		q, err = r.snapshot.Propose(r.ctx, repo.Proposal{Title: body.Title, Description: body.Description, Target: body.Target, Reviewers: body.Reviewers}, save)
		return err
	})
	return r.answer(http.StatusCreated, q, err)
}

func getRequest(r *request) error {
	id, err := r.requestID(nil)
	if err != nil {
		return err
	}
	status, err := r.snapshot.RequestStatus(r.ctx, id, r.actor(), r.tenant.Role.Includes(tenant.Editor))
	return r.answer(http.StatusOK, status, err)
}

func editRequest(r *request) error {
	var body repo.RequestEdit
	id, err := r.requestID(&body)
	if err != nil {
		return err
	}
	q, err := r.snapshot.ChangeRequest(id)
	if err == nil && body.Reviewers != nil {
		err = r.caller.CheckReviewers(r.snapshot, *body.Reviewers, q.Reviewers)
	}
	if err == nil {
		q, err = r.snapshot.Repo().EditRequest(r.ctx, id, body, r.caller.User().Name)
	}
	return r.answer(http.StatusOK, q, err)
}

func listRequestComments(r *request) error {
	id, err := r.requestID(nil)
	if err != nil {
		return err
	}
	comments, err := r.snapshot.RequestComments(r.ctx, id)
	return r.listing(object{"comments": comments}, err)
}

func commentOnRequest(r *request) error {
	var body repo.Remark
	id, err := r.requestID(&body)
	if err != nil {
		return err
	}
	comment, err := r.snapshot.CommentOnRequest(r.ctx, id, body, r.caller.User().Name)
	return r.answer(http.StatusCreated, comment, err)
}

func deleteRequestComment(r *request) error {
	id, err := r.requestID(nil)
	if err != nil {
		return err
	}
	return r.done(r.snapshot.Repo().DeleteRequestComment(r.ctx, id, r.param("comment"), r.actor()))
}

func reviewRequest(r *request) error {
	var body struct {
		Verdict      repo.Verdict
		Commit, Text string
	}
	id, err := r.requestID(&body)
	if err != nil {
		return err
	}
	q, err := r.snapshot.Repo().ReviewRequest(r.ctx, id, repo.Review{User: r.caller.User().Name, Verdict: body.Verdict, Commit: body.Commit}, body.Text)
	return r.answer(http.StatusOK, q, err)
}

func listConflicts(r *request) error {
	id, err := r.requestID(nil)
	if err != nil {
		return err
	}
	conflicts, err := r.snapshot.RequestConflicts(r.ctx, id, r.query.Get("path"))
	return r.answer(http.StatusOK, conflicts, err)
}

func updateRequest(r *request) error {
	id, err := r.requestID(nil)
	if err != nil {
		return err
	}
	if err := r.bufferWhole(r.Request().ContentLength); err != nil {
		return err
	}
	var body repo.Update
	if err := r.decodeUpTo(maxCommitJSON, &body); err != nil {
		return err
	}
	commit, err := r.snapshot.UpdateRequest(r.ctx, id, body, r.actor())
	return r.answer(http.StatusOK, saved{Commit: commit.String()}, err)
}

func mergeRequest(r *request) error {
	var body repo.MergeOrder
	id, err := r.requestID(&body)
	if err != nil {
		return err
	}
	outcome, err := r.snapshot.MergeRequest(r.ctx, id, body, r.actor())
	return r.answer(http.StatusOK, outcome, err)
}

func revertRequest(r *request) error {
	var body struct{ Propose bool }
	id, err := r.requestID(&body)
	if err != nil {
		return err
	}
	reversal, err := r.snapshot.RevertRequest(r.ctx, id, body.Propose, r.actor())
	if reversal.Request != nil {
		return r.answer(http.StatusCreated, reversal, err)
	}
	return r.answer(http.StatusOK, reversal, err)
}
