package repo

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

// gitRejects reports whether git fsck --strict objects to a tree with this one file.
func gitRejects(t *testing.T, name, content string) bool {
	dir := t.TempDir()
	gittest.Run(t, dir, "init", "-q", "--bare")
	feed := func(input string, args ...string) string {
		cmd := gittest.Command(dir, args...)
		cmd.Stdin = strings.NewReader(input)
		out, err := cmd.Output()
		require.NoError(t, err)
		return strings.TrimSpace(string(out))
	}
	feed("100644 blob "+feed(content, "hash-object", "-w", "--stdin")+"\t"+name+"\x00", "mktree", "-z")
	return gittest.Command(dir, "fsck", "--strict").Run() != nil
}

func TestWhatGitWouldRejectIsRefused(t *testing.T) {
	t.Parallel()
	n := emptyRepo(t)
	module := func(name, option string) string { return "[submodule \"" + name + "\"]\n\t" + option + "\n" }
	for _, file := range [][2]string{
		{".git"}, {".GiT"}, {".git "}, {".git. ."}, {"git~1"}, {"GIT~1."}, {".git:stream"}, {".g\u200cit"}, {"\ufeff.git"},
		{".gitx"}, {"git~2"}, {".git x"}, {"a.git"}, {" .git"},
		{".gitmodules", module("lib", "url = ../lib.git")},
		{".gitmodules", module("lib", "url = https://example.com/lib")},
		{".gitmodules", module("../lib", "path = lib")},
		{".gitmodules", module("lib", "url = -x")},
		{".gitmodules", module("lib", "url = https:///lib")},
		{".gitmodules", module("lib", "url = ./a%0ab")},
		{"GITMOD~1", module("lib", "update = !run")},
		{"gi7eba~9", module("lib", "path = -x")},
		{".gitattributes", "*.bin binary\r\n"},
		{".gitattributes", strings.Repeat("x", 2047) + "\n"},
		{".gitattributes", strings.Repeat("x", 2048) + "\n"},
	} {
		err := n.now().Rehearse(Save{Changes: []Change{create(file[0], file[1])}})
		if gitRejects(t, file[0], file[1]) {
			require.ErrorIs(t, err, ErrInvalid, "%.80q", file)
		} else {
			require.NoError(t, err, "%.80q", file)
		}
	}
	_, err := n.try(create(".gitmodules/inside", ""))
	require.ErrorIs(t, err, ErrInvalid)
}

func TestTextIsTheSameInEveryEncoding(t *testing.T) {
	for _, encoded := range []string{"café", "\ufeffcafé", "caf\xe9", "\xff\xfec\x00a\x00f\x00\xe9\x00", "\xfe\xff\x00c\x00a\x00f\x00\xe9"} {
		text, ok := Text([]byte(encoded))
		require.True(t, ok)
		require.Equal(t, "café", text)
	}
	_, ok := Text([]byte("PK\x03\x04\x00"))
	require.False(t, ok)
}
