package web

import (
	"net/http"
	"strings"

	"github.com/cairnrepo/cairn/tenant"
)

func (s *Server) cookieName() string {
	return sessionCookie(s.Accounts.Cells().Name(), s.Dir.ClusterID())
}

func (r *request) setCookie(secret string, seconds int) {
	r.SetCookie(r.cookie(secret, seconds))
	r.dropOtherSessions()
}

func (r *request) cookie(secret string, seconds int) *http.Cookie {
	return &http.Cookie{
		Name: r.cookieName(), Value: secret, Path: r.prefix + "/", MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(r.baseURL(), "https:"),
	}
}

func (r *request) startSession(name, password string) (tenant.User, error) {
	r.claimedName = name
	user, secret, err := r.Accounts.SignIn(r.ctx, name, password, r.RealIP())
	if err == nil {
		r.setCookie(secret, int(tenant.SessionLife.Seconds()))
	}
	return user, err
}

func signIn(r *request) error {
	var body struct{ Name, Password string }
	if err := r.decode(&body); err != nil {
		return err
	}
	user, err := r.startSession(body.Name, body.Password)
	return r.answer(http.StatusOK, user, err)
}

func whoAmI(r *request) error { return r.JSON(http.StatusOK, r.caller.User()) }

func signOut(r *request) error {
	if r.credentials.Session != "" {
		if err := r.Accounts.SignOut(r.credentials.Session); err != nil {
			return err
		}
	}
	r.setCookie("", -1)
	return r.done(nil)
}

func checkInvitation(r *request) error {
	var body struct{ Token string }
	if err := r.decode(&body); err != nil {
		return err
	}
	name, err := r.Accounts.Invited(r.ctx, body.Token)
	return r.answer(http.StatusOK, object{"name": name}, err)
}

func acceptInvitation(r *request) error {
	var body struct{ Token, Password string }
	if err := r.decode(&body); err != nil {
		return err
	}
	user, secret, err := r.Accounts.Accept(r.ctx, body.Token, body.Password, r.RealIP())
	if err == nil {
		r.setCookie(secret, int(tenant.SessionLife.Seconds()))
	}
	return r.answer(http.StatusOK, user, err)
}

func changePassword(r *request) error {
	var body struct{ Current, Password string }
	if err := r.decode(&body); err != nil {
		return err
	}
	name := r.param("name")
	err := r.caller.ChangePassword(r.ctx, name, body.Current, body.Password, r.RealIP())
	if err == nil && r.credentials.Session != "" && name == r.caller.User().Name {
		_, err = r.startSession(name, body.Password) // the change has ended all the user's sessions
	}
	return r.done(err)
}
