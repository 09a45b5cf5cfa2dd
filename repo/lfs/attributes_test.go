package lfs

import (
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

// agreesWithGit holds Tracked to git check-attr, given each folder's .gitattributes. It returns how many paths are tracked.
func agreesWithGit(t *testing.T, work string, files map[string]string, paths []string) (tracked int) {
	t.Helper()
	parsed := map[string]*Attributes{}
	for folder, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Join(work, folder), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(work, folder, AttributesName), []byte(text), 0o600))
		parsed[folder] = ParseAttributes([]byte(text))
	}
	answers := strings.Split(gittest.Run(t, work, append([]string{"-c", "core.ignoreCase=false", "check-attr", "-z", "filter", "--"}, paths...)...), "\x00")
	for i, name := range paths {
		segments := strings.Split(name, "/")
		stack := make([]*Attributes, len(segments))
		for depth := range stack {
			stack[depth] = parsed[path.Join(segments[:depth]...)]
		}
		want := answers[3*i+2] == "lfs"
		require.Equal(t, want, Tracked(stack, segments), "%q with %q", name, files)
		if want {
			tracked++
		}
	}
	return tracked
}

func TestAttributesAsPeopleWriteThem(t *testing.T) {
	work := gittest.Work(t, nil)
	top := strings.Join([]string{
		"*.bin filter=lfs diff=lfs merge=lfs -text",
		"# *.txt filter=lfs",
		"[attr]big filter=lfs -text",
		"[attr]huge big",
		"*.[pP][sS][dD] huge",
		"plain.psd -huge",
		"my[[:space:]]file.mov big",
		`"quoted name\303\251.mov" big`,
		"\tart/** filter=lfs",
		"art/*.md !filter",
		"/top.iso filter=lfs",
		"folder/ filter=lfs",
		"!*.dat filter=lfs",
		"*.odd filter=lfs bad/name",
		"*.{a,b} filter=lfs",
		"*.long filter=lfs" + strings.Repeat(" ", 2048),
	}, "\n")
	paths := []string{
		"a.bin", "a.BIN", "x/y/a.bin", "a.txt", "a.PsD", "plain.psd", "my file.mov", "quoted nameé.mov", "art/a/b", "art/a.md", "art/a/a.md",
		"top.iso", "x/top.iso", "folder/a", "x/folder", "a.dat", "!a.dat", "a.odd", "a.a", "a.{a,b}", "a.long",
		"sub/a.bin", "sub/a.raw", "sub/deep/a.raw", "sub/a.own", "sub/a.via",
	}
	sub := "*.bin -filter\n/*.raw filter=lfs\n[attr]own filter=lfs\n*.own own\n*.via big\n"
	require.Equal(t, 11, agreesWithGit(t, work, map[string]string{"": top, "sub": sub}, paths))
	windows := "\ufeff" + strings.ReplaceAll(top, "\n", "\r\n")
	require.Equal(t, 11, agreesWithGit(t, work, map[string]string{"": windows, "sub": sub}, paths))
}

func TestRandomAttributesAgreeWithGit(t *testing.T) {
	work, random := gittest.Work(t, nil), rand.New(rand.NewPCG(1, 1))
	some := func(most int, between string, choices ...string) string {
		parts := make([]string, 1+random.IntN(most))
		for i := range parts {
			parts[i] = choices[random.IntN(len(choices))]
		}
		return strings.Join(parts, between)
	}
	settings := func() string {
		return some(2, " ", "filter=lfs", "filter=lfs", "filter=lfs", "filter", "-filter", "!filter", "filter=x", "m", "-m", "n", "m=1", "text") + "\n"
	}
	file := func() (text string) {
		for range 1 + random.IntN(4) {
			text += some(4, "", "a", "b", "é", "*", "*", "**", "**/", "/**", "?", "/", "[ab]", "[!a]", "[^/]", "[a-c]", "[]a]", "[a-]", "[[:alpha:]]",
				"[[:nope:]]", "[", "]", "-", `\`, `\*`, `"`) + " " + settings()
		}
		return text + "[attr]m " + settings() + "[attr]n " + settings()
	}
	var tracked int
	for range 300 {
		paths := make([]string, 60)
		for i := range paths {
			paths[i] = some(4, "/", "a", "a", "b", "ab", "ba", "c", "é", "aé", "*", "]", "-", "a-")
		}
		tracked += agreesWithGit(t, work, map[string]string{"": file(), "a": file(), "a/b": file()}, paths)
	}
	require.Greater(t, tracked, 1000)
}

func TestParsePointer(t *testing.T) {
	p := Pointer{OID{1, 0xab}, 12}
	text := string(p.Text())
	for blob, want := range map[string]bool{
		text:                                   true,
		strings.TrimSpace(text):                true,
		strings.ReplaceAll(text, "\n", "\r\n"): true,
		strings.Replace(text, "oid", "ext-0-x sha256:1\noid", 1): true,
		strings.Replace(text, "ab", "AB", 1):                     false,
		strings.Replace(text, "12\n", "-12\n", 1):                false,
		strings.Replace(text, "12\n", "99999999999999999999", 1): false,
		text + "more\n":                  false,
		"see:\n" + text:                  false,
		text + strings.Repeat(" ", 1000): false,
	} {
		got, ok := ParsePointer([]byte(blob))
		require.Equal(t, want, ok, blob)
		require.True(t, !ok || got == p, blob)
	}
}
