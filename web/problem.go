package web

import (
	"cmp"
	"errors"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/admission"
	"github.com/cairnrepo/cairn/tenant/sso"
)

// errGone means that a stream cannot resume where it was asked to.
var errGone = errors.New("position is gone")

// problem is an error as RFC 9457 has it.
type problem struct {
	Status  int       `json:"status"`
	Title   string    `json:"title"`
	Code    string    `json:"code"`
	Detail  string    `json:"detail"`
	Path    string    `json:"path,omitempty"`
	Owner   string    `json:"owner,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
	// Conflicts are the paths that stopped a merge.
	Conflicts []string `json:"conflicts,omitzero"`
}

var problems = map[error]problem{
	repo.ErrInvalid:           {Status: http.StatusBadRequest, Code: "invalid"},
	tenant.ErrUnauthenticated: {Status: http.StatusUnauthorized, Code: "unauthenticated"},
	tenant.ErrForbidden:       {Status: http.StatusForbidden, Code: "forbidden"},
	errInsecure:               {Status: http.StatusForbidden, Code: "insecure_transport"},
	repo.ErrNotFound:          {Status: http.StatusNotFound, Code: "not_found"},
	repo.ErrExists:            {Status: http.StatusConflict, Code: "name_taken"},
	repo.ErrWrongType:         {Status: http.StatusConflict, Code: "wrong_type"},
	repo.ErrConflict:          {Status: http.StatusConflict, Code: "conflict"},
	errGone:                   {Status: http.StatusGone, Code: "position_gone"},
	repo.ErrStale:             {Status: http.StatusPreconditionFailed, Code: "version_mismatch"},
	repo.ErrTooLarge:          {Status: http.StatusRequestEntityTooLarge, Code: "too_large"},
	repo.ErrLocked:            {Status: http.StatusLocked, Code: "locked"},
	repo.ErrNeedsVersion:      {Status: http.StatusPreconditionRequired, Code: "version_required"},
	tenant.ErrThrottled:       {Status: http.StatusTooManyRequests, Code: "too_many_attempts"},
	admission.ErrRefused:      {Status: http.StatusTooManyRequests, Code: "over_limit"},
	repo.ErrDamaged:           {Status: http.StatusInternalServerError, Code: "storage_damaged"},
	tenant.ErrReadOnly:        {Status: http.StatusServiceUnavailable, Code: "read_only"},
	tenant.ErrSuspended:       {Status: http.StatusServiceUnavailable, Code: "tenant_suspended"},
	tenant.ErrWrongCell:       {Status: http.StatusMisdirectedRequest, Code: "wrong_cell"},
	sso.ErrAway:               {Status: http.StatusServiceUnavailable, Code: "provider_unavailable"},
	tenant.ErrCellAway:        {Status: http.StatusServiceUnavailable, Code: "cell_unavailable"},
	repo.ErrBusy:              {Status: http.StatusServiceUnavailable, Code: "busy"},
	repo.ErrUnavailable:       {Status: http.StatusServiceUnavailable, Code: "storage_unavailable"},
	repo.ErrOutcomeUnknown:    {Status: http.StatusServiceUnavailable, Code: "outcome_unknown"},
	repo.ErrOverQuota:         {Status: http.StatusInsufficientStorage, Code: "tenant_storage_quota_exceeded"},
	repo.ErrDiskFull:          {Status: http.StatusInsufficientStorage, Code: "disk_full"},
}

// answerError is the one place where an error becomes a status.
func (s *Server) answerError(err error, c echo.Context) {
	req, header, wait := c.Request(), c.Response().Header(), time.Second
	if throttled, ok := errors.AsType[*tenant.ThrottledError](err); ok {
		err, wait = &repo.Error{Kind: tenant.ErrThrottled, Text: err.Error()}, throttled.Wait
	}
	if refusal, ok := errors.AsType[*admission.Refusal](err); ok {
		wait = refusal.Wait
	}
	explained := repo.Explain(err)
	p := problems[explained.Kind]
	p.Detail = explained.Text
	if locked, ok := errors.AsType[*repo.LockedError](err); ok {
		p.Path, p.Owner, p.Expires = locked.Hold.Path, locked.Hold.Owner, locked.Hold.Expires
	}
	if conflict, ok := errors.AsType[*repo.ConflictError](err); ok {
		p.Conflicts = conflict.Paths
	}
	if refused, ok := errors.AsType[*echo.HTTPError](err); ok {
		p = problem{Status: refused.Code, Detail: "Cairn has no such call. See /api/v1/openapi.json."}
		p.Code = strings.ToLower(strings.ReplaceAll(http.StatusText(p.Status), " ", "_"))
		if refused.Internal != nil {
			p.Detail = refused.Internal.Error()
		}
	}
	// WebDAV has 502 for a destination that is elsewhere, which is no failure of ours.
	if p.Status >= http.StatusInternalServerError && p.Status != http.StatusBadGateway && req.Context().Err() == nil && !errors.Is(err, tenant.ErrReadOnly) && !errors.Is(err, tenant.ErrSuspended) && !errors.Is(err, repo.ErrOverQuota) && !s.draining.Load() {
		s.Log.Error("request failed", "request_id", header.Get(requestIDHeader), "method", req.Method, "path", loggedPath(req), "code", p.Code, "error", cmp.Or[error](explained.Cause, explained).Error())
	}
	if c.Response().Committed {
		return
	}
	switch p.Title = http.StatusText(p.Status); p.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", cmp.Or(header.Get("WWW-Authenticate"), `Bearer realm="Cairn"`))
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	}
	if c.Path() == gitRefsPath { // git prints plain text, and nothing else
		_ = c.String(p.Status, p.Detail+"\n") // the caller may have gone
		return
	}
	if strings.HasPrefix(c.Path(), inLFS) { // git lfs prints the message of its own type of JSON
		header.Set("Content-Type", lfsJSON)
		_ = c.JSON(p.Status, object{"message": p.Detail, "code": p.Code, "request_id": header.Get(requestIDHeader)}) // the caller may have gone
		return
	}
	header.Set("Content-Type", "application/problem+json")
	_ = c.JSON(p.Status, p) // the caller may have gone
}
