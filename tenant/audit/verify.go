package audit

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cairnrepo/cairn/repo/disk"
)

// Verify checks every entry of the trails in a folder, and reports each file that has damaged ones.
func Verify(ctx context.Context, path string, report func(file, what string)) error {
	l := Open(path, nil)
	trails, err := disk.List(path)
	if disk.Gone(err) {
		return nil
	}
	for _, trail := range trails {
		if !trail.IsDir() {
			continue
		}
		days, err := l.days(trail.Name())
		if err != nil {
			return err
		}
		var files []string
		for _, ofDay := range days {
			files = append(files, ofDay...)
		}
		slices.Sort(files)
		for _, file := range files {
			var number, damaged, first int
			err := eachLine(ctx, file, func(line []byte) {
				number++
				if _, ok := parseLine(line); !ok {
					if damaged++; damaged == 1 {
						first = number
					}
				}
			})
			if err != nil {
				return err
			}
			if damaged > 0 {
				report(filepath.Join(trail.Name(), filepath.Base(file)), fmt.Sprintf("%d of its entries fail their checksum, the first in line %d", damaged, first))
			}
		}
	}
	return err
}
