package web

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/web/dav"
)

// A PROPFIND of infinite depth is refused beyond this many files and folders.
const maxDeepListing = 10_000

// Windows gives a file its time in this property, and trusts it over getlastmodified.
// So it is answered with the file's present time, whichever door has saved it since.
const (
	windowsModified    = "{urn:schemas-microsoft-com:}Win32LastModifiedTime"
	windowsModifiedXML = `<Z:Win32LastModifiedTime xmlns:Z="urn:schemas-microsoft-com:">%s</Z:Win32LastModifiedTime>`
)

// resource is one entry of a PROPFIND's answer.
type resource struct {
	repo.Item
	href     string
	modified time.Time
	locks    string            // activelock elements
	lockable bool              // whether LOCK could work on it
	stored   map[string]string // what clients have set, as whole elements
}

// liveProperty is one that Cairn derives. Its value is XML, unless the resource lacks it.
type liveProperty struct {
	local string
	value func(*resource) (string, bool)
	// settable ones give way to what a client has set.
	settable bool
}

var liveProperties = []liveProperty{
	{local: "resourcetype", value: func(r *resource) (string, bool) {
		if r.IsFolder() {
			return "<D:collection/>", true
		}
		return "", true
	}},
	{local: "displayname", value: func(r *resource) (string, bool) { return dav.Text(r.Name), true }, settable: true},
	{local: "getcontentlength", value: func(r *resource) (string, bool) { return strconv.FormatInt(r.Size, 10), !r.IsFolder() }},
	{local: "getcontenttype", value: func(r *resource) (string, bool) { return dav.Text(contentType(r.Name)), !r.IsFolder() }},
	{local: "getetag", value: func(r *resource) (string, bool) { return etag(r.ID), !r.ID.IsZero() }},
	{local: "getlastmodified", value: func(r *resource) (string, bool) { return r.modified.UTC().Format(http.TimeFormat), true }},
	{local: "lockdiscovery", value: func(r *resource) (string, bool) { return r.locks, true }},
	{local: "supportedlock", value: func(r *resource) (string, bool) {
		if r.lockable {
			return dav.SupportedLocks, true
		}
		return "", true
	}},
}

func liveNamed(name dav.Name) *liveProperty {
	if at := slices.IndexFunc(liveProperties, func(p liveProperty) bool { return dav.Own(p.local) == name }); at >= 0 {
		return &liveProperties[at]
	}
	return nil
}

// wanted is a property that a PROPFIND asks for.
type wanted struct {
	name     dav.Name
	live     *liveProperty
	empty    string // its element with no value
	optional bool   // a resource that lacks it need not say so
}

func want(name dav.Name, optional bool) wanted {
	return wanted{name, liveNamed(name), name.Empty(), optional}
}

// question is what a PROPFIND asks, prepared for many resources.
type question struct {
	dav.Find
	depth  dav.Depth
	wanted []wanted
}

func (r *request) readQuestion() (s question, err error) {
	if s.depth, err = r.depth(dav.Itself, dav.Entries, dav.Infinity); err != nil {
		return s, err
	}
	body, err := r.xmlBody()
	if err != nil {
		return s, err
	}
	if s.Find, err = dav.ParseFind(body); err != nil {
		return s, r.badXML(err)
	}
	for _, name := range s.Names {
		s.wanted = append(s.wanted, want(name, false))
	}
	for _, p := range liveProperties {
		if name := dav.Own(p.local); s.All && !slices.Contains(s.Names, name) {
			s.wanted = append(s.wanted, want(name, true))
		}
	}
	return s, nil
}

func (s question) needs(local string) bool {
	return !s.NamesOnly && (s.All || slices.Contains(s.Names, dav.Own(local)))
}

// describe appends the elements that a resource has, and the names of those that it lacks.
func (s question) describe(r *resource, found, missing []string) (_, _ []string) {
	all := s.wanted
	if s.All && len(r.stored) > 0 {
		for _, name := range slices.Sorted(maps.Keys(r.stored)) {
			if name := dav.Name(name); liveNamed(name) == nil && !slices.Contains(s.Names, name) {
				all = append(slices.Clip(all), want(name, true))
			}
		}
	}
	for _, w := range all {
		value, stored := r.stored[string(w.name)]
		if stored && w.name == windowsModified {
			value = fmt.Sprintf(windowsModifiedXML, r.modified.UTC().Format(http.TimeFormat))
		}
		live := false
		if !stored && w.live != nil {
			value, live = w.live.value(r)
		}
		switch {
		case !stored && !live:
			if !w.optional {
				missing = append(missing, w.empty)
			}
		case s.NamesOnly || value == "":
			found = append(found, w.empty)
		case stored:
			found = append(found, value)
		default:
			found = append(found, "<D:", w.live.local, ">", value, "</D:", w.live.local, ">")
		}
	}
	return found, missing
}

func (r *request) multistatus(size int) dav.Multistatus {
	r.Response().Header().Set("Content-Type", dav.ContentType)
	r.Response().WriteHeader(http.StatusMultiStatus)
	return dav.NewMultistatus(r.Response(), size)
}

// sendResources answers a PROPFIND with n resources, which it asks for one at a time.
func (r *request) sendResources(s question, n int, at func(i int) resource) error {
	out := r.multistatus(n)
	var found, missing []string
	var one resource
	for i := range n {
		one = at(i)
		found, missing = s.describe(&one, found[:0], missing[:0])
		out.Add(one.href, dav.Properties{Status: http.StatusOK, XML: found}, dav.Properties{Status: http.StatusNotFound, XML: missing})
	}
	_ = out.Close() // the caller may have gone
	return nil
}

func (r *request) refuseInfinity() error {
	return r.Blob(http.StatusForbidden, dav.ContentType, dav.Document("error", "<D:propfind-finite-depth/>"))
}

func (r *davRequest) propfind() error {
	s, err := r.readQuestion()
	if err != nil {
		return err
	}
	top, err := r.drive.Stat(r.path)
	if err == nil {
		err = r.checkRead()
	}
	if err != nil {
		return err
	}
	items := []repo.Item{top}
	for i := 0; i < len(items) && (s.depth == dav.Infinity || s.depth == dav.Entries && i == 0); i++ {
		entries, err := r.drive.List(items[i])
		if err != nil {
			return err
		}
		if items = append(items, entries...); s.depth == dav.Infinity && len(items) > maxDeepListing {
			return r.refuseInfinity()
		}
	}
	times := make([]time.Time, len(items))
	if s.needs("getlastmodified") || slices.Contains(s.Names, windowsModified) {
		if times, err = r.drive.Modified(r.ctx, items...); err != nil {
			return err
		}
	}
	locks := s.needs("lockdiscovery")
	return r.sendResources(s, len(items), func(i int) resource {
		item := items[i]
		found := resource{
			Item: item, href: r.mount.hrefOf(item.Path, item.IsFolder()), modified: times[i],
			lockable: item.Path != "" && r.drive.Writable(), stored: r.drive.Properties(item),
		}
		if item.Path == "" {
			found.Name = r.mount.root[strings.LastIndexByte(r.mount.root, '/')+1:]
		}
		if locks {
			for _, h := range r.drive.Holds(item.Path) {
				found.locks += r.activeLock(h, r.drive.Now())
			}
		}
		return found
	})
}

func (r *davRequest) proppatch() error {
	body, err := r.xmlBody()
	if err != nil {
		return err
	}
	patches, err := dav.ParsePatches(body)
	if err != nil {
		return r.badXML(err)
	}
	item, err := r.drive.Stat(r.path)
	if err != nil {
		return err
	}
	changes, protected, others := map[string]string{}, dav.Properties{Status: http.StatusForbidden}, dav.Properties{Status: http.StatusFailedDependency}
	var modified time.Time
	for _, p := range patches {
		if p.Name == windowsModified {
			modified, _ = http.ParseTime(strings.TrimSpace(p.Text)) // one that is no time leaves the file's as it is
		}
		group := &others
		if live := liveNamed(p.Name); live != nil && !live.settable {
			group = &protected
		}
		if _, seen := changes[string(p.Name)]; !seen {
			group.XML = append(group.XML, p.Name.Empty())
		}
		changes[string(p.Name)] = p.XML
	}
	if len(protected.XML) == 0 {
		if err := r.drive.SetProperties(r.ctx, r.path, changes, modified); err != nil {
			return err
		}
		others.Status = http.StatusOK
	}
	out := r.multistatus(1)
	out.Add(r.mount.hrefOf(item.Path, item.IsFolder()), protected, others)
	_ = out.Close() // the caller may have gone
	return nil
}
