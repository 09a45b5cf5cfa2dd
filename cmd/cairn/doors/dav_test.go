package doors

import (
	"encoding/xml"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// drive is a WebDAV client.
type drive struct {
	seat
	tokens map[string]string
}

func (d drive) url(name string) string {
	repo := d.repo.Name
	if d.branch != "main" {
		repo += "@" + url.PathEscape(d.branch)
	}
	return "/dav/" + d.repo.Tenant + "/" + repo + "/" + tc.Escape(name)
}

func (d drive) save(name, content string) error {
	if folder, _ := path.Split(name); folder != "" {
		d.user.Do("MKCOL", d.url(folder), nil) // it may be there
	}
	user := d.user
	if token := d.tokens[name]; token != "" {
		user = user.With("If", "("+token+")")
	}
	return refusal(d.t, user.Put(d.url(name), content))
}

func (d drive) read(name string) string {
	return d.user.Get(d.url(name)).Want(d.t, http.StatusOK).Text()
}

type resource struct {
	Href   string   `xml:"href"`
	Owners []string `xml:"propstat>prop>lockdiscovery>activelock>owner"`
}

func (d drive) find(name, depth string) []resource {
	var answer struct {
		Resources []resource `xml:"response"`
	}
	found := d.user.With("Depth", depth).Do("PROPFIND", d.url(name), nil).Want(d.t, http.StatusMultiStatus)
	require.NoError(d.t, xml.Unmarshal(found.Body, &answer))
	return answer.Resources
}

// list also follows each link that it is given.
func (d drive) list(folder string) (names []string) {
	for _, r := range d.find(folder, "1")[1:] {
		link, err := url.Parse(r.Href)
		require.NoError(d.t, err)
		d.user.With("Depth", "0").Do("PROPFIND", link.EscapedPath(), nil).Want(d.t, http.StatusMultiStatus)
		names = append(names, path.Base(strings.TrimSuffix(link.Path, "/")))
	}
	return names
}

func (d drive) lock(name string) error {
	answer := d.user.Do("LOCK", d.url(name), `<lockinfo xmlns="DAV:"><lockscope><exclusive/></lockscope><locktype><write/></locktype><owner>Office User</owner></lockinfo>`)
	d.tokens[name] = answer.Header.Get("Lock-Token")
	return refusal(d.t, answer)
}

func (d drive) unlock(name string) {
	d.user.With("Lock-Token", d.tokens[name]).Do("UNLOCK", d.url(name), nil).Want(d.t, http.StatusNoContent)
	delete(d.tokens, name)
}

func (d drive) holders(name string) []string { return d.find(name, "0")[0].Owners }
