// Package testidp runs a real OpenID Connect provider for tests: Glewlwyd, as
// Debian packages it, on a loopback port and a database of its own.
package testidp

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/cairnrepo/cairn/cmd/internal/nodeproc"
)

// Cairn's client at the provider, another application's, and the password of every person.
const (
	ClientID     = "cairn"
	OtherClient  = "another-app"
	ClientSecret = "secret-for-tests"
	Password     = "password-for-tests"
)

const (
	schema = "/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3"
	webapp = "/usr/share/glewlwyd/webapp"
	// The schema makes this administrator.
	adminName, adminPassword = "admin", "password"
)

const configuration = `port=%[1]d
bind_address="127.0.0.1"
external_url="%[3]s"
api_prefix="api"
login_url="login.html"
static_files_path="%[2]s/webapp/"
static_files_mime_types=({extension=".html" mime_type="text/html"}, {extension=".css" mime_type="text/css"},
  {extension=".js" mime_type="application/javascript"}, {extension=".json" mime_type="application/json"})
log_mode="file"
log_file="%[2]s/log"
log_level="DEBUG"
cookie_secure=0
session_key="provider_%[1]d"
admin_scope="g_admin"
profile_scope="g_profile"
user_module_path="/usr/lib/glewlwyd/user"
client_module_path="/usr/lib/glewlwyd/client"
user_auth_scheme_module_path="/usr/lib/glewlwyd/scheme"
plugin_module_path="/usr/lib/glewlwyd/plugin"
database={type="sqlite3" path="%[2]s/db"}
`

type object = map[string]any

// Provider is a running provider.
type Provider struct {
	Issuer string
	// Key signs its tokens. With it a test can make those that the provider never would.
	Key *rsa.PrivateKey

	front          *httptest.Server
	behind, folder string
	process        *exec.Cmd
	ended          chan struct{}
	admin          *http.Client
	callbacks      []string
}

// Start runs a provider that knows nobody yet. The caller must Close it.
func Start() (_ *Provider, err error) {
	p := &Provider{admin: NewBrowser()}
	if p.folder, err = os.MkdirTemp("", "cairn-provider-"); err != nil {
		return nil, err
	}
	p.front = httptest.NewServer(p.oneAtATime())
	p.Issuer = p.front.URL + "/api/oidc"
	for _, step := range []func() error{p.prepare, p.run, p.configure} {
		if err := step(); err != nil {
			err = fmt.Errorf("start the provider, which needs the packages glewlwyd and sqlite3: %w\n%s", err, p.Log())
			return nil, errors.Join(err, p.Close())
		}
	}
	return p, nil
}

// oneAtATime passes requests on in turn, because Glewlwyd on SQLite mixes up the rows of those that overlap.
func (p *Provider) oneAtATime() http.HandlerFunc {
	var turn sync.Mutex
	proxy := &httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Close = "http", p.behind, true
	}}
	return func(w http.ResponseWriter, r *http.Request) {
		turn.Lock()
		defer turn.Unlock()
		proxy.ServeHTTP(w, r)
	}
}

// Flags make a node trust the provider.
func (p *Provider) Flags() []string {
	return []string{"--oidc-issuer", p.Issuer, "--oidc-client-id", ClientID, "--oidc-client-secret", ClientSecret, "--oidc-scopes", "openid"}
}

func (p *Provider) prepare() error {
	// People get two more properties, and secrets are hashed in few rounds, which saves seconds.
	const adapt = `UPDATE g_user_module_instance SET gumi_parameters = json_set(gumi_parameters, '$.pbkdf2-iterations', 1,
		'$.data-format.groups', json('{"multiple":true,"read":true,"write":true}'), '$.data-format.handle', json('{"read":true,"write":true}'));
		UPDATE g_client_module_instance SET gcmi_parameters = json_set(gcmi_parameters, '$.pbkdf2-iterations', 1);`
	if out, err := exec.Command("sqlite3", filepath.Join(p.folder, "db"), "PRAGMA synchronous=OFF", ".read "+schema, adapt, "PRAGMA journal_mode=WAL").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	// It follows no link out of its pages' folder, and Debian's has several.
	pages := filepath.Join(p.folder, "webapp")
	if out, err := exec.Command("cp", "-RL", webapp, pages).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	settings, err := os.ReadFile(webapp + "/../templates/config.json")
	if err == nil {
		err = errors.Join(os.RemoveAll(pages+"/config.json"), os.WriteFile(pages+"/config.json", settings, 0o600))
	}
	return err
}

func (p *Provider) run() (err error) {
	for range 5 { // it cannot pick a port itself, and another process may take the one that was free
		if err = p.runOnFreePort(); err == nil {
			break
		}
	}
	return err
}

func (p *Provider) runOnFreePort() error {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	port, path := free.Addr().(*net.TCPAddr).Port, filepath.Join(p.folder, "conf")
	p.behind = free.Addr().String()
	if err := errors.Join(free.Close(), os.WriteFile(path, fmt.Appendf(nil, configuration, port, p.folder, p.front.URL), 0o600)); err != nil {
		return err
	}
	process, ended := exec.Command("glewlwyd", "--config-file", path), make(chan struct{})
	nodeproc.DieWithParent(process)
	if err := process.Start(); err != nil {
		return err
	}
	p.process, p.ended = process, ended
	go func() {
		_ = process.Wait() // its log says why
		close(ended)
	}()
	for limit := time.After(time.Minute); !strings.Contains(p.Log(), fmt.Sprint("started on port ", port)); {
		select {
		case <-ended:
			return errors.New("it ended")
		case <-limit:
			p.Stop()
			return errors.New("it did not come up")
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}

func (p *Provider) configure() error {
	if err := p.call(p.admin, http.MethodPost, "auth/", object{"username": adminName, "password": adminPassword}); err != nil {
		return err
	}
	settings, err := p.withNewKey()
	if err == nil {
		err = p.call(p.admin, http.MethodPost, "mod/plugin/", settings)
	}
	// Glewlwyd asks for a password only on behalf of a scope that needs one.
	return errors.Join(err, p.call(p.admin, http.MethodPut, "scope/openid", object{"display_name": "Open ID", "password_required": true, "password_max_age": 0, "scheme": object{}}),
		p.call(p.admin, http.MethodPost, "client/", p.client(ClientID)), p.call(p.admin, http.MethodPost, "client/", p.client(OtherClient)))
}

func (p *Provider) withNewKey() (settings object, err error) {
	if p.Key, err = rsa.GenerateKey(rand.Reader, 2048); err != nil {
		return nil, err
	}
	public, err := x509.MarshalPKIXPublicKey(&p.Key.PublicKey)
	asPEM := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	claim := func(name, property string) object {
		return object{"name": name, "user-property": property, "type": "string", "mandatory": true}
	}
	return object{"module": "oidc", "name": "oidc", "display_name": "OpenID Connect", "parameters": object{
		"iss": p.Issuer, "jwt-type": "rsa", "jwt-key-size": "256", "jwks-show": true,
		"key": asPEM("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(p.Key)), "cert": asPEM("PUBLIC KEY", public),
		"access-token-duration": 3600, "refresh-token-duration": 3600, "code-duration": 600, "refresh-token-rolling": false,
		"auth-type-code-enabled": true, "auth-type-id-token-enabled": true, "auth-type-token-enabled": false, "auth-type-none-enabled": false,
		"auth-type-password-enabled": false, "auth-type-client-enabled": false, "auth-type-refresh-enabled": false,
		"pkce-allowed": true, "pkce-required": true, "oauth-as-iss-id": true, "subject-type": "public", "allowed-scope": []string{"openid"},
		"name-claim": "mandatory", "email-claim": "mandatory", "claims": []object{claim("groups", "groups"), claim("preferred_username", "handle")},
	}}, err
}

// Rotate replaces the key that signs tokens.
func (p *Provider) Rotate() error {
	settings, err := p.withNewKey()
	return errors.Join(err, p.call(p.admin, http.MethodPut, "mod/plugin/oidc", settings), p.call(p.admin, http.MethodPut, "mod/plugin/oidc/reset", object{}))
}

func (p *Provider) client(id string) object {
	return object{
		"client_id": id, "name": id, "enabled": true, "confidential": true, "password": ClientSecret, "scope": []string{},
		"redirect_uri": append([]string{scriptCallback}, p.callbacks...), "authorization_type": []string{"code"},
		"token_endpoint_auth_method": []string{"client_secret_basic"},
	}
}

// Allow lets the provider send browsers back to Cairn at these addresses, such as those of its nodes.
func (p *Provider) Allow(bases ...string) error {
	for _, base := range bases {
		p.callbacks = append(p.callbacks, strings.TrimSuffix(base, "/")+"/sso/callback")
	}
	return p.call(p.admin, http.MethodPut, "client/"+ClientID, p.client(ClientID))
}

// Log is what the provider has logged.
func (p *Provider) Log() string {
	text, _ := os.ReadFile(filepath.Join(p.folder, "log")) // there may be none yet
	return string(text)
}

// Stop ends the provider's process.
func (p *Provider) Stop() {
	if p.process != nil {
		_ = p.process.Process.Kill() // it may have ended
		<-p.ended
	}
}

// Close stops the provider and removes its data.
func (p *Provider) Close() error {
	p.Stop()
	p.front.Close()
	return os.RemoveAll(p.folder)
}
