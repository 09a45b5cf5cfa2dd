package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// Small files are text within these sizes.
	smallest, largest = 256, 16 << 10
	// The numbers of small files and of folders that workloads go through.
	sampleFiles, sampleFolders = 480, 50
	// Folders with at least this many entries are preferred for listing.
	fullFolder = 10
	// Larger folders than this take some systems more than one page.
	onePage = 1000
)

// The seed is the repository that every system starts from, with samples that
// are spread evenly over its tree.
type seed struct {
	gitDir string
	source string
	count  int
	bytes  int64

	files   []file
	folders []folder
	words   []string
}

type file struct {
	path    string
	content []byte
}

type folder struct {
	path    string
	entries int
}

// makeSeed builds a packed bare repository with stock git, from the HEAD of a
// repository or from a plain folder.
func makeSeed(ctx context.Context, source, gitDir string) (*seed, error) {
	s := &seed{gitDir: gitDir, source: source}
	if source == "" {
		root, err := command(ctx, nil, "go", "env", "GOROOT")
		if err != nil {
			return nil, fmt.Errorf("find Go's source tree (or give --seed): %w", err)
		}
		source, s.source = filepath.Join(string(bytes.TrimSpace(root)), "src"), "Go's source tree"
	}
	source, err := filepath.Abs(source)
	if err == nil {
		_, err = os.Stat(source)
	}
	if err != nil {
		return nil, fmt.Errorf("find the seed: %w", err)
	}

	steps := [][]string{{"init", "--quiet", "--bare", "--template=", "--initial-branch=main"}}
	if isRepository(source) {
		steps = append(steps, []string{"fetch", "--quiet", "--no-tags", "--no-auto-gc", source, "HEAD:refs/heads/main"})
	} else {
		tree := []string{
			"-C", source, "--work-tree=.", "-c", "user.name=seed", "-c", "user.email=seed@example.invalid",
			"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.looseCompression=0",
		}
		steps = append(steps,
			slices.Concat(tree, []string{"add", "--force", "--all"}),
			slices.Concat(tree, []string{"commit", "--quiet", "--message=Import"}))
	}
	for _, step := range append(steps, []string{"repack", "-a", "-d", "--quiet"}) {
		if _, err := git(ctx, gitDir, step...); err != nil {
			return nil, fmt.Errorf("make the seed: %w", err)
		}
	}
	return s, s.sample(ctx)
}

func isRepository(dir string) bool {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	return exists(".git") || (exists("HEAD") && exists("objects"))
}

func (s *seed) sample(ctx context.Context) error {
	listing, err := git(ctx, s.gitDir, "ls-tree", "-r", "-t", "-l", "-z", "main")
	if err != nil {
		return err
	}
	var small, folders []string
	entries := map[string]int{}
	for line := range strings.SplitSeq(strings.TrimSuffix(string(listing), "\x00"), "\x00") {
		// A line is "MODE TYPE ID SIZE", a tab and the path.
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about)
		if len(fields) != 4 {
			continue // the tree is empty
		}
		entries[path.Dir(name)]++
		size, err := strconv.ParseInt(fields[3], 10, 64)
		if fields[1] == "tree" {
			folders = append(folders, name)
		} else if err == nil {
			s.count, s.bytes = s.count+1, s.bytes+size
			if fields[0] == "100644" && size >= smallest && size <= largest {
				small = append(small, name)
			}
		}
	}

	folders = slices.DeleteFunc(folders, func(name string) bool { return entries[name] > onePage })
	if slices.ContainsFunc(folders, func(name string) bool { return entries[name] >= fullFolder }) {
		folders = slices.DeleteFunc(folders, func(name string) bool { return entries[name] < fullFolder })
	}
	for _, name := range spread(folders, sampleFolders) {
		s.folders = append(s.folders, folder{name, entries[name]})
	}
	for _, name := range spread(small, sampleFiles) {
		content, err := git(ctx, s.gitDir, "cat-file", "blob", "main:"+name)
		if err != nil {
			return err
		}
		if !bytes.Contains(content, []byte{0}) {
			s.addFile(file{name, content})
		}
	}
	if len(s.files) == 0 {
		return fmt.Errorf("the seed has no text file of %d to %d bytes", smallest, largest)
	}
	return nil
}

var (
	wordPattern = regexp.MustCompile(` ([a-z]{8,20}) `)
	// Gitea does not index what it takes for the work of others.
	unindexedPattern = regexp.MustCompile(`(?i)(^|/)(\.|vendor|testdata|third.?party|node_modules|dist/|cache/|deps/)`)
)

func (s *seed) addFile(f file) {
	s.files = append(s.files, f)
	if unindexedPattern.MatchString(f.path) {
		return
	}
	// The last word, because the first are often a licence that every file has.
	if words := wordPattern.FindAllSubmatch(f.content, -1); words != nil {
		if word := string(words[len(words)-1][1]); !slices.Contains(s.words, word) {
			s.words = append(s.words, word)
		}
	}
}

// spread picks up to n items at even steps.
func spread[T any](items []T, n int) []T {
	picked := make([]T, min(n, len(items)))
	for i := range picked {
		picked[i] = items[i*len(items)/len(picked)]
	}
	return picked
}
