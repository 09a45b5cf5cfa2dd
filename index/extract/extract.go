// Package extract gets the text out of files.
//
// Office documents and PDFs are read in a child process, which is this program
// started again. A document that makes its reader loop, swell or crash costs
// that process and nothing else, and the readers' memory goes when it does.
package extract

import (
	"path"
	"sort"
	"strings"
)

// A Format is a way to read a file.
type Format byte

// The formats. Their values are stored in search indexes.
const (
	Plain        Format = iota
	Diagram             // BPMN, DMN and CMMN
	OpenXML             // Word and PowerPoint
	Workbook            // Excel
	OpenDocument        // of any kind
	PDF
)

var formats = func() map[string]Format {
	byExtension := map[string]Format{}
	for format, extensions := range map[Format]string{
		Diagram:      ".bpmn .bpmn2 .dmn .cmmn",
		OpenXML:      ".docx .docm .dotx .dotm .pptx .pptm .potx .potm .ppsx .ppsm",
		Workbook:     ".xlsx .xlsm .xltx .xltm",
		OpenDocument: ".odt .ott .ods .ots .odp .otp .odg .otg",
		PDF:          ".pdf",
	} {
		for extension := range strings.FieldsSeq(extensions) {
			byExtension[extension] = format
		}
	}
	return byExtension
}()

// FormatOf goes by a file's name.
func FormatOf(name string) Format {
	name = strings.ToLower(path.Base(name))
	if strings.HasSuffix(name, ".bpmn20.xml") {
		return Diagram
	}
	return formats[path.Ext(name)]
}

// Document reports whether the format is one that a Reader reads. The lines of
// such a text are not lines of its file.
func (f Format) Document() bool { return f >= OpenXML }

// Text is what a file says.
type Text struct {
	Body     string
	Sections []Section // by their starts
}

// A Section is a page, slide, sheet or label. It lasts until the next one.
type Section struct {
	Start int    // in the body
	Where string // what people call it
	Line  int    // the number of its first line
}

// Locate returns the section and the line that an offset in the body lies in.
func (t Text) Locate(offset int) (where string, line int) {
	s := Section{Line: 1}
	if i := sort.Search(len(t.Sections), func(i int) bool { return t.Sections[i].Start > offset }); i > 0 {
		s = t.Sections[i-1]
	}
	before := t.Body[s.Start:offset]
	return s.Where, s.Line + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
}
