// Package jetstream_test runs nodes against real NATS servers, each in a process of its own.
package jetstream_test

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

const configVariable = "TEST_NATS_CONFIG"

func TestMain(m *testing.M) {
	config := os.Getenv(configVariable)
	if config == "" {
		tc.Main(m)
		return
	}
	options, err := server.ProcessConfigFile(config)
	if err != nil {
		log.Fatal(err)
	}
	s, err := server.NewServer(options)
	if err != nil {
		log.Fatal(err)
	}
	s.ConfigureLogger()
	s.Start()
	_, _ = io.Copy(io.Discard, os.Stdin) // it ends with the test
}

var lastPort atomic.Int32

// freeAddress is below the ports that the system hands out, so it stays free while its server is down.
func freeAddress(t *testing.T) string {
	lastPort.CompareAndSwap(0, 20000+rand.Int32N(10000))
	for {
		if l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", lastPort.Add(1))); err == nil {
			require.NoError(t, l.Close())
			return l.Addr().String()
		}
	}
}

type broker struct {
	t            *testing.T
	address, dir string
	config       string
	process      *exec.Cmd
}

func newBroker(t *testing.T) *broker {
	b := &broker{t: t, address: freeAddress(t), dir: t.TempDir()}
	b.config = fmt.Sprintf("jetstream { store_dir: %q }\n", b.store())
	t.Cleanup(func() {
		if b.kill(); t.Failed() {
			logged, _ := os.ReadFile(filepath.Join(b.dir, "log"))
			t.Logf("NATS at %s:\n%s", b.address, logged)
		}
	})
	return b
}

func (b *broker) store() string { return filepath.Join(b.dir, "store") }

func (b *broker) start() *broker {
	path := filepath.Join(b.dir, "nats.conf")
	require.NoError(b.t, os.WriteFile(path, fmt.Appendf(nil, "listen: %q\nlog_file: %q\n%s", b.address, filepath.Join(b.dir, "log"), b.config), 0o600))
	b.process = exec.Command(os.Args[0])
	b.process.Env, b.process.Stderr = []string{configVariable + "=" + path}, os.Stderr
	_, err := b.process.StdinPipe()
	require.NoError(b.t, err)
	require.NoError(b.t, b.process.Start())
	eventually(b.t, func(t *assert.CollectT) {
		conn, err := net.Dial("tcp", b.address)
		require.NoError(t, err)
		require.NoError(t, conn.Close())
	})
	return b
}

func (b *broker) kill() {
	if b.process != nil {
		_ = b.process.Process.Kill()
		_ = b.process.Wait()
		b.process = nil
	}
}

func eventually(t *testing.T, check func(t *assert.CollectT)) {
	t.Helper()
	tc.Within(t, tc.Patience(), check)
}

// A gate stands between a node and a broker, and can hold up the node's next batch or the answer to it.
type gate struct {
	address     string
	holdsAnswer bool
	armed       atomic.Bool
	caught      chan struct{}
	opened      chan struct{}
	open        func()
}

func newGate(t *testing.T, to *broker, holdsAnswer bool) *gate {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	g := &gate{address: listener.Addr().String(), holdsAnswer: holdsAnswer, caught: make(chan struct{}), opened: make(chan struct{})}
	g.open = sync.OnceFunc(func() { close(g.opened) })
	t.Cleanup(func() { g.open(); _ = listener.Close() })
	go func() {
		for node, err := listener.Accept(); err == nil; node, err = listener.Accept() {
			go g.serve(node, to.address)
		}
	}()
	return g
}

func (g *gate) serve(node net.Conn, address string) {
	defer node.Close()
	broker, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer broker.Close()
	var held atomic.Bool
	go pass(node, broker, func([]byte) {
		if held.Load() {
			<-g.opened
		}
	})
	pass(broker, node, func(data []byte) {
		if bytes.Contains(data, []byte(server.JSExpectedLastSeq)) && g.armed.CompareAndSwap(true, false) {
			held.Store(true)
			if close(g.caught); !g.holdsAnswer {
				<-g.opened
			}
		}
	})
}

func pass(to io.Writer, from io.Reader, look func([]byte)) {
	buffer := make([]byte, 1<<16)
	for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
		look(buffer[:n])
		_, _ = to.Write(buffer[:n]) // the other direction notices a hang-up
	}
}
