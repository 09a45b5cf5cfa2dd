package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	pdfiumMemory  = 256 << 20
	wasmPageBytes = 64 << 10
)

// startPDFium compiles PDFium from WebAssembly, which takes seconds unless the
// folder has the outcome of an earlier time. It is given no files.
func startPDFium(folder string) (pdfium.Pool, error) {
	// Compiling leaves hundreds of megabytes of garbage.
	defer debug.FreeOSMemory()
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(pdfiumMemory / wasmPageBytes)
	cache, err := wazero.NewCompilationCacheWithDir(folder)
	if err != nil {
		return nil, err
	}
	return webassembly.Init(webassembly.Config{
		MaxIdle: 1, MaxTotal: 1, RuntimeConfig: config.WithCompilationCache(cache),
		FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
}

func readPDF(d *draft, pool pdfium.Pool, content io.ReadSeeker, size int) error {
	reader, err := pool.GetInstanceWithContext(context.Background())
	if err != nil {
		return err
	}
	defer reader.Close()
	opened, err := reader.OpenDocument(&requests.OpenDocument{FileReader: content, FileReaderSize: int64(size)})
	if err != nil {
		return err
	}
	pages, err := reader.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return err
	}
	var damage error
	for i := 0; i < min(pages.PageCount, maxSections) && d.check() == nil; i++ {
		page, err := reader.GetPageText(&requests.GetPageText{Page: requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}}})
		if err != nil {
			damage = err
			continue
		}
		d.begin(fmt.Sprint("Page ", i+1))
		d.write(page.Text)
	}
	return errors.Join(damage, d.check())
}
