// Package audit keeps who did what, and who was refused.
//
// An Entry goes into the operators' trail and, if it is a tenant's business,
// into that tenant's as well. A trail is a folder with one file for each day
// and writer. Only that writer appends to it, so nodes need no lock. An entry
// may be written twice, and is read once.
package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strings"
	"time"
)

// Everything is the operators' trail. A tenant's has the tenant's id for a name.
const Everything = "all"

// Kind groups actions.
type Kind string

// The kinds of entries.
const (
	SignIn  Kind = "sign-in"
	Refusal Kind = "refusal"
	Access  Kind = "access"
	Policy  Kind = "policy"
	Unlock  Kind = "unlock"
)

// Kinds lists them all.
var Kinds = []Kind{SignIn, Refusal, Access, Policy, Unlock}

// maxText bounds each field, since a stranger chooses some of them.
const maxText = 1000

// Entry is one thing that happened, or one refusal that happened Count times.
type Entry struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	Kind Kind      `json:"kind"`
	// Action is such as member.add. For a refusal it is the error's code.
	Action string `json:"action"`
	Actor  string `json:"actor,omitempty"`
	Tenant string `json:"tenant,omitempty"`
	// Target is the user, file or call that the action was aimed at.
	Target  string `json:"target,omitempty"`
	Detail  string `json:"detail,omitempty"`
	Address string `json:"address,omitempty"`
	Node    string `json:"node,omitempty"`
	Count   int    `json:"count"`

	// TenantID is set if that tenant's admins are to see the entry.
	TenantID string `json:"-"`
}

func (e *Entry) clip() {
	for _, text := range []*string{&e.Actor, &e.Tenant, &e.Target, &e.Detail, &e.Address} {
		if len(*text) > maxText {
			*text = strings.ToValidUTF8((*text)[:maxText], "") + "…"
		}
	}
}

func checksum(data []byte) []byte { return fmt.Appendf(nil, "%08x", crc32.ChecksumIEEE(data)) }

// line is an entry as it is stored: JSON, a tab, and the JSON's CRC-32.
func (e Entry) line() []byte {
	data, _ := json.Marshal(e) // strings, a number and a time of our own
	return fmt.Appendf(nil, "%s\t%s\n", data, checksum(data))
}

func parseLine(line []byte) (e Entry, ok bool) {
	data, sum, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte("\t"))
	ok = bytes.Equal(sum, checksum(data)) && json.Unmarshal(data, &e) == nil
	return e, ok
}
