// Package cores knows how many processors the process may use.
package cores

import (
	"os"
	"runtime"
)

// Count is what to size work by. After MakeRoomForFlushes, GOMAXPROCS is more.
var Count = runtime.GOMAXPROCS(0)

// MakeRoomForFlushes lets Go run a few more threads than there are processors, unless the operator has chosen a number.
// A flush keeps its thread's place until the runtime notices, and must then queue for one behind background work.
func MakeRoomForFlushes() {
	const spare = 4
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(Count + min(2*Count, spare))
	}
}
