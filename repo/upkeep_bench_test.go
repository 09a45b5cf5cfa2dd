package repo

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/gittest"
)

func usage(b *testing.B, dir string) (files int, megabytes float64) {
	require.NoError(b, filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files, megabytes = files+1, megabytes+float64(info.Size())/1e6
		}
		return nil
	}))
	return files, megabytes
}

// BenchmarkUpkeep makes b.N one-line edits to 1,000 source files, with 16
// editors, and reports what upkeep leaves beside what git gc makes of it.
func BenchmarkUpkeep(b *testing.B) {
	sources, err := filepath.Glob("*.go")
	require.NoError(b, err)
	d, err := Open(b.TempDir(), Options{})
	require.NoError(b, err)
	defer d.Close()
	s, err := d.Create(b.Context(), loans)
	require.NoError(b, err)
	const editors, files = 16, 1000
	var group errgroup.Group
	var begun atomic.Int64
	waits := make([][]time.Duration, editors)
	for editor := range editors {
		group.Go(func() error {
			random, texts := rand.New(rand.NewPCG(1, uint64(editor))), map[int][]string{}
			for begun.Add(1) <= int64(b.N) {
				file := random.IntN(files/editors)*editors + editor
				c := Change{Op: Put, Path: fmt.Sprintf("team%d/topic%d/file%d.go", file%10, file/10%10, file), IfMatch: AnyVersion}
				if texts[file] == nil {
					source, err := os.ReadFile(sources[file%len(sources)])
					if texts[file], c.IfMatch = strings.Split(string(source), "\n"), ""; err != nil {
						return err
					}
				}
				texts[file][random.IntN(len(texts[file]))] = fmt.Sprint("// edit ", random.Uint32())
				c.Content = Bytes([]byte(strings.Join(texts[file], "\n")))
				began := time.Now()
				if _, err := s.repo.Commit(b.Context(), Save{Actor: Actor{Name: "ana"}, Changes: []Change{c}}); err != nil {
					return err
				}
				waits[editor] = append(waits[editor], time.Since(began))
			}
			return nil
		})
	}
	require.NoError(b, group.Wait())
	b.StopTimer()
	stopped := time.Now()
	for s.repo.tidying.running.Load() || s.repo.repacking.running.Load() {
		time.Sleep(100 * time.Millisecond)
	}
	b.ReportMetric(time.Since(stopped).Seconds(), "s-to-settle")
	all := slices.Sorted(slices.Values(slices.Concat(waits...)))
	b.ReportMetric(all[len(all)*99/100].Seconds()*1000, "ms-p99")
	b.ReportMetric(all[len(all)-1].Seconds()*1000, "ms-slowest")
	packs, err := s.repo.objects.Mergeable()
	require.NoError(b, err)
	b.ReportMetric(float64(len(packs)), "packs")
	journalFiles, journalSize := usage(b, s.repo.journalsPath())
	b.ReportMetric(float64(journalFiles), "journal-files")
	b.ReportMetric(journalSize, "MB-journal")
	_, size := usage(b, s.repo.objects.PackDir())
	b.ReportMetric(size, "MB-packs")
	gittest.Run(b, s.repo.path, "repack", "-adfq") // as git gc does, but without reusing the deltas that upkeep found
	_, size = usage(b, s.repo.objects.PackDir())
	b.ReportMetric(size, "MB-after-gc")
}
