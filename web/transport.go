package web

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/cairnrepo/cairn/repo"
)

var errInsecure = errors.New("credentials over plain HTTP")

// clientFinder believes X-Forwarded-For only as far as it was written by the given proxies.
func clientFinder(proxies []net.IPNet) echo.IPExtractor {
	if len(proxies) == 0 {
		return echo.ExtractIPDirect()
	}
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for i := range proxies {
		trust = append(trust, echo.TrustIPRange(&proxies[i]))
	}
	return echo.ExtractIPFromXFFHeader(trust...)
}

func isLoopback(address string) bool {
	ip, err := netip.ParseAddr(address)
	return err == nil && ip.IsLoopback()
}

// checkTransport refuses a request with a secret in it that others on the network could have read.
func (r *request) checkTransport() error {
	req := r.Request()
	// Even a proxy that is not trusted is believed when it says that a request was not safe.
	hops := strings.Split(strings.Join(req.Header.Values("X-Forwarded-For"), ","), ",")
	last := strings.TrimSpace(hops[len(hops)-1])
	exposed := req.Header.Get("X-Forwarded-Proto") == "http" && last != "" && !isLoopback(last)
	if req.TLS != nil || r.InsecureHTTP || isLoopback(r.RealIP()) && !exposed {
		return nil
	}
	peer := net.ParseIP(echo.ExtractIPDirect()(req))
	if req.Header.Get("X-Forwarded-Proto") == "https" && slices.ContainsFunc(r.TrustedProxies, func(n net.IPNet) bool { return n.Contains(peer) }) {
		return nil
	}
	return repo.Errorf(errInsecure, "Credentials are not accepted over plain HTTP. Use https. An operator sets that up with --tls-cert, "+
		"or with --trusted-proxy for a proxy that ends TLS, or allows plain HTTP with --insecure-http.")
}
