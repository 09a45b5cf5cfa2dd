package web

import (
	"net/http"

	"github.com/cairnrepo/cairn/tenant"
)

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
