package main

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/cairnrepo/cairn/tenant/directory"
	"github.com/cairnrepo/cairn/web"
)

const minCellSecret = 32

// cellSettings are the flags that matter only beside other cells.
type cellSettings struct{ url, secret string }

func (c *cellSettings) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.url, "cell-url", "", "the address at which other cells reach this node, or its cell's balancer (default: from --listen)")
	flags.StringVar(&c.secret, "cell-secret", "", "the secret that all cells share, by which a sign-on holds in each; better set as CAIRN_CELL_SECRET")
}

// address checks the settings, and returns where other nodes can reach this one.
func (c *cellSettings) address(ownURL string, bound *net.TCPAddr) (string, error) {
	if c.secret != "" && len(c.secret) < minCellSecret {
		return "", fmt.Errorf("--cell-secret needs %d characters or more: make one with openssl rand -hex 32", minCellSecret)
	}
	if c.url == "" && bound.IP.IsUnspecified() {
		host, err := os.Hostname()
		return strings.Replace(ownURL, "localhost", host, 1), err
	} else if c.url == "" {
		return ownURL, nil
	}
	u, err := url.Parse(strings.TrimSuffix(c.url, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.Path+u.RawQuery+u.Fragment != "" {
		return "", fmt.Errorf("--cell-url %q must look like https://eu.example.com:8443, with no path", c.url)
	}
	return u.String(), nil
}

// joinCells gives the node its directory, which is not started yet.
func (s *settings) joinCells(cfg web.Config) *directory.Directory {
	d := directory.New(directory.Config{
		Cell: s.cell, ClusterID: cfg.Dir.ClusterID(), Secret: s.cells.secret, Gateway: cfg.Cluster.Gateway(), Nodes: cfg.Cluster.Nodes, Log: cfg.Log,
		Kinds: cfg.Accounts.Kinds(),
	})
	cfg.Accounts.JoinCells(d, cfg.Log)
	return d
}
