package repo

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
	"github.com/cairnrepo/cairn/repo/journal"
)

var anyRecords = Checks{Records: func(*Repo, ObjectID) error { return nil }}

// variedRepo has a deltified pack from git, packs from saves, loose objects, an
// annotated tag, a note, a submodule, packed refs, and a journal with an archive.
func variedRepo(t *testing.T) node {
	text := strings.Repeat("a line that is worth a delta\n", 200)
	work := gittest.Work(t, map[string]string{"rates/base": text})
	gittest.Commit(t, work, "second", map[string]string{"rates/base": text + "more\n"})
	gittest.Run(t, work, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",module")
	gittest.Run(t, work, "commit", "-qm", "module")
	gittest.Run(t, work, "tag", "-am", "first", "v1")
	n := clonedRepo(t, work)
	_, err := n.Create(t.Context(), Control)
	require.NoError(t, err)
	n.git("notes", "add", "-m", "reviewed", "main")
	n.save(create("early", "archived"))
	require.NoError(t, n.now().journal.Compact(n.now().state, n.ScratchDir()))
	n.save(create("late", "in a segment"))
	n.save(create("last", "in the last segment"))
	return n
}

func (n node) oneFile(pattern string) string {
	paths, err := filepath.Glob(filepath.Join(n.bare(), pattern))
	require.NoError(n.t, err)
	require.NotEmpty(n.t, paths, pattern)
	return paths[0]
}

func (n node) packOfSave(back uint64) string {
	data, err := os.ReadFile(n.now().journal.SegmentPath(n.now().Segment() - back))
	require.NoError(n.t, err)
	_, rest, _ := strings.Cut(string(data), `"packs":["`)
	name, _, _ := strings.Cut(rest, `"`)
	return n.oneFile("objects/pack/" + name + ".pack")
}

func (n node) noteBlob() string {
	id := n.git("notes", "list", "v1^{commit}")
	return filepath.Join(n.bare(), "objects", id[:2], id[2:])
}

func overwrite(t *testing.T, path string, change func([]byte) []byte) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.Remove(path))
	require.NoError(t, os.WriteFile(path, change(data), 0o600))
}

func flipMiddle(data []byte) []byte { data[len(data)/2] ^= 1; return data }
func flipLast(data []byte) []byte   { data[len(data)-1] ^= 1; return data }
func cutInHalf(data []byte) []byte  { return data[:len(data)/2] }

func treeListing(t *testing.T, root string) (lines []string) {
	require.NoError(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			lines = append(lines, fmt.Sprint(path, info.Size(), info.ModTime()))
		}
		return err
	}))
	return lines
}

func TestVerifyCountsAllWithoutGitAndWritesNothing(t *testing.T) {
	n := variedRepo(t)
	objects := strings.Count(n.git("cat-file", "--batch-all-objects", "--batch-check"), "\n") + 1
	before := treeListing(t, n.root)
	t.Setenv("PATH", "")

	report, err := Verify(t.Context(), n.root, anyRecords)
	require.NoError(t, err)
	require.Equal(t, before, treeListing(t, n.root))
	require.Equal(t, Report{Retained: map[string]int64{"acme": 11644}, Repos: 2, Objects: objects, Events: n.now().Sequence(), Bytes: report.Bytes}, report)
}

func TestVerifyAcceptsAShallowClone(t *testing.T) {
	work := gittest.Work(t, map[string]string{"a": "1"})
	gittest.Commit(t, work, "second", map[string]string{"a": "2"})
	n := clonedRepo(t, work, "--depth=1")
	report, err := Verify(t.Context(), n.root, anyRecords)
	require.NoError(t, err)
	require.Equal(t, 3, report.Objects)
	require.Equal(t, []Problem{{".cairn/control.git", "the repository of accounts is missing", "Take it from a backup."}}, report.Problems)
}

func TestVerifyNamesDamage(t *testing.T) {
	source := variedRepo(t)
	pack, segment := source.packOfSave(1), source.now().journal.SegmentPath(source.now().Segment()-1)
	index, archive := strings.TrimSuffix(pack, ".pack")+".idx", source.oneFile("cairn/journal/*/events-*")
	otherObject, err := os.ReadFile(filepath.Join(source.bare(), "objects", source.git("rev-parse", "refs/notes/commits")[:2], source.git("rev-parse", "refs/notes/commits")[2:]))
	require.NoError(t, err)
	for name, c := range map[string]struct {
		path   string
		change func([]byte) []byte // nil deletes
		want   string
		fix    string
	}{
		"bit in a pack":             {pack, flipMiddle, `\.pack: object \w+ fails its checksum`, fixFile},
		"bit in a pack's trailer":   {pack, flipLast, `\.pack: the pack fails its checksum`, fixFile},
		"pack cut short":            {pack, cutInHalf, `\.pack: object \w+ fails its checksum`, fixFile},
		"bit in an index":           {index, flipLast, `\.idx: the index fails its checksum`, fixIndex},
		"lost pack":                 {pack, nil, `refs/heads/main: "/late" of commit \w+: .*missing`, fixLost},
		"lost index":                {index, nil, `refs/heads/main: commit \w+: .*missing`, fixLost},
		"bit in a loose object":     {source.noteBlob(), flipLast, `objects/\w\w/\w+: .*checksum`, fixFile},
		"object under another name": {source.noteBlob(), func([]byte) []byte { return otherObject }, `its content has the hash`, fixFile},
		"lost object of a note":     {source.noteBlob(), nil, `refs/notes/commits: .*missing`, fixLost},
		"half a ref":                {source.oneFile("refs/heads/main"), cutInHalf, `refs/heads/main: it holds`, fixRef},
		"half of the packed refs":   {source.oneFile("packed-refs"), cutInHalf, `packed-refs: the line`, fixRef},
		"lost HEAD":                 {source.oneFile("HEAD"), nil, `not a bare git repository`, fixFolder},
		"lost segment":              {segment, nil, `cairn/journal: the journal has a gap`, fixJournal},
		"half a segment":            {segment, cutInHalf, `cairn/journal: journal file \d+`, fixJournal},
		"changed letter": {segment, func(b []byte) []byte {
			return bytes.Replace(b, []byte(`"ana"`), []byte(`"ann"`), 1)
		}, `journal file \d+: it fails its checksum`, fixJournal},
		"renumbered event": {segment, func(b []byte) []byte {
			record, err := journal.Decode(b)
			require.NoError(t, err)
			record.Events[0].Sequence += 90
			b, err = journal.Encode(record)
			require.NoError(t, err)
			return b
		}, `segment \d+ does not carry on`, fixJournal},
		"half a checkpoint": {source.oneFile("cairn/journal/*/checkpoint-*"), cutInHalf, `journal file checkpoint-`, fixJournal},
		"lost archive":      {archive, nil, `no archive has event`, fixJournal},
		"bit in an archive": {archive, flipMiddle, `events-1-\d+\.gz`, fixJournal},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			require.NoError(t, os.CopyFS(root, os.DirFS(source.root)))
			if path := root + strings.TrimPrefix(c.path, source.root); c.change == nil {
				require.NoError(t, os.Remove(path))
			} else {
				overwrite(t, path, c.change)
			}
			report, err := Verify(t.Context(), root, anyRecords)
			require.NoError(t, err)
			var lines []string
			for _, p := range report.Problems {
				if p.Fix == c.fix {
					lines = append(lines, p.Path+": "+p.What)
				}
			}
			require.Regexp(t, `(?m)^acme/loans\.git.*`+c.want, strings.Join(lines, "\n"), "%v", report.Problems)
		})
	}
}

func TestVerifyLooksInTheTrash(t *testing.T) {
	n := variedRepo(t)
	overwrite(t, n.packOfSave(0), flipLast)
	id := n.now().ID()
	require.NoError(t, n.Delete(t.Context(), loans, "ana"))
	report, err := Verify(t.Context(), n.root, anyRecords)
	require.NoError(t, err)
	require.Len(t, report.Problems, 1)
	require.Contains(t, report.Problems[0].Path, trashHome("acme", id))
}

func TestVerifyRefusesWhatIsNotTheCluster(t *testing.T) {
	_, err := Verify(t.Context(), t.TempDir(), anyRecords)
	require.ErrorContains(t, err, "has no cluster")
	n := emptyRepo(t)
	_, err = Verify(t.Context(), n.root, Checks{ClusterID: "c0ffee"})
	require.ErrorContains(t, err, "not c0ffee")
	overwrite(t, n.StatePath(clusterFileName), cutInHalf)
	_, err = Verify(t.Context(), n.root, anyRecords)
	require.ErrorContains(t, err, "cluster.json is damaged")
}
