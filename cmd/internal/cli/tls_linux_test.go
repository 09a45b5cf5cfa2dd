package cli

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestBehindATLSProxyAtASubPath(t *testing.T) {
	s := newScene(t)
	s.ana.Typing("a long secret").Must("users", "password")
	node, err := url.Parse(s.anaREST.URL())
	require.NoError(t, err)
	proxy := httptest.NewUnstartedServer(http.StripPrefix("/assets", httputil.NewSingleHostReverseProxy(node)))
	proxy.EnableHTTP2 = true
	proxy.StartTLS()
	defer proxy.Close()

	shell := tc.NewShell(t).Typing("a long secret")
	login := []string{"login", proxy.Listener.Addr().String() + "/assets", "-u", s.anaREST.Name}
	shell.Run(login...).Want(1, "is not trusted")
	shell.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})))
	shell = shell.With("SSL_CERT_FILE=ca.pem")
	shell.Must(login...)
	shell.Write("d/50% #1", noise(7, 2<<20))
	shell.Write("d/large", noise(8, 9<<20))
	shell.Must("put", "d", s.FullName())
	shell.Must("get", s.at("d"), "copy")
	require.True(t, shell.Read("copy/50% #1")+shell.Read("copy/large") == noise(7, 2<<20)+noise(8, 9<<20))
}
