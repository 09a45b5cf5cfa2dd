package cluster

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

const (
	startTimeout     = 10 * time.Second
	handshakeTimeout = 5 * time.Second
)

// The mesh is this node's embedded NATS server and its routes to the others.
type mesh struct {
	server    *server.Server
	base      *server.Options // never handed to the server, which changes what it gets
	addresses []string

	mu      sync.Mutex
	routes  []string
	stopped bool
}

func startMesh(cfg Config, id string) (*mesh, error) {
	base, err := meshOptions(cfg, id)
	if err != nil {
		return nil, err
	}
	m := &mesh{base: base}
	if m.server, err = server.NewServer(m.options(nil)); err != nil {
		return nil, fmt.Errorf("set up the mesh: %w", err)
	}
	log := &serverLog{log: cfg.Log, fatal: make(chan error, 1)}
	m.server.SetLogger(log, false, false)
	m.server.Start()
	if err = m.awaitReady(log.fatal); err != nil {
		err = fmt.Errorf("start the mesh on %s: %w", cfg.MeshListen, err)
	} else {
		m.addresses, err = dialAddresses(cfg.MeshAdvertise, m.server.ClusterAddr().AddrPort())
	}
	if err != nil {
		m.stop()
		return nil, err
	}
	return m, nil
}

func meshOptions(cfg Config, id string) (*server.Options, error) {
	host, port, err := parseListen(cfg.MeshListen)
	if err != nil {
		return nil, err
	}
	trust, err := meshTLS(cfg.Secret, cfg.ClusterID)
	if err != nil {
		return nil, fmt.Errorf("make the mesh's certificates: %w", err)
	}
	return &server.Options{
		ServerName: id,
		// The only client is in this process, but the server starts no routes
		// without a client port. The token never leaves memory.
		Host:            "127.0.0.1",
		Port:            server.RANDOM_PORT,
		Authorization:   rand.Text(),
		AuthTimeout:     handshakeTimeout.Seconds(),
		NoSigs:          true,
		NoSystemAccount: true,
		Cluster: server.ClusterOpts{
			Name:         cfg.ClusterID,
			Host:         host,
			Port:         cmp.Or(port, server.RANDOM_PORT),
			TLSConfig:    trust,
			TLSTimeout:   handshakeTimeout.Seconds(),
			NoAdvertise:  true,
			PoolSize:     -1, // one connection to each peer
			Compression:  server.CompressionOpts{Mode: server.CompressionOff},
			PingInterval: pingInterval,
		},
	}, nil
}

func (m *mesh) options(routes []string) *server.Options {
	options := m.base.Clone()
	for _, address := range routes {
		options.Routes = append(options.Routes, &url.URL{Scheme: "nats-route", Host: address})
	}
	return options
}

func (m *mesh) awaitReady(fatal <-chan error) error {
	expired := time.After(startTimeout)
	for !m.server.ReadyForConnections(time.Microsecond) {
		select {
		case err := <-fatal:
			return err
		case <-expired:
			return errors.New("the server did not become ready")
		case <-time.After(time.Millisecond):
		}
	}
	return nil
}

func (m *mesh) broker() broker {
	options := nats.GetDefaultOptions()
	options.InProcessServer = m.server
	options.Token = m.base.Authorization
	options.Timeout = handshakeTimeout
	return broker{options: options}
}

// dial makes these the addresses that the server dials, again and again if need
// be, and hangs up on any other that it dialled. It reports whether one is new.
func (m *mesh) dial(addresses []string) (added bool, err error) {
	addresses = slices.Compact(slices.Sorted(slices.Values(addresses)))
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stopped || slices.Equal(addresses, m.routes) {
		return false, nil
	}
	if err := m.server.ReloadOptions(m.options(addresses)); err != nil {
		return false, err
	}
	added = slices.ContainsFunc(addresses, func(a string) bool { return !slices.Contains(m.routes, a) })
	m.routes = addresses
	return added, nil
}

// stop closes the server's ports and connections. The server then waits for
// handshakes with silent peers to time out, which need not hold up the caller.
func (m *mesh) stop() {
	done := make(chan struct{})
	go func() {
		defer close(done)
		m.mu.Lock()
		defer m.mu.Unlock()
		m.stopped = true
		m.server.Shutdown()
	}()
	awaitClosing(done)
}

// serverLog takes the embedded server's log. What the server calls an error,
// such as a peer that has gone, is routine here, and the keeper reports what
// matters. A failure to start is told only to Fatalf.
type serverLog struct {
	log   *slog.Logger
	fatal chan error
}

func (l *serverLog) Noticef(string, ...any) {}
func (l *serverLog) Debugf(string, ...any)  {}
func (l *serverLog) Tracef(string, ...any)  {}

func (l *serverLog) Warnf(format string, args ...any) {
	l.log.Debug("embedded NATS", "said", fmt.Sprintf(format, args...))
}

func (l *serverLog) Errorf(format string, args ...any) {
	l.Warnf(format, args...)
}

func (l *serverLog) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
}
