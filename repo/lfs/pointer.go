// Package lfs keeps the content of large files outside git. A Pointer stands
// in git for an object. The object's record, in its repository, lists
// content-defined blocks, which lie in the packs of a store that a domain's
// repositories share. Only a record leads to blocks, so knowing a hash gets
// nobody the content of another repository. Packs and records never change.
package lfs

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
)

// A pointer's text has from MinPointer to MaxPointer bytes.
const (
	MinPointer = 100
	MaxPointer = 1023
)

// OID is the SHA-256 of an object.
type OID [sha256.Size]byte

func (o OID) String() string { return hex.EncodeToString(o[:]) }

// ParseOID reads an id from its 64 lower-case hex digits.
func ParseOID(text string) (OID, bool) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != len(OID{}) {
		return OID{}, false
	}
	return OID(raw), OID(raw).String() == text
}

// Pointer names an object.
type Pointer struct {
	OID  OID
	Size int64
}

// Text is what git keeps in place of the object.
func (p Pointer) Text() []byte {
	return fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", p.OID, p.Size)
}

// Like git lfs, this accepts the two earlier names of the format, extensions, CRLF and blank lines.
var pointerText = regexp.MustCompile(`^version (?:https://git-lfs\.github\.com/spec/v1|https://hawser\.github\.com/spec/v1|http://git-media\.io/v/2)` +
	`[\r\n]+(?:ext-\d-\S+ \S+[\r\n]+)*oid sha256:([0-9a-f]{64})[\r\n]+size (\d+)$`)

// ParsePointer reads a blob that may be a pointer.
func ParsePointer(blob []byte) (p Pointer, ok bool) {
	if len(blob) > MaxPointer {
		return p, false
	}
	match := pointerText.FindSubmatch(bytes.TrimSpace(blob))
	if match == nil {
		return p, false
	}
	oid, ok := ParseOID(string(match[1]))
	size, err := strconv.ParseInt(string(match[2]), 10, 64)
	return Pointer{oid, size}, ok && err == nil
}
