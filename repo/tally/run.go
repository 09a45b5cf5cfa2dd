package tally

import (
	"bufio"
	"io"
	"iter"
	"os"
	"slices"
)

const pageRows = 128

// Spool returns a file without a name that holds what fill writes.
type Spool func(fill func(io.Writer) error) (*os.File, error)

// sorted yields rows in rising order.
type sorted = iter.Seq[row]

// run is a sorted file of rows. A look-up reads one page of it.
type run struct {
	file   *os.File
	rows   int
	firsts []row // of each page
}

func writeRun(spool Spool, rows sorted) (_ *run, err error) {
	r := &run{}
	r.file, err = spool(func(w io.Writer) error {
		out := bufio.NewWriter(w)
		for next := range rows {
			if r.rows%pageRows == 0 {
				r.firsts = append(r.firsts, next)
			}
			r.rows++
			_, _ = out.Write(next[:]) // Flush reports the error
		}
		return out.Flush()
	})
	return r, err
}

func closeAll(runs []*run) {
	for _, r := range runs {
		_ = r.file.Close() // it has no name, so nothing can be lost
	}
}

func (r *run) page(number int) ([]row, error) {
	var data [pageRows * rowBytes]byte
	rows := make([]row, min(pageRows, r.rows-number*pageRows))
	if _, err := r.file.ReadAt(data[:len(rows)*rowBytes], int64(number*len(data))); err != nil {
		return nil, err
	}
	for i := range rows {
		rows[i] = row(data[i*rowBytes:])
	}
	return rows, nil
}

// seek returns the first row that is not less than wanted.
func (r *run) seek(wanted row) (_ row, ok bool, err error) {
	after, _ := slices.BinarySearchFunc(r.firsts, wanted, compare)
	if after > 0 {
		rows, err := r.page(after - 1)
		if err != nil {
			return row{}, false, err
		}
		if at, _ := slices.BinarySearchFunc(rows, wanted, compare); at < len(rows) {
			return rows[at], true, nil
		}
	}
	if after == len(r.firsts) {
		return row{}, false, nil
	}
	return r.firsts[after], true, nil
}

// cursor is a position in a run, or in one page without a run.
type cursor struct {
	run  *run
	next int
	page []row // what is left of it
}

// fill leaves the page empty only at the end.
func (c *cursor) fill() (err error) {
	if len(c.page) == 0 && c.run != nil && c.next < len(c.run.firsts) {
		c.page, err = c.run.page(c.next)
		c.next++
	}
	return err
}
