package wire

import (
	"bytes"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/refs"
)

const (
	fetchAbilities = "multi_ack multi_ack_detailed no-done thin-pack side-band side-band-64k ofs-delta shallow deepen-since deepen-not " +
		"deepen-relative no-progress include-tag allow-tip-sha1-in-want allow-reachable-sha1-in-want filter"
	// A thin pack would have to be completed with a second copy of each base, held whole in memory.
	pushAbilities = "report-status delete-refs side-band-64k quiet atomic ofs-delta no-thin"
	objectFormat  = "object-format=sha1"

	noRefs       = "capabilities^{}"
	peeledSuffix = "^{}"
	// Prefixes only save bytes, since a client filters again. Past this many they cost more than they save.
	maxPrefixes = 64
)

// Ref is a branch or tag by its full name.
type Ref struct {
	Name string
	ID   object.ID
	// Peeled is what an annotated tag leads to. It is zero for all else.
	Peeled object.ID
}

// Listing is what a repository offers.
type Listing struct {
	Head    string // the full name of the default branch, which need not exist
	Refs    []Ref  // by name
	Shallow []string
}

func (l Listing) headID() object.ID {
	if at := slices.IndexFunc(l.Refs, func(r Ref) bool { return r.Name == l.Head }); at >= 0 {
		return l.Refs[at].ID
	}
	return object.ID{}
}

// PackedRefs returns the refs as git's file of that name has them.
func (l Listing) PackedRefs() []byte {
	packed := []byte(refs.PackedHeader)
	for _, ref := range l.Refs {
		packed = append(packed, ref.ID.String()+" "+ref.Name+"\n"...)
	}
	return packed
}

// Advertise returns the first answer of a service in protocol 0.
func (l Listing) Advertise(service string) []byte {
	out, abilities := append(appendLine(nil, "# service="+service), flush...), pushAbilities
	add := func(id object.ID, name string) {
		if abilities != "" {
			name, abilities = name+"\x00"+abilities+" "+objectFormat+" "+agent, ""
		}
		out = appendLine(out, id.String()+" "+name)
	}
	if service == UploadPack {
		if abilities = fetchAbilities; !l.headID().IsZero() {
			abilities += " symref=HEAD:" + l.Head
			add(l.headID(), "HEAD")
		}
	}
	for _, ref := range l.Refs {
		if add(ref.ID, ref.Name); service == UploadPack && !ref.Peeled.IsZero() {
			add(ref.Peeled, ref.Name+peeledSuffix)
		}
	}
	if len(l.Refs) == 0 {
		add(object.ID{}, noRefs)
	}
	for _, id := range l.Shallow {
		out = appendLine(out, "shallow "+id)
	}
	return append(out, flush...)
}

// Capabilities returns the first answer of UploadPack in protocol 2.
func Capabilities() (out []byte) {
	for _, line := range []string{"version 2", agent, "ls-refs=unborn", "fetch=shallow wait-for-done filter", "server-option", objectFormat} {
		out = appendLine(out, line)
	}
	return append(out, flush...)
}

// RefQuery is the command ls-refs of protocol 2.
type RefQuery struct {
	Peel            bool
	symrefs, unborn bool
	prefixes        []string
}

// ParseRefQuery reads a request of protocol 2. It returns nil if that is another command.
func ParseRefQuery(request []byte) (*RefQuery, error) {
	q, asked := &RefQuery{}, false
	err := (&reader{from: bytes.NewReader(request)}).lines(func(line string) error {
		switch prefix, isPrefix := strings.CutPrefix(line, "ref-prefix "); {
		case line == "command=ls-refs":
			asked = true
		case line == "peel":
			q.Peel = true
		case line == "symrefs":
			q.symrefs = true
		case line == "unborn":
			q.unborn = true
		case isPrefix && len(q.prefixes) <= maxPrefixes:
			q.prefixes = append(q.prefixes, prefix)
		}
		return nil
	})
	if !asked || err != nil {
		return nil, err
	}
	return q, nil
}

func (q *RefQuery) wants(name string) bool {
	return len(q.prefixes) == 0 || len(q.prefixes) > maxPrefixes ||
		slices.ContainsFunc(q.prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Answer returns the refs that the query asks for.
func (q *RefQuery) Answer(l Listing) (out []byte) {
	target := ""
	if q.symrefs {
		target = " symref-target:" + l.Head
	}
	switch head := l.headID(); {
	case !q.wants("HEAD"):
	case !head.IsZero():
		out = appendLine(out, head.String()+" HEAD"+target)
	case q.unborn && q.symrefs:
		out = appendLine(out, "unborn HEAD"+target)
	}
	for _, ref := range l.Refs {
		if !q.wants(ref.Name) {
			continue
		}
		line := ref.ID.String() + " " + ref.Name
		if q.Peel && !ref.Peeled.IsZero() {
			line += " peeled:" + ref.Peeled.String()
		}
		out = appendLine(out, line)
	}
	return append(out, flush...)
}
