package extract

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/cairnrepo/cairn/repo"
)

// gitSample is how far git looks for the NUL that makes a file binary.
const gitSample = 8000

// FromFile returns the text of a file whose format is not a Document. A binary file has none.
func FromFile(format Format, content []byte) Text {
	body, ok := repo.Text(content)
	if !ok {
		body = despiteNULs(content)
	}
	if format == Diagram {
		return withLabels(withoutColours(body))
	}
	return Text{Body: Compose(withoutColours(body))}
}

// despiteNULs returns the text of content that is text but for stray NULs, as
// a log is after a crash: git takes it for text, or at most one character in
// fifty is a control character. In compressed data one in ten is.
func despiteNULs(content []byte) string {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	controls, others, previous := 0, 0, byte(1)
	for _, c := range content {
		if c >= ' ' || '\t' <= c && c <= '\r' || c == '\x1b' {
			others++
		} else if c != 0 || previous != 0 {
			controls++
		}
		previous = c
	}
	if err != nil || controls > 1+others/50 && bytes.IndexByte(content, 0) < gitSample {
		return ""
	}
	body, _ := repo.Text(bytes.ReplaceAll(content, []byte{0}, []byte{' '}))
	return body
}

var colourCodes = regexp.MustCompile(`(?:\x1b\[[0-?]*[ -/]*[@-~]|\x1b\(B)+`)

// withoutColours removes a terminal's escape sequences. They still part two words.
func withoutColours(s string) string {
	if !strings.Contains(s, "\x1b") {
		return s
	}
	inWord := func(c byte) bool { return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }
	var b strings.Builder
	for {
		at := colourCodes.FindStringIndex(s)
		if at == nil {
			return b.String() + s
		}
		b.WriteString(s[:at[0]])
		if at[0] > 0 && at[1] < len(s) && inWord(s[at[0]-1]) && inWord(s[at[1]]) {
			b.WriteByte(' ')
		}
		s = s[at[1]:]
	}
}

var voicedHalfWidth = regexp.MustCompile(`[\x{ff66}-\x{ff9d}][\x{ff9e}\x{ff9f}]`)

// Compose gives one spelling to text that Unicode can spell in two ways.
// Paths, texts and queries all pass through it before they are compared.
func Compose(s string) string {
	if strings.Contains(s, "\uff9e") || strings.Contains(s, "\uff9f") {
		s = voicedHalfWidth.ReplaceAllStringFunc(s, norm.NFKC.String)
	}
	return norm.NFC.String(s)
}
