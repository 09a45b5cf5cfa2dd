package main

import (
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/outbound"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/sso"
)

const defaultListen = "127.0.0.1:8080"

// settings are a node's flags.
type settings struct {
	gitDir, cacheDir, listen, node, publicURL, cell string
	meshListen, meshAdvertise                       string
	clusterID, tlsCert, tlsKey, logFormat, logLevel string
	trustedProxies, allowOutbound, importFolders    []string
	insecureHTTP                                    bool
	maxPackMiB                                      uint32
	restoreWindow, drainDelay                       time.Duration
	limits                                          limits
	cells                                           cellSettings
	nats                                            cluster.External
	blocks                                          blockSettings
	oidc                                            sso.Config
}

func (s *settings) addDirectoryFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.gitDir, "git-dir", "./cairn-data", "the shared directory; nodes with the same one are a cluster")
	flags.StringVar(&s.clusterID, "cluster-id", "", "refuse a directory that does not hold this cluster, as when its mount is missing")
}

func (s *settings) addPublicURLFlag(flags *pflag.FlagSet) {
	flags.StringVar(&s.publicURL, "public-url", "", "the address that users reach the cluster at (default: from the request)")
}

func (s *settings) addNodeFlags(flags *pflag.FlagSet) {
	s.addDirectoryFlags(flags)
	s.addPublicURLFlag(flags)
	s.cells.addFlags(flags)
	s.blocks.addFlags(flags)
	addSignOnFlags(flags, &s.oidc)
	s.limits.addFlags(flags)
	flags.StringVar(&s.cacheDir, "cache-dir", "", "this node's local, disposable state (default: under the user's cache folder)")
	flags.StringVar(&s.listen, "listen", defaultListen, "the HTTP address")
	flags.StringVar(&s.node, "node", "", "the name shown in the cluster view and in events (default: host name and port)")
	flags.StringVar(&s.cell, "cell", tenant.DefaultName, "this cluster's name among others on one NATS")
	flags.StringVar(&s.tlsCert, "tls-cert", "", "serve HTTPS with this certificate")
	flags.StringVar(&s.tlsKey, "tls-key", "", "the key of --tls-cert")
	flags.StringSliceVar(&s.trustedProxies, "trusted-proxy", nil, "addresses or ranges of the proxies whose X-Forwarded-For and X-Forwarded-Proto count")
	flags.BoolVar(&s.insecureHTTP, "insecure-http", false, "accept credentials over plain HTTP from other machines")
	flags.Uint32Var(&s.maxPackMiB, "max-pack-mib", repo.DefaultMaxPack>>20, "the size of the largest push or import, without its LFS files")
	flags.StringSliceVar(&s.allowOutbound, "allow-outbound", nil, "private addresses, ranges or host names that imports and webhooks may connect to")
	flags.StringSliceVar(&s.importFolders, "allow-import-from", nil, "folders on this node whose repositories any editor may import")
	flags.DurationVar(&s.restoreWindow, "tenant-restore-window", tenant.DefaultRestoreWindow, "how long a deleted tenant can be restored before its data is erased")
	flags.DurationVar(&s.drainDelay, "drain-delay", 0, "after SIGTERM, keep serving this long while /readyz fails")
	flags.StringVar(&s.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&s.logLevel, "log-level", "info", "debug (which logs every request), info, warn or error")
	flags.StringVar(&s.meshListen, "mesh-listen", "", "the address on which other nodes reach this one (default: the host of --listen, any port)")
	flags.StringVar(&s.meshAdvertise, "mesh-advertise", "", "the host or host:port that other nodes dial, if it is not that of --mesh-listen")
	flags.StringVar(&s.nats.URL, "nats-url", "", "use this NATS cluster instead of the embedded mesh; may carry user:password@ or token@")
	flags.StringVar(&s.nats.CredsFile, "nats-creds", "", "a NATS credentials file")
	flags.StringVar(&s.nats.CAFile, "nats-ca", "", "the authority that signed NATS's certificate")
	flags.StringVar(&s.nats.CertFile, "nats-cert", "", "a client certificate for NATS")
	flags.StringVar(&s.nats.KeyFile, "nats-key", "", "the key of --nats-cert")
}

// public returns --public-url, or nil if it is not set.
func (s *settings) public() (*url.URL, error) {
	if s.publicURL == "" {
		return nil, nil
	}
	u, err := url.Parse(strings.TrimSuffix(s.publicURL, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery+u.Fragment != "" {
		return nil, fmt.Errorf("--public-url %q must look like https://example.com or https://example.com/assets", s.publicURL)
	}
	return u, nil
}

func (s *settings) logger() (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(s.logLevel)) != nil {
		return nil, fmt.Errorf("--log-level takes debug, info, warn or error, not %q", s.logLevel)
	}
	switch options := (&slog.HandlerOptions{Level: level}); s.logFormat {
	case "text":
		return slog.New(slog.NewTextHandler(os.Stderr, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(os.Stderr, options)), nil
	}
	return nil, fmt.Errorf("--log-format takes text or json, not %q", s.logFormat)
}

// proxies returns the ranges of --trusted-proxy. An address is a range of one.
func (s *settings) proxies() (ranges []net.IPNet, err error) {
	for _, text := range s.trustedProxies {
		text = strings.TrimSpace(text)
		if address, err := netip.ParseAddr(text); err == nil {
			text = netip.PrefixFrom(address, address.BitLen()).String()
		}
		_, network, err := net.ParseCIDR(text)
		if err != nil {
			return nil, fmt.Errorf("--trusted-proxy takes addresses and ranges such as 10.0.0.0/24, not %q", text)
		}
		ranges = append(ranges, *network)
	}
	return ranges, nil
}

// exchange returns the settings of pushes and imports.
func (s *settings) exchange() (opts repo.ExchangeOptions, err error) {
	for _, folder := range s.importFolders {
		if !filepath.IsAbs(folder) {
			return opts, fmt.Errorf("--allow-import-from takes absolute paths, not %q", folder)
		}
	}
	if opts.Guard, err = outbound.NewGuard(s.allowOutbound); err != nil {
		return opts, fmt.Errorf("--allow-outbound: %w", err)
	}
	opts.MaxPack, opts.ImportFolders = int64(s.maxPackMiB)<<20, s.importFolders
	return opts, nil
}

// complete fills in the defaults that depend on the address, and returns this node's own URL.
func (s *settings) complete(bound *net.TCPAddr) (ownURL string, err error) {
	hostname, err := os.Hostname()
	if err != nil {
		return "", err
	}
	host, port := bound.IP.String(), fmt.Sprint(bound.Port)
	if s.node == "" {
		s.node = net.JoinHostPort(hostname, port)
	}
	if s.meshListen == "" {
		listenHost, _, _ := net.SplitHostPort(s.listen) // it has been listened on
		if !bound.IP.IsUnspecified() {
			listenHost = host
		}
		s.meshListen = net.JoinHostPort(listenHost, "0")
	}
	if bound.IP.IsUnspecified() {
		host = "localhost"
	}
	if s.tlsCert != "" {
		return "https://" + net.JoinHostPort(host, port), nil
	}
	return "http://" + net.JoinHostPort(host, port), nil
}

// indexPath is where this node keeps its search index.
func (s *settings) indexPath(clusterID string) (string, error) {
	if s.cacheDir != "" {
		return filepath.Join(s.cacheDir, "index"), nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("give a --cache-dir: %w", err)
	}
	return filepath.Join(cache, "cairn", clusterID, "node-"+url.QueryEscape(s.node), "index"), nil
}
