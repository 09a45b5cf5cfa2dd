package jetstream_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/watch/relay"
)

const confining = "Confining a consumer to one tenant"

// issueCertificates writes NAME.pem and NAME.key for each name. The first signs them all.
func issueCertificates(t *testing.T, dir string, names ...string) {
	var authority *x509.Certificate
	var signer ed25519.PrivateKey
	for _, name := range names {
		public, key, err := ed25519.GenerateKey(nil)
		require.NoError(t, err)
		cert := &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
		if authority == nil {
			cert.IsCA, cert.BasicConstraintsValid, authority, signer = true, true, cert, key
		}
		certDER, err := x509.CreateCertificate(rand.Reader, cert, authority, public, signer)
		require.NoError(t, err)
		keyDER, err := x509.MarshalPKCS8PrivateKey(key)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name+".pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name+".key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))
	}
}

// documented is the manual's configuration at work, with a second tenant and a consumer for that.
type documented struct {
	*site
	dir, url string
	acme     tc.Repo
}

func (d *documented) as(name string) nats.Option {
	return func(o *nats.Options) error {
		require.NoError(d.t, nats.RootCAs(filepath.Join(d.dir, "ca.pem"))(o))
		return nats.ClientCert(filepath.Join(d.dir, name+".pem"), filepath.Join(d.dir, name+".key"))(o)
	}
}

func startDocumented(t *testing.T) *documented {
	b := newBroker(t)
	issueCertificates(t, b.dir, "ca", "server", "operator", "cairn", "acme", "stranger")
	b.config = strings.NewReplacer("/etc/nats", b.dir, "/var/lib/nats", b.store()).Replace(tc.Examples(t, "events.md", "conf", confining))
	d := &documented{site: &site{t: t}, dir: b.dir, url: "tls://" + b.start().address}
	d.site = prepare(t, 1, d.url, d.as("operator"))
	args := &d.Nodes[0].Options.Args
	*args = append(*args, "--nats-ca", b.dir+"/ca.pem", "--nats-cert", b.dir+"/cairn.pem", "--nats-key", b.dir+"/cairn.key")
	d.start().Admin.Post(tc.API+"/tenants", tc.Object{"name": "acme"}).Want(t, http.StatusCreated)
	d.acme = d.AddRepo(t, "acme", "rules")

	var pinned jetstream.ConsumerConfig
	require.NoError(t, json.Unmarshal([]byte(tc.Examples(t, "events.md", "json", confining)), &pinned))
	for _, config := range []jetstream.ConsumerConfig{pinned, {Durable: "other"}} {
		_, err := d.stream().CreateConsumer(t.Context(), config)
		require.NoError(t, err)
	}
	return d
}

func TestTheDocumentedPermissionsConfineAConsumerToItsTenant(t *testing.T) {
	t.Parallel()
	d := startDocumented(t)
	config := d.stream().CachedInfo().Config
	config.AllowDirect = true // or there would be no direct gets to keep out of
	_, err := d.js.UpdateStream(t.Context(), config)
	require.NoError(t, err)
	namesake := d.AddRepo(t, "default", "acme")
	for _, r := range []tc.Repo{d.loans, d.acme, namesake} {
		d.save(0, r, 3)
	}
	want := 0
	for _, messages := range d.audit(0, d.loans, d.acme, namesake) {
		if messages[0].Tenant == "acme" {
			want += len(messages)
		}
	}

	_, err = nats.Connect(d.url, nats.RootCAs(filepath.Join(d.dir, "ca.pem")))
	require.Error(t, err, "without a certificate")
	_, err = nats.Connect(d.url, d.as("stranger"))
	require.ErrorIs(t, err, nats.ErrAuthorization)

	denied := make(chan error, 1)
	conn := connect(t, d.url, d.as("acme"), nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { denied <- err })).Conn()
	js, err := jetstream.NewWithAPIPrefix(conn, "cairn-js")
	require.NoError(t, err)
	consumer, err := js.Consumer(t.Context(), relay.StreamName, "acme")
	require.NoError(t, err)
	for range want {
		msg, err := consumer.Next()
		require.NoError(t, err)
		require.Equal(t, "acme", strings.Split(msg.Subject(), ".")[5], msg.Subject())
		require.NoError(t, msg.DoubleAck(t.Context()))
	}
	info, err := consumer.Info(t.Context())
	require.NoError(t, err)
	require.Zero(t, info.NumAckPending)

	requireDenied := func(subject string, err error) {
		require.NoError(t, err)
		select {
		case err := <-denied:
			require.ErrorIs(t, err, nats.ErrPermissionViolation)
			require.ErrorContains(t, err, subject)
		case <-time.After(tc.Patience()):
			require.FailNow(t, "allowed", subject)
		}
	}
	theirs := "cairn.content.file.v1.create.default.loans"
	for _, subject := range []string{">", "cairn.>", theirs, "cairn-nodes." + d.id + ".>", "cairn-api.>", "$JS.>", "_R_.>"} {
		_, err := conn.SubscribeSync(subject)
		requireDenied(subject, err)
	}
	for _, subject := range []string{
		theirs, "cairn.custom.build.v1.start.acme._", "cairn-nodes." + d.id + ".changed", "cairn-api." + d.id + ".default.publish.cairn.custom.a.v1.b",
		"$JS.API.DIRECT.GET.CAIRN_EVENTS", "$JS.API.DIRECT.GET.CAIRN_EVENTS." + theirs, "$JS.API.STREAM.MSG.GET.CAIRN_EVENTS",
		"$JS.API.STREAM.INFO.CAIRN_EVENTS", "$JS.API.STREAM.SNAPSHOT.CAIRN_EVENTS", "$JS.API.STREAM.PURGE.CAIRN_EVENTS", "$JS.API.STREAM.CREATE.MIRROR",
		"$JS.API.CONSUMER.MSG.NEXT.CAIRN_EVENTS.other", "$JS.API.CONSUMER.INFO.CAIRN_EVENTS.other", "$JS.API.CONSUMER.LIST.CAIRN_EVENTS",
		"$JS.ACK.CAIRN_EVENTS.other.1.1.1.1.1", "$JS.API.CONSUMER.CREATE.CAIRN_EVENTS", "$JS.API.CONSUMER.CREATE.CAIRN_EVENTS.acme",
		"$JS.API.CONSUMER.CREATE.CAIRN_EVENTS.acme." + theirs, "$JS.API.CONSUMER.DURABLE.CREATE.CAIRN_EVENTS.acme",
	} {
		for _, subject := range []string{subject, strings.Replace(subject, "$JS.API", "cairn-js", 1)} {
			requireDenied(subject, conn.PublishRequest(subject, nats.NewInbox(), nil))
		}
	}

	// An answer that is sent to a subject of the stream stays in the tenant's account, and so do its inboxes.
	inboxes, err := conn.SubscribeSync("_INBOX.>")
	require.NoError(t, err)
	forged := "cairn.content.file.v1.delete.default.loans"
	require.NoError(t, conn.PublishRequest("cairn-js.CONSUMER.INFO.CAIRN_EVENTS.acme", forged, nil))
	require.NoError(t, conn.Flush())
	d.save(0, d.loans, 1)
	d.audit(0, d.loans)
	_, err = d.stream().GetLastMsgForSubject(t.Context(), forged)
	require.ErrorIs(t, err, jetstream.ErrMsgNotFound)
	_, err = inboxes.NextMsg(10 * time.Millisecond)
	require.ErrorIs(t, err, nats.ErrTimeout)
	require.NotContains(t, d.Output(), "NATS denies")
}

func TestTheManualsServiceInGo(t *testing.T) {
	t.Parallel()
	d := startDocumented(t)
	source, program := filepath.Join(d.dir, "main.go"), filepath.Join(d.dir, "service")
	require.NoError(t, os.WriteFile(source, []byte(tc.Examples(t, "events.md", "go", "A service in Go")), 0o600))
	out, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, source).CombinedOutput()
	require.NoError(t, err, "%s", out)

	d.save(0, d.loans, 2)
	d.save(0, d.acme, 2)
	saved := d.await(0, d.acme)[d.journal(d.acme)]
	service := exec.CommandContext(t.Context(), program)
	service.Dir, service.Stderr = d.dir, os.Stderr
	service.Env = []string{"NATS_URL=" + d.url, "CAIRN_CLUSTER_ID=" + d.id, "CAIRN_TOKEN=" + d.AddUser(t, "builder", "acme", "editor").Token}
	require.NoError(t, service.Start())
	t.Cleanup(func() { _ = service.Wait() })
	eventually(t, func(t *assert.CollectT) {
		msg, err := d.stream().GetLastMsgForSubject(d.t.Context(), "cairn.custom.build.v1.start.acme._")
		require.NoError(t, err)
		require.Contains(t, string(msg.Data), `"data":{"commit":"`+saved[len(saved)-1].Commit+`"},"actor":"builder"`)
	})
}
