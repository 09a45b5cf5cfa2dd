package web

import (
	"net/http"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
)

func alive(r *request) error { return r.String(http.StatusOK, "alive\n") }

func getMaintenance(r *request) error { return r.JSON(http.StatusOK, r.caller.Maintenance()) }

func setMaintenance(r *request) error {
	var body struct {
		ReadOnly *bool `json:"read_only"`
	}
	if err := r.decode(&body); err != nil {
		return err
	}
	if body.ReadOnly == nil {
		return invalid(`Send {"read_only": true} or {"read_only": false}.`)
	}
	mode := tenant.Maintenance{ReadOnly: *body.ReadOnly}
	return r.answer(http.StatusOK, mode, r.caller.SetMaintenance(r.ctx, mode))
}

func ready(r *request) error {
	if r.draining.Load() {
		return repo.Errorf(repo.ErrBusy, "This node is stopping. Use another.")
	}
	if err := r.Accounts.Ready(r.ctx); err != nil {
		return err
	}
	return r.String(http.StatusOK, "ready\n")
}

func listNodes(r *request) error {
	nodes, err := r.Cluster.Nodes()
	if r.caller.MustOperate() != nil {
		for i := range nodes {
			nodes[i].URL, nodes[i].Version = "", ""
		}
	}
	return r.answer(http.StatusOK, object{"id": r.Dir.ClusterID(), "nodes": nodes}, err)
}
