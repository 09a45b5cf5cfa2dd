package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/fair"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/topic"
)

const (
	// heartbeatTTL is the seconds that a topic outlives a heartbeat which names no ttl.
	heartbeatTTL = 30
	natsTimeout  = 20 * time.Second
)

// AnswerNATS is the door for services that register topics and publish over NATS. It answers what REST would.
func (c Config) AnswerNATS(req cluster.Request) cluster.Message {
	ctx, cancel := context.WithTimeout(context.Background(), natsTimeout)
	defer cancel()
	var reply cluster.Message
	body, err := c.callNATS(ctx, req)
	if err == nil {
		reply.Data, err = json.Marshal(body)
	}
	if err != nil {
		explained := repo.Explain(err)
		p := problems[explained.Kind]
		p.Title, p.Detail = http.StatusText(p.Status), explained.Text
		if explained.Cause != nil {
			c.Log.Error("request over NATS failed", "subject", req.Subject, "code", p.Code, "error", explained.Cause)
		}
		// NATS clients know these headers from its own framework for services.
		reply.Header = map[string][]string{"Nats-Service-Error": {p.Code}, "Nats-Service-Error-Code": {strconv.Itoa(p.Status)}}
		reply.Data, _ = json.Marshal(p) // strings and a number always encode
	}
	return reply
}

func (c Config) callNATS(ctx context.Context, req cluster.Request) (_ any, err error) {
	var caller *tenant.Caller
	escaped, rest, _ := strings.Cut(req.Subject, ".")
	of := cluster.Unescape(escaped)
	defer func() {
		if err == nil {
			return
		}
		if e, refused := refusalOf(err); refused {
			e.Tenant, e.Target = of, "NATS "+rest
			c.Accounts.AuditRefusal(caller, e)
		}
	}()
	scheme, token, _ := strings.Cut(req.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil, repo.Errorf(tenant.ErrUnauthenticated, "Send a token in the header Authorization: Bearer TOKEN.")
	}
	if !req.Private && !c.InsecureHTTP {
		return nil, repo.Errorf(errInsecure, "Tokens are not accepted over NATS without TLS. An operator sets that up with a tls:// address in --nats-url, or allows it with --insecure-http.")
	}
	caller, err = c.Accounts.Authenticate(ctx, tenant.Credentials{Token: strings.TrimSpace(token)})
	if err != nil {
		return nil, err
	}
	verb, name, _ := strings.Cut(rest, ".")
	// One who is no member is refused below, and spends nothing of the tenant's.
	entered, _ := caller.Enter(ctx, of, tenant.Viewer)
	ticket, err := c.Admission.Admit(ctx, caller.Admission(entered.Name))
	if err != nil {
		return nil, err
	}
	defer ticket.Done()
	ctx = fair.WithWorker(ctx, ticket)
	switch verb {
	case "register":
		var body topic.Registration
		if err := decodeJSON(bytes.NewReader(req.Data), maxJSON, &body); err != nil {
			return nil, err
		}
		body.TTL = cmp.Or(body.TTL, heartbeatTTL)
		return c.Topics.Register(ctx, caller, of, name, body)
	case "publish":
		var data json.RawMessage
		if err := decodeJSON(bytes.NewReader(req.Data), maxJSON, &data); err != nil {
			return nil, err
		}
		return c.Topics.Publish(ctx, caller, of, name, data)
	case "delete":
		return object{}, c.Topics.Delete(ctx, caller, of, name)
	}
	return nil, repo.Errorf(repo.ErrNotFound, "Cairn has no such call. Use cairn-api.CLUSTER.TENANT.VERB.TOPIC, where VERB is register, publish or delete.")
}

// WatchRelay adds the gauge of a node that may relay events to JetStream.
func (m *Metrics) WatchRelay(active func() bool) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: "cairn_relay_active", Help: "1 while this node relays events to JetStream."},
		func() float64 { return map[bool]float64{true: 1}[active()] })
}
