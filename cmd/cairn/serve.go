package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/index"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/watch"
	"github.com/cairnrepo/cairn/web"
)

// drainTimeout is how long requests in progress get to finish when the node stops.
const drainTimeout = 25 * time.Second

func serveCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a node",
		Long: "Run a node. The first start on a directory creates the operator admin. If CAIRN_ADMIN_TOKEN\n" +
			"is set then, it becomes admin's token; otherwise a link that sets admin's password is printed.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return serve(cmd.Context(), &s) },
	}
	s.addNodeFlags(cmd.Flags())
	return cmd
}

func serve(ctx context.Context, s *settings) error {
	cfg := web.Config{Log: slog.New(slog.NewTextHandler(os.Stderr, nil))}
	var err error
	if cfg.PublicURL, err = s.public(); err != nil {
		return err
	}
	if err := repo.CheckName("cell", s.cell); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", s.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	ownURL, err := s.complete(listener.Addr().(*net.TCPAddr))
	if err != nil {
		return err
	}

	if cfg.Dir, err = repo.Open(s.gitDir, repo.Options{Node: s.node, Log: cfg.Log}); err != nil {
		return err
	}
	defer cfg.Dir.Close()
	cfg.Cluster, err = cluster.Join(cluster.Config{
		Dir: cfg.Dir.StatePath("nodes"), ClusterID: cfg.Dir.ClusterID(), Secret: cfg.Dir.Secret(),
		Cell: s.cell, Name: s.node, Version: buildVersion(), URL: ownURL,
		MeshListen: s.meshListen, MeshAdvertise: s.meshAdvertise, NATS: s.nats, Now: cfg.Dir.Now, Log: cfg.Log,
	})
	if err != nil {
		return err
	}
	defer cfg.Cluster.Close()
	indexPath, err := s.indexPath(cfg.Dir.ClusterID())
	if err != nil {
		return err
	}
	if cfg.Index, err = index.Open(indexPath, cfg.Dir, cfg.Log); err != nil {
		return err
	}
	defer cfg.Index.Close()
	if cfg.Hub, err = watch.Start(cfg.Dir, cfg.Cluster, cfg.Log, cfg.Index.Notify); err != nil {
		return err
	}
	defer cfg.Hub.Close()
	cfg.Accounts = tenant.Open(cfg.Dir, s.cell)
	invitation, err := cfg.Accounts.Found(ctx, os.Getenv("CAIRN_ADMIN_TOKEN"))
	if err = cmp.Or(err, cfg.Accounts.ShareFailures(cfg.Cluster)); err != nil {
		return err
	}
	handler, err := web.New(cfg)
	if err != nil {
		return err
	}

	if invitation != "" {
		printInvitation(tenant.FirstOperator, cmp.Or(s.publicURL, ownURL), invitation)
	}
	fmt.Println("Cairn is serving on", ownURL)
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: 256 << 10,
		ErrorLog: slog.NewLogLogger(cfg.Log.Handler(), slog.LevelWarn),
	}
	server.RegisterOnShutdown(cfg.Hub.Close)
	return serveUntil(ctx, server, listener)
}

// serveUntil serves until ctx ends, and then lets the requests in progress finish.
func serveUntil(ctx context.Context, server *http.Server, listener net.Listener) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if err := server.Shutdown(draining); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
