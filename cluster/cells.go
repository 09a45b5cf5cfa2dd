package cluster

import (
	"context"
	"sync"
)

// Messages between clusters are on "cairn-cells.<ClusterID>.<verb>", and those to all on "cairn-cells.all.<verb>".
const (
	cellsPrefix = "cairn-cells."
	allCells    = cellsPrefix + "all."
)

// ServeCells answers this node's share of other clusters' calls, and hears all
// their announcements, as Serve does. A request's Subject is its verb.
func (g *Gateway) ServeCells(ctx context.Context, answer func(Request) Message, hear func(Request)) {
	var serving sync.WaitGroup
	serving.Go(func() { g.serveOn(ctx, cellsPrefix+g.bus.clusterID+".", nodesQueue, answer) })
	g.serveOn(ctx, allCells, "", func(r Request) Message {
		hear(r)
		return Message{}
	})
	serving.Wait()
}

// Announce sends a hint to every other node of every cluster.
func (g *Gateway) Announce(verb string, data []byte) {
	if conn, err := g.connection(); err == nil {
		_ = conn.Publish(allCells+verb, data) // a hint may be lost
	}
}

// Call puts a request to one node of another cluster. It fails at once if none of them is connected.
func (g *Gateway) Call(ctx context.Context, clusterID, verb string, data []byte) ([]byte, error) {
	conn, err := g.live()
	if err != nil {
		return nil, err
	}
	reply, err := conn.RequestWithContext(ctx, cellsPrefix+Escape(clusterID)+"."+verb, data)
	if err != nil {
		return nil, err
	}
	return reply.Data, nil
}
