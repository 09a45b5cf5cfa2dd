package extract

import (
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"
)

const maxSheetRows = 1 << 20

// An odfReader makes a line of each paragraph, and in a spreadsheet of each row.
type odfReader struct {
	archive
	kind       string // the first element in the body: text, spreadsheet, presentation or drawing
	paragraphs int    // that are open
	pages      int
	rowEnds    int // the line ends that are owed before the next text
	repeats    int // of the present row
}

func readOpenDocument(d *draft, content []byte) error {
	a, err := openArchive(d, content)
	if err != nil {
		return err
	}
	r := &odfReader{archive: a}
	skip := []string{"tracked-changes", "binary-data", "note-citation", "ruby-text", "creator"}
	a.begin("")
	if err := a.walk("content.xml", skip, r.visit); err != nil || r.kind != "text" {
		return err
	}
	a.begin("Header or footer")
	return a.walk("styles.xml", skip, r.visit)
}

func (r *odfReader) visit(token xml.Token) {
	switch token := token.(type) {
	case xml.StartElement:
		r.open(token)
	case xml.EndElement:
		switch name, inSheet := token.Name.Local, r.kind == "spreadsheet"; {
		case (name == "p" || name == "h") && inSheet:
			r.paragraphs--
			r.write("\t")
		case name == "p" || name == "h":
			r.paragraphs--
			r.write("\n")
		case name == "table-row" && inSheet:
			r.rowEnds = min(r.rowEnds+r.repeats, maxSheetRows)
		}
	case xml.CharData:
		if r.paragraphs > 0 {
			r.write(strings.Repeat("\n", r.rowEnds) + oneLine.Replace(string(token)))
			r.rowEnds = 0
		}
	}
}

func (r *odfReader) open(element xml.StartElement) {
	if r.kind == "body" {
		r.kind = element.Name.Local
	}
	switch element.Name.Local {
	case "body":
		r.kind = "body"
	case "p", "h":
		if r.paragraphs++; r.paragraphs > 1 { // a note or frame inside a paragraph
			r.write(" ")
		}
	case "s", "tab", "line-break":
		r.write(" ")
	case "page":
		if r.pages++; r.kind == "presentation" {
			r.begin(fmt.Sprint("Slide ", r.pages))
		} else {
			r.begin(fmt.Sprint("Page ", r.pages))
		}
	case "table":
		if r.kind == "spreadsheet" {
			r.begin("Sheet " + attribute(element, "name"))
			r.rowEnds = 0
		}
	case "table-row":
		repeats, _ := strconv.Atoi(attribute(element, "number-rows-repeated"))
		r.repeats = min(max(repeats, 1), maxSheetRows)
	}
}
