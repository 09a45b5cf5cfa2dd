package web

import (
	"crypto/rand"
	"log/slog"
	"regexp"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"
)

const requestIDHeader = "X-Request-Id"

var (
	requestIDPrefix = rand.Text()[:8] + "-"
	requestCount    atomic.Uint64
	plainRequestID  = regexp.MustCompile(`^[\w:.-]{1,128}$`)
)

// observe gives a request its id, which a proxy may have chosen, and counts and logs it.
func (s *Server) observe(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		began, req, id := time.Now(), c.Request(), c.Request().Header.Get(requestIDHeader)
		if id == "" || !plainRequestID.MatchString(id) {
			id = requestIDPrefix + strconv.FormatUint(requestCount.Add(1), 36)
		}
		c.Response().Header()[requestIDHeader] = []string{id}
		if err := next(c); err != nil {
			s.answerError(err, c)
		}
		status, took := c.Response().Status, time.Since(began)
		s.Metrics.request(req.Method, c.Path(), status, took)
		if s.Log.Enabled(req.Context(), slog.LevelDebug) {
			s.Log.Debug("request", "request_id", id, "method", req.Method, "path", loggedPath(req), "status", status, "took", took, "client", c.RealIP())
		}
		return nil
	}
}
