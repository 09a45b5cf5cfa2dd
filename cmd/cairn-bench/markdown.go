package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

func (r *report) writeMarkdown(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Machine: %s. Seed: %s, %d files, %s MB. Each workload ran for %g s.\n\n",
		r.Machine, r.Seed, r.SeedFiles, figure(float64(r.SeedBytes)/1e6), r.Seconds)
	writeTable(&text, r.cells())

	notes := r.Notes
	if slices.ContainsFunc(r.Rows, func(r *row) bool { return len(r.Ratios) > 0 }) {
		notes = append([]string{"In brackets: how many times better Cairn did. Below 1x, the peer did better."}, notes...)
	}
	for _, p := range r.Problems {
		notes = append(notes, fmt.Sprintf("%s, %s: `%s`", systemTitles[p.System], p.Workload, strings.Join(strings.Fields(p.Detail), " ")))
	}
	if len(notes) > 0 {
		fmt.Fprintf(&text, "\n- %s\n", strings.Join(notes, "\n- "))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (r *report) cells() [][]string {
	table := [][]string{{"Workload", "Measure"}}
	for _, system := range r.Systems {
		table[0] = append(table[0], systemTitles[system])
	}
	for i, row := range r.Rows {
		line := []string{"", row.Name}
		if i == 0 || r.Rows[i-1].Workload != row.Workload {
			line[0] = workloads[slices.Index(workloadNames(), row.Workload)].title
		}
		if row.Unit != "" {
			line[1] += " (" + row.Unit + ")"
		}
		for _, system := range r.Systems {
			line = append(line, row.cell(system))
		}
		table = append(table, line)
	}
	return table
}

func (r *row) cell(system string) string {
	value, ok := r.Values[system]
	if !ok {
		return ""
	}
	if ratio, ok := r.Ratios[system]; ok {
		return fmt.Sprintf("%s (%sx)", figure(value), figure(ratio))
	}
	return figure(value)
}

// writeTable pads the cells, so that the table is also readable in a terminal.
func writeTable(text *strings.Builder, table [][]string) {
	const labels = 2 // columns that are aligned left
	widths := make([]int, len(table[0]))
	for _, line := range table {
		for i, cell := range line {
			widths[i] = max(widths[i], len(cell))
		}
	}
	rule := make([]string, len(widths))
	for i, width := range widths {
		rule[i] = strings.Repeat("-", width-1) + ":"
		if i < labels {
			rule[i], widths[i] = strings.Repeat("-", width), -width
		}
	}
	for _, line := range slices.Insert(table, 1, rule) {
		for i, cell := range line {
			fmt.Fprintf(text, "| %*s ", widths[i], cell)
		}
		text.WriteString("|\n")
	}
}

// figure shows three significant digits, or all that come before the point.
func figure(value float64) string {
	if value == math.Trunc(value) {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'f', max(0, 2-int(math.Floor(math.Log10(value)))), 64)
}
