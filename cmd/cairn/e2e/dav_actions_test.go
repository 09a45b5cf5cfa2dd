package e2e

import (
	"encoding/xml"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// drive is a user's WebDAV client, at the top of a repository or a link.
type drive struct {
	tc.Client
	t    tc.T
	root string
}

func (s *scene) drive(as tc.Client) drive { return drive{as, s.t, "/dav/" + s.FullName()} }

func (d drive) on(node int) drive { d.Client = d.On(node); return d }

func (d drive) with(headers ...string) drive { d.Client = d.With(headers...); return d }

func (d drive) at(ref string) drive { d.root += "@" + ref; return d }

// holding returns the client as one that presents a lock's token.
func (d drive) holding(token string) drive { return d.with("If", "("+token+")") }

func (d drive) url(name string) string { return d.root + "/" + tc.Escape(name) }

func (d drive) do(method, name string, body any) tc.Response { return d.Do(method, d.url(name), body) }

func (d drive) get(name string) tc.Response { return d.do(http.MethodGet, name, nil) }

func (d drive) put(name, content string) tc.Response { return d.do(http.MethodPut, name, content) }

func (d drive) remove(name string) tc.Response { return d.do(http.MethodDelete, name, nil) }

func (d drive) mkcol(name string) tc.Response { return d.do("MKCOL", name, nil) }

func (d drive) move(from, to string) tc.Response {
	return d.with("Destination", d.URL()+d.url(to)).do("MOVE", from, nil)
}

func (d drive) copy(from, to string) tc.Response {
	return d.with("Destination", d.url(to)).do("COPY", from, nil)
}

func (d drive) tryLock(name, scope string) tc.Response {
	return d.do("LOCK", name, `<lockinfo xmlns="DAV:"><lockscope><`+scope+`/></lockscope><locktype><write/></locktype><owner><href>PC\me</href></owner></lockinfo>`)
}

// lock returns the token, in its angle brackets, of a new exclusive lock.
func (d drive) lock(name string) string {
	d.t.Helper()
	r := d.tryLock(name, "exclusive")
	require.Contains(d.t, []int{http.StatusOK, http.StatusCreated}, r.Status, "%s", r)
	return r.Header.Get("Lock-Token")
}

func (d drive) unlock(name, token string) tc.Response {
	return d.with("Lock-Token", token).do("UNLOCK", name, nil)
}

// colour sets a dead property.
func (d drive) colour(name, value string) tc.Response {
	return d.do("PROPPATCH", name, `<propertyupdate xmlns="DAV:"><set><prop><colour xmlns="urn:paint">`+value+`</colour></prop></set></propertyupdate>`)
}

// listed is a resource in a PROPFIND's answer.
type listed struct {
	Href     string    `xml:"href"`
	Folder   *struct{} `xml:"propstat>prop>resourcetype>collection"`
	Size     int64     `xml:"propstat>prop>getcontentlength"`
	ETag     string    `xml:"propstat>prop>getetag"`
	Modified string    `xml:"propstat>prop>getlastmodified"`
	Colour   string    `xml:"propstat>prop>colour"`
	Locks    []struct {
		Owner struct {
			XML string `xml:",innerxml"`
		} `xml:"owner"`
		Token   string `xml:"locktoken>href"`
		Timeout string `xml:"timeout"`
		Root    string `xml:"lockroot>href"`
	} `xml:"propstat>prop>lockdiscovery>activelock"`
}

func (d drive) find(name, depth string) []listed {
	d.t.Helper()
	var answer struct {
		Resources []listed `xml:"DAV: response"`
	}
	require.NoError(d.t, xml.Unmarshal(d.with("Depth", depth).do("PROPFIND", name, nil).Want(d.t, http.StatusMultiStatus).Body, &answer))
	return answer.Resources
}

func (d drive) stat(name string) listed {
	d.t.Helper()
	return d.find(name, "0")[0]
}

// wantNames checks a folder's entries on both nodes. Those of folders end in a slash.
func (d drive) wantNames(folder string, want ...string) {
	d.t.Helper()
	for node := range 2 {
		var names []string
		for _, entry := range d.on(node).find(folder, "1")[1:] {
			name, err := url.PathUnescape(path.Base(entry.Href))
			require.NoError(d.t, err)
			if require.Equal(d.t, entry.Folder != nil, strings.HasSuffix(entry.Href, "/")); entry.Folder != nil {
				name += "/"
			}
			names = append(names, name)
		}
		require.ElementsMatch(d.t, want, names)
	}
}

// wantBytes checks a file on both nodes.
func (d drive) wantBytes(name, content string) {
	d.t.Helper()
	for node := range 2 {
		require.Equal(d.t, content, d.on(node).get(name).Want(d.t, http.StatusOK).Text(), name)
	}
}

// subjects lists what the commits of a path say, oldest first.
func (s *scene) subjects(path ...string) []string {
	s.t.Helper()
	return strings.Split(strings.TrimSpace(s.git(append([]string{"log", "--reverse", "--format=%s", "main", "--"}, path...)...)), "\n")
}

// officeLink returns a client with no credentials but a link to a file, and the link's whole address.
func (s *scene) officeLink(as tc.Client, name string) (drive, string) {
	s.t.Helper()
	link := as.Post(s.At("office-links", name), nil).Want(s.t, http.StatusCreated).Field(s.t, "url")
	return drive{s.cluster.Anonymous(), s.t, find(s.t, `(/office/[^/]+)/`, link)}, link
}
