//go:build faults

package disk

import (
	"log"
	"net/rpc"
	"os"
	"sync"
	"syscall"
	"time"
)

// A fault build asks a supervisor before every operation. The supervisor, which
// is the test, can answer late, answer with an error, look at the directory, or
// kill the node instead. Without CAIRN_FAULT_SUPERVISOR, the path of its socket,
// the build behaves like a normal one.
var supervisor = sync.OnceValue(func() *rpc.Client {
	socket := os.Getenv("CAIRN_FAULT_SUPERVISOR")
	if socket == "" {
		return nil
	}
	client, err := rpc.Dial("unix", socket)
	if err != nil {
		log.Fatalf("reach the fault supervisor: %v", err)
	}
	return client
})

func ask[Answer any](method string, question any) (answer Answer) {
	if client := supervisor(); client != nil {
		if err := client.Call("Supervisor."+method, question, &answer); err != nil {
			log.Fatalf("ask the fault supervisor: %v", err)
		}
	}
	return answer
}

func intercept(op, path, to string) error {
	if errno := ask[syscall.Errno]("Step", [3]string{op, path, to}); errno != 0 {
		return errno
	}
	return nil
}

// Omitted reports whether the supervisor has switched a safeguard off.
func Omitted(name string) bool { return ask[bool]("Omitted", name) }

var skew = sync.OnceValue(func() time.Duration { return ask[time.Duration]("Skew", true) })

// Skew is how far the supervisor has set this node's wall clock ahead.
func Skew() time.Duration { return skew() }
