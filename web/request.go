package web

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/admission"
)

// request is a call that has passed its route's checks.
type request struct {
	echo.Context
	*Server
	ctx         context.Context
	access      access
	arrived     time.Time
	query       url.Values
	credentials tenant.Credentials
	claimedName string // with which a sign-in is tried
	caller      *tenant.Caller
	tenant      tenant.Tenant
	lifeline    *lifeline
	ticket      *admission.Ticket
	snapshot    *repo.Snapshot // of the URL's repository
	path        string         // of the URL's file or folder
}

// object is a JSON answer that needs no type of its own.
type object = map[string]any

func invalid(format string, args ...any) error { return repo.Errorf(repo.ErrInvalid, format, args...) }

func (s *Server) handler(rt route) echo.HandlerFunc {
	hasRepo := strings.Contains(rt.path, ":repo")
	changesAccounts := rt.path == signOnCallback || rt.method != get && (!hasRepo || rt.access.role == tenant.Admin)
	return func(c echo.Context) (err error) {
		r := &request{Context: c, Server: s, ctx: c.Request().Context(), access: rt.access, arrived: time.Now()}
		if changesAccounts {
			r.ctx = tenant.From(r.ctx, c.RealIP())
		}
		defer func() {
			if err != nil {
				r.auditFailure(err)
			}
		}()
		if err := r.admit(rt.access); err != nil {
			if rt.access.basic && errors.Is(err, tenant.ErrUnauthenticated) {
				c.Response().Header().Set("WWW-Authenticate", `Basic realm="Cairn", charset="UTF-8"`)
			}
			return r.turnAway(err)
		}
		defer r.leaveGate()
		if err := r.passGate(); err != nil {
			return err
		}
		// A pair that is dropped in silence could send a save to the wrong branch.
		if query := c.Request().URL.RawQuery; query != "" {
			if r.query, err = url.ParseQuery(query); err != nil {
				return invalid("The query is malformed (%v). Percent-encode its values.", err)
			}
		}
		defer r.untie(&err)
		if !hasRepo {
			r.tieToRoute()
		} else {
			name := r.param("repo")
			if strings.HasPrefix(rt.path, inGit) {
				name = strings.TrimSuffix(name, ".git")
			}
			if err := r.open(name); err != nil {
				return err
			}
			r.path = r.param("*")
			if raw := c.Param("*"); strings.Count(raw, "/") != strings.Count(r.path, "/") && !rt.namesRef() {
				return invalid("A name cannot hold a slash. Percent-encode a path segment by segment.")
			}
		}
		return rt.handle(r)
	}
}

func (r *request) readCredentials() error {
	req := r.Request()
	if req.Header[viaHeader] != nil {
		r.credentials.Voucher, _ = r.Get(voucherKey).(*tenant.Voucher)
	}
	scheme, token, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		r.credentials.Token = strings.TrimSpace(token)
	} else {
		// A browser adds cookies and Basic credentials to whatever any site makes it send.
		if r.origins.Check(req) != nil {
			return repo.Errorf(tenant.ErrForbidden, "The request came from another site. Open Cairn at its own address, or use a bearer token.")
		}
		r.credentials.User, r.credentials.Token, _ = req.BasicAuth()
		if cookie, err := req.Cookie(r.cookieName()); err == nil && scheme == "" {
			r.credentials.Session = cookie.Value
		}
	}
	return nil
}

// admit verifies the caller and their role.
func (r *request) admit(need access) (err error) {
	req := r.Request()
	if err := r.readCredentials(); err != nil {
		return err
	}
	// The calls that change something without a caller take a password or an invitation.
	changes := !need.reads && req.Method != http.MethodGet && req.Method != http.MethodHead
	if need.signedIn && r.credentials != (tenant.Credentials{}) || !need.signedIn && changes {
		err = r.checkTransport()
	}
	if err == nil && need.signedIn {
		r.caller, err = r.Accounts.Authenticate(r.ctx, r.credentials)
	}
	if err == nil && need.role != "" {
		r.tenant, err = r.enter(need)
	}
	if err == nil && changes && need.signedIn && !need.always {
		err = cmp.Or(r.caller.MayChange(), r.tenant.MayChange())
	}
	return err
}

// readmit repeats the route's checks after a body that took its time, since access may have ended meanwhile.
func (r *request) readmit() error {
	if time.Since(r.arrived) < 20*time.Millisecond {
		return nil
	}
	return r.admit(r.access)
}

// param returns a part of the URL's path, decoded exactly once. Echo routes by
// the raw path if Go kept one, and by the decoded path otherwise.
func (r *request) param(name string) string {
	value := r.Param(name)
	if r.Request().URL.RawPath != "" {
		value, _ = url.PathUnescape(value) // the server has refused bad escapes
	}
	return value
}

// folderPath is the URL's path for calls where a folder may be written with a slash at its end.
func (r *request) folderPath() string { return strings.TrimSuffix(r.path, "/") }

// number returns a query value that lies from least to most, or fallback if it is not given.
func (r *request) number(name string, fallback, least, most int) (int, error) {
	if !r.query.Has(name) {
		return fallback, nil
	}
	n, err := strconv.Atoi(r.query.Get(name))
	if err != nil || n < least || n > most {
		return 0, invalid("%s must be a whole number from %d to %d.", name, least, most)
	}
	return n, nil
}

func (r *request) flag(name string) (bool, error) {
	if r.query.Get(name) == "" {
		return false, nil
	}
	on, err := strconv.ParseBool(r.query.Get(name))
	if err != nil {
		return false, invalid("%s must be true or false.", name)
	}
	return on, nil
}

// page is the part of a listing that a request asks for.
type page struct {
	view  repo.View
	start string
	limit int
}

// page reads the ref in a query value, the cursor and the limit. A limit above most gives pages of most.
func (r *request) page(refKey string, usual, most int) (p page, err error) {
	if p.limit, err = r.number("limit", usual, 1, 1<<31-1); err != nil {
		return p, err
	}
	start, err := base64.RawURLEncoding.DecodeString(r.query.Get("cursor"))
	if err != nil {
		return p, invalid("The cursor is not one that Cairn gave. Pass on the last page's next, or start again without it.")
	}
	p.start, p.limit = string(start), min(p.limit, most)
	p.view, err = r.snapshot.At(r.query.Get(refKey))
	return p, err
}

func (r *request) answerPage(key string, items any, next string) error {
	answer := object{key: items}
	if next != "" {
		answer["next"] = base64.RawURLEncoding.EncodeToString([]byte(next))
	}
	return r.listing(answer, nil)
}

// answer sends a body as JSON, or none if it is nil, unless the call failed.
func (r *request) answer(status int, body any, err error) error {
	switch {
	case err != nil:
		return err
	case body == nil:
		return r.NoContent(status)
	}
	return r.JSON(status, body)
}

func (r *request) done(err error) error { return r.answer(http.StatusNoContent, nil, err) }

// baseURL is where the caller reaches the cluster.
func (r *request) baseURL() string {
	if r.PublicURL != nil {
		return r.PublicURL.String()
	}
	return r.Scheme() + "://" + r.Request().Host
}
