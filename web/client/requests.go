package client

import (
	"context"
	"iter"
	"net/http"
	"strconv"
	"time"
)

// ChangeRequest asks for the changes of a branch to be merged into another.
type ChangeRequest struct {
	ID     int    `json:"id"`
	Tenant string `json:"tenant"`
	Repo   string `json:"repo"`
	Proposal
	Author string `json:"author"`
	// State is open, merged or closed.
	State   string    `json:"state"`
	Reviews []Review  `json:"reviews"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	// Commit is the source's tip: now, or when the request ended.
	Commit   string  `json:"commit"`
	Comments int     `json:"comments"`
	Merged   *Landed `json:"merged,omitempty"`
	Reverted *Landed `json:"reverted,omitempty"`
}

// Proposal is what a change request says. An empty Target is the default branch.
type Proposal struct {
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Source      string   `json:"source,omitempty"`
	Target      string   `json:"target,omitempty"`
	Reviewers   []string `json:"reviewers,omitzero"`
}

// The verdicts of a review.
const (
	Approve    = "approve"
	AskChanges = "changes"
)

// Review is a user's latest verdict. It is void once the source has moved.
type Review struct {
	User    string    `json:"user"`
	Verdict string    `json:"verdict"`
	Commit  string    `json:"commit"`
	Time    time.Time `json:"time"`
	Void    bool      `json:"void"`
}

// Landed is a commit that a change request has put on its target.
type Landed struct {
	Commit string    `json:"commit"`
	Method string    `json:"method,omitempty"`
	User   string    `json:"user"`
	Time   time.Time `json:"time"`
}

// RequestStatus is a change request, and how it stands with its target.
type RequestStatus struct {
	ChangeRequest
	// The request's changes are those from Base to Commit.
	Base            string   `json:"base"`
	TargetCommit    string   `json:"target_commit"`
	Ahead           int      `json:"ahead"`
	Behind          int      `json:"behind"`
	Conflicts       []string `json:"conflicts"`
	Approvals       int      `json:"approvals"`
	ApprovalsNeeded int      `json:"approvals_needed"`
	MayMerge        bool     `json:"may_merge"`
	// Blockers say what else than conflicts stops the caller's merge.
	Blockers []string `json:"blockers"`
}

// MyRequests are the open change requests that concern a user.
type MyRequests struct {
	// Waiting are those that wait for their review, and their own in which changes were asked.
	Waiting []ChangeRequest `json:"waiting"`
	Mine    []ChangeRequest `json:"mine"`
}

// MyRequests returns the caller's, from all the repositories that they may read.
func (c *Client) MyRequests(ctx context.Context) (MyRequests, error) {
	return fetch[MyRequests](ctx, c, to(http.MethodGet, "requests"))
}

// Requests yields the change requests in a state (open, merged, closed or all), newest first.
func (r Repo) Requests(ctx context.Context, state string) iter.Seq2[ChangeRequest, error] {
	return pages[ChangeRequest](ctx, r.client, r.to(http.MethodGet, "requests").asking(params{"state": state}), "requests")
}

// OpenRequest asks for the proposal's source to be merged.
func (r Repo) OpenRequest(ctx context.Context, p Proposal) (ChangeRequest, error) {
	if err := checkText(p.Title, p.Description, p.Source, p.Target); err != nil {
		return ChangeRequest{}, err
	}
	return fetch[ChangeRequest](ctx, r.client, r.to(http.MethodPost, "requests").with(p))
}

// Propose makes changes on a new branch and opens a request from it, all or none. The proposal has no Source.
func (r Repo) Propose(ctx context.Context, p Proposal, changes ...Change) (ChangeRequest, error) {
	steps, err := sendable(changes, p.Title, p.Description, p.Target)
	if err != nil {
		return ChangeRequest{}, err
	}
	return fetch[ChangeRequest](ctx, r.client, r.to(http.MethodPost, "proposals").with(struct {
		Proposal
		Changes []Change `json:"changes"`
	}{p, steps}))
}

// Request addresses one change request.
type Request struct {
	Repo Repo
	ID   int
}

// Request returns the change request that has a number. It makes no call.
func (r Repo) Request(id int) Request { return Request{r, id} }

func (q Request) to(method string, path ...string) call {
	return q.Repo.to(method, append([]string{"requests", strconv.Itoa(q.ID)}, path...)...)
}

// ask makes a call about a request, whose body has some texts.
func ask[T any](ctx context.Context, q Request, k call, texts ...string) (answer T, err error) {
	if err := checkText(texts...); err != nil {
		return answer, err
	}
	return fetch[T](ctx, q.Repo.client, k)
}

// Status returns the request as it stands.
func (q Request) Status(ctx context.Context) (RequestStatus, error) {
	return ask[RequestStatus](ctx, q, q.to(http.MethodGet))
}

// RequestEdit changes what is set in it. State is open or closed.
type RequestEdit struct {
	Title       string   `json:"title,omitempty"`
	Description *string  `json:"description,omitempty"`
	Reviewers   []string `json:"reviewers,omitzero"`
	State       string   `json:"state,omitempty"`
}

// Edit rewords, closes or reopens the request.
func (q Request) Edit(ctx context.Context, edit RequestEdit) (ChangeRequest, error) {
	texts := []string{edit.Title}
	if edit.Description != nil {
		texts = append(texts, *edit.Description)
	}
	return ask[ChangeRequest](ctx, q, q.to(http.MethodPatch).with(edit), texts...)
}

// Remark is what a comment says, and about what: the request, a changed file, or a line on the old or new Side.
type Remark struct {
	Text   string `json:"text"`
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Side   string `json:"side,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// RequestComment is a comment or, if it has a verdict, a review.
type RequestComment struct {
	ID     string    `json:"id"`
	Author string    `json:"author"`
	Time   time.Time `json:"time"`
	Remark
	Verdict  string `json:"verdict,omitempty"`
	Quote    string `json:"quote,omitempty"`
	Outdated bool   `json:"outdated,omitempty"`
}

// Comments lists the request's comments and reviews, oldest first.
func (q Request) Comments(ctx context.Context) ([]RequestComment, error) {
	return list[RequestComment](ctx, q.Repo.client, q.to(http.MethodGet, "comments"), "comments")
}

// Comment adds a comment.
func (q Request) Comment(ctx context.Context, remark Remark) (RequestComment, error) {
	return ask[RequestComment](ctx, q, q.to(http.MethodPost, "comments").with(remark), remark.Text, remark.Path)
}

// DeleteComment deletes the caller's own comment or, for an admin, anyone's.
func (q Request) DeleteComment(ctx context.Context, id string) error {
	return q.Repo.client.run(ctx, q.to(http.MethodDelete, "comments", id))
}

// Review gives a verdict on the commit that the caller looked at. It fails with [VersionMismatch] if the source has moved.
func (q Request) Review(ctx context.Context, verdict, commit, text string) (ChangeRequest, error) {
	return ask[ChangeRequest](ctx, q, q.to(http.MethodPost, "reviews").with(object{"verdict": verdict, "commit": commit, "text": text}), text)
}

// Conflicts are those between the tips of a request's source and target.
type Conflicts struct {
	Commit       string     `json:"commit"`
	TargetCommit string     `json:"target_commit"`
	Conflicts    []Conflict `json:"conflicts"`
}

// Conflict is a path about which a merge cannot decide. Only a text has Hunks.
type Conflict struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	Hunks  []Hunk `json:"hunks,omitempty"`
}

// Hunk is a stretch of a text. It conflicts if Same is empty.
type Hunk struct {
	Same   string `json:"same,omitempty"`
	Source string `json:"source,omitempty"`
	Target string `json:"target,omitempty"`
	Base   string `json:"base,omitempty"`
}

// Conflicts lists what stops the merge.
func (q Request) Conflicts(ctx context.Context) (Conflicts, error) {
	return ask[Conflicts](ctx, q, q.to(http.MethodGet, "conflicts"))
}

// Update names the tips that [Request.Conflicts] gave, and settles each conflict.
type Update struct {
	Commit       string       `json:"commit"`
	TargetCommit string       `json:"target_commit,omitempty"`
	Resolutions  []Resolution `json:"resolutions,omitempty"`
}

// Resolution has either a Side, source or target, or a choice for each hunk that conflicts.
type Resolution struct {
	Path  string   `json:"path"`
	Side  string   `json:"side,omitempty"`
	Hunks []Choice `json:"hunks,omitzero"`
}

// Choice has either Take (source, target or both) or a Text.
type Choice struct {
	Take string  `json:"take,omitempty"`
	Text *string `json:"text,omitempty"`
}

// Update merges the target into the source, and returns the source's tip.
func (q Request) Update(ctx context.Context, u Update) (Saved, error) {
	var texts []string
	for _, r := range u.Resolutions {
		for _, choice := range r.Hunks {
			if choice.Text != nil {
				texts = append(texts, *choice.Text)
			}
		}
	}
	return ask[Saved](ctx, q, q.to(http.MethodPost, "update").with(u), texts...)
}

// MergeOrder says how to merge.
type MergeOrder struct {
	// Commit is the source's commit that was reviewed.
	Commit string `json:"commit"`
	// Method is merge, which is the default, squash or fast-forward.
	Method       string `json:"method,omitempty"`
	Message      string `json:"message,omitempty"`
	DeleteBranch bool   `json:"delete_branch,omitempty"`
}

// MergeOutcome is the target's tip after a merge or a revert, or else the request that was opened for the revert.
type MergeOutcome struct {
	Commit        string         `json:"commit,omitempty"`
	BranchDeleted bool           `json:"branch_deleted,omitempty"`
	Request       *ChangeRequest `json:"request,omitempty"`
}

// Merge merges the request. If it conflicts, the [*Error] has the paths.
func (q Request) Merge(ctx context.Context, order MergeOrder) (MergeOutcome, error) {
	return ask[MergeOutcome](ctx, q, q.to(http.MethodPost, "merge").with(order), order.Message)
}

// Revert undoes the merge. With propose, or if the caller may not save on the target, it opens a request that does.
func (q Request) Revert(ctx context.Context, propose bool) (MergeOutcome, error) {
	return ask[MergeOutcome](ctx, q, q.to(http.MethodPost, "revert").with(object{"propose": propose}))
}

// FileDiff is how a file differs between two commits.
type FileDiff struct {
	Path string `json:"path"`
	From string `json:"from,omitempty"`
	// Change is create, update, delete or move.
	Change string `json:"change"`
	Patch  string `json:"patch,omitempty"`
	// Omitted says why there is no patch: binary or too_large.
	Omitted string `json:"omitted,omitempty"`
}

// Diff yields the files that differ between two branches, tags or commits.
func (r Repo) Diff(ctx context.Context, from, to string) iter.Seq2[FileDiff, error] {
	return pages[FileDiff](ctx, r.client, r.to(http.MethodGet, "diff").asking(params{"from": from, "to": to}), "files")
}
