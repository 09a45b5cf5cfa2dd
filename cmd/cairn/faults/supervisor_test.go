package faults

import (
	"net"
	"net/rpc"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// step is an operation that a node is about to make in the git directory.
type step struct{ op, path, to string }

func (s step) String() string {
	name := s.path
	if s.to != "" {
		name = s.to
	}
	return s.op + " " + filepath.Join(filepath.Base(filepath.Dir(name)), filepath.Base(name))
}

func (s step) changes() bool { return s.op != "open" && s.op != "stat" }

func (s step) movesBranch() bool {
	return s.op == "rename" && strings.HasSuffix(s.to, repoFolder+"/refs/heads/main")
}

func (s step) addsSegment() bool {
	return s.op == "rename" && strings.Contains(s.to, repoFolder+"/cairn/journal/")
}

// hook decides a step: zero lets it go ahead.
type hook func(step) syscall.Errno

// supervisor answers the questions of one node's fault build.
type supervisor struct {
	mu      sync.Mutex
	hook    hook
	omitted []string
	skew    time.Duration
}

// listen returns the setting that sends a node to the supervisor.
func (s *supervisor) listen(t *testing.T) string {
	dir, err := os.MkdirTemp("", "cairn-") //nolint:usetesting // a socket's path has to be short
	require.NoError(t, err)
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, listener.Close())
		require.NoError(t, os.RemoveAll(dir))
	})
	server := rpc.NewServer()
	require.NoError(t, server.RegisterName("Supervisor", s))
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go server.ServeConn(conn)
		}
	}()
	return "CAIRN_FAULT_SUPERVISOR=" + listener.Addr().String()
}

func (s *supervisor) Step(question [3]string, errno *syscall.Errno) error {
	s.mu.Lock()
	decide := s.hook
	s.mu.Unlock()
	if decide != nil {
		*errno = decide(step{question[0], question[1], question[2]})
	}
	return nil
}

func (s *supervisor) Omitted(name string, omitted *bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	*omitted = slices.Contains(s.omitted, name)
	return nil
}

func (s *supervisor) Skew(_ bool, skew *time.Duration) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	*skew = s.skew
	return nil
}

func (s *supervisor) setHook(h hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = h
}

func (s *supervisor) omit(safeguards ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.omitted = safeguards
}

// pause is a request that is held just before a step.
type pause struct {
	step
	verdict chan syscall.Errno
	done    chan struct{}
	answer  answer
}

// holdAt sends a request, and holds the first step that matches. It returns nil
// if the request was answered without one.
func (s *supervisor) holdAt(match func(step) bool, request func() answer) *pause {
	p := &pause{verdict: make(chan syscall.Errno, 1), done: make(chan struct{})}
	caught := make(chan step)
	var mu sync.Mutex
	armed := true
	s.setHook(func(at step) syscall.Errno {
		mu.Lock()
		hit := armed && match(at)
		armed = armed && !hit
		mu.Unlock()
		if hit {
			select {
			case caught <- at:
				return <-p.verdict
			case <-p.done:
			}
		}
		return 0
	})
	defer s.setHook(nil)
	go func() {
		p.answer = request()
		close(p.done)
	}()
	select {
	case p.step = <-caught:
		return p
	case <-p.done:
		return nil
	}
}

// resume lets the step go ahead, or fails it, and returns the request's answer.
func (p *pause) resume(errno syscall.Errno) answer {
	p.verdict <- errno
	<-p.done
	return p.answer
}
