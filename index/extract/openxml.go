package extract

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"
)

// attachments names the parts beside a body or slide that have text, by the
// type of their relationship.
var attachments = map[string]string{
	"header": "Header", "footer": "Footer", "footnotes": "Footnotes", "endnotes": "Endnotes",
	"comments": "Comments", "notesSlide": "Notes", "diagramData": "Diagram", "chart": "Chart",
}

// A relationship leads from one part of an Office Open XML package to another.
type relationship struct{ id, kind, part string }

func readOpenXML(d *draft, content []byte) error {
	a, err := openArchive(d, content)
	if err != nil {
		return err
	}
	top, err := a.relationships("")
	for _, r := range top {
		if r.kind == "officeDocument" {
			return a.readPart(r.part, "")
		}
	}
	return errors.Join(errors.New("it has no main part"), err)
}

// readPart reads a document's body or a slide, and what is attached to it.
// A presentation's main part lists its slides.
func (a archive) readPart(part, where string) error {
	related, err := a.relationships(part)
	if err != nil {
		return err
	}
	slides, err := a.readParagraphs(part, where)
	byID := map[string]string{}
	for _, r := range related {
		byID[r.id] = r.part
		if name, ok := attachments[r.kind]; ok && a.check() == nil {
			_, attachedErr := a.readParagraphs(r.part, strings.TrimPrefix(where+", "+name, ", "))
			err = errors.Join(err, attachedErr)
		}
	}
	for i, id := range slides {
		if where == "" && a.check() == nil {
			err = errors.Join(err, a.readPart(byID[id], fmt.Sprint("Slide ", i+1)))
		}
	}
	return err
}

// readParagraphs makes a line of each paragraph, and returns the ids of the slides that the part lists.
func (a archive) readParagraphs(part, where string) (slides []string, err error) {
	a.begin(where)
	inText := false
	// A fallback repeats a text box for old readers, and moveFrom is where a tracked move began.
	err = a.walk(part, []string{"Fallback", "moveFrom", "pPr", "rt"}, func(token xml.Token) {
		switch token := token.(type) {
		case xml.StartElement:
			switch inText = token.Name.Local == "t" || token.Name.Local == "text"; token.Name.Local {
			case "tab", "ptab", "br", "cr", "txbxContent":
				a.write(" ")
			case "noBreakHyphen":
				a.write("-")
			case "sldId":
				for _, attr := range token.Attr {
					if attr.Name.Local == "id" && attr.Name.Space != "" {
						slides = append(slides, attr.Value)
					}
				}
			}
		case xml.EndElement:
			if inText = false; token.Name.Local == "p" || token.Name.Local == "cm" {
				a.write("\n")
			}
		case xml.CharData:
			if inText {
				a.write(string(token))
			}
		}
	})
	return slides, err
}

// relationships lists those of a part, or of the package if part is "".
func (a archive) relationships(part string) (found []relationship, err error) {
	folder, name := path.Split(part)
	err = a.walk(folder+"_rels/"+name+".rels", nil, func(token xml.Token) {
		start, _ := token.(xml.StartElement)
		if target, err := url.PathUnescape(attribute(start, "Target")); err == nil && target != "" {
			if !path.IsAbs(target) {
				target = path.Join("/", folder, target)
			}
			found = append(found, relationship{attribute(start, "Id"), path.Base(attribute(start, "Type")), target[1:]})
		}
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return found, err
}
