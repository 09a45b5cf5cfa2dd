package repo

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns content as text to search or compare: UTF-8, or what its byte
// order mark says. It reports false for binary content, which has a NUL.
func Text(content []byte) (string, bool) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	text := string(decoded)
	return text, err == nil && !strings.Contains(text, "\x00")
}
