package extract

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// ErrIncomplete says that a document is damaged, encrypted or too large to
// read to its end. Trying again would not help.
var ErrIncomplete = errors.New("not all of the document can be read")

// Limits bound the reading of one document.
type Limits struct {
	Time   time.Duration // of the processor; then it gives what it has read
	Memory uint64
}

// DefaultLimits are enough for the text of some thousand pages.
var DefaultLimits = Limits{Time: 15 * time.Second, Memory: 640 << 20}

const (
	answerTime = 3 * time.Minute // after which a child that cannot keep its limits is killed
	idleTime   = 5 * time.Second // after which it ends
	lifeTime   = 2 * time.Minute // after which it gets no more documents
)

// A Reader reads documents, one at a time, in a child process that lives while there are any.
type Reader struct {
	folder  string
	limits  Limits
	turn    chan struct{} // guards process
	process *process
	idle    *time.Timer
}

// NewReader returns a reader that keeps compiled code in a local folder.
func NewReader(folder string, limits Limits) *Reader {
	r := &Reader{folder: folder, limits: limits, turn: make(chan struct{}, 1)}
	r.idle = time.AfterFunc(idleTime, r.Close)
	return r
}

// Close ends the child, once it has read its document.
func (r *Reader) Close() {
	r.turn <- struct{}{}
	r.stop()
	<-r.turn
}

// Read returns a document's text. With ErrIncomplete, it returns what could be read.
func (r *Reader) Read(ctx context.Context, format Format, content []byte) (Text, error) {
	select {
	case r.turn <- struct{}{}:
	case <-ctx.Done():
		return Text{}, ctx.Err()
	}
	defer func() { <-r.turn }()
	r.idle.Stop()
	defer r.idle.Reset(idleTime)
	if r.process == nil || time.Since(r.process.began) > lifeTime {
		if err := r.start(); err != nil {
			return Text{}, fmt.Errorf("start the reader of documents: %w", err)
		}
	}
	p := r.process
	defer context.AfterFunc(ctx, p.kill)()
	limit := time.AfterFunc(answerTime, p.kill)
	defer limit.Stop()
	var a answer
	if err := p.send(request{format, len(content), r.limits}, content); err != nil {
		return Text{}, fmt.Errorf("the reader of documents did not get ready: %w (%s)", err, r.stop())
	}
	limit.Reset(answerTime)
	if err := p.answers.Decode(&a); err != nil {
		if a = (answer{Problem: r.stop()}); ctx.Err() != nil {
			return Text{}, ctx.Err()
		}
	}
	if a.Problem != "" {
		return a.Text, fmt.Errorf("%w: %s", ErrIncomplete, a.Problem)
	}
	return a.Text, nil
}

type process struct {
	cmd       *exec.Cmd
	kill      context.CancelFunc
	began     time.Time
	in        io.Writer
	requests  *gob.Encoder
	answers   *gob.Decoder
	complaint firstLine
}

func (r *Reader) start() error {
	r.stop()
	program, err := os.Executable()
	if err != nil {
		return err
	}
	life, kill := context.WithCancel(context.Background())
	p := &process{cmd: exec.CommandContext(life, program, r.folder), kill: kill, began: time.Now()}
	// It needs none of the node's settings, among which are secrets.
	p.cmd.Args[0], p.cmd.Env, p.cmd.Stderr = childName, []string{}, &p.complaint
	// In a group of its own, it is not ended in mid-document by a signal that is meant for the node.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	in, inErr := p.cmd.StdinPipe()
	out, outErr := p.cmd.StdoutPipe()
	if err = errors.Join(inErr, outErr); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		kill()
		return err
	}
	p.in, p.requests, p.answers = in, gob.NewEncoder(in), gob.NewDecoder(out)
	r.process = p
	return nil
}

// stop ends the child, and returns its last words or else how it ended.
func (r *Reader) stop() string {
	p := r.process
	if p == nil {
		return ""
	}
	r.process = nil
	p.kill()
	_ = p.cmd.Wait() // The state says how it ended.
	return cmp.Or(string(p.complaint), p.cmd.ProcessState.String())
}

// send returns when the child is about to read.
func (p *process) send(r request, content []byte) error {
	if err := p.requests.Encode(r); err != nil {
		return err
	}
	if _, err := p.in.Write(content); err != nil {
		return err
	}
	return p.answers.Decode(new(answer))
}

// A firstLine keeps the start of what is written to it.
type firstLine string

func (l *firstLine) Write(p []byte) (int, error) {
	if *l == "" {
		line, _, _ := strings.Cut(string(p), "\n")
		*l = firstLine(line)
	}
	return len(p), nil
}
