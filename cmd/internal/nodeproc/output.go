package nodeproc

import (
	"bytes"
	"io"
	"regexp"
	"sync"
)

var servingPattern = regexp.MustCompile(`Cairn is serving on (https?://\S+)\s`)

// output keeps what a node prints.
type output struct {
	url chan string // receives the node's address, once

	mu   sync.Mutex
	text bytes.Buffer
}

func newOutput() *output {
	return &output{url: make(chan string, 1)}
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// stdout returns a writer that also looks for the line with the node's address.
func (o *output) stdout() io.Writer {
	return io.MultiWriter(o, &addressFinder{url: o.url})
}

type addressFinder struct {
	url  chan<- string // nil once the address is found
	seen []byte
}

func (f *addressFinder) Write(p []byte) (int, error) {
	if f.url != nil {
		f.seen = append(f.seen, p...)
		if match := servingPattern.FindSubmatch(f.seen); match != nil {
			f.url <- string(match[1])
			f.url, f.seen = nil, nil
		}
	}
	return len(p), nil
}
