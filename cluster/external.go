package cluster

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
)

// External names a NATS cluster to use in place of the embedded mesh. The nodes
// need to publish and subscribe to "cairn-nodes.<ClusterID>.>".
type External struct {
	// URL is one or more addresses, separated by commas. Each may carry
	// "user:password@" or "token@", which is never logged.
	URL string
	// CredsFile holds a user's JWT and seed.
	CredsFile string
	// CAFile holds the authorities to trust in place of the system's.
	CAFile string
	// CertFile and KeyFile are the client's certificate.
	CertFile, KeyFile string
}

// broker checks all that can be checked without dialling.
func (e External) broker() (broker, error) {
	b := broker{options: nats.GetDefaultOptions()}
	var err error
	if b.options.Servers, b.hosts, err = parseServers(e.URL); err != nil {
		return b, err
	}
	if e.CredsFile != "" {
		if err = nats.UserCredentials(e.CredsFile)(&b.options); err == nil {
			_, err = b.options.SignatureCB([]byte("is there a seed?"))
		}
		if err != nil {
			return b, fmt.Errorf("read the NATS credentials in %q: %w", e.CredsFile, err)
		}
	}
	if e.CAFile != "" {
		if err := nats.RootCAs(e.CAFile)(&b.options); err != nil {
			return b, fmt.Errorf("read the NATS authorities in %q: %w", e.CAFile, err)
		}
	}
	if (e.CertFile == "") != (e.KeyFile == "") {
		return b, errors.New("a NATS client certificate needs both its certificate file and its key file")
	}
	if e.CertFile != "" {
		if err := nats.ClientCert(e.CertFile, e.KeyFile)(&b.options); err != nil {
			return b, fmt.Errorf("read the NATS client certificate in %q: %w", e.CertFile, err)
		}
	}
	return b, nil
}

// parseServers splits a list of URLs. Its errors quote no part of them, because
// in a malformed URL there is no telling which part is the password.
func parseServers(list string) (servers []string, hosts string, err error) {
	var names []string
	var websockets int
	for i, server := range strings.Split(list, ",") {
		if server = strings.TrimSpace(server); !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		u, err := url.Parse(server)
		if err != nil || !isServerURL(u) {
			return nil, "", fmt.Errorf("NATS URL number %d is not like nats://[user:password@]host[:port]; "+
				"the scheme may also be tls, ws or wss, and signs in a password must be percent-encoded", i+1)
		}
		if isWebsocket(u) {
			websockets++
		}
		servers, names = append(servers, server), append(names, u.Host)
	}
	if websockets > 0 && websockets < len(servers) {
		return nil, "", errors.New("the NATS URLs mix WebSocket and plain addresses")
	}
	return servers, strings.Join(names, ","), nil
}

func isServerURL(u *url.URL) bool {
	if u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return false
	}
	if port := u.Port(); port != "" {
		if _, err := parsePort(port); err != nil {
			return false
		}
	}
	return isWebsocket(u) || slices.Contains([]string{"nats", "tls"}, u.Scheme)
}

func isWebsocket(u *url.URL) bool {
	return u.Scheme == "ws" || u.Scheme == "wss"
}
