package repo

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns content as text to search or compare. Its encoding is what its
// byte order mark says, or else UTF-8, or else Windows' Latin. It reports false
// for binary content, which has a NUL.
func Text(content []byte) (string, bool) {
	decoded, err := bytes.TrimPrefix(content, []byte("\ufeff")), error(nil)
	if !utf8.Valid(content) {
		decoded, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
		if err == nil && !utf8.Valid(decoded) && bytes.IndexByte(decoded, 0) < 0 {
			decoded, err = charmap.Windows1252.NewDecoder().Bytes(decoded)
		}
	}
	if err != nil || bytes.IndexByte(decoded, 0) >= 0 {
		return "", false
	}
	return string(decoded), true
}
