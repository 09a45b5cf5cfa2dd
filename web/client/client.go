// Package client calls a Cairn cluster's REST API. It needs only the standard library.
//
// A [Client] is one user at one address, which may be a node or a load balancer.
// A [Repo] is one branch of one repository. Both are safe for concurrent use.
//
// A file's version is the id of its content. Nothing is replaced unless the call
// names the version that it replaces, or [AnyVersion]. What the server refuses
// comes back as an [*Error]; [Code] tells why.
//
// Reads, and changes that are known not to have been made, are tried again for a
// moment. Downloads, uploads and [Repo.Watch] carry on where they broke off. A
// change that got no answer is never repeated: it fails with [OutcomeUnknown].
//
// The token goes only to the address that the client was made with. Redirects
// are not followed.
package client

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// ErrInsecure is how [New] refuses an address at which others could read the credentials.
var ErrInsecure = errors.New("credentials would cross the network as plain HTTP")

// Options are the settings of a Client. The zero value has no credentials.
type Options struct {
	// Token is a user's token. [Client.SignIn] gets one for a password.
	Token string
	// InsecureHTTP allows plain HTTP to another machine.
	InsecureHTTP bool
	// Transport replaces the default one, as for a private certificate authority.
	Transport http.RoundTripper
	// Patience is how long a transfer or stream may move no byte before it is
	// started again, and how long a transfer is then retried. The default is a minute.
	Patience time.Duration
}

// Client is one user's connection to a cluster.
type Client struct {
	address     string
	credentials http.Header
	http        *http.Client
	patience    time.Duration
}

// New returns a client for an address such as https://example.com/assets. It makes no request.
func New(address string, o Options) (*Client, error) {
	address, err := CleanAddress(address)
	if err != nil {
		return nil, err
	}
	if u, _ := url.Parse(address); u.Scheme == "http" && !o.InsecureHTTP && !isLoopback(u.Hostname()) {
		return nil, fmt.Errorf("%s: %w", address, ErrInsecure)
	}
	if strings.ContainsFunc(o.Token, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		return nil, errors.New("the token has a line break or another control character; copy it again")
	}
	if o.Transport == nil {
		o.Transport = &http.Transport{
			Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 16, IdleConnTimeout: 30 * time.Second, ExpectContinueTimeout: time.Second,
		}
	}
	c := &Client{address: address, patience: cmp.Or(o.Patience, time.Minute), http: &http.Client{
		Transport:     o.Transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if o.Token != "" {
		c.credentials = http.Header{"Authorization": {"Bearer " + o.Token}}
	}
	return c, nil
}

// CleanAddress returns the one spelling of a cluster's address. Without a scheme, it is HTTPS.
func CleanAddress(address string) (string, error) {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery+u.Fragment != "" {
		return "", errors.New("a server's address looks like https://example.com or https://example.com/assets, with no credentials in it")
	}
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u.String(), nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// Address returns where the client sends its requests, as [CleanAddress] spells it.
func (c *Client) Address() string { return c.address }
