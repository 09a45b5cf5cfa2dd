package web

import (
	"maps"
	"net/http"
	"slices"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/index"
	"github.com/cairnrepo/cairn/repo"
)

// What nodes ask each other about their search indexes.
const (
	indexProgress = "index progress"
	indexRebuild  = "index rebuild"
)

func (s *Server) answerForIndex() {
	s.Cluster.Answer(indexProgress, func() any { return s.Index.Progress() })
	s.Cluster.Answer(indexRebuild, func() any {
		s.Index.Rebuild()
		return true
	})
}

func (r *request) operatedNodes() ([]cluster.Member, error) {
	if err := r.caller.MustOperate(); err != nil {
		return nil, err
	}
	return r.Cluster.Nodes()
}

func listIndexes(r *request) error {
	members, err := r.operatedNodes()
	if err != nil {
		return err
	}
	progress := cluster.Ask[index.Progress](r.ctx, r.Cluster, indexProgress, members)
	nodes := make([]object, len(members))
	for i, m := range members {
		nodes[i] = object{"name": m.Name, "up": m.Up, "self": m.Self}
		if p, answered := progress[m.Name]; answered {
			nodes[i]["index"] = p
		}
	}
	return r.JSON(http.StatusOK, object{"nodes": nodes})
}

func rebuildIndexes(r *request) error {
	members, err := r.operatedNodes()
	if err != nil {
		return err
	}
	if name := r.query.Get("node"); name != "" {
		if members = slices.DeleteFunc(members, func(m cluster.Member) bool { return m.Name != name }); len(members) == 0 {
			return repo.Errorf(repo.ErrNotFound, "There is no node %.200q. Choose one that the cluster lists.", name)
		}
	}
	begun := cluster.Ask[bool](r.ctx, r.Cluster, indexRebuild, members)
	if len(begun) == 0 {
		return repo.Errorf(repo.ErrBusy, "The node does not answer. See whether it is up and linked, or send this request to the node itself.")
	}
	return r.JSON(http.StatusAccepted, object{"nodes": slices.Sorted(maps.Keys(begun))})
}
