package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

const (
	// cellHeader lets a caller ask for a cell, for calls that name no tenant.
	cellHeader = "Cairn-Cell"
	// viaHeader has the id of the cluster that another cell means a request for, and how often that was passed on.
	viaHeader     = "Cairn-Via"
	voucherHeader = "Cairn-Voucher"
	// A request may go to its caller's cell, to its tenant's, and on to the one that the tenant has just moved to.
	maxHops = 3

	voucherKey = "voucher"
	// maxSignInJSON is far above any name with its password.
	maxSignInJSON = 64 << 10
)

// qualifiedFields are where the calls that come before any credential name a cell, as VALUE@CELL.
var qualifiedFields = map[string]string{
	post + api + "/session":            "name",
	post + api + "/invitations/check":  "token",
	post + api + "/invitations/accept": "token",
}

// passage is a request that may be for another cell.
type passage struct {
	*request
	route route
	here  echo.HandlerFunc
	hops  int
}

// acrossCells passes the requests for other cells on, and gives all others to here.
func (s *Server) acrossCells(rt route, here echo.HandlerFunc) echo.HandlerFunc {
	connected, field := s.Accounts.Cells().Connected(), qualifiedFields[rt.method+rt.path]
	return func(c echo.Context) error {
		req := c.Request()
		if !connected && field == "" && req.Header[viaHeader] == nil && req.Header[cellHeader] == nil {
			return here(c)
		}
		p := passage{request: &request{Context: c, Server: s, ctx: req.Context()}, route: rt, here: here}
		if err := p.arrive(); err != nil {
			return err
		}
		switch {
		case field != "":
			return p.toCellInBody(field)
		case rt.path == signOnCallback:
			return p.toCell(p.flowCell())
		case strings.Contains(rt.path, ":link"):
			return p.toCell(tenant.LinkCell(p.param("link")))
		case p.readCredentials() != nil:
			return here(c)
		case rt.path == api+"/session" && rt.method == del:
			return p.toCell(p.home())
		case !rt.access.signedIn:
			return here(c)
		}
		return p.follow()
	}
}

// arrive takes in what another cell says about a request that it passes on.
func (p *passage) arrive() error {
	req, cells := p.Request(), p.Accounts.Cells()
	via := req.Header.Get(viaHeader)
	if via == "" {
		return nil
	}
	id, hops, _ := strings.Cut(via, " ")
	if id != cells.ID() {
		p.Response().Header().Set(viaHeader, cells.ID())
		return repo.Errorf(tenant.ErrWrongCell, "This is the cell %s, and the request is meant for another.", cells.Name())
	}
	p.hops, _ = strconv.Atoi(hops)
	p.hops, req.Host = max(p.hops, 1), cmp.Or(req.Header.Get("X-Forwarded-Host"), req.Host)
	seal := req.Header.Get(voucherHeader)
	if seal == "" {
		return nil
	}
	voucher, err := p.Accounts.ReadVoucher(seal)
	p.Set(voucherKey, voucher)
	return err
}

// sessionCookie is the name of a cell's. It also differs by cluster, because browsers share a host's cookies among its ports.
func sessionCookie(cell, clusterID string) string { return "cairn_" + cell + "_" + clusterID }

// otherSessions returns the other cells whose cookie the request has.
func (r *request) otherSessions() (cells, cookies []string) {
	if header := r.Request().Header.Get("Cookie"); header != "" {
		for _, cell := range r.Accounts.Cells().Others() {
			if name := sessionCookie(cell.Name, cell.ID); strings.Contains(header, name+"=") {
				cells, cookies = append(cells, cell.Name), append(cookies, name)
			}
		}
	}
	return cells, cookies
}

// dropOtherSessions keeps a browser to one session, so that it is one user in every cell.
func (r *request) dropOtherSessions() {
	_, names := r.otherSessions()
	for _, name := range names {
		cookie := r.cookie("", -1)
		cookie.Name = name
		r.SetCookie(cookie)
	}
}

// home returns the cell that the request's credentials name.
func (p *passage) home() string {
	switch c := p.credentials; {
	case c.Token != "":
		return tenant.TokenCell(c.Token)
	case c.Session != "" || c.Voucher != nil:
		return p.Accounts.Cells().Name()
	}
	if cells, _ := p.otherSessions(); len(cells) > 0 {
		return cells[0]
	}
	return ""
}

// flowCell returns the cell that began a sign-on.
func (p *passage) flowCell() string {
	for _, cookie := range p.Cookies() {
		if cell, found := strings.CutPrefix(cookie.Name, flowCookiePrefix(p.Request().URL.Query().Get("state"))); found {
			return cell
		}
	}
	return ""
}

// toCell passes the request on as it is, if that is another cell's name.
func (p *passage) toCell(name string) error {
	if name != "" && p.hops < maxHops {
		if cell, known := p.Accounts.Cells().Cell(p.ctx, name); known {
			return p.pass(&tenant.Destination{Cell: cell})
		}
	}
	return p.here(p.Context)
}

// toCellInBody takes a known cell's name off a field of the body, and sends the request there.
func (p *passage) toCellInBody(field string) error {
	req, cells := p.Request(), p.Accounts.Cells()
	data, err := io.ReadAll(io.LimitReader(p.body(), maxSignInJSON))
	req.Body = io.NopCloser(io.MultiReader(bytes.NewReader(data), req.Body))
	var body map[string]any
	if err != nil || decodeJSON(bytes.NewReader(data), maxSignInJSON-1, &body) != nil {
		return p.here(p.Context) // which says what is wrong
	}
	text, _ := body[field].(string)
	value, cell, _ := strings.Cut(text, "@")
	if _, known := cells.Cell(p.ctx, cmp.Or(cell, cells.Name())); !known && cell != cells.Name() {
		return p.here(p.Context)
	}
	body[field] = value
	data, _ = json.Marshal(body) // it has just been JSON
	req.Body, req.ContentLength, req.TransferEncoding = io.NopCloser(bytes.NewReader(data)), int64(len(data)), nil
	return p.toCell(cell)
}

// follow sends a request where its caller and its tenant lead.
func (p *passage) follow() error {
	req := p.Request()
	errand := tenant.Errand{Credentials: p.credentials, Home: p.home(), Tenant: p.param("tenant"), Cell: req.Header.Get(cellHeader)}
	// A body of unknown length gets no second try: what is left of it would pass for all of it.
	errand.Fresh = p.hops > 0 || req.ContentLength < 0 && !p.Accounts.Cells().Alone()
	if errand.Tenant == "" && req.URL.RawQuery != "" {
		query := req.URL.Query()
		if p.route.path == api+"/events" {
			if parts := p.streamParts(errand, query["repo"]); len(parts) > 1 {
				return p.mergeStreams(parts)
			}
		}
		ofRepo, _, _ := strings.Cut(query.Get("repo"), "/")
		errand.Tenant = cmp.Or(ofRepo, query.Get("tenant"))
	}
	for p.hops < maxHops {
		to, err := p.Accounts.Route(p.ctx, errand)
		if err != nil {
			return err
		} else if to != nil {
			return p.pass(to)
		}
		// This node learns only now of a tenant that has just left. If some of the body has gone, the rest is refused as too short.
		had := errand.Tenant != "" && !errand.Fresh && req.ContentLength >= 0 && p.Accounts.Has(errand.Tenant)
		if err = p.here(p.Context); err == nil || !had || p.Accounts.Has(errand.Tenant) || p.Response().Committed || !repeatable(req, err) {
			return err
		}
		errand.Fresh = true
	}
	return p.here(p.Context)
}

func repeatable(req *http.Request, err error) bool {
	return req.ContentLength == 0 || errors.Is(err, repo.ErrNotFound) || errors.Is(err, tenant.ErrWrongCell)
}
