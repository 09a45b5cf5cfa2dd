package repo

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
)

// A sketch is a tree of files, by path.
type sketch map[string]sketchFile

type sketchFile struct {
	mode  string
	lines []string
}

// sketcher makes random trees in which no line of a file repeats.
type sketcher struct {
	*rand.Rand
	written int
	ending  string
}

func (s *sketcher) lines(n int) (lines []string) {
	for range n {
		s.written++
		lines = append(lines, fmt.Sprintf("%d %s%s", s.written, strings.Repeat("é", s.IntN(12)), s.ending))
	}
	return lines
}

// freePath draws from few names, so that the two sides often choose the same, or a file where the other has a folder.
func (s *sketcher) freePath(in sketch) string {
	for {
		at := []string{"", "a/", "a/b/", "c/"}[s.IntN(4)] + string(rune('p'+s.IntN(5)))
		if s.IntN(6) == 0 {
			at += "/" + string(rune('p'+s.IntN(2)))
		}
		if !slices.ContainsFunc(slices.Collect(maps.Keys(in)), func(other string) bool { return within(other, at) || within(at, other) }) {
			return at
		}
		if s.IntN(20) == 0 {
			return fmt.Sprint("rare", s.Uint32())
		}
	}
}

func (s *sketcher) base() sketch {
	files := sketch{"a/b/stays": {"100644", s.lines(1)}, "c/stays": {"100644", s.lines(1)}} // so these folders are never renamed
	for range 1 + s.IntN(4) {
		files[s.freePath(files)] = sketchFile{"100644", s.lines(s.IntN(25))}
	}
	return files
}

func (s *sketcher) edited(lines []string) []string {
	at := s.IntN(len(lines) + 1)
	end := min(at+s.IntN(3), len(lines))
	if s.IntN(4) > 0 {
		return slices.Concat(lines[:at], s.lines(s.IntN(3)), lines[end:])
	}
	rest := slices.Concat(lines[:at], lines[end:])
	return slices.Insert(rest, s.IntN(len(rest)+1), lines[at:end]...)
}

func (s *sketcher) changed(from sketch, steps int) sketch {
	files := maps.Clone(from)
	for range steps {
		paths := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(at string) bool { return path.Base(at) == "stays" })
		if len(paths) == 0 || s.IntN(8) == 0 {
			files[s.freePath(files)] = sketchFile{"100644", s.lines(s.IntN(6))}
			continue
		}
		at := paths[s.IntN(len(paths))]
		f := files[at]
		switch roll := s.IntN(40); {
		case roll < 3:
			delete(files, at)
			continue
		case roll < 11 && slices.Contains([]string{".", "a", "a/b", "c"}, path.Dir(at)):
			delete(files, at)
			at = s.freePath(files)
		case roll < 13:
			f.mode = "100755"
		case roll < 14:
			f.mode = "120000"
		case roll < 15:
			f.lines = slices.Clone(f.lines)
			for i, line := range f.lines {
				f.lines[i] = strings.TrimRight(line, "\r\n") + "\r\n"
			}
		default:
			f.lines = s.edited(f.lines)
		}
		files[at] = f
	}
	return files
}

func (files sketch) commit(out *strings.Builder, branch, from string) {
	fmt.Fprintf(out, "commit refs/heads/%s\ncommitter a <a@example.com> 1 +0000\ndata %d\n%[1]s\n", branch, len(branch))
	if from != "" {
		fmt.Fprintf(out, "from refs/heads/%s\ndeleteall\n", from)
	}
	fmt.Fprintf(out, "M 100644 inline .gitattributes\ndata %d\n%s\n", len(sketchAttributes), sketchAttributes)
	for at, f := range files {
		content := strings.Join(f.lines, "")
		fmt.Fprintf(out, "M %s inline %s\ndata %d\n%s\n", f.mode, at, len(content), content)
	}
}

func feedGit(t *testing.T, dir, input string, args ...string) string {
	cmd := gittest.Command(dir, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), t.Output()
	out, err := cmd.Output()
	require.NoError(t, err)
	return string(out)
}

// gitLosesAFile reports the one case in which git can be wrong. One side moves a file to where the other has added one,
// and that other side also changes the file in its old place. Git then calls it clean to keep one of the three as it is, and lose another.
func gitLosesAFile(n node, merged *treeMerge, tree string) bool {
	for i, mover := range merged.sides {
		for from, to := range mover.movedTo {
			other := merged.sides[1-i]
			if !other.is[from].exists() || !other.is[to].exists() || merged.conflicts[to] == nil {
				continue
			}
			listing, kept, lost := n.git("ls-tree", "-r", tree)+"\n", false, false
			for _, v := range []version{mover.is[to], other.is[to], other.is[from]} {
				entry := fmt.Sprintf("%o blob %s\t", v.mode, v.id)
				kept, lost = kept || strings.Contains(listing, entry+to+"\n"), lost || !strings.Contains(listing, entry)
			}
			if kept && lost {
				return true
			}
		}
	}
	return false
}

// In a bare repository, git reads these only from info/attributes.
const sketchAttributes = "t binary\nc/s -merge\n"

func TestMergesAgreeWithGit(t *testing.T) {
	t.Parallel()
	cases, err := strconv.Atoi(cmp.Or(os.Getenv("CAIRN_MERGES"), "400"))
	require.NoError(t, err)
	n, s := emptyRepo(t), &sketcher{Rand: rand.New(rand.NewPCG(testSeed(t), 10))}
	r := n.now().Repo()
	require.NoError(t, os.MkdirAll(path.Join(n.bare(), "info"), 0o700))
	require.NoError(t, os.WriteFile(path.Join(n.bare(), "info/attributes"), []byte(sketchAttributes), 0o600))
	var history, pairs strings.Builder
	for i := range cases {
		s.ending = []string{"\n", "\n", "\r\n"}[s.IntN(3)]
		base := s.base()
		both := s.changed(base, s.IntN(2))
		base.commit(&history, fmt.Sprint("base", i), "")
		s.changed(both, 1+s.IntN(3)).commit(&history, fmt.Sprint("target", i), fmt.Sprint("base", i))
		s.changed(both, 1+s.IntN(3)).commit(&history, fmt.Sprint("source", i), fmt.Sprint("base", i))
		fmt.Fprintf(&pairs, "target%d source%[1]d\n", i)
	}
	feedGit(t, n.bare(), history.String(), "fast-import", "--quiet")
	verdicts := strings.Split(feedGit(t, n.bare(), pairs.String(), "merge-tree", "--write-tree", "--stdin", "--name-only", "--no-messages"), "\x00\x00")
	tips := map[string]ObjectID{}
	for line := range strings.Lines(n.git("for-each-ref", "--format=%(refname:short) %(objectname)")) {
		fields := strings.Fields(line)
		tips[fields[0]], _ = ParseObjectID(fields[1])
	}

	clean := 0
	for i := range cases {
		verdict := strings.Split(verdicts[i], "\x00") // 1 if it is clean, the tree, and the paths that conflict
		m, target, source := r.newMerger(t.Context()), tips[fmt.Sprint("target", i)], tips[fmt.Sprint("source", i)]
		merged, err := m.merge(target, source)
		require.NoError(t, err)
		tree, err := merged.write(m.objects)
		require.NoError(t, err)
		if gitClean := verdict[0] == "1" && !gitLosesAFile(n, merged, verdict[1]); gitClean != (len(merged.conflicts) == 0) || gitClean && tree.String() != verdict[1] {
			t.Errorf("case %d: git has %q, and we have %s %q\n%s", i, verdict, tree, merged.conflictPaths(), n.git("show", "-M", target.String(), source.String()))
			continue
		} else if gitClean {
			clean++
			continue
		}
		// Whichever sides are chosen, one round of resolutions is enough.
		m.resolutions = map[string]Resolution{}
		for _, at := range merged.conflictPaths() {
			m.resolutions[at] = Resolution{Side: sideNames[s.IntN(2)]}
		}
		merged, err = m.merge(target, source)
		require.NoError(t, err)
		require.Empty(t, merged.conflictPaths(), "case %d", i)
	}
	require.InDelta(t, cases/2, clean, float64(cases)*0.4, "the cases are too much alike")
}

func TestBasesAndDistancesAgreeWithGit(t *testing.T) {
	t.Parallel()
	const commits = 60
	n, random := emptyRepo(t), rand.New(rand.NewPCG(testSeed(t), 11))
	var history strings.Builder
	for i := 1; i <= commits; i++ { // as with saves, many are made within one second
		fmt.Fprintf(&history, "commit refs/heads/c%02d\nmark :%[1]d\ncommitter a <a@example.com> %d +0000\ndata 2\n%02[1]d\n", i, 1+i/20)
		for _, kind := range []string{"from", "merge"}[:min(i-1, 1+random.IntN(2))] {
			fmt.Fprintf(&history, "%s :%d\n", kind, i-1-random.IntN(min(i-1, 6)))
		}
	}
	feedGit(t, n.bare(), history.String(), "fast-import", "--quiet")
	ids, r := strings.Fields(n.git("for-each-ref", "--format=%(objectname)")), n.now().Repo()
	for range 25 {
		at := 8 + random.IntN(commits-8)
		a, b := ids[at], ids[at-random.IntN(8)]
		target, _ := ParseObjectID(a)
		source, _ := ParseObjectID(b)
		d, err := r.diverge(t.Context(), r.objects, target, source)
		require.NoError(t, err)
		var bases []string
		for _, base := range d.bases {
			bases = append(bases, base.String())
		}
		require.ElementsMatch(t, strings.Fields(n.git("merge-base", "--all", a, b)), bases)
		only := func(has, lacks string) (count int) {
			others := n.git("rev-list", lacks)
			for id := range strings.FieldsSeq(n.git("rev-list", has)) {
				if !strings.Contains(others, id) {
					count++
				}
			}
			return count
		}
		require.Equal(t, []int{only(a, b), only(b, a)}, []int{d.behind, d.ahead})
	}
}
