// Package web is Cairn's HTTP door: the REST API, event streams and the UI.
// It translates requests and errors, and holds no rule of its own.
package web

import (
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/index"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/admission"
	"github.com/cairnrepo/cairn/tenant/subscription"
	"github.com/cairnrepo/cairn/tenant/topic"
	"github.com/cairnrepo/cairn/tenant/usage"
	"github.com/cairnrepo/cairn/watch"
)

// Config is what a Server serves.
type Config struct {
	Dir      *repo.Directory
	Accounts *tenant.Accounts
	Hub      *watch.Hub
	Topics   *topic.Registry
	Index    *index.Index
	Cluster  *cluster.Node
	Exchange *repo.Exchange
	Metrics  *Metrics
	Log      *slog.Logger
	// Subscriptions has the durable subscriptions and the webhooks.
	Subscriptions *subscription.Service
	// Usage keeps what tenants have used. If nil, it is counted and not stored.
	Usage *usage.Meter
	// RestoreWindow is how long a deleted tenant can be restored.
	RestoreWindow time.Duration
	// Admission shares the node among tenants. If nil, it has the default settings.
	Admission *admission.Gate
	// PublicURL is where users reach the cluster. If nil, each request says.
	PublicURL *url.URL
	// TrustedProxies are the only peers whose X-Forwarded headers count.
	TrustedProxies []net.IPNet
	// InsecureHTTP accepts credentials over plain HTTP from other machines.
	InsecureHTTP bool
}

// Server is a node's HTTP handler.
type Server struct {
	Config
	echo     *echo.Echo
	prefix   string   // the public URL's path, with no slash at its end
	roots    []string // the first segments of all routes
	origins  *http.CrossOriginProtection
	draining atomic.Bool
}

// New returns a server with all its routes.
func New(cfg Config) (*Server, error) {
	s := &Server{Config: cfg, echo: echo.New(), origins: http.NewCrossOriginProtection()}
	if u := cfg.PublicURL; u != nil {
		s.prefix = strings.TrimSuffix(u.Path, "/")
		if err := s.origins.AddTrustedOrigin(u.Scheme + "://" + u.Host); err != nil {
			return nil, err
		}
	}
	s.openGate()
	s.echo.IPExtractor = clientFinder(cfg.TrustedProxies)
	s.echo.Use(s.observe)
	if s.Usage == nil {
		s.Usage = usage.NewMeter(s.Dir, s.Accounts, s.Admission.Drain)
	}
	s.addGauges()
	s.watchConflicts()
	s.Cluster.Answer(healthSubject, s.health)
	s.answerForIndex()
	for _, rt := range slices.Concat(routes, doorRoutes) {
		handler := s.acrossCells(rt, s.handler(rt))
		for _, path := range rt.paths() {
			if s.echo.Add(rt.method, path, handler); rt.method == http.MethodGet {
				s.echo.HEAD(path, handler)
			}
		}
	}
	if err := s.addPages(); err != nil {
		return nil, err
	}
	for _, rt := range s.echo.Routes() {
		s.roots = append(s.roots, firstSegment(rt.Path))
	}
	return s, nil
}

func firstSegment(path string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return first
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A proxy may pass the sub-path on, or take it off.
	if rest, ok := strings.CutPrefix(r.URL.Path, s.prefix); ok && s.prefix != "" && (rest == "" || rest[0] == '/') && slices.Contains(s.roots, firstSegment(rest)) {
		r.URL.Path, r.URL.RawPath = "/"+strings.TrimPrefix(rest, "/"), strings.TrimPrefix(r.URL.RawPath, s.prefix)
	}
	header := w.Header()
	header["X-Content-Type-Options"], header["Cache-Control"] = noSniff, noStore
	if s.draining.Load() {
		header.Set("Connection", "close")
	}
	s.echo.ServeHTTP(w, r)
}

// Drain makes /readyz fail and connections end after their next answer. All else is served as before.
func (s *Server) Drain() { s.draining.Store(true) }

var noSniff, noStore = []string{"nosniff"}, []string{"no-store"}

// WelcomeLink is the page at which an invitation is accepted. The secret is in
// the fragment, so that no server or proxy logs it.
func WelcomeLink(base, invitation string) string {
	return strings.TrimSuffix(base, "/") + "/welcome#" + invitation
}
