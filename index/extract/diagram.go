package extract

import (
	"cmp"
	"encoding/xml"
	"io"
	"strings"
)

const (
	maxLabels = 100_000
	// A larger diagram is only searched as XML.
	maxDiagramBytes = 8 << 20
)

// withLabels puts a diagram's labels, as they are drawn, before its XML. That
// still holds the ids and expressions. Damaged XML gives the labels before the damage.
func withLabels(source string) Text {
	var t Text
	var body strings.Builder
	add := func(label, element string, line int) {
		if label = strings.Join(strings.Fields(label), " "); label != "" {
			t.Sections = append(t.Sections, Section{body.Len(), element, line})
			body.WriteString(Compose(label) + "\n")
		}
	}
	decoder := xml.NewDecoder(strings.NewReader(source))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for element, parent := "", ""; len(t.Sections) < maxLabels && len(source) <= maxDiagramBytes; {
		line, _ := decoder.InputPos()
		token, err := decoder.RawToken()
		if err != nil {
			break
		}
		switch token := token.(type) {
		case xml.StartElement:
			parent, element = element, token.Name.Local
			add(cmp.Or(attribute(token, "name"), attribute(token, "label")), element, line)
		case xml.CharData:
			switch element {
			case "text":
				add(string(token), parent, line)
			case "documentation", "description", "question":
				add(string(token), element, line)
			}
		}
	}
	t.Sections = append(t.Sections, Section{Start: body.Len(), Line: 1})
	t.Body = body.String() + Compose(source)
	return t
}

// attribute returns the value of an element's attribute in any namespace, or "".
func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
