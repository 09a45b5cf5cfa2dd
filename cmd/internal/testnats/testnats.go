// Package testnats runs a real NATS server with JetStream, for the benchmark and for tests.
package testnats

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Server runs in this process, on a free port of 127.0.0.1.
type Server struct {
	URL    string
	server *server.Server
}

// Start runs one that keeps its store in a folder.
func Start(store string) (*Server, error) {
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: store})
	if err != nil {
		return nil, err
	}
	if s.Start(); !s.ReadyForConnections(time.Minute) {
		s.Shutdown()
		return nil, errors.New("the NATS server has not started")
	}
	return &Server{s.ClientURL(), s}, nil
}

// Stop ends the server. It may be called more than once.
func (n *Server) Stop() {
	n.server.Shutdown()
	n.server.WaitForShutdown()
}

// DeleteBucket does what an operator's "nats kv del" would.
func (n *Server) DeleteBucket(name string) error {
	conn, err := nats.Connect(n.URL)
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	return js.DeleteKeyValue(context.Background(), name)
}
