package subscriptions

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// A post is a request that a receiver holds until the test answers it.
type post struct {
	tc.Event
	header http.Header
	body   []byte
	status chan int
}

func (p post) id() string { return p.header.Get("Webhook-Id") }

func (p post) answer(status int) post {
	p.status <- status
	return p
}

func (p post) verify(t *testing.T, secret string) error {
	verifier, err := webhooks.NewWebhook(secret)
	require.NoError(t, err)
	return verifier.Verify(p.body, p.header)
}

// hook is a webhook with its receiver.
type hook struct {
	sub
	url, secret string
	posts       chan post
	count       *atomic.Int32
}

func (s scene) receiver(user tc.Client, name string) *hook {
	h := &hook{sub: s.sub(user, name), posts: make(chan post, 1000), count: new(atomic.Int32)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p := post{header: r.Header, status: make(chan int, 1)}
		p.body, _ = io.ReadAll(r.Body)
		if json.Unmarshal(p.body, &p.Event) != nil { // its node was killed
			return
		}
		h.count.Add(1)
		h.posts <- p
		select {
		case status := <-p.status:
			w.Header().Set("Location", "/elsewhere")
			if status == http.StatusTooManyRequests {
				w.Header().Set("Retry-After", "600")
			}
			w.WriteHeader(status)
		case <-r.Context().Done():
		case <-s.t.Context().Done():
		}
	}))
	s.t.Cleanup(server.Close)
	h.url = server.URL + "/hook"
	return h
}

func (h *hook) put(more tc.Object) tc.Response {
	more["topics"], more["url"] = []string{files}, h.url
	return h.Put(h.path, more)
}

func (s scene) webhook(user tc.Client, name string) *hook {
	h := s.receiver(user, name)
	h.secret = h.put(tc.Object{}).Want(s.t, http.StatusOK).Field(s.t, "secret")
	return h
}

// next returns the next post, which must be signed.
func (h *hook) next() post {
	h.t.Helper()
	select {
	case p := <-h.posts:
		require.NoError(h.t, p.verify(h.t, h.secret))
		return p
	case <-time.After(tc.Patience()):
		require.FailNow(h.t, "nothing was posted")
		return post{}
	}
}

// expect answers the next post, which must be about a path.
func (h *hook) expect(path string, status int) post {
	h.t.Helper()
	p := h.next()
	require.Equal(h.t, path, p.Path)
	return p.answer(status)
}

type delivery struct {
	ID, Attempts, Status int
	Path, State, Error   string
	Time, Next           time.Time
}

// latest waits until the log's first entry has a path, a state and a number of attempts.
func (h *hook) latest(path, state string, attempts int) delivery {
	h.t.Helper()
	var log struct{ Deliveries []delivery }
	tc.Within(h.t, time.Minute, func(t *assert.CollectT) {
		log.Deliveries = nil
		h.On(1).Get(h.path+"/deliveries").Want(t, http.StatusOK).JSON(t, &log)
		require.NotEmpty(t, log.Deliveries)
		d := log.Deliveries[0]
		require.Equal(t, []any{path, state, attempts}, []any{d.Path, d.State, d.Attempts})
	})
	return log.Deliveries[0]
}

func (h *hook) act(id int, verb string) tc.Response {
	return h.Post(fmt.Sprint(h.path, "/deliveries/", id, "/", verb), nil)
}

func TestAWebhookRetriesInOrderAndRedelivers(t *testing.T) {
	s := newScene(t)
	h := s.webhook(s.Admin, "ci")
	s.save(s.loans, "größe <&>", "b", "c")
	first := h.expect("größe <&>", 500)
	require.Equal(t, "application/json", first.header.Get("Content-Type"))
	require.Equal(t, first.id(), h.expect("größe <&>", 307).id(), "it is retried by itself")
	h.expect("größe <&>", 429)
	d := h.latest("größe <&>", "retrying", 3)
	require.Equal(t, 10*time.Minute, d.Next.Sub(d.Time), "as the receiver asked")
	require.Equal(t, status{Owner: "admin", State: "retrying", Detail: "The receiver answered 429.", Lag: 3, LagExact: true}, h.status(t))

	h.act(d.ID, "redeliver").Want(t, http.StatusAccepted)
	h.expect("größe <&>", 204)
	require.NotEqual(t, first.id(), h.expect("b", 410).id())
	gone := h.latest("b", "retrying", 1)
	require.Equal(t, "paused", h.status(t).State)
	h.act(d.ID, "skip").Want(t, http.StatusConflict)
	h.act(gone.ID, "skip").Want(t, http.StatusNoContent)
	h.expect("c", 200)
	h.latest("c", "delivered", 1)

	h.act(d.ID, "redeliver").Want(t, http.StatusAccepted)
	again := h.expect("größe <&>", 500)
	require.Equal(t, []any{first.id(), first.body}, []any{again.id(), again.body})
	h.latest("größe <&>", "failed", 1)
	h.act(99, "redeliver").Want(t, http.StatusNotFound)
	require.Equal(t, status{Owner: "admin", State: "active", LagExact: true}, h.status(t))

	h.rewind("start").Want(t, http.StatusOK)
	require.NotEqual(t, first.id(), h.expect("größe <&>", 200).id(), "a receiver that drops repeats takes a replay")
	h.Get(h.path+"/messages").Want(t, http.StatusConflict)
}

func TestTheSecretIsShownOnce(t *testing.T) {
	s := newScene(t)
	h := s.webhook(s.Admin, "ci")
	for _, answer := range []tc.Response{h.put(tc.Object{}), h.Get(h.path), h.Get(strings.TrimSuffix(h.path, "/ci"))} {
		require.NotContains(t, answer.Want(t, http.StatusOK).Text(), "whsec_")
	}
	h.Put(h.path, tc.Object{"topics": []string{files}}).Want(t, http.StatusConflict)
	s.save(s.loans, "a")
	h.expect("a", 200)
	old := h.secret
	h.secret = h.put(tc.Object{"new_secret": true}).Field(t, "secret")
	s.save(s.loans, "b")
	require.Error(t, h.expect("b", 200).verify(t, old))
}

func TestAStalledReceiverHoldsUpNoOtherAndTheLogIsBounded(t *testing.T) {
	s := newScene(t)
	stalled, quick := s.webhook(s.Admin, "a-stalled"), s.webhook(s.Admin, "quick")
	want := s.saveMany(s.loans, "many", 130)
	stalled.next()
	for _, path := range want {
		quick.expect(path, 200)
	}
	quick.latest(want[129], "delivered", 1)
	kept := quick.Get(quick.path+"/deliveries").Column(t, "deliveries", "path")
	slices.Reverse(kept)
	require.Equal(t, want[30:], kept)
	require.Equal(t, 130, stalled.status(t).Lag)
}

func TestAWebhookStopsWithItsOwnersAccess(t *testing.T) {
	s := newScene(t)
	ada, ben := s.user("ada", "admin"), s.user("ben", "editor")
	s.receiver(ben, "bens").put(tc.Object{}).Want(t, http.StatusForbidden)
	hers, witness := s.webhook(ada, "hers"), s.webhook(s.Admin, "witness")
	ben.Get(hers.path+"/deliveries").Want(t, http.StatusForbidden)
	for i, change := range []struct {
		method, path string
		take, give   tc.Object
	}{
		{http.MethodPut, s.member(ada), tc.Object{"role": "editor"}, tc.Object{"role": "admin"}},
		{http.MethodPatch, tc.API + "/users/" + ada.Name, tc.Object{"disabled": true}, tc.Object{"disabled": false}},
	} {
		path := fmt.Sprint("secret", i)
		s.Admin.Do(change.method, change.path, change.take).Want(t, http.StatusOK)
		s.save(s.loans, path)
		witness.expect(path, 200)
		witness.latest(path, "delivered", 1)
		require.Equal(t, "stopped", s.sub(s.Admin, "hers").status(t).State)
		require.EqualValues(t, i, hers.count.Load())
		s.Admin.Do(change.method, change.path, change.give).Want(t, http.StatusOK)
		hers.expect(path, 200)
	}
}

func TestAnotherNodeTakesOverTheWebhooks(t *testing.T) {
	s := ownCluster(t, loopbackAllowed)
	h := s.webhook(s.Admin, "ci")
	s.save(s.loans, "a", "b", "c")
	h.expect("a", 200)
	b := h.next()
	var leaders []*tc.Node
	tc.Within(t, time.Minute, func(t *assert.CollectT) {
		leaders = slices.DeleteFunc(slices.Clone(s.Nodes), func(n *tc.Node) bool { return !strings.Contains(n.Output(), "now delivers the webhooks") })
		require.Len(t, leaders, 1)
	})
	leaders[0].Kill()
	next := h.next()
	if next.Path == "a" { // it was not recorded yet
		next.answer(200)
		next = h.next()
	}
	require.Equal(t, b.id(), next.answer(200).id())
	h.expect("c", 200)

	// With no node left, and then one that allows no private address.
	survivor := slices.IndexFunc(s.Nodes, func(n *tc.Node) bool { return n != leaders[0] })
	tc.Within(t, time.Minute, func(t *assert.CollectT) { require.Zero(t, h.on(survivor).status(t).Lag) })
	require.NoError(t, s.Nodes[survivor].Stop())
	for _, node := range s.Nodes {
		node.Options.Args = nil
	}
	require.NoError(t, s.StartAll())
	sent := h.count.Load()
	s.save(s.loans, "d")
	tc.Within(t, time.Minute, func(t *assert.CollectT) { require.Contains(t, h.status(t).Detail, "--allow-outbound") })
	require.Contains(t, h.put(tc.Object{}).Want(t, http.StatusBadRequest).Text(), "private address")
	require.Equal(t, sent, h.count.Load())
}
