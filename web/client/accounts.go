package client

import (
	"context"
	"net/http"
	"time"
)

// User is an account.
type User struct {
	Name        string `json:"name"`
	FullName    string `json:"full_name"`
	Email       string `json:"email"`
	Operator    bool   `json:"operator"`
	Disabled    bool   `json:"disabled"`
	HasPassword bool   `json:"has_password"`
	// Identity is set for a user who signs on through a provider.
	Identity Identity `json:"identity,omitzero"`
	// Link is where a user who was just created without a password sets one.
	Link string `json:"link,omitempty"`
}

// Details are the parts of an account to set. Those that are nil stay as they are.
type Details struct {
	FullName *string `json:"full_name,omitempty"`
	Email    *string `json:"email,omitempty"`
	Operator *bool   `json:"operator,omitempty"`
	Disabled *bool   `json:"disabled,omitempty"`
}

// Token is a credential for programs.
type Token struct {
	ID string `json:"id"`
	// Name says what it is for.
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	TokenTerms
	// Secret is given only once, when the token is made.
	Secret string `json:"token,omitempty"`
}

// TokenTerms say how far and how long a token reaches. The zero value sets no limit.
type TokenTerms struct {
	// Scope is read, write, admin or all.
	Scope string `json:"scope,omitempty"`
	// Tenant, and within it Repo, is the only one that it reaches.
	Tenant  string    `json:"tenant,omitempty"`
	Repo    string    `json:"repo,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

// SignIn makes a token with a user's password. It leaves no session open.
func (c *Client) SignIn(ctx context.Context, user, password, tokenName string) (Token, error) {
	session := *c
	session.credentials = nil
	var me User
	k := to(http.MethodPost, "session").with(object{"name": user, "password": password})
	response, err := session.do(ctx, k, &me)
	if err != nil {
		return Token{}, err
	}
	cookies := http.Request{Header: http.Header{}}
	for _, cookie := range response.Cookies() {
		cookies.AddCookie(cookie)
	}
	session.credentials = cookies.Header
	// If this fails, the session's secret still dies with this call.
	defer func() { _ = session.run(ctx, to(http.MethodDelete, "session")) }()
	return session.CreateToken(ctx, me.Name, tokenName, TokenTerms{})
}

// Me returns the caller's account.
func (c *Client) Me(ctx context.Context) (User, error) {
	return fetch[User](ctx, c, to(http.MethodGet, "session"))
}

// Users lists all accounts, for an operator.
func (c *Client) Users(ctx context.Context) ([]User, error) {
	return list[User](ctx, c, to(http.MethodGet, "users"), "users")
}

// CreateUser makes an account. Without a password, it comes with a Link.
func (c *Client) CreateUser(ctx context.Context, name, password string, d Details) (User, error) {
	return fetch[User](ctx, c, to(http.MethodPost, "users").with(struct {
		Name     string `json:"name"`
		Password string `json:"password,omitempty"`
		Details
	}{name, password, d}))
}

// UpdateUser changes an account.
func (c *Client) UpdateUser(ctx context.Context, name string, d Details) (User, error) {
	return fetch[User](ctx, c, to(http.MethodPatch, "users", name).with(d))
}

// SetPassword sets a user's password, and ends their sessions. One's own needs the current one, if there is one.
func (c *Client) SetPassword(ctx context.Context, name, current, password string) error {
	return c.run(ctx, to(http.MethodPut, "users", name, "password").with(object{"current": current, "password": password}))
}

// Invite returns a link at which a user sets their password, and voids earlier ones.
func (c *Client) Invite(ctx context.Context, name string) (string, error) {
	answer, err := fetch[struct{ Link string }](ctx, c, to(http.MethodPost, "users", name, "invitation"))
	return answer.Link, err
}

// Tokens lists a user's tokens, oldest first.
func (c *Client) Tokens(ctx context.Context, user string) ([]Token, error) {
	return list[Token](ctx, c, to(http.MethodGet, "users", user, "tokens"), "tokens")
}

// CreateToken makes a token for a user.
func (c *Client) CreateToken(ctx context.Context, user, name string, terms TokenTerms) (Token, error) {
	return fetch[Token](ctx, c, to(http.MethodPost, "users", user, "tokens").with(struct {
		Name string `json:"name"`
		TokenTerms
	}{name, terms}))
}

// DeleteToken revokes a token on every node.
func (c *Client) DeleteToken(ctx context.Context, user, id string) error {
	return c.run(ctx, to(http.MethodDelete, "users", user, "tokens", id))
}
