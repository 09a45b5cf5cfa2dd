package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/web"
	"github.com/cairnrepo/cairn/web/gather"
)

const (
	// drainTimeout is how long requests in progress get to finish when the node stops.
	drainTimeout = 20 * time.Second
	// A renewed certificate is in use this soon, without a restart.
	certificateReload = time.Minute
)

// listener opens --listen, with TLS if there is a certificate.
func (s *settings) listener(log *slog.Logger) (net.Listener, *tls.Config, error) {
	var secure *tls.Config
	if s.tlsCert+s.tlsKey != "" {
		current, err := tls.LoadX509KeyPair(s.tlsCert, s.tlsKey)
		if err != nil {
			return nil, nil, fmt.Errorf("--tls-cert and --tls-key must name a certificate and its key, in PEM: %w", err)
		}
		var mu sync.Mutex
		loaded := time.Now()
		secure = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			mu.Lock()
			defer mu.Unlock()
			if time.Since(loaded) > certificateReload {
				loaded = time.Now()
				if renewed, err := tls.LoadX509KeyPair(s.tlsCert, s.tlsKey); err == nil {
					current = renewed
				} else {
					log.Warn("cannot read the certificate again; the old one stays in use", "error", err)
				}
			}
			return new(current), nil
		}}
	}
	listener, err := net.Listen("tcp", s.listen)
	if err != nil {
		return nil, nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, secure, nil
}

// serveUntil serves until ctx ends. It then gives a balancer the delay to turn
// away, and the requests in progress time to finish.
func serveUntil(ctx context.Context, handler *web.Server, listener net.Listener, secure *tls.Config, delay time.Duration) error {
	server := &http.Server{
		Handler: handler, TLSConfig: secure, ErrorLog: slog.NewLogLogger(handler.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: 256 << 10,
	}
	server.RegisterOnShutdown(handler.Hub.Close)
	failed := make(chan error, 1)
	go func() {
		if secure != nil {
			failed <- server.ServeTLS(listener, "", "")
		} else {
			failed <- gather.Serve(server, listener)
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	handler.Log.Info("stopping")
	handler.Drain()
	time.Sleep(delay)
	draining, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if err := server.Shutdown(draining); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
