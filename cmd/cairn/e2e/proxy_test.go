package e2e

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestEventsPassThroughNginx(t *testing.T) {
	s := newScene(t)
	proxied := s.bob.Via(nginx(t, s.cluster, "location / { proxy_pass http://cairn; }"))
	var tabs []*tc.Stream
	for range 7 {
		tabs = append(tabs, proxied.Events(t, s.Path+"/events"))
	}
	proxied.Put(s.File("a b%.txt"), "a").Want(t, http.StatusCreated)
	saved := time.Now()
	for _, tab := range tabs {
		require.Equal(t, []string{"branch.create main", "file.create a b%.txt"}, gist(tab.Take(t, 2)...))
	}
	require.Less(t, time.Since(saved), promptly)
}

func TestIdleStreamSpeaksBeforeAProxyCutsIt(t *testing.T) {
	const nginxReadTimeout = time.Minute
	s := newScene(t)
	ctx, cancel := context.WithTimeout(t.Context(), nginxReadTimeout)
	defer cancel()
	response, err := s.bob.Open(ctx, http.MethodGet, s.Path+"/events", nil)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	first := make([]byte, 1)
	_, err = response.Body.Read(first)
	require.NoError(t, err)
	require.Equal(t, ":", string(first), "a comment, which is no event")
}

func TestETagWeakenedByNginxStillSaves(t *testing.T) {
	s := newScene(t)
	proxied := s.bob.Via(nginx(t, s.cluster, "gzip on; gzip_types *; location / { proxy_pass http://cairn; }"))
	strong := s.create("a.txt", strings.Repeat("compressible ", 100)).ETag()
	weak := proxied.With("Accept-Encoding", "gzip").Get(s.File("a.txt")).Want(t, http.StatusOK).ETag()
	require.Equal(t, "W/"+strong, weak)
	s.save(proxied, "a.txt", weak, "new").Want(t, http.StatusOK)
	wantProblem(t, s.save(proxied, "a.txt", weak, "stale"), http.StatusPreconditionFailed)
	s.wantFile("a.txt", "new")
}

func TestServesUnderASubPath(t *testing.T) {
	const origin = "https://cairn.example"
	t.Parallel()
	c := tc.Start(t, tc.Options{Args: []string{"--public-url", origin + "/assets/"}})
	for kind, target := range map[string]string{"prefix kept": "http://cairn", "prefix removed": "http://cairn/"} {
		t.Run(kind, func(t *testing.T) {
			s, base := sceneOn(t, c), nginx(t, c, "location /assets/ { proxy_pass "+target+"; }")+"/assets"
			visitor := c.Anonymous().Via(base).With("Origin", origin)
			link := s.admin.Via(base).Post(api+"/users/"+s.ana.Name+"/invitation", nil).Field(t, "link")
			require.True(t, strings.HasPrefix(link, origin+"/assets/welcome#"), link)
			accept(visitor, link, password).Want(t, http.StatusOK)
			signedIn := signIn(visitor, s.ana.Name, password).Want(t, http.StatusOK)
			require.Equal(t, "/assets/", cookieOf(t, signedIn).Path)
			require.True(t, cookieOf(t, signedIn).Secure)

			browser := withCookie(t, visitor, signedIn)
			for _, name := range []string{"assets/a b#.txt", "a%3Ab", "a:b"} {
				browser.Put(s.File(name), name).Want(t, http.StatusCreated)
				require.Equal(t, name, browser.Get(s.File(name)).Text())
			}
			s.wantTree("", "assets", "a%3Ab", "a:b")

			for _, address := range []string{"/", "/welcome", "/ui/" + s.FullName() + "/a:b"} {
				page := visitor.Get(address).Want(t, http.StatusOK).Text()
				require.Contains(t, page, `<base href="/assets/"`)
				script := visitor.Get("/"+find(t, `<script[^>]* src="(?:\./)?([^"/][^"]*)"`, page)).Want(t, http.StatusOK)
				require.Contains(t, script.Header.Get("Content-Type"), "javascript")
			}
		})
	}
}
