package client

import (
	"context"
	"net/http"
)

// Identity is a person as the sign-on provider knows them.
type Identity struct {
	Issuer  string `json:"issuer"`
	Subject string `json:"subject"`
}

// LinkIdentity makes a subject of the provider sign on as a user. Whoever had the subject loses it.
func (c *Client) LinkIdentity(ctx context.Context, user, subject string) (User, error) {
	return fetch[User](ctx, c, to(http.MethodPut, "users", user, "identity").with(map[string]string{"subject": subject}))
}

// UnlinkIdentity takes a user's identity away.
func (c *Client) UnlinkIdentity(ctx context.Context, user string) error {
	return c.run(ctx, to(http.MethodDelete, "users", user, "identity"))
}
