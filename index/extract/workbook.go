package extract

import (
	"bytes"
	"errors"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxWorkbookBytes is the most that a workbook may unpack to.
const maxWorkbookBytes = 256 << 20

var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

// readWorkbook makes a line of each row, with its cells as they are shown.
func readWorkbook(d *draft, content []byte) error {
	// With equal limits, nothing is unpacked to disk, where a killed process would leave it.
	book, err := excelize.OpenReader(bytes.NewReader(content),
		excelize.Options{UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes})
	if err != nil {
		return err
	}
	defer book.Close()
	for _, sheet := range book.GetSheetList() {
		d.begin("Sheet " + sheet)
		if err = errors.Join(err, readSheet(d, book, sheet)); d.check() != nil {
			return errEnough
		}
		comments, _ := book.GetComments(sheet) // the cells are worth having without them
		d.begin("Sheet " + sheet + ", Comments")
		for _, comment := range comments {
			d.write(comment.Text)
			for _, run := range comment.Paragraph {
				d.write(run.Text)
			}
			d.write("\n")
		}
	}
	return err
}

func readSheet(d *draft, book *excelize.File, sheet string) error {
	rows, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() && d.check() == nil {
		cells, err := rows.Columns()
		if err != nil {
			return err
		}
		for _, cell := range cells {
			if cell != "" {
				d.write(oneLine.Replace(cell) + "\t")
			}
		}
		d.write("\n")
	}
	return rows.Error()
}
