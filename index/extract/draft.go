package extract

import (
	"errors"
	"strings"
	"sync/atomic"
)

// MaxDocumentText is how many bytes of a document's text are kept.
const MaxDocumentText = 16 << 20

const maxSections = 100_000

var errEnough = errors.New("the document is too long to read to its end")

// A draft gathers a document's text until it is out of room or time.
type draft struct {
	late     atomic.Bool
	body     strings.Builder
	sections []Section
}

// begin starts a section.
func (d *draft) begin(where string) {
	if len(d.sections) < maxSections {
		d.sections = append(d.sections, Section{d.body.Len(), where, 1})
	}
}

func (d *draft) write(s string) {
	d.body.WriteString(s[:min(len(s), MaxDocumentText-d.body.Len())])
}

// check fails when reading on is of no use.
func (d *draft) check() error {
	if d.body.Len() == MaxDocumentText || d.late.Load() {
		return errEnough
	}
	return nil
}

// Hyphens that only break a word at the end of a line. PDFium marks them with U+0002 or U+FFFE.
var softHyphens = strings.NewReplacer("\u00ad", "", "\x02", "", "\ufffe", "")

func (d *draft) text() Text {
	var body strings.Builder
	raw := d.body.String()
	for i, s := range d.sections {
		end := len(raw)
		if i+1 < len(d.sections) {
			end = d.sections[i+1].Start
		}
		d.sections[i].Start = body.Len()
		body.WriteString(Compose(softHyphens.Replace(strings.ToValidUTF8(raw[s.Start:end], ""))))
		body.WriteByte('\n')
	}
	return Text{body.String(), d.sections}
}
