// Package outbound makes connections to addresses that users name. It keeps
// them from the node's own machine and network, unless an operator allows that.
package outbound

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	dialPatience = 15 * time.Second
	// A connection on which nothing arrives for this long is cut.
	silence = 2 * time.Minute
)

// ErrPrivate means that an address is not public, and is not allowed.
var ErrPrivate = errors.New("the address is private")

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// NAT64 reaches the IPv4 address in its last four bytes.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
	// What netip counts as global and not private, but is not the public internet.
	reserved = prefixes(
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
		"168.63.129.16/32", // a virtual machine's host in Azure
		"2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
	)
	hostName = regexp.MustCompile(`^([a-z0-9_-]+\.)*[a-z][a-z0-9_-]*$`)
)

func prefixes(texts ...string) (all []netip.Prefix) {
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

func inAny(ranges []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(p netip.Prefix) bool { return p.Contains(address) })
}

// Guard decides where connections may go. The zero Guard allows only public addresses.
type Guard struct {
	ranges []netip.Prefix
	hosts  []string
}

// NewGuard also allows the given addresses, ranges and host names.
func NewGuard(allowed []string) (g Guard, err error) {
	for _, text := range allowed {
		text = strings.ToLower(strings.TrimSpace(text))
		if address, err := netip.ParseAddr(text); err == nil {
			text = netip.PrefixFrom(address, address.BitLen()).String()
		}
		if network, err := netip.ParsePrefix(text); err == nil {
			g.ranges = append(g.ranges, network)
		} else if hostName.MatchString(text) {
			g.hosts = append(g.hosts, text)
		} else {
			return g, fmt.Errorf("%q is not an address, a range such as 10.0.0.0/24, or a host name without a port", text)
		}
	}
	return g, nil
}

// Allows is the rule for one address.
func (g Guard) Allows(address netip.Addr) bool {
	if address = address.WithZone("").Unmap(); nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return inAny(g.ranges, address) ||
		address.IsGlobalUnicast() && !address.IsPrivate() && !inAny(reserved, address) && (address.Is4() || globalIPv6.Contains(address))
}

func (g Guard) allowsHost(host string) bool {
	return slices.Contains(g.hosts, strings.ToLower(strings.TrimSuffix(host, ".")))
}

// Refuses tells early that no address of a host is allowed now. Only Dial can be relied on.
func (g Guard) Refuses(ctx context.Context, host string) bool {
	if g.allowsHost(host) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, dialPatience/5)
	defer cancel()
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	return err == nil && !slices.ContainsFunc(addresses, g.Allows)
}

// Dial applies the rule to the very address that a socket is about to connect
// to, so neither a redirect nor a name whose answer changes gets past it.
func (g Guard) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialPatience}
	if host, _, _ := net.SplitHostPort(address); !g.allowsHost(host) {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			if to, err := netip.ParseAddrPort(resolved); err != nil || !g.Allows(to.Addr()) {
				return ErrPrivate
			}
			return nil
		}
	}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return impatient{conn}, nil
}

// Transport speaks HTTP through Dial. It uses no proxy, which would connect where the Guard cannot see.
func (g Guard) Transport() *http.Transport {
	return &http.Transport{DialContext: g.Dial, TLSHandshakeTimeout: dialPatience, MaxIdleConnsPerHost: 8, IdleConnTimeout: silence / 4}
}

type impatient struct{ net.Conn }

func (c impatient) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(silence)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}
