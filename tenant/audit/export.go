package audit

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// WriteJSON writes entries as one array, each on a line of its own.
func WriteJSON(w io.Writer, entries iter.Seq2[Entry, error]) error {
	out, before := bufio.NewWriter(w), "\n"
	_ = out.WriteByte('[') // the writer keeps its first error
	for e, err := range entries {
		if err != nil {
			return err
		}
		data, _ := json.Marshal(e) // it has been decoded
		if _, err := out.Write(append([]byte(before), data...)); err != nil {
			return err
		}
		before = ",\n"
	}
	_, _ = out.WriteString("\n]\n")
	return out.Flush()
}

// WriteCSV writes entries for a spreadsheet: with a byte order mark, without
// which Excel misreads UTF-8, and with text that stays text.
func WriteCSV(w io.Writer, entries iter.Seq2[Entry, error]) error {
	out := bufio.NewWriter(w)
	_, _ = out.WriteString("\ufeff") // the writer keeps its first error
	rows := csv.NewWriter(out)
	_ = rows.Write([]string{"time", "kind", "action", "actor", "tenant", "target", "detail", "address", "node", "count", "id"})
	for e, err := range entries {
		if err == nil {
			err = rows.Write([]string{
				e.Time.Format(time.RFC3339Nano), string(e.Kind), asText(e.Action), asText(e.Actor), asText(e.Tenant),
				asText(e.Target), asText(e.Detail), asText(e.Address), asText(e.Node), strconv.Itoa(e.Count), asText(e.ID),
			})
		}
		if err != nil {
			return err
		}
	}
	rows.Flush()
	return rows.Error()
}

// asText puts an apostrophe before a cell that a spreadsheet could take for a
// formula, a number, a date or a truth value. It also puts one inside a cell,
// before a formula that follows a character at which some spreadsheets split.
func asText(cell string) string {
	var out strings.Builder
	first, _ := utf8.DecodeRuneInString(cell)
	if cell != "" && (!unicode.IsLetter(first) && first != '/' || looksLikeValue(cell)) {
		out.WriteByte('\'')
	}
	split := false
	for _, r := range cell {
		if split && strings.ContainsAny(width.Fold.String(string(r)), "=+-@") {
			out.WriteByte('\'')
		}
		split = strings.ContainsRune(";\t\r\n", r) || split && (r == ' ' || r == '"')
		out.WriteRune(r)
	}
	return out.String()
}

// looksLikeValue reports whether text that begins with a letter is read as a truth value, or as a date such as mar-1.
func looksLikeValue(cell string) bool {
	cell = strings.ToLower(cell)
	month := strings.TrimRight(cell, "0123456789-/., ")
	for m := time.January; m <= time.December && month != cell && len(month) >= 3; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), month) {
			return true
		}
	}
	return cell == "true" || cell == "false"
}
