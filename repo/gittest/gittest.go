// Package gittest runs stock git for tests, untouched by the user's configuration.
package gittest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Command returns a git command that runs in dir.
func Command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"-c", "core.quotePath=false", "-c", "gc.auto=0"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=git user", "GIT_AUTHOR_EMAIL=git@example.com",
		"GIT_COMMITTER_NAME=git user", "GIT_COMMITTER_EMAIL=git@example.com")
	return cmd
}

// Run runs git in dir and returns its output without the last newline.
func Run(t testing.TB, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := Command(dir, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v\n%s%s", strings.Join(args, " "), err, out, stderr.String())
	}
	return strings.TrimSuffix(string(out), "\n")
}

// BesideUpkeep runs git in a repository that a node may be tidying. Git stumbles
// over a pack that is merged away under it, so such a run is repeated.
func BesideUpkeep(dir string, args ...string) (string, error) {
	packs := func() []string {
		names, _ := filepath.Glob(filepath.Join(dir, "objects", "pack", "*")) // a bad pattern finds none
		return names
	}
	for tries := 1; ; tries++ {
		before := packs()
		out, err := Command(dir, args...).CombinedOutput()
		if err == nil {
			return string(out), nil
		}
		if tries == 20 || slices.Equal(before, packs()) {
			return "", fmt.Errorf("git %s: %w\n%s", strings.Join(args, " "), err, out)
		}
	}
}

// Fsck fails the test unless git finds the repository sound.
func Fsck(t testing.TB, dir string) {
	t.Helper()
	if _, err := BesideUpkeep(dir, "fsck", "--strict", "--no-dangling"); err != nil {
		t.Fatal(err)
	}
}

// Work makes a work tree on the branch main, with one commit of the given files.
func Work(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	Run(t, dir, "init", "-q", "-b", "main")
	Commit(t, dir, "start", files)
	return dir
}

// Commit writes files into a work tree and commits all that has changed there.
func Commit(t testing.TB, dir, message string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	Run(t, dir, "add", "-A")
	Run(t, dir, "commit", "-q", "--allow-empty", "-m", message)
}
