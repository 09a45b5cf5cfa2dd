package web

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/cairnrepo/cairn/tenant/admission"
)

const (
	usualDecisions = 100
	mostDecisions  = 1000
)

var admissionRoutes = []route{
	{get, api + "/admission", user, listAllDecisions},
	{get, inTenant + "/admission", admin.managing(), listDecisions},
}

// openGate makes the node's admission known to other nodes and to Prometheus.
func (s *Server) openGate() {
	if s.Admission == nil {
		s.Admission = admission.New(admission.Settings{})
	}
	s.Admission.AnswerOn(s.Cluster)
	promauto.With(s.Metrics.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: "cairn_buffered_bytes", Help: "The part of the buffer budget that requests hold."},
		func() float64 { return float64(s.Admission.Buffered()) })
}

func listAllDecisions(r *request) error {
	if err := r.caller.MustOperate(); err != nil {
		return err
	}
	return listDecisions(r)
}

func listDecisions(r *request) error {
	limit, err := r.number("limit", usualDecisions, 1, mostDecisions)
	if err != nil {
		return err
	}
	recent, err := admission.Ask(r.ctx, r.Cluster, r.tenant.ID, limit)
	return r.answer(http.StatusOK, recent, err)
}
