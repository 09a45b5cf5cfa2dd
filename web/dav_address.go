package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo"
)

// mount is where in the URL space a drive is.
type mount struct {
	root   string // its URL's path, decoded, without the proxy's sub-path or a slash at its end
	href   string // the same as the client wrote it, with the sub-path
	ref    string
	folder string // the drive's folder that root stands for
	// unfinished is set if ref is only the first segments of some branches' names.
	unfinished bool
}

// escapePath percent-encodes all that any client could take for something else.
func escapePath(path string) string {
	return queryToPath.Replace(url.QueryEscape(path))
}

var queryToPath = strings.NewReplacer("+", "%20", "%2F", "/")

// newMount returns the mount whose root is the start of the request's path.
func (r *request) newMount(root string) mount {
	raw, end := r.Request().URL.EscapedPath(), 0
	for range len(root) {
		if raw[end] == '%' {
			end += 2
		}
		end++
	}
	return mount{root: root, href: escapePath(r.prefix) + raw[:end]}
}

// mountAt finds the drive that a path below the tenant is on, and takes the snapshot of its repository.
func (r *request) mountAt(rest string) (m mount, err error) {
	first, above := firstSegment(rest), davRoot+"/"+r.param("tenant")+"/"
	if name, ref, _ := strings.Cut(first, "@"); ref != "" {
		if m, err = r.mountRef(above, name, ref, rest[len(first):]); !errors.Is(err, repo.ErrNotFound) {
			return m, err
		}
	}
	// A repository that was copied in may have an @ in its name.
	if plainErr := r.open(first); plainErr != nil {
		return m, cmp.Or(err, plainErr)
	}
	return r.newMount(above + first), nil
}

// mountRef lets a branch's name go on over more segments: git lets none be the start of another.
func (r *request) mountRef(above, name, ref, more string) (m mount, err error) {
	if err = r.open(name); err != nil {
		return m, err
	}
	for {
		_, err = r.snapshot.At(ref)
		unfinished := errors.Is(err, repo.ErrNotFound) && len(branchesUnder(r.snapshot, ref)) > 0
		if !unfinished || more == "" {
			m = r.newMount(above + name + "@" + ref)
			if m.ref, m.unfinished = ref, unfinished; unfinished {
				err = nil
			}
			return m, err
		}
		segment, _, _ := strings.Cut(more[1:], "/")
		ref, more = ref+"/"+segment, more[1+len(segment):]
	}
}

// branchesUnder lists the next segments of the branches whose names start with some.
func branchesUnder(s *repo.Snapshot, start string) (names []string) {
	for _, branch := range s.Branches() {
		if rest, ok := strings.CutPrefix(branch.Name, start+"/"); ok {
			names = append(names, firstSegment(rest))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var errElsewhere = refusal(http.StatusBadGateway, "%s", "A file can be moved or copied only within its repository and branch. Download it, and upload it there.")

// pathOf returns the path on the drive that a URL without the sub-path names.
func (m mount) pathOf(u *url.URL) (string, error) {
	rest, ok := strings.CutPrefix(u.Path, m.root)
	if !ok || rest != "" && rest[0] != '/' {
		return "", errElsewhere
	}
	if u.RawPath != "" && escapesSlash(u.EscapedPath(), strings.Count(rest, "/")) {
		return "", invalid("A name cannot hold a slash. Percent-encode a path segment by segment.")
	}
	if rest = m.folder + strings.TrimSuffix(rest, "/"); m.folder == "" {
		rest = strings.TrimPrefix(rest, "/")
	}
	return rest, nil
}

// escapesSlash reports whether one of the last segments of an encoded path holds a slash.
func escapesSlash(path string, last int) bool {
	raw := strings.Split(path, "/")
	return strings.Contains(strings.ToUpper(strings.Join(raw[max(len(raw)-last, 0):], "/")), "%2F")
}

// hrefOf returns the URL of a path on the drive. A lock's root may lie above what a link shows.
func (m mount) hrefOf(path string, folder bool) string {
	href := m.href
	if below := strings.Split(path, "/"); m.folder != "" {
		path = strings.Join(below[min(strings.Count(m.folder, "/")+1, len(below)):], "/")
	}
	if path != "" {
		href += "/" + escapePath(path)
	}
	if folder {
		href += "/"
	}
	return href
}

// resolve returns the path on the request's drive that a URL in a header names.
func (r *davRequest) resolve(address string) (string, error) {
	// Some clients leave these as they are in a name. Neither has another use here.
	u, err := url.Parse(strings.NewReplacer("#", "%23", "?", "%3F").Replace(address))
	if err != nil || !strings.HasPrefix(u.Path, "/") {
		return "", invalid("Destination must be a URL, or a path from its first slash, with names percent-encoded.")
	}
	if u.Host != "" && !r.isOwnHost(u.Hostname()) {
		return "", refusal(http.StatusBadGateway, "%.80q is another server. If it is a proxy in front of Cairn, an operator must name it in --public-url.", u.Host)
	}
	if rest, ok := strings.CutPrefix(u.Path, r.prefix); ok && strings.HasPrefix(rest, r.mount.root) {
		u.Path, u.RawPath = rest, strings.TrimPrefix(u.RawPath, r.prefix)
	}
	return r.mount.pathOf(u)
}

// isOwnHost leaves out ports, as proxies do.
func (r *request) isOwnHost(name string) bool {
	hosts := append(strings.Split(r.Request().Header.Get("X-Forwarded-Host"), ","), r.Request().Host)
	if r.PublicURL != nil {
		hosts = append(hosts, r.PublicURL.Host)
	}
	return slices.ContainsFunc(hosts, func(host string) bool {
		return strings.EqualFold((&url.URL{Host: strings.TrimSpace(host)}).Hostname(), name)
	})
}
