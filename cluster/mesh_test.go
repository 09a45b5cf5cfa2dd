package cluster

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestMessagesReachEveryOtherNodeInOrder(t *testing.T) {
	s := newSite(t)
	a, b, c := s.join("a"), s.join("b"), s.join("c")
	require.True(t, c.Connected())
	atA, atB, atC := s.listen(a, "repo.moved"), s.listen(b, "repo.moved"), s.listen(c, "repo.moved")
	s.awaitLinked(a, b, c)

	a.Publish("repo", []byte("another topic"))
	var reused []byte
	for i := range 500 {
		reused = strconv.AppendInt(reused[:0], int64(i), 10)
		a.Publish("repo.moved", reused)
	}
	for i := range 500 {
		require.Equal(t, strconv.Itoa(i), s.next(atB))
		require.Equal(t, strconv.Itoa(i), s.next(atC))
	}
	b.Publish("repo.moved", []byte("from b"))
	require.Equal(t, "from b", s.next(atA), "a node does not hear itself")
}

func TestNodesThatStartTogetherAllLink(t *testing.T) {
	s := newSite(t)
	nodes := make([]*Node, 5)
	var starts errgroup.Group
	began := time.Now()
	for i := range nodes {
		starts.Go(func() (err error) {
			if nodes[i], err = Join(s.config(fmt.Sprint("n", i))); err == nil {
				t.Cleanup(func() { _ = nodes[i].Close() })
			}
			return err
		})
	}
	require.NoError(t, starts.Wait())
	s.awaitLinked(nodes...)
	t.Log("linked after", time.Since(began))

	view := s.view(nodes[0])
	require.Len(t, view, len(nodes))
	for _, m := range view {
		require.True(t, m.Up && m.Linked, m.Name)
	}
}

func TestRestartedNodeLinksAgain(t *testing.T) {
	for _, port := range []string{"new port", "same port"} {
		t.Run(port, func(t *testing.T) {
			s := newSite(t)
			a, b := s.join("a"), s.join("b")
			s.awaitLinked(a, b)
			s.kill(a)
			began := time.Now()
			again := s.join("a", func(c *Config) {
				if port == "same port" {
					c.MeshListen = a.mesh.addresses[0]
				}
			})
			s.requireTalk(again, b)
			t.Log("linked after", time.Since(began))
		})
	}
}

func TestOneReachableAddressIsEnough(t *testing.T) {
	s := newSite(t)
	deaf := listenLocally(t)
	a := s.join("a", func(c *Config) { c.MeshAdvertise = deaf.Addr().String() })
	s.requireTalk(a, s.join("b"))
}

func TestWrongSecretIsKeptOut(t *testing.T) {
	s := newSite(t)
	a := s.join("a")
	atA := s.listen(a, "news")
	stranger := s.join("stranger", func(c *Config) { c.Secret = bytes.Repeat([]byte{8}, SecretSize) })
	s.await("a refused handshake", func() bool { return strings.Contains(s.logged(), "TLS route handshake error") })

	b := s.join("b")
	s.awaitLinked(a, b)
	stranger.Publish("news", []byte("from the stranger"))
	b.Publish("news", []byte("from b"))
	require.Equal(t, "from b", s.next(atA))
	require.Zero(t, stranger.mesh.server.NumRoutes())
	seen := s.view(a)[2]
	require.Equal(t, "stranger", seen.Name)
	require.True(t, seen.Up)
	require.False(t, seen.Linked)
}

func TestMeshWantsACertificateButNotTheTime(t *testing.T) {
	s := newSite(t)
	a := s.join("a")
	greet := func(change func(*tls.Config)) error {
		config, err := meshTLS(s.base.Secret, s.base.ClusterID)
		require.NoError(t, err)
		change(config)
		conn, err := tls.Dial("tcp", a.mesh.addresses[0], config)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close() }()
		_, err = conn.Read(make([]byte, 1))
		return err
	}
	for _, skew := range []time.Duration{-time.Hour, time.Hour, -20 * 365 * 24 * time.Hour} {
		require.NoError(t, greet(func(c *tls.Config) { c.Time = func() time.Time { return time.Now().Add(skew) } }))
	}
	require.ErrorContains(t, greet(func(c *tls.Config) { c.Certificates = nil }), "certificate required")
}

func TestClientPortIsClosedToOthers(t *testing.T) {
	s := newSite(t)
	a, b := s.join("a"), s.join("b")
	s.awaitLinked(a, b)
	for _, n := range []*Node{a, b} { // b has reloaded its options
		require.True(t, n.mesh.server.Addr().(*net.TCPAddr).IP.IsLoopback())
		require.True(t, n.mesh.server.ClusterAddr().IP.IsLoopback())
		_, err := nats.Connect(n.mesh.server.ClientURL(), nats.Timeout(deadline))
		require.ErrorIs(t, err, nats.ErrAuthorization)
	}
}

func TestStuckSubscriberDelaysNobody(t *testing.T) {
	s := newSite(t)
	a, b := s.join("a"), s.join("b")
	require.NoError(t, b.Subscribe("flood", func([]byte) { <-t.Context().Done() }))
	arrived := s.listen(b, "flood")
	s.awaitLinked(a, b)
	for range 2 * queueLength {
		a.Publish("flood", []byte("more"))
		require.Equal(t, "more", s.next(arrived))
	}
	require.NoError(t, b.Close())
}

func TestBadMessagesDoNotBreakTheConnection(t *testing.T) {
	s := newSite(t)
	a, b := s.join("a"), s.join("b")
	for _, topic := range []string{"", "a b", "a..b", "a.", "*", "a.>", beaconTopic, strings.Repeat("x", 5000)} {
		require.Error(t, a.Subscribe(topic, func([]byte) {}), topic)
		a.Publish(topic, nil)
	}
	a.Publish("talk", make([]byte, 2<<20))
	s.requireTalk(a, b)
	require.Contains(t, s.logged(), "maximum payload")
}

func TestCloseSendsWhatIsQueued(t *testing.T) {
	s := newSite(t)
	a, b := s.join("a"), s.join("b")
	atB := s.listen(b, "news")
	s.awaitLinked(a, b)
	a.Publish("news", []byte("last words"))
	require.NoError(t, a.Close())
	require.Equal(t, "last words", s.next(atB))

	require.NoError(t, a.Close())
	require.False(t, a.Connected())
	require.Error(t, a.Subscribe("news", func([]byte) {}))
}

func TestDialAddresses(t *testing.T) {
	for advertise, want := range map[string]string{
		"":               "192.0.2.1:4000",
		"node-1":         "node-1:4000",
		"node-1:0":       "node-1:4000",
		"node-1:5000":    "node-1:5000",
		"2001:db8::1":    "[2001:db8::1]:4000",
		"[2001:db8::1]":  "[2001:db8::1]:4000",
		"[2001:db8::]:9": "[2001:db8::]:9",
	} {
		got, err := dialAddresses(advertise, netip.MustParseAddrPort("192.0.2.1:4000"))
		require.NoError(t, err)
		require.Equal(t, []string{want}, got)
	}
	for _, wildcard := range []string{"0.0.0.0:4000", "[::]:4000"} {
		got, err := dialAddresses("", netip.MustParseAddrPort(wildcard))
		require.NoError(t, err)
		require.NotEmpty(t, got)
		for _, address := range got {
			require.False(t, netip.MustParseAddrPort(address).Addr().IsUnspecified())
		}
	}
}

func TestRankHosts(t *testing.T) {
	rank := func(texts ...string) string {
		var hosts []netip.Addr
		for _, text := range texts {
			hosts = append(hosts, netip.MustParseAddr(text))
		}
		return fmt.Sprint(rankHosts(hosts))
	}
	require.Equal(t, "[192.0.2.9 10.0.0.1 2001:db8::1]", rank("127.0.0.1", "2001:db8::1", "192.0.2.9", "fe80::1", "10.0.0.1"))
	require.Equal(t, "[127.0.0.1]", rank("::1", "fe80::1"))
}

// listenLocally holds a port on which nobody ever answers.
func listenLocally(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}
