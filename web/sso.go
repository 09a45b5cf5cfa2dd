package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/sso"
)

const (
	signOnStart    = "/sso/start"
	signOnCallback = "/sso/callback"
	// A flow's cookie holds the page to return to, and a browser drops one of over 4 KB.
	maxReturn = 1500
)

var ssoRoutes = []route{
	{get, api + "/sso", anyone, getSignOn},
	{put, ofUser + "/identity", user, linkIdentity},
	{del, ofUser + "/identity", user, unlinkIdentity},
}

// signOnRoutes are the addresses that a browser passes on its way to the provider and back.
var signOnRoutes = []route{
	{get, signOnStart, anyone, signOnStep(beginSignOn)},
	{get, signOnCallback, anyone, signOnStep(finishSignOn)},
}

// signOnFailures are the words by which the sign-in page knows what to say. No text from a URL is ever shown.
var signOnFailures = map[error]string{
	sso.ErrAway: "away", sso.ErrDenied: "denied", sso.ErrExpired: "expired", sso.ErrRejected: "rejected",
	tenant.ErrUnauthenticated: "disabled", tenant.ErrReadOnly: "read_only", errInsecure: "insecure",
}

func getSignOn(r *request) error {
	p := r.Accounts.Provider()
	if p == nil {
		return r.JSON(http.StatusOK, object{"enabled": false})
	}
	start := r.prefix + signOnStart
	if r.PublicURL != nil { // the flow's cookie must be that of the host to which the provider returns
		start = r.baseURL() + signOnStart
	}
	return r.JSON(http.StatusOK, object{"enabled": true, "name": p.Name, "start": start})
}

func linkIdentity(r *request) error {
	var body struct{ Subject string }
	if err := r.decode(&body); err != nil {
		return err
	}
	if body.Subject == "" {
		return invalid("Give the subject by which the provider knows the user.")
	}
	user, err := r.caller.Link(r.ctx, r.param("name"), body.Subject)
	return r.answer(http.StatusOK, user, err)
}

func unlinkIdentity(r *request) error {
	_, err := r.caller.Link(r.ctx, r.param("name"), "")
	return r.done(err)
}

// signOnStep sends a browser whose step has failed back to Cairn's page, which says why.
func signOnStep(step func(*request) (page string, err error)) func(*request) error {
	return func(r *request) error {
		if r.Accounts.Provider() == nil {
			return repo.Errorf(repo.ErrNotFound, "This cluster has no sign-on provider. Sign in with a password.")
		}
		r.Response().Header().Set("Referrer-Policy", "no-referrer")
		page, err := "", r.checkTransport()
		if err == nil {
			page, err = step(r)
		}
		if err == nil {
			return nil
		}
		explained := repo.Explain(err)
		word, known := signOnFailures[explained.Kind]
		if !known {
			word = "failed"
		}
		if explained.Cause != nil && r.ctx.Err() == nil {
			r.Log.Error("sign-on failed", "error", explained.Cause)
		}
		r.refuse("sso_"+word, explained.Text)
		page, _, _ = strings.Cut(page, "#")
		return r.Redirect(http.StatusSeeOther, r.prefix+"/"+page+"#sso="+word)
	}
}

// ownPage returns an address relative to Cairn's root if it cannot lead elsewhere, and otherwise the root's.
func ownPage(page string) string {
	u, err := url.Parse(page)
	if err != nil || len(page) > maxReturn || u.Scheme != "" || strings.HasPrefix(page, "/") || strings.HasPrefix(u.Path, "/") || strings.Contains(u.Path, `\`) {
		return ""
	}
	for segment := range strings.SplitSeq(u.Path, "/") {
		if segment == "." || segment == ".." {
			return ""
		}
	}
	return u.String()
}

func flowCookiePrefix(state string) string { return "cairn_sso_" + state + "_" }

// flowCookie has the flow's state in its name, so that several tabs can sign on at once, and the cell that can finish it.
func (r *request) flowCookie(state, ticket string, seconds int) *http.Cookie {
	cookie := r.cookie(ticket, seconds)
	cookie.Name, cookie.Path = flowCookiePrefix(state)+r.Accounts.Cells().Name(), r.prefix+signOnCallback
	return cookie
}

func beginSignOn(r *request) (page string, err error) {
	page = ownPage(r.query.Get("return"))
	flow, err := r.Accounts.Provider().Begin(r.ctx, r.baseURL()+signOnCallback, page)
	if err != nil {
		return page, err
	}
	r.SetCookie(r.flowCookie(flow.State, flow.Ticket, int(sso.FlowLife.Seconds())))
	return page, r.Redirect(http.StatusSeeOther, flow.URL)
}

func finishSignOn(r *request) (page string, err error) {
	var ticket string
	spent := r.flowCookie(r.query.Get("state"), "", -1)
	if cookie, err := r.Cookie(spent.Name); err == nil {
		ticket = cookie.Value
		r.SetCookie(spent)
	}
	secret, page, err := r.Accounts.SignOn(r.ctx, ticket, r.query, r.RealIP())
	if err != nil {
		return page, err
	}
	r.setCookie(secret, int(r.Accounts.Provider().SessionLife.Seconds()))
	return page, r.Redirect(http.StatusSeeOther, r.prefix+"/"+page)
}
