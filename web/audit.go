package web

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"net/http"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/audit"
)

var auditRoutes = []route{
	{get, api + "/audit", user, listAudit},
	{get, inTenant + "/audit", admin.managing(), listTenantAudit},
}

var auditFormats = map[string]struct {
	mediaType string
	write     func(io.Writer, iter.Seq2[audit.Entry, error]) error
}{
	"json": {"application/json", audit.WriteJSON},
	"csv":  {"text/csv; charset=utf-8", audit.WriteCSV},
}

func listAudit(r *request) error       { return r.answerAudit(repo.NoTenant) }
func listTenantAudit(r *request) error { return r.answerAudit(r.tenant.Name) }

// instant reads a time, or a day in UTC. With dayEnd, a day stands for its end.
func (r *request) instant(name string, dayEnd bool) (time.Time, error) {
	text := r.query.Get(name)
	if day, err := time.Parse(time.DateOnly, text); err == nil && dayEnd {
		return day.AddDate(0, 0, 1), nil
	} else if err == nil || text == "" {
		return day, nil
	}
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return t, invalid("%s must look like 2027-01-31 or 2027-01-31T09:00:00Z.", name)
	}
	return t, nil
}

func (r *request) answerAudit(of string) error {
	q := r.query.Get
	f := audit.Filter{Kind: audit.Kind(q("kind")), Action: q("action"), Actor: q("actor"), Tenant: q("tenant"), Text: q("q"), After: q("cursor")}
	limit, err := r.number("limit", 100, 1, 1000)
	var sinceErr, untilErr error
	f.Since, sinceErr = r.instant("since", false)
	f.Until, untilErr = r.instant("until", true)
	if err := cmp.Or(err, sinceErr, untilErr); err != nil {
		return err
	}
	if q("export") != "" {
		return r.exportAudit(of, f)
	}
	found, err := r.caller.AuditEntries(r.ctx, of, f, limit+1)
	if err != nil {
		return err
	}
	entries := []audit.Entry{}
	for e, err := range found {
		if err != nil {
			return err
		}
		if len(entries) == limit {
			return r.listing(object{"entries": entries, "next": entries[limit-1].Cursor()}, nil)
		}
		entries = append(entries, e)
	}
	return r.listing(object{"entries": entries}, nil)
}

func (r *request) exportAudit(of string, f audit.Filter) error {
	ending := r.query.Get("export")
	format, known := auditFormats[ending]
	if !known {
		return invalid("export must be json or csv.")
	}
	entries, err := r.caller.AuditEntries(r.ctx, of, f, 0)
	if err != nil {
		return err
	}
	header := r.Response().Header()
	header.Set("Content-Type", format.mediaType)
	header.Set("Content-Disposition", `attachment; filename="audit.`+ending+`"`)
	if err = format.write(r.Response(), entries); err != nil && r.Response().Committed {
		r.answerError(err, r.Context)
		panic(http.ErrAbortHandler) // or half of a file would pass for all of it
	} else if err != nil {
		header.Del("Content-Disposition")
	}
	return err
}

// refusalStatuses are those that say "you may not", and not "that is wrong" or "that failed".
var refusalStatuses = []int{
	http.StatusUnauthorized, http.StatusForbidden, http.StatusMisdirectedRequest, http.StatusRequestEntityTooLarge, http.StatusTooManyRequests,
}

// refusalOf returns an error's entry, if it is a refusal.
func refusalOf(err error) (e audit.Entry, is bool) {
	if _, throttled := errors.AsType[*tenant.ThrottledError](err); throttled {
		return audit.Entry{Action: problems[tenant.ErrThrottled].Code, Detail: err.Error()}, true
	}
	explained := repo.Explain(err)
	p := problems[explained.Kind]
	is = slices.Contains(refusalStatuses, p.Status) || errors.Is(explained.Kind, repo.ErrOverQuota) || errors.Is(explained.Kind, tenant.ErrSuspended)
	return audit.Entry{Action: p.Code, Detail: explained.Text}, is
}

// auditFailure records why a request failed, if it was refused.
func (r *request) auditFailure(err error) {
	e, refused := refusalOf(err)
	switch {
	case errors.Is(err, tenant.ErrUnauthenticated) && r.access.signedIn && r.credentials == (tenant.Credentials{}):
		// Git and WebDAV clients ask without credentials first, as does the UI.
	case refused:
		r.refuse(e.Action, e.Detail)
	case errors.Is(err, repo.ErrNotFound) && r.caller != nil && r.access.role != "" && r.tenant.Name == "":
		r.refuse("no_access", e.Detail)
	}
}

func (r *request) refuse(code, detail string) {
	e := audit.Entry{
		Action: code, Detail: detail, Actor: cmp.Or(r.claimedName, r.credentials.User), Address: r.RealIP(),
		Tenant: cmp.Or(r.tenant.Name, r.param("tenant")), Target: r.Request().Method + " " + loggedPath(r.Request()),
	}
	if r.claimedName != "" || r.Path() == signOnStart || r.Path() == signOnCallback {
		e.Kind = audit.SignIn
	}
	r.Accounts.AuditRefusal(r.caller, e)
}

// auditBreaks has a claim audit each lock of another's before it breaks it, so that no crash comes between.
func (r *request) auditBreaks(c repo.Claim) repo.Claim {
	caller, name, address, audited := r.caller, r.snapshot.Repo().Name(), r.RealIP(), map[string]bool{}
	c.Ending = func(holds []repo.Hold) error { // it may outlast the request
		var entries []audit.Entry
		for _, h := range holds {
			if h.Owner != c.User && !audited[h.Key()] {
				audited[h.Key()] = true
				entries = append(entries, audit.Entry{
					Kind: audit.Unlock, Action: "lock.break", Tenant: name.Tenant, Address: address,
					Target: name.Repo + "/" + h.Path, Detail: "owner: " + h.Owner + ", branch: " + h.Ref + ", door: " + h.Door,
				})
			}
		}
		err := caller.Audit(entries...)
		if err != nil {
			clear(audited)
		}
		return err
	}
	return c
}
