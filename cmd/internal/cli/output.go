package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/term"
)

// commands reports whether a terminal would obey a character, and not show it.
func commands(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// printable writes such characters, and bytes that are not UTF-8, as escapes.
func printable(text string) string {
	var out strings.Builder
	for text != "" {
		r, width := utf8.DecodeRuneInString(text)
		if commands(r) || r == utf8.RuneError && width == 1 {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(text[:width]), `"`))
		} else {
			out.WriteString(text[:width])
		}
		text = text[width:]
	}
	return out.String()
}

// writeJSON writes a value on one line, with the escapes that JSON leaves optional and a terminal needs.
func writeJSON(w io.Writer, value any) {
	var plain, line strings.Builder
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // our own types always encode
	for _, r := range plain.String() {
		if r != '\n' && commands(r) {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	_, _ = io.WriteString(w, line.String()) // stdout's errors come when it is flushed
}

func (a *app) line(format string, args ...any) {
	_, _ = a.out.WriteString(printable(fmt.Sprintf(format, args...)) + "\n")
}

func (a *app) notice(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "cairn:", printable(fmt.Sprintf(format, args...)))
}

// answer prints the result of a call that succeeded, as JSON or as a line of text.
func (a *app) answer(result any, err error, format string, args ...any) error {
	if err == nil && a.json {
		writeJSON(a.out, result)
	} else if err == nil {
		a.line(format, args...)
	}
	return err
}

// done is answer for a call that has no result.
func (a *app) done(err error, format string, args ...any) error {
	return a.answer(struct{}{}, err, format, args...)
}

// table prints a listing, as a JSON array or as columns under a header.
func table[T any](a *app, items []T, err error, header string, row func(T) []string) error {
	if err != nil {
		return err
	}
	if a.json {
		writeJSON(a.out, append([]T{}, items...))
		return nil
	}
	columns := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	if len(items) > 0 {
		_, _ = fmt.Fprintln(columns, strings.ReplaceAll(header, " ", "\t"))
	} else if term.IsTerminal(int(os.Stdout.Fd())) {
		a.notice("There is nothing to list.")
	}
	for _, item := range items {
		cells := row(item)
		for i, cell := range cells {
			cells[i] = printable(cell)
		}
		_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	return columns.Flush()
}

func when(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.Local().Format("2006-01-02 15:04")
}

func yesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func short(commit string) string { return commit[:min(10, len(commit))] }

func count(n int, noun string) string { return english.Plural(n, noun, "") }
