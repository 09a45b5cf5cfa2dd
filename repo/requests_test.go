package repo

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo/gittest"
	"github.com/cairnrepo/cairn/repo/lfs"
)

// proposed is a repository with an open request from side to main.
type proposed struct {
	node
	id int
}

func propose(t *testing.T, start ...Change) *proposed {
	t.Parallel()
	p := &proposed{node: emptyRepo(t)}
	p.save(start...)
	_, err := p.now().Repo().CreateBranch(t.Context(), "side", "", Actor{Name: "ana"})
	require.NoError(t, err)
	p.open("side", "main")
	return p
}

func (p *proposed) open(source, target string) {
	q, err := p.now().OpenRequest(p.t.Context(), Proposal{Title: "Change", Source: source, Target: target}, "ana")
	require.NoError(p.t, err)
	p.id = q.ID
}

func (p *proposed) status() RequestStatus {
	status, err := p.now().RequestStatus(p.t.Context(), p.id, Actor{Name: "bob"}, true)
	require.NoError(p.t, err)
	return status
}

func (p *proposed) merge(method Method) error {
	_, err := p.now().MergeRequest(p.t.Context(), p.id, MergeOrder{Method: method, Commit: p.status().Commit}, Actor{Name: "bob"})
	return err
}

func (p *proposed) update(resolutions ...Resolution) error {
	s := p.status()
	_, err := p.now().UpdateRequest(p.t.Context(), p.id, Update{s.Commit, s.TargetCommit, resolutions}, Actor{Name: "ana"})
	return err
}

func (p *proposed) files(ref string) []string {
	return strings.Fields(p.git("ls-tree", "-r", "--name-only", ref))
}

func removed(path string) Change { return Change{Op: Delete, Path: path} }

func TestEachMethodMergesAndReverts(t *testing.T) {
	t.Parallel()
	for method, parents := range map[Method]int{MergeCommit: 2, Squash: 1, FastForward: 2} {
		t.Run(string(method), func(t *testing.T) {
			text := numberedLines(9, "line")
			p := propose(t, create("old/a", text), create("old/stays", "1"), create("gone", "2"))
			require.ErrorContains(t, p.merge(method), "nothing to merge")
			p.saveOn("side", moved("old/a", "b"), removed("gone"))
			p.saveOn("side", replace("b", text+"side\n"))
			p.save(replace("old/a", "main\n"+text))
			if method == FastForward {
				require.ErrorIs(t, p.merge(method), ErrConflict)
				require.NoError(t, p.update())
			}
			before := len(p.events())
			require.NoError(t, p.merge(method))
			require.Equal(t, "main\n"+text+"side\n", p.read("main", "b"))
			require.Len(t, strings.Fields(p.git("log", "-1", "--format=%P", "main")), parents)
			var told []string
			for _, e := range p.events()[before:] {
				told = append(told, fmt.Sprint(e.Topic[strings.LastIndex(e.Topic, ".")+1:], " ", e.From, " ", e.Path, " ", e.Last))
			}
			require.Equal(t, []string{"move old/a b false", "delete  gone true", "merge side  false"}, told)
			require.ErrorContains(t, p.merge(method), "already")

			require.NoError(t, p.now().Repo().deleteSource(t.Context(), p.id, Actor{Name: "bob"}))
			p.git("gc", "--quiet", "--prune=now")
			require.Contains(t, p.git("diff", p.status().Base, p.status().Commit), "+side")

			p.save(replace("b", "later\nmain\n"+text+"side\n"))
			_, err := p.now().RevertRequest(t.Context(), p.id, false, Actor{Name: "bob"})
			require.NoError(t, err)
			require.Equal(t, []string{"gone", "old/a", "old/stays"}, p.files("main"))
			require.Equal(t, "later\nmain\n"+text, p.read("main", "old/a"))
			gittest.Fsck(t, p.bare())
		})
	}
}

func TestARevertThatConflictsIsResolvedInARequest(t *testing.T) {
	p := propose(t, create("a", "1\n"))
	p.saveOn("side", replace("a", "2\n"))
	require.NoError(t, p.merge(Squash))
	p.save(replace("a", "3\n"))
	_, err := p.now().RevertRequest(t.Context(), 1, false, Actor{Name: "ana"})
	require.ErrorIs(t, err, ErrConflict)
	reversal, err := p.now().RevertRequest(t.Context(), 1, true, Actor{Name: "ana"})
	require.NoError(t, err)
	require.Equal(t, "revert-1", reversal.Request.Source)
	p.id = reversal.Request.ID
	require.NoError(t, p.update(Resolution{Path: "a", Side: Source}))
	require.NoError(t, p.merge(MergeCommit))
	p.id = 1
	require.Equal(t, "1\n", p.read("main", "a"))
	require.NotNil(t, p.status().Reverted)
}

func TestConflictsOfNamesAreResolvedBySide(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		source, target         []Change
		conflict               string
		withSource, withTarget string
	}{
		"changed and deleted": {[]Change{replace("d/a", "new")}, []Change{removed("d/a")}, "d/a", "d/a d/b", "d/b"},
		"moved apart":         {[]Change{moved("d/a", "x")}, []Change{moved("d/a", "y")}, "d/a", "d/b x", "d/b y"},
		"file and folder":     {[]Change{create("x", "1")}, []Change{create("x/y", "2")}, "x", "d/a d/b x", "d/a d/b x/y"},
		"in a moved folder":   {[]Change{create("d/c", "1")}, []Change{moved("d", "e")}, "d/c", "d/c e/a e/b", "e/a e/b e/c"},
		"two spellings":       {[]Change{create("e\u0301", "1")}, []Change{create("é", "2")}, "é", "d/a d/b é", "d/a d/b é"},
	} {
		for side, want := range map[Side]string{Source: c.withSource, Target: c.withTarget} {
			t.Run(name+" "+string(side), func(t *testing.T) {
				p := propose(t, create("d/a", "first"), create("d/b", "second"))
				p.saveOn("side", c.source...)
				p.save(c.target...)
				var conflict *ConflictError
				require.ErrorAs(t, p.merge(MergeCommit), &conflict)
				require.Equal(t, []string{c.conflict}, conflict.Paths)
				require.NoError(t, p.update(Resolution{Path: c.conflict, Side: side}))
				require.Equal(t, strings.Fields(want), p.files("side"))
			})
		}
	}
}

func TestHunksKeepAFilesEncodingAndEndings(t *testing.T) {
	t.Parallel()
	for _, set := range []charset{unmarked, marked, latin, utf16LE, utf16BE} {
		for _, ending := range []string{"\n", "\r\n", "\r"} {
			stored := func(text string) string {
				encoded, err := set.codec.NewEncoder().String(strings.ReplaceAll(text, " ", ending))
				require.NoError(t, err)
				return encoded
			}
			merged, clean := textVersions{stored("é b c"), stored("É b c"), stored("é b C")}.merged()
			require.Equal(t, []any{stored("É b C"), true}, []any{merged, clean})

			v, typed := textVersions{stored("a é c d e"), stored("T é c d t"), stored("S é C1 d s")}, "ü\nx"
			_, clean = v.merged()
			require.False(t, clean)
			resolved, err := v.resolved([]Choice{{Text: &typed}, {Take: "both"}}, "f")
			require.NoError(t, err)
			require.Equal(t, stored("ü x é C1 d t s"), resolved)
			_, err = v.resolved([]Choice{{Take: "both"}}, "f")
			require.ErrorContains(t, err, "2 conflicting hunks")
			typed = "期"
			_, err = v.resolved([]Choice{{Text: &typed}, {Take: "source"}}, "f")
			require.Equal(t, set == latin, err != nil)
		}
	}
	for converted, want := range map[string]string{"a\r\n": "A\r\n", "\xff\xfea\x00\n\x00": "\xff\xfeA\x00\n\x00"} {
		v := textVersions{"a\n", converted, "A\n"}
		_, clean := v.merged()
		resolved, err := v.resolved([]Choice{}, "f")
		require.Equal(t, []any{false, want, nil}, []any{clean, resolved, err})
	}
}

func TestSeveralBasesAreMergedFirst(t *testing.T) {
	p := propose(t, create("a", "1\n-\n1\n"), create("b", "1\n"))
	p.save(replace("a", "2\n-\n1\n"), replace("b", "main\n"))
	p.saveOn("side", replace("a", "1\n-\n2\n"), replace("b", "side\n"))
	_, err := p.now().Repo().CreateBranch(t.Context(), "was", "side", Actor{Name: "ana"})
	require.NoError(t, err)
	require.NoError(t, p.update(Resolution{Path: "b", Side: Source}))
	p.open("main", "was")
	require.NoError(t, p.update(Resolution{Path: "b", Side: Source}))
	require.Len(t, strings.Fields(p.git("merge-base", "--all", "main", "side")), 2)
	p.save(replace("a", "3\n-\n2\n"))
	p.saveOn("side", replace("a", "2\n-\n3\n"))

	p.id = 1 // from either base alone, a would conflict and b would not
	require.Equal(t, []string{"b"}, p.status().Conflicts)
	require.NoError(t, p.update(Resolution{Path: "b", Side: Target}))
	require.Equal(t, "3\n-\n3\n", p.read("side", "a"))
}

func TestLargeFilesConflictWholeAndFollowTheirAttributes(t *testing.T) {
	const tracked = " filter=lfs diff=lfs merge=lfs -text\n"
	p := propose(t, create(".gitattributes", "*.a"+tracked+"*.b"+tracked), create("x.a", "1\n-\n1\n"), create("x.b", "old"))
	p.saveOn("side", replace("x.a", "2\n-\n1\n"), replace("x.b", "new"), create("x.c", "raw"))
	p.save(replace("x.a", "1\n-\n22\n"), replace(".gitattributes", "*.a"+tracked+"*.c"+tracked))
	found, err := p.now().RequestConflicts(t.Context(), 1, "")
	require.NoError(t, err)
	require.Len(t, found.Conflicts, 1)
	require.Nil(t, found.Conflicts[0].Hunks)
	require.EqualValues(t, 7, found.Conflicts[0].Target.Size)
	require.NoError(t, p.update(Resolution{Path: "x.a", Side: Target}))
	require.NoError(t, p.merge(Squash))
	for path, want := range map[string]string{"x.a": "1\n-\n22\n", "x.b": "new", "x.c": "raw"} {
		_, isPointer := lfs.ParsePointer([]byte(p.git("show", "main:"+path)))
		require.Equal(t, []any{want, path != "x.b"}, []any{p.read("main", path), isPointer}, path)
	}
}

func TestNotesFollowAMerge(t *testing.T) {
	p := propose(t, create("a", "1"), create("d/b", "2"))
	for path, tag := range map[string]string{"a": "file", "d": "folder"} {
		_, err := p.now().Repo().Describe(t.Context(), Subject{Path: path, User: "ana"}, Description{AddTags: []string{tag}})
		require.NoError(t, err)
	}
	p.saveOn("side", moved("a", "z"), moved("d", "e"))
	p.saveOn("side", replace("z", "nothing like it"))
	require.NoError(t, p.merge(FastForward))
	require.Equal(t, []Tag{{"file", []string{"z"}}, {"folder", []string{"e"}}}, p.now().Tags(p.view("main"), ""))
}

func TestCommentsFollowTheirLines(t *testing.T) {
	p := propose(t, create("a", "1\n2\n3\n"))
	p.saveOn("side", replace("a", "1\ntwo\nthree\n"))
	comment := func(r Remark) error {
		r.Text = "Why?"
		_, err := p.now().CommentOnRequest(t.Context(), 1, r, "bob")
		return err
	}
	for _, r := range []Remark{{Path: "a", Line: 2}, {Path: "a", Line: 3}, {Path: "a", Line: 3, Side: "old"}, {Path: "a"}} {
		require.NoError(t, comment(r))
	}
	require.ErrorIs(t, comment(Remark{Path: "a", Line: 4}), ErrInvalid)
	require.ErrorIs(t, comment(Remark{Path: "b"}), ErrNotFound)
	p.saveOn("side", replace("a", "0\n1\ntwo\nTHREE\n"))
	require.NoError(t, p.now().Repo().DeleteBranch(t.Context(), "side", Actor{Name: "ana"}))
	require.Equal(t, RequestClosed, p.status().State)
	comments, err := p.now().RequestComments(t.Context(), 1)
	require.NoError(t, err)
	var got []string
	for _, c := range comments {
		got = append(got, fmt.Sprint(c.Line, " ", c.Quote, " ", c.Outdated))
	}
	require.Equal(t, []string{"3 two false", "3 three true", "3 3 false", "0  false"}, got)
}

func TestCommentsFollowAFileThatMoves(t *testing.T) {
	text := numberedLines(20, "rule")
	p := propose(t, create("a", text))
	p.saveOn("side", replace("a", text+"one\n"))
	_, err := p.now().CommentOnRequest(t.Context(), 1, Remark{Path: "a", Line: 21, Text: "Why?"}, "bob")
	require.NoError(t, err)
	p.saveOn("side", Change{Op: Delete, Path: "a"}, create("b", "top\n"+text+"one\n"))
	comments, err := p.now().RequestComments(t.Context(), 1)
	require.NoError(t, err)
	require.Equal(t, []any{"b", 22, false}, []any{comments[0].Path, comments[0].Line, comments[0].Outdated})
}

func TestAttributesKeepAFileFromBeingMergedByLine(t *testing.T) {
	const base = "1\n-\n1\n"
	names, changes := []string{"a.bin", "a.dmn", "a.txt", "a.xml", "d/a.bin", "e/a.txt"}, [3][]Change{}
	for _, name := range names {
		changes[0] = append(changes[0], create(name, base))
		changes[1] = append(changes[1], replace(name, "2\n-\n1\n"))
		changes[2] = append(changes[2], replace(name, "1\n-\n2\n"))
	}
	p := propose(t, append(changes[0], create(".gitattributes", "*.bin binary\n*.dmn -merge\n*.xml merge=binary\n"), create("d/.gitattributes", "* !merge"))...)
	p.saveOn("side", append(changes[1], create("e/.gitattributes", "* binary"))...)
	p.save(changes[2]...)
	found, err := p.now().RequestConflicts(t.Context(), 1, "")
	require.NoError(t, err)
	var resolutions []Resolution
	for _, c := range found.Conflicts {
		require.Nil(t, c.Hunks)
		resolutions = append(resolutions, Resolution{Path: c.Path, Side: Source})
	}
	require.Equal(t, []string{"a.bin", "a.dmn", "a.xml", "e/a.txt"}, p.status().Conflicts)
	require.NoError(t, p.update(resolutions...))
	require.Equal(t, []string{"2\n-\n1\n", "2\n-\n2\n"}, []string{p.read("side", "a.dmn"), p.read("side", "a.txt")})
}

func TestAFolderThatBothAddedInTwoSpellingsBecomesOne(t *testing.T) {
	p := propose(t, create("a", "1"))
	p.save(create("é/x", "1"))
	feedGit(t, p.bare(), "commit refs/heads/side\ncommitter a <a@example.com> 1 +0000\ndata 0\nfrom side^0\nM 644 inline e\u0301/d/y\ndata 1\n2\n", "fast-import", "--quiet")
	_, err := p.now().Repo().Survey(t.Context())
	require.NoError(t, err)
	require.NoError(t, p.merge(MergeCommit))
	require.Equal(t, []string{"a", "é/d/y", "é/x"}, p.files("main"))
}

func TestALockOnAllBranchesLetsItsHoldersSavesBeTakenIn(t *testing.T) {
	p := propose(t, create(".gitattributes", "*.xlsx lockable"), create("a.xlsx", "1"), create("b.xlsx", "1"))
	lock := func(ref, path string) {
		_, err := p.now().Repo().Lock(t.Context(), Claim{Ref: ref, Path: path, User: "carl"}, time.Hour)
		require.NoError(t, err)
	}
	p.saveOn("side", create("c", "1"))
	p.save(replace("a.xlsx", "2"))
	lock("main", "a.xlsx")
	require.NoError(t, p.update())

	p.save(replace("b.xlsx", "2"))
	lock("side", "b.xlsx")
	require.ErrorIs(t, p.update(), ErrLocked, "its holder is working on this branch")
}

// The changes are shown from one ancestor. A branch can drop what another has brought, and that would not be among them.
func TestApprovalsDoNotCoverWhatSeveralBasesHide(t *testing.T) {
	p := propose(t, create("a", "1"))
	p.saveOn("side", create("fix", "1"))
	p.save(create("b", "1"))
	fix, before := p.git("rev-parse", "side"), p.git("rev-parse", "main")
	require.NoError(t, p.merge(MergeCommit))
	p.git("branch", "sly", p.git("commit-tree", "-m", "Sly", "-p", before, "-p", fix, before+"^{tree}"))
	_, err := p.now().Repo().Survey(t.Context())
	require.NoError(t, err)
	_, err = p.now().Repo().Protect(t.Context(), Protection{Branch: "main", Approvals: 1}, "root")
	require.NoError(t, err)
	p.open("sly", "main")
	require.ErrorContains(t, p.merge(MergeCommit), "Update")
	require.Contains(t, p.status().Blockers[0], "Update")
	require.NoError(t, p.update())
	require.Equal(t, "fix", p.git("diff", "--name-only", p.status().Base, p.status().Commit))
	require.ErrorContains(t, p.merge(MergeCommit), "needs an approval")
}

// allEdit is a register in which everyone is an editor.
type allEdit struct {
	emptyRegister
	emptyRoster
}

func (a allEdit) Register(context.Context) (Register, error) { return a, nil }
func (a allEdit) LatestRegister() Register                   { return a }
func (allEdit) Standing(_, _, _ string) Standing             { return Standing{Editor: true} }

func TestAnApprovalDoesNotCoverUndoingWhatWasMergedSince(t *testing.T) {
	p := propose(t, create("a", "1"))
	p.Consult(allEdit{})
	r := p.now().Repo()
	p.saveOn("side", create("fix", "1"))
	_, err := r.CreateBranch(t.Context(), "sly", "side", Actor{Name: "ana"})
	require.NoError(t, err)
	p.saveOn("sly", removed("fix"), replace("a", "2"))
	p.open("sly", "main")
	_, err = r.Protect(t.Context(), Protection{Branch: "main", Save: []string{AllEditors}, Approvals: 1}, "root")
	require.NoError(t, err)
	approve := func(id int) {
		p.id = id
		_, err := r.ReviewRequest(t.Context(), id, Review{User: "carl", Verdict: Approve, Commit: p.status().Commit}, "")
		require.NoError(t, err)
	}
	approve(2) // it shows only a
	approve(1)
	p.save(create("b", "1"))
	require.NoError(t, p.merge(MergeCommit))
	p.id = 2
	require.ErrorContains(t, p.merge(MergeCommit), "approved again")
	approve(2)
	require.NoError(t, p.merge(MergeCommit))
}

func TestAskingForChangesHoldsUpAMergeIntoAProtectedBranch(t *testing.T) {
	p := propose(t, create("a", "1"))
	p.Consult(allEdit{})
	r := p.now().Repo()
	say := func(user string, verdict Verdict) {
		_, err := r.ReviewRequest(t.Context(), p.id, Review{User: user, Verdict: verdict, Commit: p.status().Commit}, "")
		require.NoError(t, err)
	}
	p.saveOn("side", create("b", "1"))
	say("carl", AskChanges)
	require.True(t, p.status().MayMerge, "without a protection")
	_, err := r.Protect(t.Context(), Protection{Branch: "main"}, "root")
	require.NoError(t, err)
	say("dee", Approve)
	require.ErrorContains(t, p.merge(MergeCommit), "carl asked for changes")
	require.False(t, p.status().MayMerge)
	p.saveOn("side", create("c", "1"))
	require.True(t, p.status().MayMerge, "after a new commit")
	say("carl", AskChanges)
	say("carl", Approve)
	require.NoError(t, p.merge(MergeCommit))
}
