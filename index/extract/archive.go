package extract

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
)

// An archive is a ZIP of XML parts, whose text goes to a draft.
type archive struct {
	*draft
	parts *zip.Reader
}

func openArchive(d *draft, content []byte) (archive, error) {
	parts, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	return archive{d, parts}, err
}

// walk visits the tokens of a part, but for the elements to skip.
func (a archive) walk(part string, skip []string, visit func(xml.Token)) error {
	file, err := a.parts.Open(part)
	if err != nil {
		return err
	}
	defer file.Close()
	for decoder := xml.NewDecoder(file); ; {
		token, err := decoder.Token()
		if start, ok := token.(xml.StartElement); ok && slices.Contains(skip, start.Name.Local) {
			err = decoder.Skip()
		} else if err == nil {
			visit(token)
			err = a.check()
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
