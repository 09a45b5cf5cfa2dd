// Package nodeproc builds the cairn binary and runs nodes as real processes,
// for the benchmark and for tests.
package nodeproc

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// timeout bounds a start or a stop. It is generous, for busy machines.
const timeout = time.Minute

// Options say how to run "cairn serve". Fields left empty give no flag.
type Options struct {
	// Binary defaults to what Build returns.
	Binary string

	GitDir, CacheDir, Name string
	// Listen defaults to a free port on 127.0.0.1.
	Listen string
	// AdminToken becomes CAIRN_ADMIN_TOKEN.
	AdminToken string

	// Args are further flags.
	Args []string
	// Env holds further KEY=value pairs. The node inherits this process's
	// environment, except for the settings that begin with CAIRN_.
	Env []string
	// Dir is the working directory.
	Dir string
}

// Start runs a node and returns once its /readyz answers 200. If it does not get
// that far, no process is left and the error holds what the node printed. ctx
// bounds only the start.
func Start(ctx context.Context, o Options) (*Process, error) {
	cmd, err := o.command()
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, output: newOutput(), done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p.output.stdout(), p.output
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start node %q: %w", o.Name, err)
	}
	go func() {
		p.exit = cmd.Wait()
		close(p.done)
	}()
	if err := p.awaitReady(ctx); err != nil {
		p.Kill()
		return nil, fmt.Errorf("start node %q: %w\n%s", o.Name, err, p.Output())
	}
	p.StartTime = time.Since(began)
	return p, nil
}

func (o Options) command() (*exec.Cmd, error) {
	if o.Binary == "" {
		var err error
		if o.Binary, err = Build(); err != nil {
			return nil, err
		}
	}
	if o.Listen == "" {
		o.Listen = "127.0.0.1:0"
	}
	cmd := exec.Command(o.Binary, "serve")
	for _, flag := range [][]string{
		{"--git-dir", o.GitDir}, {"--cache-dir", o.CacheDir}, {"--node", o.Name}, {"--listen", o.Listen},
	} {
		if flag[1] != "" {
			cmd.Args = append(cmd.Args, flag...)
		}
	}
	cmd.Args = append(cmd.Args, o.Args...)
	cmd.Dir = o.Dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "CAIRN_") })
	if o.AdminToken != "" {
		cmd.Env = append(cmd.Env, "CAIRN_ADMIN_TOKEN="+o.AdminToken)
	}
	cmd.Env = append(cmd.Env, o.Env...)
	cmd.WaitDelay = time.Second // a killed node's children may hold its pipes
	DieWithParent(cmd)
	return cmd, nil
}

// prober keeps no connection, which would outlive the probe on the node.
var prober = &http.Client{Transport: &http.Transport{
	DisableKeepAlives: true,
	TLSClientConfig:   &tls.Config{InsecureSkipVerify: true}, // it asks our own child, and sends no secret
}}

func (p *Process) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var again <-chan time.Time
	for {
		select {
		case p.URL = <-p.output.url:
		case <-again:
		case <-p.done:
			return fmt.Errorf("it ended before it was ready: %w", &exec.ExitError{ProcessState: p.cmd.ProcessState})
		case <-ctx.Done():
			return fmt.Errorf("it did not become ready: %w", ctx.Err())
		}
		if p.ready(ctx) {
			return nil
		}
		again = time.After(2 * time.Millisecond)
	}
}

func (p *Process) ready(ctx context.Context) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.URL+"/readyz", http.NoBody)
	if err != nil {
		return false
	}
	response, err := prober.Do(request)
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	return response.StatusCode == http.StatusOK
}
