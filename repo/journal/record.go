// Package journal keeps what git has no place for: a repository's identity,
// its edit locks, the notes on its assets, and its events in one gapless order.
//
// A journal is a folder named after its epoch. Each batch of changes adds one
// segment, numbered from 1, that never changes. Upkeep moves the events of old
// segments into archives, and their outcome into a checkpoint.
package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

// Record is the content of a segment: what one batch changed. A checkpoint is
// the Record that leads from nothing to a State.
type Record struct {
	Sequence uint64              `json:"sequence"` // of the last event so far
	Identity *Identity           `json:"identity,omitempty"`
	Layout   *Layout             `json:"layout,omitempty"`
	Quota    *Quota              `json:"quota,omitempty"`
	Refs     map[string]Ref      `json:"refs,omitempty"`    // a zero Ref deletes
	Holds    map[string]*Hold    `json:"holds,omitempty"`   // nil releases
	Notes    map[string]*Note    `json:"notes,omitempty"`   // nil removes
	Scratch  map[string]*Scratch `json:"scratch,omitempty"` // nil removes
	Packs    []string            `json:"packs,omitempty"`
	Events   []Event             `json:"events,omitempty"`
}

func seal(line []byte) []byte { return fmt.Appendf(line, "\n%08x\n", crc32.ChecksumIEEE(line)) }

// Encode returns a record as it is stored: a line of JSON, and a line with its CRC-32.
func Encode(r *Record) ([]byte, error) {
	line, err := json.Marshal(r)
	return seal(line), err
}

// Decode reads what Encode wrote.
func Decode(data []byte) (*Record, error) {
	line, _, _ := bytes.Cut(data, []byte("\n"))
	if !bytes.Equal(data, seal(bytes.Clone(line))) {
		return nil, errors.New("it fails its checksum")
	}
	r := &Record{}
	return r, json.Unmarshal(line, r)
}

// Identity says which repository this is, and where it belongs. A journal
// found anywhere but at Home or Move.To is in a copy, which starts its own.
type Identity struct {
	ID   string `json:"id"`
	Home string `json:"home"` // relative to the shared directory
	Move *Move  `json:"move,omitempty"`
}

// Move is the latest rename, deletion or restoration, recorded before it is tried.
type Move struct {
	From  string    `json:"from"`
	To    string    `json:"to"`
	Actor string    `json:"actor"`
	Time  time.Time `json:"time"`
}

// Layout is what was last seen of HEAD and packed-refs.
type Layout struct {
	Branch string     `json:"branch"` // that HEAD names
	Head   disk.Stamp `json:"head"`
	Packed disk.Stamp `json:"packed"`
}

// Ref is the value of a branch or tag, and the stamp of its loose file if it has one.
type Ref struct {
	ID    ID         `json:"id,omitzero"`
	Stamp disk.Stamp `json:"stamp,omitempty"`
}

// ID is an object's id that is written in hex.
type ID object.ID

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return []byte(object.ID(id).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) error {
	parsed, ok := object.ParseID(string(text))
	if *id = ID(parsed); !ok {
		return object.ErrDamaged
	}
	return nil
}

// Hold is one claim on a path, and on all that is under it.
type Hold struct {
	Path    string    `json:"path"`
	Ref     string    `json:"ref"`                // a branch, or "*" for all
	TakenOn string    `json:"taken_on,omitempty"` // the branch, if only its file being lockable puts it on all
	Owner   string    `json:"owner"`
	ID      string    `json:"hold"` // tells one owner's holds apart
	Door    string    `json:"door"`
	Shared  bool      `json:"shared,omitempty"`
	Shallow bool      `json:"shallow,omitempty"` // on a folder, it reaches no further than its own entries
	Comment string    `json:"comment,omitempty"`
	Detail  string    `json:"detail,omitempty"` // means something only to its door
	Since   time.Time `json:"since"`
	Expires time.Time `json:"expires,omitzero"` // zero for never
	// Requests are those who wait for the holder to hand it over, first come first.
	Requests []Request `json:"requests,omitempty"`
}

// Request is a wish for a hold that another's is in the way of.
type Request struct {
	User    string    `json:"user"`
	Message string    `json:"message,omitempty"`
	Time    time.Time `json:"time"`
	// The rest describes the hold that is wished for.
	Path string `json:"path"`
	Ref  string `json:"ref"`
	ID   string `json:"hold"`
	Door string `json:"door"`
	TTL  int64  `json:"ttl"` // seconds, or -1 for no end
}

// LiveAt reports whether the hold has not expired by a time.
func (h Hold) LiveAt(now time.Time) bool { return h.Expires.IsZero() || now.Before(h.Expires) }

// Key orders holds by path, whatever its spelling.
func (h Hold) Key() string {
	return object.Fold(h.Path) + "\x00" + h.Ref + "\x00" + h.Owner + "\x00" + h.ID
}

// Event is one change, as subscribers see it.
type Event struct {
	Sequence uint64    `json:"sequence"`
	Topic    string    `json:"topic"`
	Ref      string    `json:"ref,omitempty"`
	Path     string    `json:"path,omitempty"`
	From     string    `json:"from,omitempty"`
	Commit   string    `json:"commit,omitempty"`
	Previous string    `json:"previous,omitempty"` // the commit that a branch left
	ID       string    `json:"id,omitempty"`       // a file's new content
	Owner    string    `json:"owner,omitempty"`
	Hold     string    `json:"hold,omitempty"`
	Door     string    `json:"door,omitempty"`
	Expires  time.Time `json:"expires,omitzero"`
	Tag      string    `json:"tag,omitempty"`
	Comment  string    `json:"comment,omitempty"` // a comment's id
	Request  int       `json:"request,omitempty"` // a change request's id
	Verdict  string    `json:"verdict,omitempty"`
	// Data is what an event of a ledger is about.
	Data  json.RawMessage `json:"data,omitempty"`
	Actor string          `json:"actor"`
	Node  string          `json:"node"`
	Time  time.Time       `json:"time"`
	Last  bool            `json:"last,omitempty"`
}
