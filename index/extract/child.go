package extract

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/klippa-app/go-pdfium"
)

const (
	// childName is what the child is given as its program's name.
	childName = "cairn-extract"

	// The system ends a child that has computed for this long, should its parent be gone.
	maxChildSeconds = 600
)

// A request is followed by the document's bytes. The child answers it twice:
// when it is ready to read, and when it has read.
type request struct {
	Format Format
	Size   int
	Limits
}

type answer struct {
	Text    Text
	Problem string
}

// Any program that can read documents, tests too, can thus be its own child.
func init() {
	if len(os.Args) != 2 || os.Args[0] != childName {
		return
	}
	// It works without any of these. They put the node first, for the processor and if memory runs out.
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, 5)
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	_ = syscall.Setrlimit(syscall.RLIMIT_CPU, &syscall.Rlimit{Cur: maxChildSeconds, Max: maxChildSeconds})
	c := child{folder: os.Args[1], in: bufio.NewReader(os.Stdin), out: gob.NewEncoder(os.Stdout)}
	if err := c.serve(); !errors.Is(err, io.EOF) {
		quit(err)
	}
	os.Exit(0)
}

// guard tells a draft when its time is up, and ends the process if it is far
// over that or the heap has grown too large. Time is that of the processor, so
// a busy machine reads as much as an idle one.
func guard(ctx context.Context, d *draft, limits Limits) {
	began, heap := processorTime(), []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for ticks := time.Tick(10 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		spent := processorTime() - began
		d.late.Store(spent > limits.Time)
		if metrics.Read(heap); heap[0].Value.Uint64() > limits.Memory {
			quit("it needs too much memory")
		} else if spent > 2*limits.Time {
			quit("it takes too long")
		}
	}
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func quit(reason any) {
	fmt.Fprintln(os.Stderr, reason)
	os.Exit(1)
}

type child struct {
	folder string
	in     *bufio.Reader // gob reads no further than it must from this
	out    *gob.Encoder
	pdfium pdfium.Pool
}

func (c *child) serve() error {
	for requests := gob.NewDecoder(c.in); ; {
		var r request
		if err := requests.Decode(&r); err != nil {
			return err
		}
		content := make([]byte, r.Size)
		_, err := io.ReadFull(c.in, content)
		if err == nil && r.Format == PDF && c.pdfium == nil {
			if c.pdfium, err = startPDFium(c.folder); err != nil {
				err = errors.Join(err, os.RemoveAll(c.folder)) // It may be what is damaged.
			}
		}
		if err == nil {
			err = c.out.Encode(answer{})
		}
		if err == nil {
			err = c.out.Encode(c.read(r, content))
		}
		if err != nil {
			return err
		}
	}
}

func (c *child) read(r request, content []byte) (a answer) {
	d := new(draft)
	// Garbage, this document's or the last one's, must not count against it.
	debug.SetMemoryLimit(int64(r.Memory / 4 * 3))
	reading, done := context.WithCancel(context.Background())
	defer done()
	go guard(reading, d, r.Limits)
	var err error
	switch r.Format {
	case OpenXML:
		err = readOpenXML(d, content)
	case Workbook:
		err = readWorkbook(d, content)
	case OpenDocument:
		err = readOpenDocument(d, content)
	case PDF:
		err = readPDF(d, c.pdfium, bytes.NewReader(content), len(content))
	}
	if a.Text = d.text(); err != nil {
		a.Problem = fmt.Sprintf("%.200s", err)
	}
	return a
}
