package main

import (
	"context"
	"sync"

	"github.com/cairnrepo/cairn/tenant/topic"
	"github.com/cairnrepo/cairn/watch/relay"
	"github.com/cairnrepo/cairn/web"
)

// openGateway serves the other users of an external NATS until ctx ends. Its
// result ends that too, and waits until another node can take the relay over.
func openGateway(ctx context.Context, cfg web.Config, cell string) (closeGateway func()) {
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	if gateway := cfg.Cluster.Gateway(); gateway != nil {
		r := &relay.Relay{Dir: cfg.Dir, Hub: cfg.Hub, Gateway: gateway, Cell: cell, Domains: topic.Domains, Log: cfg.Log}
		cfg.Metrics.WatchRelay(r.Active)
		running.Go(func() { r.Run(ctx) })
		running.Go(func() { gateway.Serve(ctx, cfg.AnswerNATS) })
	}
	return func() {
		stop()
		running.Wait()
	}
}
