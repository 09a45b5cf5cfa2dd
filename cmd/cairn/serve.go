package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/index"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/cores"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/subscription"
	"github.com/cairnrepo/cairn/tenant/topic"
	"github.com/cairnrepo/cairn/tenant/usage"
	"github.com/cairnrepo/cairn/watch"
	"github.com/cairnrepo/cairn/watch/relay"
	"github.com/cairnrepo/cairn/web"
)

// nodesFolder is where a directory's nodes leave their addresses and heartbeats.
const nodesFolder = "nodes"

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
	cores.MakeRoomForFlushes()
	cfg := web.Config{Metrics: web.NewMetrics(), InsecureHTTP: s.insecureHTTP}
	var err error
	if cfg.Log, err = s.logger(); err != nil {
		return err
	}
	if cfg.TrustedProxies, err = s.proxies(); err != nil {
		return err
	}
	if cfg.PublicURL, err = s.public(); err != nil {
		return err
	}
	if s.restoreWindow < 0 {
		return fmt.Errorf("--tenant-restore-window takes a time such as 168h, or 0, not %s", s.restoreWindow)
	}
	if err := repo.CheckName("cell", s.cell); err != nil {
		return err
	}
	if cfg.Admission, err = s.limits.gate(); err != nil {
		return err
	}
	blocks, err := s.blocks.options()
	if err != nil {
		return err
	}
	exchange, err := s.exchange()
	if err != nil {
		return err
	}
	listener, secure, err := s.listener(cfg.Log)
	if err != nil {
		return err
	}
	defer listener.Close()
	ownURL, err := s.complete(listener.Addr().(*net.TCPAddr))
	if err != nil {
		return err
	}
	cellURL, err := s.cells.address(ownURL, listener.Addr().(*net.TCPAddr))
	if err != nil {
		return err
	}

	if cfg.Dir, err = repo.Open(s.gitDir, repo.Options{Node: s.node, Log: cfg.Log, ClusterID: s.clusterID, Measure: cfg.Metrics.Batch, Blocks: blocks}); err != nil {
		return err
	}
	defer cfg.Dir.Close()
	cfg.Cluster, err = cluster.Join(cluster.Config{
		Dir: cfg.Dir.StatePath(nodesFolder), ClusterID: cfg.Dir.ClusterID(), Secret: cfg.Dir.Secret(),
		Cell: s.cell, Name: s.node, Version: buildVersion(), URL: cellURL,
		MeshListen: s.meshListen, MeshAdvertise: s.meshAdvertise, NATS: s.nats, Now: cfg.Dir.Now, Log: cfg.Log,
	})
	if err != nil {
		return err
	}
	defer cfg.Cluster.Close()
	go answerDoctors(ctx, cfg.Dir, cfg.Cluster)
	indexPath, err := s.indexPath(cfg.Dir.ClusterID())
	if err != nil {
		return err
	}
	cfg.Dir.CacheIn(filepath.Dir(indexPath))
	if cfg.Index, err = index.Open(indexPath, cfg.Dir, cfg.Log); err != nil {
		return err
	}
	defer cfg.Index.Close()
	exchange.Local = filepath.Join(filepath.Dir(indexPath), "git-views.tmp") // the lock on the index keeps other nodes out
	if cfg.Exchange, err = repo.NewExchange(cfg.Dir, exchange); err != nil {
		return err
	}
	if cfg.Hub, err = watch.Start(cfg.Dir, cfg.Cluster, cfg.Log, cfg.Index.Notify); err != nil {
		return err
	}
	defer cfg.Hub.Close()
	cfg.Accounts, cfg.Topics = tenant.Open(cfg.Dir, s.cell), topic.NewRegistry(cfg.Dir)
	cells := s.joinCells(cfg)
	if err := trustProvider(ctx, s.oidc, cfg.Dir, cfg.Accounts, cfg.Log); err != nil {
		return err
	}
	cfg.Accounts.TakeVersionFrom(cfg.Cluster.Nodes)
	defer cfg.Accounts.AuditLog().KeepFlushing(cfg.Log)()
	invitation, err := cfg.Accounts.Found(ctx, os.Getenv("CAIRN_ADMIN_TOKEN"))
	if err = cmp.Or(err, cfg.Accounts.ShareFailures(cfg.Cluster), cfg.Admission.Share(ctx, cfg.Cluster)); err != nil {
		return err
	}
	cfg.Subscriptions = subscription.Start(subscription.Config{
		Dir: cfg.Dir, Hub: cfg.Hub, Accounts: cfg.Accounts, Topics: cfg.Topics, Guard: exchange.Guard, Log: cfg.Log,
	})
	defer cfg.Subscriptions.Close()
	cfg.RestoreWindow, cfg.Usage = s.restoreWindow, usage.NewMeter(cfg.Dir, cfg.Accounts, cfg.Admission.Drain)
	defer cfg.Usage.Start(cfg.Log)()
	handler, err := web.New(cfg)
	if err != nil {
		return err
	}
	defer cells.Start(ctx)()

	if invitation != "" {
		printInvitation(tenant.FirstOperator, cmp.Or(s.publicURL, ownURL), cfg.Accounts.Qualify(invitation))
	}
	fmt.Println("Cairn is serving on", ownURL)
	cfg.Log.Info("serving", "node", s.node, "cluster_id", cfg.Dir.ClusterID(), "version", buildVersion())
	go cfg.Accounts.KeepForwarding(ctx)
	go cfg.Accounts.KeepSweepingStyles(ctx, cfg.Log)
	go cfg.Accounts.KeepErasing(ctx, cfg.Log)
	go cfg.Dir.KeepReaping(ctx, cfg.Subscriptions.Awaits, relay.Awaits(cfg.Dir))
	go cfg.Dir.KeepScrubbing(ctx, s.blocks.scrubEvery)
	go cfg.Hub.ReportNodes(ctx, cfg.Cluster.Nodes)
	defer openGateway(ctx, cfg, s.cell)()
	go returnIdleMemory(ctx, cfg.Dir)
	return serveUntil(ctx, handler, listener, secure, s.drainDelay)
}
