package web

import (
	"errors"
	"net"
	"net/http"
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

// exposed believes even a proxy that is not trusted when it says that a request was not safe.
func exposed(header http.Header) bool {
	hops := header["X-Forwarded-For"]
	if len(hops) == 0 || header.Get("X-Forwarded-Proto") != "http" {
		return false
	}
	last := hops[len(hops)-1]
	last = strings.TrimSpace(last[strings.LastIndexByte(last, ',')+1:])
	return last != "" && !isLoopback(last)
}

// checkTransport refuses a request with a secret in it that others on the network could have read.
func (r *request) checkTransport() error {
	req := r.Request()
	if req.TLS != nil || r.InsecureHTTP || isLoopback(r.RealIP()) && !exposed(req.Header) {
		return nil
	}
	peer := net.ParseIP(echo.ExtractIPDirect()(req))
	if req.Header.Get("X-Forwarded-Proto") == "https" && slices.ContainsFunc(r.TrustedProxies, func(n net.IPNet) bool { return n.Contains(peer) }) {
		return nil
	}
	return repo.Errorf(errInsecure, "Credentials are not accepted over plain HTTP. Use https. An operator sets that up with --tls-cert, "+
		"or with --trusted-proxy for a proxy that ends TLS, or allows plain HTTP with --insecure-http.")
}
