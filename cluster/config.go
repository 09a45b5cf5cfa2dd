package cluster

import (
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"time"
)

// SecretSize is the length in bytes of Config.Secret.
const SecretSize = 32

// Config says which cluster to join, and as whom.
type Config struct {
	// Dir is the shared folder that holds the nodes' entries. It belongs to
	// this package, and is created if it is missing.
	Dir string
	// ClusterID, in hex, scopes every subject, so that clusters that share one
	// NATS never hear each other.
	ClusterID string
	// Secret is what a node must hold to be let into the embedded mesh.
	Secret []byte

	// Cell and Name label this node's connection to NATS. Name, Version and
	// URL, the node's HTTP address, are shown in the view. Names may repeat.
	Cell, Name, Version, URL string

	// MeshListen is the host:port on which the embedded server accepts its
	// peers. Port 0 takes any free port. The default is 127.0.0.1:0.
	MeshListen string
	// MeshAdvertise is the host or host:port that peers dial. The default is
	// the address listened on or, if that is a wildcard, this host's addresses.
	MeshAdvertise string
	// NATS replaces the embedded mesh if its URL is set.
	NATS External

	// Now reads a clock that all nodes agree on. The default is time.Now.
	Now func() time.Time
	// Log defaults to slog.Default().
	Log *slog.Logger
}

var clusterIDPattern = regexp.MustCompile(`^[0-9a-fA-F]{1,128}$`)

// complete checks the configuration and fills in its defaults.
func (c *Config) complete() error {
	switch {
	case c.Dir == "":
		return errors.New("no folder is given for the nodes' entries")
	case c.Name == "":
		return errors.New("the node has no name")
	case !clusterIDPattern.MatchString(c.ClusterID):
		return fmt.Errorf("the cluster id %q is not 1 to 128 hex digits", c.ClusterID)
	case len(c.Secret) != SecretSize:
		return fmt.Errorf("the cluster's secret has %d bytes and must have %d", len(c.Secret), SecretSize)
	case c.NATS.URL == "" && c.NATS != External{}:
		return errors.New("NATS credentials or certificates are given without a NATS URL")
	}
	if c.MeshListen == "" {
		c.MeshListen = "127.0.0.1:0"
	}
	if c.Now == nil {
		c.Now = time.Now
	}
	if c.Log == nil {
		c.Log = slog.Default()
	}
	return nil
}
