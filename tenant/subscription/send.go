package subscription

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/outbound"
	"github.com/cairnrepo/cairn/watch"
)

const (
	maxURL        = 2000
	answerWithin  = 15 * time.Second
	maxAnswer     = 64 << 10 // bytes that are read, and dropped, to keep the connection
	firstBackOff  = time.Second
	maxBackOff    = 5 * time.Minute
	maxRetryAfter = time.Hour

	privateAdvice = "a private address, which Cairn does not connect to. An operator can allow it with --allow-outbound."
)

func newClient(guard outbound.Guard) *http.Client {
	transport := guard.Transport()
	transport.MaxResponseHeaderBytes, transport.DisableCompression = maxAnswer, true
	return &http.Client{
		Transport: transport, Timeout: answerWithin,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func (s *Service) checkURL(ctx context.Context, text string) error {
	switch u, err := url.Parse(text); {
	case err != nil || len(text) > maxURL || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "":
		return repo.Errorf(repo.ErrInvalid, "The url must look like https://example.com/hook, in up to %d bytes.", maxURL)
	case u.User != nil:
		return repo.Errorf(repo.ErrInvalid, "The url cannot have a name or password. Let the receiver verify the signature.")
	case s.cfg.Guard.Refuses(ctx, u.Hostname()):
		return repo.Errorf(repo.ErrInvalid, "%.200s is "+privateAdvice, u.Hostname())
	}
	return nil
}

func (s *Service) secret(rec record) []byte { return s.derive("secret", rec.ID, rec.Salt) }

func showSecret(secret []byte) string { return "whsec_" + base64.StdEncoding.EncodeToString(secret) }

// post sends an event, signed as Standard Webhooks says. The response's body is closed.
func (s *Service) post(ctx context.Context, rec record, id string, event watch.Event) (*http.Response, error) {
	body, err := json.Marshal(event)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, rec.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	now, mac := strconv.FormatInt(time.Now().Unix(), 10), hmac.New(sha256.New, s.secret(rec))
	_, _ = fmt.Fprintf(mac, "%s.%s.%s", id, now, body) // a hash takes every write
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "User-Agent": {"Cairn"},
		"Webhook-Id": {id}, "Webhook-Timestamp": {now}, "Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
		// It is not sent, and lets net/http try again on a kept connection that turns out to be closed.
		"Idempotency-Key": nil,
	}
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswer) // only the status counts
	return response, nil
}

// attempt sends an event once and notes the outcome. It reports false if this node cut it short.
func (s *Service) attempt(ctx context.Context, rec record, d *Delivery, event watch.Event) bool {
	began := time.Now()
	response, err := s.post(ctx, rec, d.MessageID, event)
	if err != nil && ctx.Err() != nil {
		return false
	}
	d.Attempts++
	d.Time, d.Duration = s.cfg.Dir.Now(), time.Since(began).Milliseconds()
	d.State, d.Status, d.Next = Retrying, 0, d.Time.Add(backOff(d.Attempts))
	if err != nil {
		d.Error = explain(err)
	} else {
		d.heed(response)
	}
	if d.Redelivery && d.State != Delivered {
		d.State, d.Next = Failed, time.Time{}
	}
	return true
}

func (d *Delivery) heed(response *http.Response) {
	d.Status, d.Error = response.StatusCode, fmt.Sprintf("The receiver answered %d.", response.StatusCode)
	switch {
	case d.Status/100 == 2:
		d.State, d.Error, d.Next = Delivered, "", time.Time{}
	case d.Status/100 == 3:
		d.Error += " Redirects are not followed; give the final address."
	case d.Status == http.StatusGone:
		d.Error, d.Next = d.Error+" Nothing is sent until you retry, or save the webhook again.", time.Time{}
	default:
		if asked := retryAfter(response.Header.Get("Retry-After")); d.Time.Add(asked).After(d.Next) {
			d.Next = d.Time.Add(min(asked, maxRetryAfter))
		}
	}
}

func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	date, _ := http.ParseTime(value) // anything else is long past
	return time.Until(date)
}

// backOff doubles with each failure, less up to a fifth so that webhooks which failed together part.
func backOff(failures int) time.Duration {
	wait := min(firstBackOff<<min(failures-1, 20), maxBackOff)
	return (wait - rand.N(wait/5)).Truncate(time.Millisecond)
}

// explain leaves out the addresses of the node and of its name server.
func explain(err error) string {
	if failed, ok := errors.AsType[net.Error](err); ok && failed.Timeout() {
		return fmt.Sprintf("The receiver did not answer within %s.", answerWithin)
	}
	if errors.Is(err, outbound.ErrPrivate) {
		return "The url leads to " + privateAdvice
	}
	if errors.As(err, new(*net.DNSError)) {
		return "The host name does not resolve."
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Sprintf("The connection failed: %.200v.", err)
}
