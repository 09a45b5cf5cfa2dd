package repo

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
)

// An asset is a file or folder that something has been said about. It has an
// id, to which paths are tied. All branches share one set of ties, which
// follows the default branch; a branch has its own only where it differs.
// A tie outlives its file, so that a restore finds it again.
const sharedTies, tiesPrefix = "", "p"

func tiesKey(branch string) string      { return tiesPrefix + branch + "\x00" }
func tieKey(branch, path string) string { return tiesKey(branch) + object.Fold(path) }
func assetKey(asset string) string      { return "a" + asset }

func notesUnder(state *journal.State, prefix string) iter.Seq2[string, journal.Note] {
	return func(yield func(string, journal.Note) bool) {
		state.Notes.Ascend(prefix, func(key string, n journal.Note) bool {
			rest, ok := strings.CutPrefix(key, prefix)
			return ok && yield(rest, n)
		})
	}
}

// assetAt returns the id of the asset at a path, or "".
func assetAt(state *journal.State, branch, path string) string {
	tie, own := state.Notes.Get(tieKey(branch, path))
	if !own {
		tie, _ = state.Notes.Get(tieKey(sharedTies, path))
	}
	return tie.Asset
}

// tiesOn yields a branch's ties at and under a path, whether or not their files exist.
func tiesOn(state *journal.State, branch, path string) iter.Seq[journal.Note] {
	return func(yield func(journal.Note) bool) {
		for _, layer := range slices.Compact([]string{sharedTies, branch}) {
			for rest, tie := range notesUnder(state, tieKey(layer, path)) {
				_, hidden := state.Notes.Get(tieKey(branch, tie.Path))
				if inside := path == "" || rest == "" || rest[0] == '/'; inside && tie.Asset != "" && (layer == branch || !hidden) && !yield(tie) {
					return
				}
			}
		}
	}
}

func (t *turn) setNote(key string, n *journal.Note) {
	if t.record.Notes == nil {
		t.record.Notes = map[string]*journal.Note{}
	}
	t.record.Notes[key] = n
	t.state.SetNote(key, n)
}

// assetFor returns the asset at a path, which it makes if there is none.
func (t *turn) assetFor(branch, path string) string {
	asset := assetAt(t.state, branch, path)
	if asset == "" {
		if _, untied := t.state.Notes.Get(tieKey(branch, path)); !untied {
			branch = sharedTies
		}
		asset = newID()
		t.setNote(tieKey(branch, path), &journal.Note{Path: path, Asset: asset})
	}
	return asset
}

// follow keeps assets with their files through events, whichever door made them.
func (t *turn) follow(events []Event) {
	if t.state.Notes.Len() == 0 {
		return
	}
	var moves []move
	folders := map[move]bool{}
	for _, e := range events {
		switch e.Topic {
		case TopicBranchCreate:
			t.inheritTies(e.Ref, e.Commit)
		case TopicBranchDefault:
			t.shareTies(e.Ref)
		case TopicBranchDelete:
			for _, key := range keysUnder(t.state, tiesKey(e.Ref)) {
				t.setNote(key, nil)
			}
			t.closeRequestsOf(e)
			t.forgetSettled(e.Ref)
		case TopicBranchReset:
			t.creditSave(e)
		case TopicFileMove:
			moves = t.withFolders(append(moves, move{e.From, e.Path}), e, folders)
		case folderTopics + string(Moved):
			e.From, e.Path = e.From+"/"+keeperName, e.Path+"/"+keeperName
			moves = t.withFolders(moves, e, folders)
		}
		if e.Last {
			t.creditSave(e)
			t.moveAssets(e.Ref, moves)
			moves = moves[:0]
			clear(folders)
		}
	}
}

type move struct{ from, to string }

func keysUnder(state *journal.State, prefix string) (keys []string) {
	for rest := range notesUnder(state, prefix) {
		keys = append(keys, prefix+rest)
	}
	return keys
}

// withFolders adds the folders above a moved file that moved too: those that
// the commit removed, for one that it made.
func (t *turn) withFolders(moves []move, e Event, seen map[move]bool) []move {
	for m := (move{e.From, e.Path}); path.Base(m.from) == path.Base(m.to); {
		if m = (move{path.Dir(m.from), path.Dir(m.to)}); m.from == "." || m.to == "." || seen[m] {
			break
		}
		if seen[m] = true; assetAt(t.state, e.Ref, m.from) == "" {
			continue
		}
		id, _ := ParseObjectID(e.Commit)
		if c, err := t.objects.Commit(id); err == nil && len(c.Parents) > 0 && !exists(t.objects, id, m.from) && !exists(t.objects, c.Parents[0], m.to) {
			moves = append(moves, m)
		}
	}
	return moves
}

// exists is false only for a path that a commit is known to lack.
func exists(objects object.Source, commit ObjectID, path string) bool {
	e, _, err := descend(objects, commit, strings.Split(path, "/"))
	return path == "" || err != nil || e.Exists()
}

// moveAssets makes the moves of one commit, all at once. A file that nothing
// was said about leaves alone the asset of the one that it replaces.
func (t *turn) moveAssets(branch string, moves []move) {
	var arrivals []journal.Note
	layer := branch
	if branch == defaultBranch(t.state) {
		layer = sharedTies
	}
	for _, m := range moves {
		asset := assetAt(t.state, branch, m.from)
		if asset == "" {
			continue
		}
		arrivals = append(arrivals, journal.Note{Path: m.to, Asset: asset})
		if layer == sharedTies {
			t.keepTie(branch, m.from)
			t.setNote(tieKey(branch, m.from), nil)
			t.setNote(tieKey(layer, m.from), nil)
		} else {
			t.setNote(tieKey(layer, m.from), &journal.Note{Path: m.from})
		}
	}
	for _, tie := range arrivals {
		t.tie(branch, tie)
	}
}

// tie ties a path on a branch to an asset.
func (t *turn) tie(branch string, tie journal.Note) {
	if branch == defaultBranch(t.state) {
		t.keepTie(branch, tie.Path)
		t.setNote(tieKey(branch, tie.Path), nil)
		branch = sharedTies
	}
	t.setNote(tieKey(branch, tie.Path), &tie)
}

// shareTies makes the ties of a new default branch the shared ones.
func (t *turn) shareTies(branch string) {
	for _, key := range keysUnder(t.state, tiesKey(branch)) {
		tie, _ := t.state.Notes.Get(key)
		t.keepTie(branch, tie.Path)
		if t.setNote(key, nil); tie.Asset == "" {
			t.setNote(tieKey(sharedTies, tie.Path), nil)
		} else {
			t.setNote(tieKey(sharedTies, tie.Path), &tie)
		}
	}
}

// keepTie gives a shared tie that is about to go to the other branches that still have its file.
func (t *turn) keepTie(moving, path string) {
	tie, shared := t.state.Notes.Get(tieKey(sharedTies, path))
	for branch, at := range branches(t.state) {
		if _, own := t.state.Notes.Get(tieKey(branch, path)); shared && !own && branch != moving && exists(t.objects, at, path) {
			t.setNote(tieKey(branch, path), &tie)
		}
	}
}

// inheritTies gives a new branch the ties of one that is at its commit.
func (t *turn) inheritTies(branch, commit string) {
	source := defaultBranch(t.state)
	at, _ := ParseObjectID(commit)
	// Only branches with ties of their own are tried, since one push can make 50,000 others.
	for other := nextTied(t.state, sharedTies); other != "" && tip(t.state, source) != at; other = nextTied(t.state, other) {
		if other != branch && tip(t.state, other) == at {
			source = other
		}
	}
	for _, key := range keysUnder(t.state, tiesKey(source)) {
		tie, _ := t.state.Notes.Get(key)
		t.setNote(tieKey(branch, tie.Path), &tie)
	}
}

// nextTied returns the first branch after another that has ties of its own, or "".
func nextTied(state *journal.State, after string) (branch string) {
	state.Notes.Ascend(tiesPrefix+after+"\x01", func(key string, _ journal.Note) bool {
		if rest, isTie := strings.CutPrefix(key, tiesPrefix); isTie {
			branch, _, _ = strings.Cut(rest, "\x00")
		}
		return false
	})
	return branch
}
