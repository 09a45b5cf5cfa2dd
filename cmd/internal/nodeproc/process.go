package nodeproc

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Process is a running node. Its methods are safe for concurrent use, and after
// it has ended.
type Process struct {
	// URL is the node's address, such as http://127.0.0.1:41234.
	URL string
	// StartTime is how long the node took from its launch to being ready.
	StartTime time.Duration

	cmd    *exec.Cmd
	output *output
	done   chan struct{}
	exit   error
}

// PID returns the process's id.
func (p *Process) PID() int {
	return p.cmd.Process.Pid
}

// Output returns all that the node has printed, on stdout and stderr.
func (p *Process) Output() string {
	return p.output.String()
}

// Signal sends a signal, and does not wait for its effect.
func (p *Process) Signal(signal os.Signal) error {
	return p.cmd.Process.Signal(signal)
}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} {
	return p.done
}

// Wait blocks until the process ends, and returns nil if its status was 0.
func (p *Process) Wait() error {
	<-p.done
	return p.exit
}

// Stop sends SIGTERM and waits. It fails unless the node exits with status 0,
// and kills one that takes over a minute.
func (p *Process) Stop() error {
	// These fail only if the process has ended, which Wait reports.
	_ = p.Signal(syscall.SIGTERM)
	_ = p.Signal(syscall.SIGCONT)
	defer time.AfterFunc(timeout, p.Kill).Stop()
	if err := p.Wait(); err != nil {
		return fmt.Errorf("stop the node at %s: %w\n%s", p.URL, err, p.Output())
	}
	return nil
}

// Kill sends SIGKILL and waits until the process is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.done
}
