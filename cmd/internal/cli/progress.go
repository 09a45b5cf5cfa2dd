package cli

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A meter is a progress bar of bytes, on stderr. Off a terminal it shows nothing.
type meter struct{ *progressbar.ProgressBar }

func newMeter(label string, total int64) meter {
	if total <= 0 {
		total = -1 // a spinner
	}
	return meter{progressbar.NewOptions64(total,
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))), progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(printable(label)), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetWidth(20), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionShowBytes(true), progressbar.OptionUseIECUnits(true),
	)}
}

// Write counts bytes. A bar that cannot be drawn stops no transfer.
func (m meter) Write(p []byte) (int, error) {
	_ = m.Add(len(p))
	return len(p), nil
}

// part returns a function that is told how far one part of the whole has come.
func (m meter) part() func(reached int64) {
	var mu sync.Mutex
	var furthest int64
	return func(reached int64) {
		mu.Lock()
		defer mu.Unlock()
		if reached > furthest {
			_ = m.Add64(reached - furthest)
			furthest = reached
		}
	}
}

func (m meter) close() { _ = m.Finish() }
