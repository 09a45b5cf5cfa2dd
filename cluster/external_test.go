package cluster

import (
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"
)

// runNATS starts a server such as an operator would run, and returns its address.
func runNATS(t *testing.T, options *server.Options) (*server.Server, string) {
	options.Host, options.Port, options.NoSigs = "127.0.0.1", server.RANDOM_PORT, true
	options.AuthTimeout, options.TLSTimeout = deadline.Seconds(), deadline.Seconds()
	broker, err := server.NewServer(options)
	require.NoError(t, err)
	broker.Start()
	t.Cleanup(broker.Shutdown)
	require.True(t, broker.ReadyForConnections(deadline))
	return broker, broker.Addr().String()
}

func writeFile(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestExternalNATSLetsInOnlyTheRightCredentials(t *testing.T) {
	for name, setUp := range map[string]func(*testing.T) (right, wrong External){
		"token": func(t *testing.T) (right, wrong External) {
			_, address := runNATS(t, &server.Options{Authorization: "hunter2"})
			return External{URL: "nats://hunter2@" + address}, External{URL: "nats://hunter3@" + address}
		},
		"user and password": func(t *testing.T) (right, wrong External) {
			_, address := runNATS(t, &server.Options{Username: "ana", Password: "hunter/2"})
			return External{URL: "ana:hunter%2F2@" + address}, External{URL: "ana:hunter3@" + address}
		},
		"credentials file":   runNATSWithAccounts,
		"client certificate": runNATSWithTLS,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			right, wrong := setUp(t)
			s.base.NATS = right
			a, b := s.join("a"), s.join("b")
			require.Nil(t, a.mesh)
			s.requireTalk(a, b)

			c := s.join("c", func(c *Config) { c.NATS = wrong })
			s.await("a warning", func() bool { return strings.Contains(s.logged(), "cannot use NATS") })
			require.False(t, c.Connected())
			require.NotContains(t, s.logged(), "hunter")
		})
	}
}

func runNATSWithAccounts(t *testing.T) (right, wrong External) {
	newKey := func(kind nkeys.PrefixByte) (nkeys.KeyPair, string) {
		key, err := nkeys.CreatePair(kind)
		require.NoError(t, err)
		public, err := key.PublicKey()
		require.NoError(t, err)
		return key, public
	}
	credentials := func(account nkeys.KeyPair) string {
		user, id := newKey(nkeys.PrefixByteUser)
		token, err := jwt.NewUserClaims(id).Encode(account)
		require.NoError(t, err)
		seed, err := user.Seed()
		require.NoError(t, err)
		text, err := jwt.FormatUserConfig(token, seed)
		require.NoError(t, err)
		return writeFile(t, text)
	}
	operator, operatorID := newKey(nkeys.PrefixByteOperator)
	account, accountID := newKey(nkeys.PrefixByteAccount)
	unknown, _ := newKey(nkeys.PrefixByteAccount)
	token, err := jwt.NewAccountClaims(accountID).Encode(operator)
	require.NoError(t, err)
	accounts := &server.MemAccResolver{}
	require.NoError(t, accounts.Store(accountID, token))

	_, address := runNATS(t, &server.Options{TrustedKeys: []string{operatorID}, AccountResolver: accounts})
	return External{URL: address, CredsFile: credentials(account)}, External{URL: address, CredsFile: credentials(unknown)}
}

func runNATSWithTLS(t *testing.T) (right, wrong External) {
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	cert := &x509.Certificate{Subject: pkix.Name{CommonName: "test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, err = issue(cert, key, cert, key)
	require.NoError(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	certFile := writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Raw}))
	keyFile := writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))

	pool := x509.NewCertPool()
	pool.AddCert(cert)
	_, address := runNATS(t, &server.Options{TLSConfig: &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{cert.Raw}, PrivateKey: key}},
		ClientCAs:    pool,
		ClientAuth:   tls.RequireAndVerifyClientCert,
	}})
	wrong = External{URL: "tls://" + address, CAFile: certFile}
	right = wrong
	right.CertFile, right.KeyFile = certFile, keyFile
	return right, wrong
}

func TestClustersOnOneNATSDoNotHearEachOther(t *testing.T) {
	_, address := runNATS(t, &server.Options{})
	ours, theirs := newSite(t), newSite(t)
	ours.base.NATS.URL, theirs.base.NATS.URL, theirs.base.ClusterID = address, address, "decade"
	a, b, x, y := ours.join("a"), ours.join("b"), theirs.join("x"), theirs.join("y")
	atB, atY := ours.listen(b, "news"), theirs.listen(y, "news")
	ours.awaitLinked(a, b)
	theirs.awaitLinked(x, y)

	x.Publish("news", []byte("theirs"))
	require.Equal(t, "theirs", theirs.next(atY))
	a.Publish("news", []byte("ours"))
	require.Equal(t, "ours", ours.next(atB))
}

func TestNodesOutliveTheirNATS(t *testing.T) {
	s := newSite(t)
	door := newRelay(t)
	s.base.NATS.URL = "nats://hunter2@" + door.Addr().String()
	a, b := s.join("a"), s.join("b")
	atB := s.listen(b, "news")

	for range 2 { // first it has never been there, then it has stopped
		s.await("no connection", func() bool { return !a.Connected() && !b.Connected() })
		for range 2 * queueLength {
			a.Publish("news", []byte("while down"))
		}
		require.Equal(t, []string{"a up", "b up"}, s.states(a))
		require.False(t, s.view(a)[1].Linked)

		broker, address := runNATS(t, &server.Options{Authorization: "hunter2"})
		idle := broker.NumSubscriptions()
		door.target.Store(&address)
		s.await("both to subscribe", func() bool { return broker.NumSubscriptions() >= idle+2 })
		s.awaitLinked(a, b)
		a.Publish("news", []byte("back"))
		require.Equal(t, "back", s.next(atB))
		door.target.Store(nil)
		broker.Shutdown()
	}
	require.NotContains(t, s.logged(), "hunter2")
}

func TestSilentNATSBlocksNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	_, address := runNATS(t, &server.Options{})
	silent := listenLocally(t).Addr().String()
	a := s.join("a", func(c *Config) { c.NATS.URL = silent })
	a.Publish("news", nil)
	s.listen(a, "news")
	require.False(t, a.Connected())
	require.NoError(t, a.Close())

	s.base.NATS.URL = silent + ", " + address
	s.requireTalk(s.join("b"), s.join("c"))
}

// A relay gives successive servers one address, without ever freeing the port
// for another process to take. With no target it hangs up.
type relay struct {
	net.Listener
	target atomic.Pointer[string]
}

func newRelay(t *testing.T) *relay {
	r := &relay{Listener: listenLocally(t)}
	go func() {
		for {
			client, err := r.Accept()
			if err != nil {
				return
			}
			go r.serve(client)
		}
	}()
	return r
}

func (r *relay) serve(client net.Conn) {
	defer func() { _ = client.Close() }()
	target := r.target.Load()
	if target == nil {
		return
	}
	broker, err := net.Dial("tcp", *target)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(broker, client)
		_ = broker.Close()
	}()
	_, _ = io.Copy(client, broker)
}
