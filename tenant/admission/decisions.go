package admission

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/cluster"
)

const (
	decisionsSubject = "admission"
	// A node keeps this many decisions, and so many of one tenant, which thus cannot push out the others'.
	maxDecisions = 1000
	maxOfOne     = 100
	// Like decisions are counted as one for this long.
	foldWithin = time.Minute
)

// Outcome is what a limit did to a request.
type Outcome string

// The outcomes.
const (
	Refused Outcome = "refused"
	Delayed Outcome = "delayed"
)

// Decision is a run of times that one limit had one outcome for one user.
type Decision struct {
	Node     string    `json:"node"`
	TenantID string    `json:"tenant_id,omitempty"`
	Tenant   string    `json:"tenant,omitempty"`
	User     string    `json:"user"`
	Outcome  Outcome   `json:"outcome"`
	Limit    Limit     `json:"limit"`
	Count    int64     `json:"count"`
	First    time.Time `json:"first"`
	Last     time.Time `json:"last"`
}

// kind is the decision without what changes as it is repeated.
func (d Decision) kind() Decision {
	d.Count, d.First, d.Last = 0, time.Time{}, time.Time{}
	return d
}

type history struct {
	decisions []*Decision            // oldest first
	latest    map[Decision]*Decision // by kind
}

func (g *Gate) record(t *Ticket, outcome Outcome, by Limit) {
	kind, now := Decision{TenantID: t.payer.Tenant, Tenant: t.payer.name, User: t.user.User, Outcome: outcome, Limit: by}, time.Now()
	d := g.latest[kind]
	if d == nil || now.Sub(d.First) > foldWithin {
		g.makeRoom(kind.TenantID)
		d = new(kind)
		d.First, g.latest[kind], g.decisions = now, d, append(g.decisions, d)
	}
	d.Count, d.Last = d.Count+1, now
}

func (h *history) makeRoom(tenantID string) {
	own, oldest := 0, 0
	for i, d := range slices.Backward(h.decisions) {
		if d.TenantID == tenantID {
			own, oldest = own+1, i
		}
	}
	if own < maxOfOne {
		if oldest = 0; len(h.decisions) < maxDecisions {
			return
		}
	}
	if d := h.decisions[oldest]; h.latest[d.kind()] == d {
		delete(h.latest, d.kind())
	}
	h.decisions = slices.Delete(h.decisions, oldest, oldest+1)
}

// Decisions returns this node's recent refusals and delays, oldest first.
func (g *Gate) Decisions() []Decision {
	g.mu.Lock()
	defer g.mu.Unlock()
	all := make([]Decision, len(g.decisions))
	for i, d := range g.decisions {
		all[i] = *d
		all[i].First, all[i].Last = d.First.UTC(), d.Last.UTC()
	}
	return all
}

// AnswerOn lets other nodes read the gate's decisions.
func (g *Gate) AnswerOn(n *cluster.Node) {
	n.Answer(decisionsSubject, func() any { return g.Decisions() })
}

// Recent is the decisions of a cluster, latest first.
type Recent struct {
	Decisions []Decision `json:"decisions"`
	// Silent names the nodes that are up but did not answer.
	Silent []string `json:"silent"`
}

// Ask gathers the decisions of all nodes about one tenant or, if its id is empty, about all.
func Ask(ctx context.Context, n *cluster.Node, tenantID string, limit int) (Recent, error) {
	members, err := n.Nodes()
	if err != nil {
		return Recent{}, err
	}
	linked := slices.DeleteFunc(slices.Clone(members), func(m cluster.Member) bool { return !m.Linked && !m.Self })
	answers, recent := cluster.Ask[[]Decision](ctx, n, decisionsSubject, linked), Recent{[]Decision{}, []string{}}
	for _, m := range members {
		if _, answered := answers[m.Name]; m.Up && !answered {
			recent.Silent = append(recent.Silent, m.Name)
		}
	}
	for _, node := range slices.Sorted(maps.Keys(answers)) {
		for _, d := range answers[node] {
			if d.Node = node; tenantID == "" || d.TenantID == tenantID {
				recent.Decisions = append(recent.Decisions, d)
			}
		}
	}
	slices.SortStableFunc(recent.Decisions, func(a, b Decision) int { return b.Last.Compare(a.Last) })
	recent.Decisions = recent.Decisions[:min(limit, len(recent.Decisions))]
	return recent, nil
}
