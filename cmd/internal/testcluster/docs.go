package testcluster

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Doc returns a page of the manual, such as events.md.
func Doc(t testing.TB, page string) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	text, err := os.ReadFile(filepath.Join(filepath.Dir(here), "../../../docs", page))
	require.NoError(t, err)
	return string(text)
}

// Examples returns, joined, the code blocks of a language under some second-level
// headings of a page. The heading "" is the text before the first.
func Examples(t testing.TB, page, language string, headings ...string) string {
	t.Helper()
	var code strings.Builder
	blocks, found := regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$"), []string{}
	for section := range strings.SplitSeq("\n"+Doc(t, page), "\n## ") {
		if heading, _, _ := strings.Cut(section, "\n"); slices.Contains(headings, heading) {
			for _, block := range blocks.FindAllStringSubmatch(section, -1) {
				code.WriteString(block[1])
				found = append(found, heading)
			}
		}
	}
	require.Subset(t, found, headings, "a section has no example")
	return code.String()
}

// Bash runs a script that must not fail, with the client's CAIRN_SERVER and CAIRN_TOKEN, and returns its output.
func (c Client) Bash(t testing.TB, script string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience())
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir, "CAIRN_SERVER=" + c.URL(), "CAIRN_TOKEN=" + c.Token}
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}
