package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"strings"
)

// A shape is the size of a generated repository in each of the ways that one can grow.
type shape struct {
	files, commits, locks, branches int
	// flat puts all files into one folder, in place of a tree with 32 entries in each.
	flat bool
}

// seldom is changed in the first commit, and then only this often in all.
const (
	seldom        = "seldom/changed.txt"
	seldomChanges = 3
)

func (s shape) path(i int) string {
	name := fmt.Sprintf("rule-%d.txt", i)
	for rest := (s.files - 1) / 32; rest > 0 && !s.flat; rest /= 32 {
		i /= 32
		name = path.Join(fmt.Sprint("folder-", i%32), name)
	}
	return "rules/" + name
}

func ruleText(file, version int) string {
	return fmt.Sprintf("rule %d\n%sversion %d\n", file, strings.Repeat("when the amount is over the limit, then refer it\n", 20), version)
}

// generate makes a bare repository, in which each commit after the first changes one file, picked at random.
// Its branches are loose files in one folder, as those are that Cairn makes.
func (s shape) generate(ctx context.Context, gitDir string) error {
	if _, err := git(ctx, gitDir, "init", "--bare", "--initial-branch=main"); err != nil {
		return err
	}
	load := exec.CommandContext(ctx, "git", "--git-dir="+gitDir, "-c", "pack.compression=1", "fast-import", "--quiet")
	// Left alone, glibc gives zlib's buffers back to the system after each object, which takes two thirds of the time.
	load.Env, load.Stderr = append(os.Environ(), "MALLOC_TOP_PAD_=67108864"), os.Stderr
	stream, err := load.StdinPipe()
	if err := errors.Join(err, load.Start()); err != nil {
		return err
	}
	return errors.Join(s.write(stream), stream.Close(), load.Wait())
}

func (s shape) write(to io.Writer) error {
	stream, random := bufio.NewWriter(to), rand.New(rand.NewPCG(1, 1))
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(stream, format, args...) } // an error shows in Flush
	put := func(path, text string) { say("M 100644 inline %s\ndata %d\n%s", path, len(text), text) }
	for i := range s.commits {
		say("commit refs/heads/main\ncommitter Bench <bench@example.com> %d +0000\ndata 5\nsave\n", 1_600_000_000+i)
		if i%(s.commits/seldomChanges+1) == 0 {
			put(seldom, ruleText(-1, i))
		}
		if i > 0 {
			file := random.IntN(s.files)
			put(s.path(file), ruleText(file, i))
			continue
		}
		for file := range s.files {
			put(s.path(file), ruleText(file, 0))
		}
	}
	for i := range s.branches {
		say("reset refs/heads/topic-%d\nfrom refs/heads/main\n", i)
	}
	return stream.Flush()
}
