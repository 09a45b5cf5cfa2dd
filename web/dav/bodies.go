package dav

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/beevik/etree"
	"golang.org/x/text/encoding/ianaindex"
)

// Limits on a request's XML.
const (
	MaxBody       = 1 << 20
	maxNesting    = 64
	maxNames      = 256 // of properties
	maxNamespaces = 256 // declared at one element and above it
)

// Space is WebDAV's own namespace.
const Space = "DAV:"

// Name is a property's name, as {namespace}local.
type Name string

// Own returns a name in WebDAV's own namespace.
func Own(local string) Name { return Name("{" + Space + "}" + local) }

func nameOf(e *etree.Element) Name { return Name("{" + e.NamespaceURI() + "}" + e.Tag) }

func (n Name) split() (space, local string) {
	end := strings.LastIndexByte(string(n), '}')
	return string(n[1:end]), string(n[end+1:])
}

// parse returns the root of a body, which must be an element of WebDAV's own. A body with a BOM is already UTF-8.
func parse(body []byte, local string) (*etree.Element, error) {
	doc := etree.NewDocument()
	doc.ReadSettings = etree.ReadSettings{MaxDepth: maxNesting, CharsetReader: func(charset string, in io.Reader) (io.Reader, error) {
		encoding, err := ianaindex.IANA.Encoding(charset)
		if strings.HasPrefix(strings.ToLower(charset), "utf-16") {
			return in, nil
		} else if err != nil || encoding == nil {
			return nil, errors.New("send UTF-8")
		}
		return encoding.NewDecoder().Reader(in), nil
	}}
	if err := doc.ReadFromBytes(body); errors.Is(err, etree.ErrMaxDepth) {
		return nil, fmt.Errorf("it nests more than %d elements deep", maxNesting)
	} else if err != nil {
		return nil, err
	}
	if len(doc.ChildElements()) != 1 || nameOf(doc.Root()) != Own(local) {
		return nil, fmt.Errorf("it must be one %s element in the namespace %s", local, Space)
	}
	return doc.Root(), checkPrefixes(doc.Root(), 0)
}

// checkPrefixes holds the rules of namespaces that Go's parser leaves out. What
// breaks them would, once stored, make every listing of its folder unreadable.
func checkPrefixes(e *etree.Element, declared int) error {
	for _, a := range e.Attr {
		if a.Space == "xmlns" || a.FullKey() == "xmlns" {
			declared++
		}
	}
	if declared > maxNamespaces {
		return fmt.Errorf("it declares more than %d namespaces", maxNamespaces)
	}
	if e.Space != "" && e.NamespaceURI() == "" || !isLocalName(e.Tag) {
		return fmt.Errorf("%.80q is no name, or its prefix is not declared", e.FullTag())
	}
	seen := map[xml.Name]bool{}
	for _, a := range e.Attr {
		name := xml.Name{Space: cmp.Or(a.NamespaceURI(), a.Space), Local: a.Key}
		if seen[name] {
			return fmt.Errorf("%.80q has the attribute %.80q twice", e.FullTag(), a.Key)
		}
		seen[name] = true
		reserved := strings.HasPrefix(a.Value, "http://www.w3.org/XML/1998/namespace") || strings.HasPrefix(a.Value, "http://www.w3.org/2000/xmlns/")
		if a.Space == "xmlns" && (a.Value == "" || a.Key == "xmlns" || (a.Key == "xml") != reserved) || a.FullKey() == "xmlns" && reserved ||
			a.Space != "" && a.Space != "xmlns" && a.Space != "xml" && a.NamespaceURI() == "" || !isLocalName(a.Key) {
			return fmt.Errorf("the prefix of %.80q has no namespace that it can take", a.FullKey())
		}
	}
	for child := range e.ChildElementsSeq() {
		if err := checkPrefixes(child, declared); err != nil {
			return err
		}
	}
	return nil
}

// isLocalName reports whether what follows a prefix could also stand alone.
func isLocalName(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return (first == '_' || unicode.IsLetter(first) && !unicode.Is(unicode.Lm, first)) && !strings.Contains(name, ":")
}

// child follows names in WebDAV's own namespace down from an element, and returns nil if one is missing.
func child(e *etree.Element, locals ...string) *etree.Element {
	if len(locals) == 0 {
		return e
	}
	for c := range e.ChildElementsSeq() {
		if nameOf(c) == Own(locals[0]) {
			return child(c, locals[1:]...)
		}
	}
	return nil
}

// detach returns an element as XML that means the same wherever it is put.
func detach(e *etree.Element) string {
	copied, own := e.Copy(), map[string]bool{}
	for above := e; above != nil; above = above.Parent() {
		for _, a := range above.Attr {
			key := a.FullKey()
			if above != e && !own[key] && (a.Space == "xmlns" || key == "xmlns" || key == "xml:lang") {
				copied.CreateAttr(key, a.Value)
			}
			own[key] = true
		}
	}
	keepContent(copied)
	var out bytes.Buffer
	copied.WriteTo(&out, &etree.WriteSettings{CanonicalText: true, CanonicalAttrVal: true})
	return out.String()
}

// keepContent drops comments, directives and processing instructions, which are no part of a value.
func keepContent(e *etree.Element) {
	tokens := e.Child[:0]
	for _, token := range e.Child {
		switch token := token.(type) {
		case *etree.Element:
			keepContent(token)
			tokens = append(tokens, token)
		case *etree.CharData:
			tokens = append(tokens, token)
		}
	}
	e.Child = tokens
}

var errNames = fmt.Errorf("it names more than %d properties", maxNames)

// Find is what a PROPFIND asks for.
type Find struct {
	All       bool // besides Names
	NamesOnly bool
	Names     []Name
}

// ParseFind reads the body of a PROPFIND, which may be empty.
func ParseFind(body []byte) (f Find, err error) {
	if len(bytes.TrimSpace(body)) == 0 {
		return Find{All: true}, nil
	}
	root, err := parse(body, "propfind")
	if err != nil {
		return f, err
	}
	f.NamesOnly = child(root, "propname") != nil
	f.All = f.NamesOnly || child(root, "allprop") != nil
	named := child(root, "prop")
	if f.All == (named != nil) {
		return f, errors.New("it needs one of prop, allprop and propname")
	} else if f.All {
		named = child(root, "include")
	}
	seen := map[Name]bool{}
	for e := range named.NotNil().ChildElementsSeq() {
		if name := nameOf(e); !seen[name] {
			seen[name], f.Names = true, append(f.Names, name)
		}
	}
	if len(f.Names) > maxNames {
		return f, errNames
	}
	return f, nil
}

// Patch sets a property or, if it has no XML, removes it.
type Patch struct {
	Name Name
	XML  string // the whole element
	Text string // what that starts with
}

// ParsePatches reads the body of a PROPPATCH, in order.
func ParsePatches(body []byte) (patches []Patch, err error) {
	root, err := parse(body, "propertyupdate")
	if err != nil {
		return nil, err
	}
	for step := range root.ChildElementsSeq() {
		sets := nameOf(step) == Own("set")
		if !sets && nameOf(step) != Own("remove") {
			continue
		}
		for e := range child(step, "prop").NotNil().ChildElementsSeq() {
			p := Patch{Name: nameOf(e)}
			if sets {
				p.XML, p.Text = detach(e), e.Text()
			}
			if patches = append(patches, p); len(patches) > maxNames {
				return nil, errNames
			}
		}
	}
	if len(patches) == 0 {
		return nil, errors.New("it sets and removes nothing")
	}
	return patches, nil
}

// ParseLock reads the body of a LOCK. The owner is a whole element, or empty.
func ParseLock(body []byte) (shared bool, owner string, err error) {
	root, err := parse(body, "lockinfo")
	if err != nil {
		return false, "", err
	}
	shared = child(root, "lockscope", "shared") != nil
	if shared == (child(root, "lockscope", "exclusive") != nil) || child(root, "locktype", "write") == nil {
		return false, "", errors.New("it must ask for a write lock that is exclusive or shared")
	}
	if e := child(root, "owner"); e != nil {
		owner = detach(e)
	}
	return shared, owner, nil
}
