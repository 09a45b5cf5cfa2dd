package dav

import (
	"bufio"
	"encoding/xml"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// ContentType is that of all the XML here.
const ContentType = "application/xml; charset=utf-8"

// Answers give WebDAV's own namespace the prefix D, and have no default one.
const (
	prolog  = `<?xml version="1.0" encoding="utf-8"?>` + "\n"
	declare = ` xmlns:D="DAV:">`
)

// Document returns an answer whose root is an element of WebDAV's own.
func Document(local, content string) []byte {
	return []byte(prolog + "<D:" + local + declare + content + "</D:" + local + ">")
}

// Text returns text as XML.
func Text(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a builder takes every write
	return out.String()
}

// Element returns an element of WebDAV's own around some XML.
func Element(local, content string) string {
	return "<D:" + local + ">" + content + "</D:" + local + ">"
}

// Empty returns a property's element with nothing in it.
func (n Name) Empty() string {
	space, local := n.split()
	if space == Space {
		return "<D:" + local + "/>"
	}
	return "<" + local + ` xmlns="` + Text(space) + `"/>`
}

// SupportedLocks is the value of supportedlock.
const SupportedLocks = "<D:lockentry><D:lockscope><D:exclusive/></D:lockscope><D:locktype><D:write/></D:locktype></D:lockentry>" +
	"<D:lockentry><D:lockscope><D:shared/></D:lockscope><D:locktype><D:write/></D:locktype></D:lockentry>"

// Lock is a lock as clients are told of it.
type Lock struct {
	Root            string // a URL
	Token           string // empty if WebDAV cannot present it
	Owner           string // a whole element
	Shared, Shallow bool
	Left            time.Duration // zero if it never expires
}

// XML returns the lock's activelock element.
func (l Lock) XML() string {
	scope, depth, timeout, token := "<D:exclusive/>", Infinity, "Infinite", ""
	if l.Shared {
		scope = "<D:shared/>"
	}
	if l.Shallow {
		depth = Itself
	}
	if l.Left != 0 {
		timeout = "Second-" + strconv.FormatInt(int64((l.Left+time.Second-1)/time.Second), 10)
	}
	if l.Token != "" {
		token = Element("locktoken", Element("href", Text(l.Token)))
	}
	return Element("activelock", Element("locktype", "<D:write/>")+Element("lockscope", scope)+Element("depth", string(depth))+
		l.Owner+Element("timeout", timeout)+token+Element("lockroot", Element("href", Text(l.Root))))
}

// Multistatus streams the body of a 207. A failed write shows at Close.
type Multistatus struct{ out *bufio.Writer }

// NewMultistatus starts one.
func NewMultistatus(w io.Writer, size int) Multistatus {
	m := Multistatus{bufio.NewWriterSize(w, min(size*1024, 64<<10))}
	m.write(prolog, "<D:multistatus", declare)
	return m
}

func (m Multistatus) write(parts ...string) {
	for _, part := range parts {
		_, _ = m.out.WriteString(part) // the writer keeps the first error
	}
}

// Properties are elements, in any number of pieces, that share a status.
type Properties struct {
	Status int
	XML    []string
}

// Add writes one resource. It leaves out empty groups, unless all are.
func (m Multistatus) Add(href string, groups ...Properties) {
	m.write("<D:response><D:href>", Text(href), "</D:href>")
	written := false
	for i, g := range groups {
		if len(g.XML) == 0 && (written || i < len(groups)-1) {
			continue
		}
		if written = true; len(g.XML) == 0 {
			g.Status = http.StatusOK
		}
		m.write("<D:propstat><D:prop>")
		m.write(g.XML...)
		m.write("</D:prop><D:status>HTTP/1.1 ", strconv.Itoa(g.Status), " ", http.StatusText(g.Status), "</D:status></D:propstat>")
	}
	m.write("</D:response>\n")
}

// Close ends the body.
func (m Multistatus) Close() error {
	m.write("</D:multistatus>\n")
	return m.out.Flush()
}
