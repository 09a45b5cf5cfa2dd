package web

import (
	"net/http"

	"github.com/cairnrepo/cairn/tenant"
)

func listUsers(r *request) error {
	users, err := r.caller.Users()
	return r.answer(http.StatusOK, object{"users": users}, err)
}

func createUser(r *request) error {
	var body struct {
		Name, Password string
		tenant.UserPatch
	}
	if err := r.decode(&body); err != nil {
		return err
	}
	user, invitation, err := r.caller.CreateUser(r.ctx, body.Name, body.Password, body.UserPatch)
	answer := struct {
		tenant.User
		Link string `json:"link,omitempty"`
	}{User: user}
	if invitation != "" {
		answer.Link = WelcomeLink(r.baseURL(), r.Accounts.Qualify(invitation))
	}
	return r.answer(http.StatusCreated, answer, err)
}

func updateUser(r *request) error {
	var body tenant.UserPatch
	if err := r.decode(&body); err != nil {
		return err
	}
	user, err := r.caller.UpdateUser(r.ctx, r.param("name"), body)
	return r.answer(http.StatusOK, user, err)
}

func invite(r *request) error {
	invitation, err := r.caller.Invite(r.ctx, r.param("name"))
	return r.answer(http.StatusCreated, object{"link": WelcomeLink(r.baseURL(), r.Accounts.Qualify(invitation))}, err)
}

func listTokens(r *request) error {
	tokens, err := r.caller.Tokens(r.param("name"))
	return r.answer(http.StatusOK, object{"tokens": tokens}, err)
}

func createToken(r *request) error {
	var body struct {
		Name string
		tenant.TokenTerms
	}
	if err := r.decode(&body); err != nil {
		return err
	}
	token, secret, err := r.caller.CreateToken(r.ctx, r.param("name"), body.Name, body.TokenTerms)
	return r.answer(http.StatusCreated, struct {
		tenant.Token
		Secret string `json:"token"`
	}{token, secret}, err)
}

func deleteToken(r *request) error {
	return r.done(r.caller.DeleteToken(r.ctx, r.param("name"), r.param("id")))
}

func createTenant(r *request) error {
	var body named
	if err := r.decode(&body); err != nil {
		return err
	}
	created, err := r.caller.CreateTenant(r.ctx, body.Name)
	return r.answer(http.StatusCreated, created, err)
}

func listMembers(r *request) error {
	members, err := r.caller.Members(r.tenant.Name)
	return r.answer(http.StatusOK, object{"members": members}, err)
}

func setMember(r *request) error {
	var body struct{ Role tenant.Role }
	if err := r.decode(&body); err != nil {
		return err
	}
	member := tenant.Member{Name: r.param("user"), Role: body.Role}
	return r.answer(http.StatusOK, member, r.caller.SetMember(r.ctx, r.tenant.Name, member.Name, member.Role))
}

func removeMember(r *request) error {
	return r.done(r.caller.RemoveMember(r.ctx, r.tenant.Name, r.param("user")))
}
