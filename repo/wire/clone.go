package wire

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/refs"
)

// ErrOtherHash means that a repository does not name its objects by SHA-1.
var ErrOtherHash = errors.New("another object format")

// Refusal is what a server said in place of its answer.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Offer is the first answer of another server's UploadPack.
type Offer struct {
	Listing
	abilities []string
}

// ReadOffer reads what Advertise writes. It keeps the refs that keep accepts.
func ReadOffer(from io.Reader, keep func(name string) bool) (Offer, error) {
	var o Offer
	var head object.ID
	packets, skipped := &reader{from: from}, false
	visit := func(line string) error {
		line, abilities, first := strings.Cut(line, "\x00")
		if first {
			o.abilities = strings.Fields(abilities)
		}
		hex, name, _ := strings.Cut(line, " ")
		switch id, ok := object.ParseID(hex); {
		case hex == "#":
			skipped = true
		case hex == "ERR":
			return Refusal(name)
		case hex == "shallow":
			o.Shallow = append(o.Shallow, name)
		case slices.Contains(o.abilities, "object-format=sha256"):
			return ErrOtherHash
		case !ok:
			return ErrMalformed
		case name == "HEAD":
			head = id
		case !strings.HasSuffix(name, peeledSuffix) && keep(name):
			o.Refs = append(o.Refs, Ref{Name: strings.Clone(name), ID: id})
		}
		return nil
	}
	err := packets.lines(visit)
	if err == nil && skipped { // that was only the name of the service
		err = packets.lines(visit)
	}
	slices.SortFunc(o.Refs, func(a, b Ref) int { return strings.Compare(a.Name, b.Name) })
	// An old server does not say which branch HEAD names.
	for _, ref := range o.Refs {
		if ref.ID == head && strings.HasPrefix(ref.Name, refs.Heads) && (o.Head == "" || ref.Name == refs.Heads+"master") {
			o.Head = ref.Name
		}
	}
	for _, ability := range o.abilities {
		if target, ok := strings.CutPrefix(ability, "symref=HEAD:"); ok {
			o.Head = target
		}
	}
	return o, err
}

// Request asks for all that the offer's refs lead to.
func (o Offer) Request() (out []byte) {
	asked, abilities := map[object.ID]bool{}, ""
	for _, ability := range []string{"side-band-64k", "ofs-delta"} {
		if slices.Contains(o.abilities, ability) {
			abilities += " " + ability
		}
	}
	for _, ref := range o.Refs {
		if !asked[ref.ID] {
			out, asked[ref.ID], abilities = appendLine(out, "want "+ref.ID.String()+abilities), true, ""
		}
	}
	return appendLine(append(out, flush...), "done")
}

// WantsAll reports whether the request of a fetch is for whole histories, as that of a plain clone is.
func WantsAll(request []byte) bool {
	for packets := (&reader{from: bytes.NewReader(request)}); ; {
		packet, err := packets.packet()
		if err != nil {
			return true
		}
		for _, limit := range []string{"have ", "deepen", "shallow ", "filter "} {
			if bytes.HasPrefix(packet, []byte(limit)) {
				return false
			}
		}
	}
}

// Pack returns the pack in the answer to Request.
func (o Offer) Pack(answer io.Reader) (io.Reader, error) {
	packets := &reader{from: answer}
	switch first, err := packets.packet(); {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(first, []byte("ERR ")):
		return nil, Refusal(first[len("ERR "):])
	case !bytes.HasPrefix(first, []byte("NAK")):
		return nil, ErrMalformed
	case !slices.Contains(o.abilities, "side-band-64k"):
		return answer, nil
	}
	return &bandReader{packets: packets}, nil
}

// bandReader reads the data channel of a side band.
type bandReader struct {
	packets *reader
	rest    []byte
	ended   bool
}

func (b *bandReader) Read(p []byte) (int, error) {
	for len(b.rest) == 0 {
		if b.ended {
			return 0, io.EOF
		}
		switch packet, err := b.packets.packet(); {
		case err != nil:
			return 0, err
		case len(packet) == 0:
			b.ended = packet == nil
		case packet[0] == dataBand:
			b.rest = packet[1:]
		case packet[0] == errorBand:
			return 0, Refusal(packet[1:])
		case packet[0] != progressBand:
			return 0, ErrMalformed
		}
	}
	n := copy(p, b.rest)
	b.rest = b.rest[n:]
	return n, nil
}
