package cluster

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var hostNamePattern = regexp.MustCompile(`^[\w.-]+$`)

func parsePort(text string) (int, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	return int(port), err
}

func parseListen(address string) (host string, port int, err error) {
	host, text, err := net.SplitHostPort(address)
	if err == nil {
		port, err = parsePort(text)
	}
	if err != nil {
		return "", 0, fmt.Errorf("the mesh's listen address %q is not host:port: %w", address, err)
	}
	return host, port, nil
}

// dialAddresses says where peers can reach a server that listens on bound.
func dialAddresses(advertise string, bound netip.AddrPort) ([]string, error) {
	if advertise != "" {
		address, err := parseAdvertise(advertise, bound.Port())
		return []string{address}, err
	}
	hosts := []netip.Addr{bound.Addr().Unmap()}
	if hosts[0].IsUnspecified() {
		var err error
		if hosts, err = localHosts(); err != nil {
			return nil, fmt.Errorf("find this host's addresses (or name one to advertise): %w", err)
		}
	}
	addresses := make([]string, len(hosts))
	for i, host := range hosts {
		addresses[i] = netip.AddrPortFrom(host, bound.Port()).String()
	}
	return addresses, nil
}

func parseAdvertise(address string, boundPort uint16) (string, error) {
	host, text, err := net.SplitHostPort(address)
	if err != nil {
		host, text = strings.Trim(address, "[]"), "0"
	}
	port, err := parsePort(text)
	ip, notIP := netip.ParseAddr(host)
	if err != nil || ip.IsUnspecified() || (notIP != nil && !hostNamePattern.MatchString(host)) {
		return "", fmt.Errorf("the mesh's advertised address %q is not a host or host:port that peers can dial", address)
	}
	return net.JoinHostPort(host, strconv.Itoa(cmp.Or(port, int(boundPort)))), nil
}

func localHosts() ([]netip.Addr, error) {
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return nil, err
	}
	var hosts []netip.Addr
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil {
			hosts = append(hosts, prefix.Addr())
		}
	}
	return rankHosts(hosts), nil
}

// rankHosts keeps the addresses that another host might reach, IPv4 first. With
// none, the peers can only be on this host.
func rankHosts(hosts []netip.Addr) []netip.Addr {
	hosts = slices.DeleteFunc(hosts, func(a netip.Addr) bool { return !a.IsGlobalUnicast() })
	if len(hosts) == 0 {
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}
	}
	slices.SortStableFunc(hosts, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	return hosts
}
