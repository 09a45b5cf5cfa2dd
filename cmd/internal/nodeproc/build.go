package nodeproc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

const mainPackage = "github.com/cairnrepo/cairn/cmd/cairn"

var (
	buildMu sync.Mutex
	built   = map[string]string{} // binaries by their build flags
)

// Build compiles cairn, once for each set of "go build" flags, and returns the
// binary's path. The working directory must be inside the module. Call
// RemoveBuilds before the program exits.
func Build(flags ...string) (string, error) {
	buildMu.Lock()
	defer buildMu.Unlock()
	key := strings.Join(flags, "\x00")
	if binary, ok := built[key]; ok {
		return binary, nil
	}
	dir, err := os.MkdirTemp("", "cairn-build-")
	if err != nil {
		return "", err
	}
	binary := filepath.Join(dir, "cairn")
	args := append(append([]string{"build", "-o", binary}, flags...), mainPackage)
	if output, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		_ = os.RemoveAll(dir)
		return "", fmt.Errorf("build cairn: %w\n%s", err, output)
	}
	built[key] = binary
	return binary, nil
}

// RemoveBuilds deletes all that Build has made.
func RemoveBuilds() {
	buildMu.Lock()
	defer buildMu.Unlock()
	for _, binary := range built {
		_ = os.RemoveAll(filepath.Dir(binary))
	}
	clear(built)
}
