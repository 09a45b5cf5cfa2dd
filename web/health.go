package web

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
)

const (
	healthSubject = "health"
	// A node that is asked how it is has this long to reach the storage.
	healthPatience = 700 * time.Millisecond
)

// nodeHealth is what a node says of itself.
type nodeHealth struct {
	Ready      bool      `json:"ready"`
	Problem    string    `json:"problem,omitempty"`
	IndexLagMS int64     `json:"index_lag_ms"`
	EventLagMS float64   `json:"event_lag_ms"`
	Streams    int64     `json:"streams"`
	Time       time.Time `json:"time"`
}

func (s *Server) checkReady(ctx context.Context) error {
	if s.draining.Load() {
		return repo.Errorf(repo.ErrBusy, "This node is stopping. Use another.")
	}
	return s.Accounts.Ready(ctx)
}

func (s *Server) health() any {
	ctx, cancel := context.WithTimeout(context.Background(), healthPatience)
	defer cancel()
	h := nodeHealth{
		IndexLagMS: s.Index.Lag().Milliseconds(), EventLagMS: time.Duration(s.Metrics.lastEventLag.Load()).Seconds() * 1000,
		Streams: s.Metrics.streams.Load(), Time: s.Dir.Now(),
	}
	err := s.checkReady(ctx)
	if h.Ready = err == nil; !h.Ready {
		h.Problem = repo.Explain(err).Text
	}
	return h
}

func alive(r *request) error { return r.String(http.StatusOK, "alive\n") }

func ready(r *request) error {
	if err := r.checkReady(r.ctx); err != nil {
		return err
	}
	return r.String(http.StatusOK, "ready\n")
}

func listNodes(r *request) error {
	type row struct {
		cluster.Member
		Health nodeHealth `json:"health,omitzero"`
	}
	members, err := r.Cluster.Nodes()
	if err != nil {
		return err
	}
	var healths map[string]nodeHealth
	operator := r.caller.MustOperate() == nil
	if operator {
		linked := slices.DeleteFunc(slices.Clone(members), func(m cluster.Member) bool { return !m.Linked && !m.Self })
		healths = cluster.Ask[nodeHealth](r.ctx, r.Cluster, healthSubject, linked)
	}
	rows := make([]row, len(members))
	for i, m := range members {
		if !operator {
			m.URL, m.Version = "", ""
		}
		rows[i] = row{m, healths[m.Name]}
	}
	return r.JSON(http.StatusOK, object{"id": r.Dir.ClusterID(), "nodes": rows})
}
