package object

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Show returns a stored name as text. Git allows any bytes in a name; those
// that are not UTF-8 become \xNN, which no new name can hold.
func Show(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	var shown strings.Builder
	for name != "" {
		r, width := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError && width == 1 {
			fmt.Fprintf(&shown, `\x%02X`, name[0])
		} else {
			shown.WriteString(name[:width])
		}
		name = name[width:]
	}
	return shown.String()
}

// Fold returns what all the spellings of a name have in common: macOS writes
// an accent after its letter, and other systems write the two as one.
func Fold(name string) string { return norm.NFC.String(Show(name)) }

func isFolded(name []byte) bool {
	for _, b := range name {
		if b >= utf8.RuneSelf {
			return utf8.Valid(name) && norm.NFC.IsNormal(name)
		}
	}
	return true
}
